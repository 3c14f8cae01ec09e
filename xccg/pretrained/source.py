"""Reads a BERT checkpoint in the Hugging Face layout, from a folder or from the Hub."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from xccg.errors import InputError
from xccg.formats.textfile import read_lines
from xccg.pretrained.bert import BertShape
from xccg.pretrained.extra import require
from xccg.pretrained.pieces import Pieces

# The one value of each of these settings that `Bert` implements.
_SUPPORTED = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
}
_SIZES = {
    "hidden": "hidden_size",
    "layers": "num_hidden_layers",
    "heads": "num_attention_heads",
    "intermediate": "intermediate_size",
    "positions": "max_position_embeddings",
}


def load_pretrained(name_or_folder: str | Path) -> tuple[BertShape, dict[str, Any], Pieces]:
    """A checkpoint's shape, its parameters for `Bert(shape)`, and its word pieces."""
    shape = _read_shape(_find(name_or_folder, "config.json"))
    tokenizer_file = _find(name_or_folder, "tokenizer.json")
    weights = _Weights(_find(name_or_folder, "model.safetensors"))
    table = weights.get("embeddings.word_embeddings.weight", None, shape.hidden)
    return shape, _parameters(weights, shape), Pieces(tokenizer_file, table)


def _find(source: str | Path, name: str) -> Path:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / name).is_file():
            raise InputError(source, f"has no {name}")
        return folder / name
    if isinstance(source, Path) or folder.is_absolute() or source.startswith("."):
        raise InputError(source, "is not a folder")
    hub = require("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(source, name))
    except Exception as error:  # Its HTTP client, and so its errors, differ between versions.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            source, f"is not a folder, and the Hugging Face Hub gave no {name} for it: {cause}"
        ) from error


def _read_shape(path: Path) -> BertShape:
    try:
        config = json.loads("\n".join(line for _, line in read_lines(path)))
    except json.JSONDecodeError as error:
        raise InputError(path, f"is not JSON: {error}") from error
    if not isinstance(config, dict):
        raise InputError(path, "is not a JSON object")
    for key, value in _SUPPORTED.items():
        if config.get(key, value) != value:
            raise InputError(path, f"{key} is {config[key]!r}, but only {value!r} is supported")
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

    return BertShape(
        **{field: config[key] for field, key in _SIZES.items()},
        epsilon=fraction("layer_norm_eps", BertShape.epsilon),
        dropout=fraction("hidden_dropout_prob", BertShape.dropout),
    )


class _Weights:
    """A checkpoint's tensors, under the names that a bare encoder has today."""

    def __init__(self, path: Path) -> None:
        self._path = path
        load_file = require("safetensors.numpy").load_file
        try:
            tensors = load_file(path)
        except (OSError, TypeError, require("safetensors").SafetensorError) as error:
            raise InputError(path, f"cannot be read: {error}") from error
        self._tensors = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): value
            for name, value in tensors.items()
        }

    def get(self, name: str, *sizes: int | None) -> np.ndarray:
        """The tensor, checked against the sizes that are not None."""
        if name not in self._tensors:
            raise InputError(self._path, f"has no tensor {name}")
        tensor = self._tensors[name]
        if tensor.ndim != len(sizes) or any(
            size not in (None, found) for size, found in zip(sizes, tensor.shape, strict=True)
        ):
            raise InputError(self._path, f"{name} has shape {tensor.shape}, unlike config.json")
        return tensor.astype(np.float32, copy=False)


def _parameters(weights: _Weights, shape: BertShape) -> dict[str, Any]:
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

    return {
        "positions": weights.get("embeddings.position_embeddings.weight", shape.positions, hidden),
        # A lone sentence is all of the first type.
        "token_type": weights.get("embeddings.token_type_embeddings.weight", None, hidden)[0],
        "norm": norm("embeddings"),
        **{f"layer_{i}": layer(f"encoder.layer.{i}") for i in range(shape.layers)},
    }
