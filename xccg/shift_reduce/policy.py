"""The parser's recurrent network (sections 2.1 and 2.2), as the search steps through it.

The input x_t is a concatenation of embeddings, so x_t U is a sum with one term for each feature.
Those terms are computed ahead, once for each word or category in each role, and a step only
gathers them. This is the paper's precomputation, and it serves training too.
"""

from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Float, Int

from xccg.layers.basic import ACTIVATIONS
from xccg.search.system import Choice
from xccg.text.vocabulary import PADDING

GATES = {"elman": 1, "gru": 3}
"""How many times wider than its state each cell's input is."""


class Tokens(NamedTuple):
    """The parser's input. Only a parser that shares the tagger's encoder has `states`."""

    words: Any
    pos: Int[np.ndarray, "*words"]
    """POS tags count from 1, since 0 is padding."""
    candidates: Int[np.ndarray, "*words candidates"]
    ratio: Float[np.ndarray, "*words candidates"] | None = None
    """Each candidate's probability over that of the word's best supertag."""
    states: Float[np.ndarray, "*words dim"] | None = None

    @property
    def length(self) -> Int[Array, ""]:
        return jnp.sum(self.words.word != PADDING, axis=-1, dtype=jnp.int32)


class Projections(NamedTuple):
    """The terms of x_t U, and the parts of V, that depend on a sentence's words."""

    positions: dict[int, Float[Array, "*batch words+1 inputs"]]
    """For some of `Features.positions`. The last row, which `NO_WORD` selects, is padding."""
    queue: Float[Array, "*batch words+1 inputs"]
    """For the words around the front of the queue, by its position."""
    shift_v: Float[Array, "*batch words candidates hidden"]
    """The columns of V for each word's own supertags, which are few of the hundreds."""
    shift_bias: Float[Array, "*batch words candidates"]
    shift_prior: Float[Array, "*batch words candidates"] | None = None
    edges: list[Float[Array, "*batch words+1 bracket"]] | None = None
    """The terms of a bracketer's hidden units."""


class Recurrent(struct.PyTreeNode):
    """The network with its inputs precomputed. For one sentence, it is the search's `Policy`."""

    words: Projections
    categories: dict[int, Float[Array, "categories inputs"]]
    """For some of `Features.categories`."""
    w: Float[Array, "hidden gates"]
    v: Float[Array, "hidden units"]
    bias: Float[Array, " units"]
    activation: str = struct.field(pytree_node=False)
    cell: str = struct.field(pytree_node=False, default="elman")

    def local(self) -> Self:
        """The policy whose probabilities the local loss trains."""
        return self

    def initial(self) -> Float[Array, " hidden"]:
        return jnp.zeros(len(self.w))

    def encode(self, choice: Choice) -> Float[Array, " inputs"]:
        """x_t U."""
        features, total = choice.features, self.words.queue[choice.features.queue]
        for role, rows in self.words.positions.items():
            total += rows[features.positions[role]]
        for role, rows in self.categories.items():
            total += rows[features.categories[role]]
        return total

    def recur(
        self, memory: Float[Array, " hidden"], inputs: Float[Array, " inputs"]
    ) -> Float[Array, " hidden"]:
        """h_t = f(x_t U + h_{t-1} W), or a gated recurrent unit."""
        f = ACTIVATIONS[self.activation]
        if self.cell == "elman":
            return f(inputs + memory @ self.w)
        x, h = inputs.reshape(3, -1), (memory @ self.w).reshape(3, -1)
        keep, reset = jax.nn.sigmoid(x[:2] + h[:2])
        return keep * memory + (1 - keep) * f(x[2] + reset * h[2])

    def logits(self, memory: Float[Array, " hidden"], choice: Choice) -> Float[Array, " options"]:
        """h_t V, at the units of the actions on offer."""
        word = choice.features.queue
        shifts = self.words.shift_v[word] @ memory + self.words.shift_bias[word]
        return jnp.concatenate([shifts, (memory @ self.v + self.bias)[choice.features.units]])
