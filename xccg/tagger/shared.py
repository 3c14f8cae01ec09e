"""One encoder, light or pretrained, whose states serve both taggers and the parser."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from xccg.bounds import RANKED, Positive, Share
from xccg.layers.basic import dropout, normalised
from xccg.layers.lstm import BiLstm
from xccg.layers.numerics import Compiled
from xccg.layers.products import Dense, Dtype, multiplying
from xccg.tagger.pieces import Frozen
from xccg.tagger.tagging import Ranking, top_tags
from xccg.text.forms import CAPITALISATIONS
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING, UNKNOWN

Table = Float[Array, "rows dim"]
"""Pretrained vectors of words or of word pieces, which stay fixed."""
Fixed = Table | Frozen
"""What an encoder reads and never learns."""


@dataclass(frozen=True)
class EncoderShape:
    layers: Positive = 2
    hidden_size: Positive = 96
    """The number of hidden units in each direction of the BiLSTM."""
    input_size: Positive = 96
    residual: bool = False
    """Whether each layer adds to a running sum of `input_size` numbers, instead of replacing the
    states. Whatever reads that sum normalises it first. Deep encoders learn far better so."""
    word_size: Positive = 48
    affix_size: Positive = 32
    affixes: Positive = 8192
    """Affixes are hashed to this many embeddings."""
    pairs: int = 0
    """If this is not 0, each pair of neighbouring words is hashed to one of this many
    embeddings."""
    pair_size: Positive = 24
    paired_words: int = 0
    """If this is not 0, words with this id or a higher one count as unknown in pairs. They are the
    words that a model gained when it was adapted."""
    output_size: int = 0
    """If this is not 0, the states pass through a final layer with this many rectified units."""
    dropout: Share = 0.2
    word_dropout: Share = 0.2
    """The probability that a word is read as unknown during training."""
    network: str = ""
    """Your class to use in place of the BiLSTM encoder, as `module:Class`."""

    @property
    def state_size(self) -> int:
        """The size of the state that the BiLSTM encoder gives to each word."""
        return self.output_size or (self.input_size if self.residual else 2 * self.hidden_size)


def pair_bucket(
    before: Int[Array | np.ndarray, "*words"],
    word: Int[Array | np.ndarray, "*words"],
    shape: EncoderShape,
) -> Any:
    """Before a sentence's first word comes padding, wherever in its row the sentence lies."""
    if known := shape.paired_words:
        before, word = (ids + (ids >= known) * (UNKNOWN - ids) for ids in (before, word))
    bits = before.astype(np.uint32) * np.uint32(0x9E3779B1) + word.astype(np.uint32)
    bits *= np.uint32(0x85EBCA6B)
    return ((bits ^ (bits >> 16)) % shape.pairs).astype(np.int32)


class LightEncoder(nn.Module):
    """A stack of BiLSTMs over words, their pretrained vectors and their affixes."""

    shape: EncoderShape
    words: int

    @nn.compact
    def __call__(
        self, spelling: Spelling, table: Table, train: bool
    ) -> Float[Array, "batch words state"]:
        shape = self.shape
        word, capitalisation, row, pieces = (jnp.swapaxes(x, 0, 1) for x in spelling)
        present = word != PADDING
        if train:
            draw = jax.random.uniform(self.make_rng("dropout"), word.shape)
            word = jnp.where(draw < shape.word_dropout, UNKNOWN, word)
            row = jnp.where(draw < shape.word_dropout / 8, 0, row)

        embed = functools.partial(nn.Embed, embedding_init=nn.initializers.normal(0.1))
        affix = embed(1 + shape.affixes, shape.affix_size, name="affix")
        parts = [
            table[row],
            embed(self.words, shape.word_size, name="word")(word),
            embed(1 + CAPITALISATIONS, 8, name="capitalisation")(capitalisation),
            sum(affix(pieces[..., i]) for i in range(pieces.shape[-1])),
        ]
        if shape.pairs:
            pair = pair_bucket(jnp.pad(word, ((1, 0), (0, 0)))[:-1], word, shape)
            parts.append(embed(shape.pairs, shape.pair_size, name="pair")(pair))
        drop = functools.partial(dropout, self, rate=shape.dropout * train)
        states = Dense(shape.input_size, name="input")(drop(jnp.concatenate(parts, -1)))
        for layer in range(shape.layers):
            lstm = BiLstm(shape.hidden_size, name=f"lstm_{layer}")
            if shape.residual:
                merge = Dense(shape.input_size, name=f"merge_{layer}")
                states += merge(drop(lstm(normalised(states), present)))
            else:
                states = drop(lstm(states, present))
        if shape.residual:
            states = normalised(states) * present[..., None]
        if shape.output_size:
            states = nn.relu(Dense(shape.output_size, name="output")(states)) * present[..., None]
        return jnp.swapaxes(states, 0, 1)


class Reading(NamedTuple):
    states: Float[Array, "batch words dim"]
    pos: Float[Array, "batch words tags"]
    supertags: Float[Array, "batch words supertags"]


class SharedNetwork(nn.Module):
    encoder: nn.Module
    tags: int
    supertags: int

    @nn.compact
    def __call__(self, spelling: Spelling, fixed: Any, train: bool = False) -> Reading:
        states = self.encoder(spelling, fixed, train)
        pos, supertags = Dense(self.tags, name="pos"), Dense(self.supertags, name="supertags")
        return Reading(states, pos(states), supertags(states))


class SharedTagger(struct.PyTreeNode):
    network: SharedNetwork = struct.field(pytree_node=False)
    fixed: Fixed
    dtype: Dtype = struct.field(pytree_node=False, default="float32")
    remat: bool = struct.field(pytree_node=False, default=False)

    def __call__(self, params: PyTree, batch: Spelling, key: PRNGKeyArray | None = None) -> Reading:
        """A key turns dropout on."""
        rngs = None if key is None else {"dropout": key}

        def read(params: PyTree) -> Any:
            with multiplying(self.dtype):
                return self.network.apply(params, batch, self.fixed, key is not None, rngs=rngs)

        return (jax.checkpoint(read) if self.remat else read)(params)


@Compiled
def read_words(
    tagger: SharedTagger, params: PyTree, batch: Spelling, key: PRNGKeyArray | None = None
) -> tuple[Int[Array, "batch words"], Ranking, Float[Array, "batch words dim"]]:
    """Each word's POS tag, its best supertags and its state."""
    states, pos, supertags = tagger(params, batch, key)
    return pos.argmax(axis=-1), top_tags(supertags, RANKED), states
