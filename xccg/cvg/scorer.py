"""The syntactically untied recursive network (SU-RNN), and the tied one."""

from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from xccg.bounds import Positive, Share
from xccg.cvg.batch import Steps
from xccg.cvg.recursion import State, Weights, recurse
from xccg.layers.basic import WordEmbedding
from xccg.text.forms import CAPITALISATIONS
from xccg.text.vocabulary import Words

_NOISE = 0.01
_LEAF_SCALE = 0.3
"""Brings word vectors of unit variance into the range where tanh is nearly linear."""
_FACTOR_SCALE = 0.5
"""Keeps a sum of three offsets from learning three times as fast as one."""
_ANY_LABEL = -2
"""That of both children of the fallback."""


@dataclass(frozen=True)
class ScorerShape:
    size: Positive = 25
    """The size of word and phrase vectors."""
    untied: bool = True
    """Whether each pair of child labels has a separate matrix and scoring vector."""
    min_count: Positive = 10
    """Pairs of labels that occur less often than this in the gold trees share one matrix."""
    shared: bool = True
    """Whether each pair's weights are an offset from common weights, which every pair trains."""
    factored: bool = False
    """Like `shared`, with two more offsets: one for the left label, and one for the right."""
    word_features: bool = True
    """Whether a leaf is computed from the word's vector, suffix and capitalisation. If false, a
    leaf is the first `size` numbers of the word's vector."""
    contextual: bool = False
    """Whether a leaf also reads the guide's state at its word. This needs `guide.folds`."""
    dropout: Share = 0.1
    """The dropout rate on the leaves."""
    network: str = ""
    """Your class to use in place of the network, as `module:Class`."""


def _near_average(key: PRNGKeyArray, shape: tuple[int, ...]) -> Weights:
    """W starts near ½[I I], so that a phrase is at first the average of its children."""
    size = shape[-1]
    average = jnp.vstack([jnp.eye(size) / 2, jnp.eye(size) / 2, jnp.zeros((2, size))])
    return average + _NOISE * jax.random.normal(key, shape)


class Scorer(nn.Module):
    """Gives the vector and the subtree's score in every slot of a batch."""

    shape: ScorerShape
    words: int
    suffixes: int
    matrices: int
    child_labels: tuple[tuple[int, int], ...] = ()
    """Those of each matrix after the fallback. Only a `factored` shape is given them."""

    @nn.compact
    def __call__(self, words: Words, steps: Steps, train: bool = False) -> State:
        leaves = nn.Dropout(self.shape.dropout, deterministic=not train)(self.leaves(words))
        return recurse(self.weights(), leaves, jax.tree.map(jnp.asarray, steps))

    def leaves(self, words: Words) -> Float[Array, "word size"]:
        size, zeros = self.shape.size, nn.initializers.zeros
        start = jnp.eye(words.vector.shape[-1], size)
        mixture = self.param("mixture", lambda _: start) if self.shape.word_features else start
        vectors = WordEmbedding(self.words, name="word")(
            words._replace(vector=words.vector @ mixture)
        )
        if self.shape.word_features:
            vectors += nn.Embed(self.suffixes, size, embedding_init=zeros, name="suffix")(
                words.suffix
            )
            cases = nn.Embed(1 + CAPITALISATIONS, size, embedding_init=zeros, name="capitalisation")
            vectors += cases(words.capitalisation)
        return _LEAF_SCALE * vectors

    @nn.compact
    def weights(self) -> Weights:
        one = 2 * self.shape.size + 2, self.shape.size
        if not (self.shape.shared or self.shape.factored):
            return self.param("pairs", _near_average, (self.matrices, *one))
        offsets = self.param("pairs", nn.initializers.zeros, (self.matrices, *one))
        if self.shape.factored:
            sides = np.array([(_ANY_LABEL, _ANY_LABEL), *self.child_labels]).T
            for name, labels in zip(("left", "right"), sides, strict=True):
                kinds, index = np.unique(labels, return_inverse=True)
                offsets += self.param(name, nn.initializers.zeros, (len(kinds), *one))[index]
            offsets *= _FACTOR_SCALE
        return self.param("common", _near_average, one) + offsets
