"""The parser's Elman network (sections 2.1 and 2.2).

The input x_t is a concatenation of embeddings, so x_t U is a sum with one term for each feature.
Those terms are computed ahead, once for each word or category in each role, and a step only
gathers them. This is the paper's precomputation, and it serves training too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Float, Int

from xccg.bounds import Positive, Share
from xccg.layers.basic import ACTIVATIONS, RecurrentShape, WordEmbedding, pad_rows, windows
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


class Shared(NamedTuple):
    """What is the same for every sentence."""

    categories: Float[Array, "8 categories hidden"]
    w: Float[Array, "hidden hidden"]
    v: Float[Array, "units hidden"]
    bias: Float[Array, " units"]


class Elman(struct.PyTreeNode):
    """The network with its inputs precomputed for one sentence: a `Policy` for the search."""

    shared: Shared
    heads: Float[Array, "8 words+1 hidden"]
    """The last row, which `NO_WORD` selects, is padding."""
    queue: Float[Array, "words+1 hidden"]
    activation: str = struct.field(pytree_node=False)

    def initial(self) -> Float[Array, " hidden"]:
        return jnp.zeros_like(self.queue[0])

    def encode(self, choice: Choice) -> Float[Array, " hidden"]:
        """x_t U."""
        features, total = choice.features, self.queue[choice.features.queue]
        for role in range(SUBTREES):
            total += self.heads[role][features.heads[role]]
            total += self.shared.categories[role][features.categories[role]]
        return total

    def recur(
        self, memory: Float[Array, " hidden"], inputs: Float[Array, " hidden"]
    ) -> Float[Array, " hidden"]:
        """h_t = f(x_t U + h_{t-1} W)."""
        return ACTIVATIONS[self.activation](inputs + memory @ self.shared.w)

    def logits(self, memory: Float[Array, " hidden"], choice: Choice) -> Float[Array, " options"]:
        """h_t V, at the units of the actions on offer."""
        return (self.shared.v @ memory + self.shared.bias)[choice.features.units]


class ParserNetwork(nn.Module):
    """Holds the weights. `share` runs once for a batch, and `read` once for each sentence."""

    shape: ParserShape
    words: int
    word_size: int
    tags: int
    categories: int
    units: int

    def setup(self) -> None:
        shape, size = self.shape, self.shape.hidden_size
        self.word = WordEmbedding(self.words)
        self.pos = nn.Embed(1 + self.tags, shape.pos_size, embedding_init=shape.embeddings())
        self.category = nn.Embed(
            self.categories, shape.category_size, embedding_init=shape.embeddings()
        )
        self.dropout = nn.Dropout(shape.dropout)

        token = self.word_size + shape.pos_size
        around = (SHIFTED + QUEUED) * token
        u = shape.weights(around + SUBTREES * (token + shape.category_size))
        self.u_queue = nn.Dense(size, kernel_init=u)
        self.u_heads = self.param("u_heads", u, (SUBTREES, token, size))
        self.u_categories = self.param("u_categories", u, (SUBTREES, shape.category_size, size))
        self.w = self.param("w", shape.weights(size, gain=0.5), (size, size))
        self.v = self.param("v", shape.weights(size), (self.units, size))
        self.bias = self.param("bias", nn.initializers.zeros, (self.units,))

    def project(
        self, rows: Float[Array, "rows dim"], u: Float[Array, "8 dim hidden"], train: bool
    ) -> Float[Array, "8 rows hidden"]:
        in_roles = jnp.broadcast_to(rows, (SUBTREES, *rows.shape))
        return self.dropout(in_roles, deterministic=not train) @ u

    def share(self, train: bool = False) -> Shared:
        categories = self.project(self.category.embedding, self.u_categories, train)
        return Shared(categories, self.w, self.v, self.bias)

    def read(self, shared: Shared, tokens: Tokens, train: bool = False) -> Elman:
        words, pos = pad_rows((tokens.words, tokens.pos), SHIFTED, QUEUED)
        rows = jnp.concatenate([self.word(words), self.pos(pos)], axis=-1)
        around = self.dropout(windows(rows, SHIFTED + QUEUED), deterministic=not train)
        heads = self.project(rows[SHIFTED : 1 - QUEUED], self.u_heads, train)
        return Elman(shared, heads, self.u_queue(around), self.shape.activation)

    def __call__(self, tokens: Tokens) -> Elman:
        return self.read(self.share(), tokens)
