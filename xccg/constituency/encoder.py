"""The light encoder of a CCG model, frozen, for the guide to read.

It has learnt from far more text than a treebank holds. A CVG keeps a copy of its own, so the model
that it came from may change or go.
"""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np
from jaxtyping import Array, Float, PyTree

from xccg.errors import InputError
from xccg.layers.numerics import compiled
from xccg.tagger.shared import EncoderShape, LightEncoder, Table
from xccg.text.subwords import Speller, Spelling, vector_table
from xccg.text.vocabulary import WordEncoder
from xccg.training.batching import Ragged, pack_batches
from xccg.training.weights import check_weights
from xccg.workspace import storage
from xccg.workspace.models import Source, writing
from xccg.workspace.settings import restore

_BATCH_WORDS = 512


@compiled(static_argnames="network")
def _states(
    network: LightEncoder, weights: PyTree, table: Table, batch: Spelling
) -> Float[Array, "batch words state"]:
    return network.apply({"params": weights}, batch, table, False)  # type: ignore[return-value]


@dataclasses.dataclass(frozen=True, eq=False)
class FrozenEncoder:
    shape: EncoderShape
    words: WordEncoder
    weights: PyTree

    @property
    def size(self) -> int:
        return self.shape.output_size or 2 * self.shape.hidden_size

    @functools.cached_property
    def _speller(self) -> Speller:
        return Speller.of_affixes(self.words, self.shape.affixes)

    @functools.cached_property
    def _table(self) -> Table:
        return jax.device_put(vector_table(self.words))

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Float[np.ndarray, "word state"]:
        spelling = self._speller(word for sentence in sentences for word in sentence)
        data = Ragged(spelling, [len(sentence) for sentence in sentences])
        network = LightEncoder(self.shape, len(self.words.words))
        return data.map(
            lambda plan: _states(network, self.weights, self._table, data.pad(plan)),
            pack_batches(data.lengths, _BATCH_WORDS),
        )

    def declared(self) -> PyTree:
        """The shapes of the weights that its network reads."""
        word = jax.tree.map(lambda leaf: leaf[None], self._speller(["word"]))
        init = functools.partial(LightEncoder(self.shape, len(self.words.words)).init, train=False)
        return jax.eval_shape(init, jax.random.key(0), word, self._table)["params"]

    def save(self, directory: Path) -> None:
        """Under the names that a CCG model gives it."""
        manifest = {"shapes": {"encoder": dataclasses.asdict(self.shape)}}
        weights = {"tagger": {"params": {"encoder": self.weights}}}
        with writing(directory, manifest, self.words, weights, np.float16):
            pass


def load_encoder(source: Source) -> FrozenEncoder:
    manifest = storage.read_json(source.manifest)
    shape = manifest.get("shapes", {}).get("encoder")
    if not shape or shape.get("network") or {"base", "pretrained"} & manifest.keys():
        raise InputError(
            source.name, "has no BiLSTM encoder for the guide to read; name a model such as ccg"
        )
    if source.checkpoint:
        raise InputError(source.name, "is a checkpoint; name a model directory")
    with storage.reading(path := source.directory / storage.WEIGHTS):
        stored = storage.read_arrays(path)["tagger"]["params"]["encoder"]
    weights = jax.device_put(jax.tree.map(np.float32, stored))
    frozen = FrozenEncoder(
        restore(EncoderShape(), shape, source.manifest), source.encoder(manifest), weights
    )
    check_weights(stored, frozen.declared(), path)
    return frozen
