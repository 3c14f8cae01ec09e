"""Reads a BERT or RoBERTa in the Hugging Face layout, from a folder or from the Hub."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from flax import traverse_util

from xccg.errors import InputError
from xccg.formats.textfile import read_lines
from xccg.pretrained.bert import BertShape
from xccg.pretrained.pieces import Pieces, require

BASE = "XCCG_BASE"
"""The environment variable that names a folder with the base, in place of the Hub."""
_WEIGHTS = "model.safetensors"
# The values of these settings that `Bert` implements. The first is the default.
_SUPPORTED: dict[str, tuple[object, ...]] = {
    "model_type": ("bert", "roberta", "xlm-roberta"),
    "hidden_act": ("gelu",),
    "position_embedding_type": ("absolute",),
    "is_decoder": (False,),
}
_SIZES = {
    "hidden": "hidden_size",
    "layers": "num_hidden_layers",
    "heads": "num_attention_heads",
    "intermediate": "intermediate_size",
    "positions": "max_position_embeddings",
}


class Checkpoint(NamedTuple):
    shape: BertShape
    params: dict[str, Any]
    """For `Bert(shape)`."""
    pieces: Pieces

    def checksum(self) -> str:
        """Of the numbers and pieces in use, so a copy that another program saved has the same."""
        digest = hashlib.sha256(json.dumps(self.pieces.vocabulary).encode())
        arrays = traverse_util.flatten_dict(self.params | {"table": self.pieces.table})
        for name in sorted(arrays):
            digest.update(np.ascontiguousarray(arrays[name], "<f4").data)
        return digest.hexdigest()


def load_pretrained(name_or_folder: str | Path, revision: str = "") -> Checkpoint:
    """A `revision` is a commit, branch or tag on the Hub. The Hub's library caches the files."""
    require("tokenizers"), require("safetensors")  # Before a long download.
    shape, first_position = _read_shape(_find(name_or_folder, revision, "config.json"))
    tokenizer_file = _find(name_or_folder, revision, "tokenizer.json")
    weights = _Weights(*_find_weights(name_or_folder, revision))
    table = weights.get("embeddings.word_embeddings.weight", None, shape.hidden)
    params = _parameters(weights, shape, first_position)
    return Checkpoint(shape, params, Pieces(tokenizer_file, table))


class Base(NamedTuple):
    """The frozen encoder under a model's adapters, which the model names and does not hold."""

    name: str
    """On the Hugging Face Hub, or else the folder from which the model was trained."""
    revision: str
    checksum: str

    def fetch(self, folder: str | Path | None = None) -> Checkpoint:
        """From `folder`, or the one in `XCCG_BASE`, or else from where it first came."""
        folder = folder or os.environ.get(BASE)
        wanted = f"{self.name} at revision {self.revision}" if self.revision else self.name
        advice = (
            f"put config.json, tokenizer.json and model.safetensors of {wanted} in a folder, "
            f"and name it with --base or {BASE}"
        )
        try:
            checkpoint = load_pretrained(Path(folder) if folder else self.name, self.revision)
        except InputError as error:
            raise InputError(error.place, f"{error.cause.rstrip('.')}; {advice}") from error
        if checkpoint.checksum() != self.checksum:
            cause = (
                "the checksum shows that these are not the weights that the model was trained with"
            )
            raise InputError(folder or self.name, f"{cause}; {advice}")
        return checkpoint


def adopt(name: str, revision: str) -> tuple[Base, Checkpoint]:
    """The base of a new model, by a name and revision that will always mean what these do now."""
    folder = _find(name, revision, "config.json").parent
    is_local = Path(name).expanduser().is_dir()
    # The Hub's cache names a snapshot by its commit.
    name, revision = (str(folder.resolve()), "") if is_local else (name, folder.name)
    checkpoint = load_pretrained(name, revision)
    return Base(name, revision, checkpoint.checksum()), checkpoint


def _find(source: str | Path, revision: str, name: str) -> Path:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / name).is_file():
            raise InputError(source, f"has no {name}")
        return folder / name
    if isinstance(source, Path) or folder.is_absolute() or source.startswith("."):
        raise InputError(source, "is not a folder")
    hub = require("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(source, name, revision=revision or None))
    except Exception as error:  # Its HTTP client, and so its errors, differ between versions.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            source, f"is not a folder, and the Hugging Face Hub gave no {name} for it: {cause}"
        ) from error


def _find_weights(source: str | Path, revision: str) -> tuple[Path, list[Path]]:
    """The file that stands for the weights in messages, and the one or more that hold them."""
    try:
        whole = _find(source, revision, _WEIGHTS)
        return whole, [whole]
    except InputError as missing:
        try:
            index = _find(source, revision, f"{_WEIGHTS}.index.json")
        except InputError:
            raise missing from None
    shards = _read_object(index).get("weight_map")
    names = set(map(str, shards.values())) if isinstance(shards, dict) else set()
    if not names or any(Path(name).name != name for name in names):
        raise InputError(index, "its weight_map must name files in the same folder")
    return index, [_find(source, revision, name) for name in sorted(names)]


def _read_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads("\n".join(line for _, line in read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(path, f"is not JSON: {error}") from error
    if not isinstance(content, dict):
        raise InputError(path, "is not a JSON object")
    return content


def _read_shape(path: Path) -> tuple[BertShape, int]:
    """Also the row of the first position, which RoBERTa puts after that of its padding piece."""
    config = _read_object(path)
    for key, values in _SUPPORTED.items():
        if config.get(key, values[0]) not in values:
            known = " or ".join(map(repr, values))
            raise InputError(path, f"{key} is {config[key]!r}, but only {known} is supported")
    for key in _SIZES.values():
        if not isinstance(config.get(key), int) or config[key] < 1:
            raise InputError(path, f"{key} must be a positive integer")
    if config["hidden_size"] % config["num_attention_heads"]:
        raise InputError(path, "hidden_size must be a multiple of num_attention_heads")

    def fraction(key: str, default: float) -> float:
        value = config.get(key, default)
        if not isinstance(value, int | float) or not 0 <= value < 1:
            raise InputError(path, f"{key} must be a number from 0 to below 1")
        return float(value)

    first = 0
    if config.get("model_type", "bert") != "bert":
        if not isinstance(padding := config.get("pad_token_id", 1), int) or padding < 0:
            raise InputError(path, "pad_token_id must be an integer, and not negative")
        first = padding + 1
    config["max_position_embeddings"] -= first
    shape = BertShape(
        **{field: config[key] for field, key in _SIZES.items()},
        epsilon=fraction("layer_norm_eps", BertShape.epsilon),
        dropout=fraction("hidden_dropout_prob", BertShape.dropout),
    )
    return shape, first


class _Weights:
    """A checkpoint's tensors, under the names that a bare encoder has today."""

    def __init__(self, path: Path, files: list[Path]) -> None:
        self._path = path
        load_file, tensors = require("safetensors.numpy").load_file, {}
        for file in files:
            try:
                tensors.update(load_file(file))
            except (OSError, TypeError, require("safetensors").SafetensorError) as error:
                raise InputError(file, f"cannot be read: {error}") from error
        self._tensors = {}
        for name, value in tensors.items():
            bare = name.removeprefix("bert.").removeprefix("roberta.")
            self._tensors[bare.replace(".gamma", ".weight").replace(".beta", ".bias")] = value

    def get(self, name: str, *sizes: int | None) -> np.ndarray:
        """The tensor, checked against the sizes that are not None."""
        if name not in self._tensors:
            raise InputError(self._path, f"has no tensor {name}")
        tensor = self._tensors[name]
        if tensor.ndim != len(sizes) or any(
            size not in (None, found) for size, found in zip(sizes, tensor.shape, strict=True)
        ):
            raise InputError(
                self._path, f"{name} has shape {tensor.shape}, which does not match config.json"
            )
        return tensor.astype(np.float32, copy=False)


def _parameters(weights: _Weights, shape: BertShape, first_position: int) -> dict[str, Any]:
    hidden, inner = shape.hidden, shape.intermediate

    def dense(inputs: int, outputs: int, *names: str) -> dict[str, np.ndarray]:
        kernel = np.concatenate([weights.get(f"{name}.weight", outputs, inputs) for name in names])
        bias = np.concatenate([weights.get(f"{name}.bias", outputs) for name in names])
        return {"kernel": np.ascontiguousarray(kernel.T), "bias": bias}

    def norm(name: str) -> dict[str, np.ndarray]:
        return {
            "scale": weights.get(f"{name}.LayerNorm.weight", hidden),
            "bias": weights.get(f"{name}.LayerNorm.bias", hidden),
        }

    def layer(name: str) -> dict[str, Any]:
        qkv = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        return {
            "qkv": dense(hidden, hidden, *qkv),
            "attention_out": dense(hidden, hidden, f"{name}.attention.output.dense"),
            "attention_norm": norm(f"{name}.attention.output"),
            "expand": dense(hidden, inner, f"{name}.intermediate.dense"),
            "contract": dense(inner, hidden, f"{name}.output.dense"),
            "output_norm": norm(f"{name}.output"),
        }

    rows = first_position + shape.positions
    positions = weights.get("embeddings.position_embeddings.weight", rows, hidden)
    return {
        "positions": positions[first_position:],
        # A lone sentence is all of the first type.
        "token_type": weights.get("embeddings.token_type_embeddings.weight", None, hidden)[0],
        "norm": norm("embeddings"),
        **{f"layer_{i}": layer(f"encoder.layer.{i}") for i in range(shape.layers)},
    }
