"""The parser's Elman network (sections 2.1 and 2.2).

The input x_t is a concatenation of embeddings, so x_t U is a sum with one term for each feature.
Those terms are computed ahead, once for each word or category in each role, and a step only
gathers them. This is the paper's precomputation, and it serves training too.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Float, Int

from xccg.bounds import Positive, Share
from xccg.layers.basic import ACTIVATIONS, RecurrentShape, WordEmbedding, pad_words, windows
from xccg.search.system import Choice
from xccg.shift_reduce.state import QUEUED, SHIFTED, SUBTREES
from xccg.text.vocabulary import PADDING, Words


@dataclass(frozen=True)
class ParserShape(RecurrentShape):
    hidden_size: Positive = 220
    dropout: Share = 0.3
    pos_size: Positive = 20
    category_size: Positive = 32


class Tokens(NamedTuple):
    """The parser's input."""

    words: Words
    pos: Int[np.ndarray, "*words"]
    """POS tags count from 1, since 0 is padding."""
    candidates: Int[np.ndarray, "*words candidates"]

    @property
    def length(self) -> Int[Array, ""]:
        return jnp.sum(self.words.word != PADDING, axis=-1, dtype=jnp.int32)


class Projections(NamedTuple):
    """The terms of x_t U, and the parts of V, that depend on a sentence's words."""

    heads: tuple[Float[Array, "*batch words+1 hidden"], ...]
    """For each subtree, by its head word. The last row, which `NO_WORD` selects, is padding."""
    queue: Float[Array, "*batch words+1 hidden"]
    """For the words around the front of the queue, by its position."""
    shift_v: Float[Array, "*batch words candidates hidden"]
    """The columns of V for each word's own supertags, which are few of the hundreds."""
    shift_bias: Float[Array, "*batch words candidates"]


class Elman(struct.PyTreeNode):
    """The network with its inputs precomputed. For one sentence, it is the search's `Policy`."""

    words: Projections
    categories: tuple[Float[Array, "categories hidden"], ...]
    """For each subtree, by its category."""
    w: Float[Array, "hidden hidden"]
    v: Float[Array, "hidden units"]
    bias: Float[Array, " units"]
    activation: str = struct.field(pytree_node=False)

    def initial(self) -> Float[Array, " hidden"]:
        return jnp.zeros(len(self.w))

    def encode(self, choice: Choice) -> Float[Array, " hidden"]:
        """x_t U."""
        features, total = choice.features, self.words.queue[choice.features.queue]
        for subtree in range(SUBTREES):
            total += self.words.heads[subtree][features.heads[subtree]]
            total += self.categories[subtree][features.categories[subtree]]
        return total

    def recur(
        self, memory: Float[Array, " hidden"], inputs: Float[Array, " hidden"]
    ) -> Float[Array, " hidden"]:
        """h_t = f(x_t U + h_{t-1} W)."""
        return ACTIVATIONS[self.activation](inputs + memory @ self.w)

    def logits(self, memory: Float[Array, " hidden"], choice: Choice) -> Float[Array, " options"]:
        """h_t V, at the units of the actions on offer."""
        word = choice.features.queue
        shifts = self.words.shift_v[word] @ memory + self.words.shift_bias[word]
        return jnp.concatenate([shifts, (memory @ self.v + self.bias)[choice.features.units]])


class ParserNetwork(nn.Module):
    """Holds the weights, and precomputes the inputs for a sentence or a batch of them."""

    shape: ParserShape
    words: int
    tags: int
    supertags: int
    categories: int
    units: int

    @nn.compact
    def __call__(self, tokens: Tokens, train: bool = False) -> Elman:
        shape, size = self.shape, self.shape.hidden_size
        words, pos = pad_words((tokens.words, tokens.pos), tokens.pos.ndim, SHIFTED, QUEUED)
        tags = nn.Embed(
            1 + self.tags, shape.pos_size, embedding_init=shape.embeddings(), name="pos"
        )
        rows = jnp.concatenate([WordEmbedding(self.words, name="word")(words), tags(pos)], axis=-1)
        categories = self.param(
            "category_embedding", shape.embeddings(), (self.categories, shape.category_size)
        )

        # An embedding keeps one mask in all its roles, or nothing could be computed ahead.
        dropout = nn.Dropout(shape.dropout, deterministic=not train)
        rows, categories = dropout(rows), dropout(categories)

        inputs = (SHIFTED + QUEUED + SUBTREES) * rows.shape[-1] + SUBTREES * shape.category_size
        u = functools.partial(nn.Dense, kernel_init=shape.weights(inputs))

        def by_subtree(name: str, embedded: Array) -> tuple[Array, ...]:
            projected = u(SUBTREES * size, use_bias=False, name=name)(embedded)
            return tuple(jnp.split(projected, SUBTREES, axis=-1))

        shift_v = self.param("V_shift", shape.weights(size), (self.supertags, size))
        shift_bias = self.param("bias_shift", nn.initializers.zeros, (self.supertags,))
        return Elman(
            words=Projections(
                heads=by_subtree("U_heads", rows[..., SHIFTED : 1 - QUEUED, :]),
                queue=u(size, name="U_queue")(windows(rows, SHIFTED + QUEUED)),
                shift_v=shift_v[tokens.candidates],
                shift_bias=shift_bias[tokens.candidates],
            ),
            categories=by_subtree("U_categories", categories),
            w=self.param("W", shape.weights(size, gain=0.5), (size, size)),
            v=self.param("V", shape.weights(size), (size, self.units)),
            bias=self.param("bias", nn.initializers.zeros, (self.units,)),
            activation=shape.activation,
        )
