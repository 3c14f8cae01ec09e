"""Encoders that read word pieces through a BERT. A word's state is that of its first piece.

A batch must be wide enough for the pieces of each sentence, and the two `MARKERS`.
"""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree

from xccg.pretrained.adapters import ADAPTERS, AdapterShape, fresh_adapters
from xccg.pretrained.bert import Bert, BertShape
from xccg.text.forms import CAPITALISATIONS
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING

MARKERS = 2
"""A BERT reads this many pieces besides those of the words."""


class Layout(NamedTuple):
    """A sentence's pieces end to end, between the markers."""

    ids: Int[Array, "*batch width"]
    present: Bool[Array, "*batch width"]
    capitalisation: Int[Array, "*batch width"]
    """Of the word that each piece is from."""
    first: Int[Array, "*batch width"]
    """Where each word's first piece is."""


class _PieceEncoder(nn.Module):
    shape: BertShape
    start: int
    end: int
    dropout: float

    def lay_out(self, spelling: Spelling) -> Layout:
        used = spelling.pieces != PADDING
        width, places = len(used), jnp.cumsum(used.ravel()).reshape(used.shape)
        targets, blank = jnp.where(used, places, width), jnp.zeros(width, jnp.int32)
        ids = blank.at[targets].set(spelling.pieces, mode="drop")
        cases = blank.at[targets].set(spelling.capitalisation[:, None], mode="drop")
        ids = ids.at[0].set(self.start).at[used.sum() + 1].set(self.end)
        present = used.any() & (jnp.arange(width) < used.sum() + MARKERS)
        return Layout(ids, present, cases, places[:, 0])

    def _capitals(self) -> nn.Embed:
        """An uncased model cannot see capitals by itself."""
        shape, zeros = (1 + CAPITALISATIONS, self.shape.hidden), nn.initializers.zeros
        return nn.Embed(*shape, embedding_init=zeros, name="capitalisation")

    def _of_words(
        self, states: Float[Array, "batch width dim"], layout: Layout, words: Spelling, train: bool
    ) -> Float[Array, "batch width dim"]:
        states = jnp.take_along_axis(states, layout.first[..., None], axis=1, mode="clip")
        states = nn.Dropout(self.dropout, deterministic=not train)(states)
        return states * (words.word != PADDING)[..., None]


class PretrainedEncoder(_PieceEncoder):
    """A BERT that is tuned whole, but for its table of pieces."""

    @nn.compact
    def __call__(
        self, spelling: Spelling, table: Float[Array, "pieces dim"], train: bool
    ) -> Float[Array, "batch words dim"]:
        layout = jax.vmap(self.lay_out)(spelling)
        vectors = table[layout.ids] + 0.02 * self._capitals()(layout.capitalisation)
        states = Bert(self.shape, name="pretrained")(vectors, layout.present, train)
        return self._of_words(states, layout, spelling, train)


class Frozen(NamedTuple):
    table: Float[Array | np.ndarray, "pieces dim"]
    params: PyTree


class AdaptedEncoder(_PieceEncoder):
    """A frozen BERT with low-rank adapters. Pieces may fill at most half the cells of a batch."""

    adapters: AdapterShape
    """Of rank 0 once they are folded into the frozen weights."""

    @nn.compact
    def __call__(
        self, spelling: Spelling, frozen: Frozen, train: bool
    ) -> Float[Array, "batch words dim"]:
        layout = jax.vmap(self.lay_out)(spelling)
        adapters = {}
        if self.adapters.rank:
            adapters = self.param("pretrained", fresh_adapters, frozen.params, self.adapters)
        states: Any = Bert(self.shape, layout.ids.size // 2, parent=None).apply(
            {"params": frozen.params, ADAPTERS: adapters},
            *(frozen.table[layout.ids], layout.present, train),
            rngs={"dropout": self.make_rng("dropout")} if train else None,
        )
        # Added before the BERT, they would need a gradient through all of its layers.
        states += self._capitals()(layout.capitalisation)
        return self._of_words(states, layout, spelling, train)
