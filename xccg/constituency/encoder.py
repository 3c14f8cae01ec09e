"""The encoder of a CCG model, frozen, for the guide to read.

It has learnt from far more text than a treebank holds. A CVG keeps a copy of its own, so the model
that it came from may change or go.
"""

import functools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Array, Float, PyTree

from xccg.encoding import Encoding, Pretrained
from xccg.errors import InputError
from xccg.layers.numerics import compiled
from xccg.layers.products import Dtype, multiplying
from xccg.pretrained.adapters import AdapterShape
from xccg.tagger.shared import EncoderShape, Fixed
from xccg.text.subwords import Spelling
from xccg.training.batching import Ragged
from xccg.training.weights import check_weights
from xccg.workspace import storage
from xccg.workspace.models import Source, writing
from xccg.workspace.settings import restore


@compiled(static_argnames=("network", "dtype"))
def _states(
    network: nn.Module, fixed: Fixed, dtype: Dtype, weights: PyTree, batch: Spelling
) -> Float[Array, "batch words state"]:
    with multiplying(dtype):
        return network.apply({"params": weights}, batch, fixed, False)  # type: ignore[return-value]


@dataclass(frozen=True, eq=False)
class FrozenEncoder:
    encoding: Encoding
    weights: PyTree
    dtype: Dtype | Literal["auto"] = "auto"

    @property
    def size(self) -> int:
        shape, pretrained = self.encoding.shape, self.encoding.pretrained
        return pretrained.shape.hidden if pretrained else shape.state_size

    @functools.cached_property
    def running(self) -> tuple[nn.Module, Fixed, Dtype]:
        """The network with any adapters folded in, its fixed arrays, and the type of products."""
        encoding = self.encoding.for_parsing(self.weights, self.dtype)
        network, fixed = encoding.network()
        return network, jax.device_put(fixed), encoding.dtype

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Float[np.ndarray, "word state"]:
        spelling = self.encoding.spell(word for sentence in sentences for word in sentence)
        data = Ragged(spelling, [len(sentence) for sentence in sentences])
        read = functools.partial(_states, *self.running, self.weights)
        return data.map(lambda plan: read(data.pad(plan)), self.encoding.plan(data, 1))

    def checked(self, path: Path) -> Self:
        """Refuses the file at `path` unless its weights are those that the network reads."""
        network, fixed = self.encoding.network()
        words = jax.tree.map(lambda leaf: leaf[None], self.encoding.spell(["word"] * 4))
        init = functools.partial(network.init, train=False)
        declared = jax.eval_shape(init, jax.random.key(0), words, fixed)["params"]
        check_weights(self.weights, declared, path)
        return self

    def save(self, directory: Path) -> None:
        """Under the names that a CCG model gives it."""
        own = self.encoding
        manifest = {"shapes": {"encoder": asdict(own.shape), "adapters": asdict(own.adapters)}}
        manifest |= own.pretrained.describe() if own.pretrained else {}
        weights = {"tagger": {"params": {"encoder": self.weights}}}
        with writing(directory, manifest, own.words, weights, np.float16) as draft:
            if own.pretrained:
                own.pretrained.save_files(draft)


def load_encoder(
    source: Source, base: str | Path | None = None, dtype: Dtype | Literal["auto"] = "auto"
) -> FrozenEncoder:
    """The encoder of a joint CCG model. `base` and `dtype` are as for `xccg.load`."""
    manifest = storage.read_json(source.manifest)
    shapes = manifest.get("shapes", {})
    if "encoder" not in shapes or shapes["encoder"].get("network"):
        cause = "has no built-in encoder for the guide to read; name a model such as ccg or large"
        raise InputError(source.name, cause)
    if source.checkpoint:
        raise InputError(source.name, "is a checkpoint; name a model directory")
    with storage.reading(source.manifest):
        encoding = Encoding(
            source.encoder(manifest),
            restore(EncoderShape(), shapes["encoder"], source.manifest),
            restore(AdapterShape(), shapes.get("adapters", {}), source.manifest),
            Pretrained.restore(manifest, source.directory, base),
        )
    with storage.reading(path := source.directory / storage.WEIGHTS):
        stored = storage.read_arrays(path)["tagger"]["params"]["encoder"]
    weights = jax.device_put(jax.tree.map(np.float32, stored))
    return FrozenEncoder(encoding, weights, dtype).checked(path)
