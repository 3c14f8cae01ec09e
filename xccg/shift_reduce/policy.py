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
    """The input of the parser's network, for one sentence or for a padded batch.

    Attributes:
        words: The words as arrays. Among them are `words.word`, which has their ids, and
            `words.capitalisation`, which has their classes of capitalisation.
        pos: The id of each word's part of speech. Ids count from 1, since 0 is padding.
        candidates: The ids of the supertags that the parser may shift for each word.
        ratio: Each candidate's probability, divided by that of the word's best supertag.
        states: The encoder's state at each word. Only the joint design has an encoder.

    Examples:
        These tokens have three words, with two candidate supertags each:

        >>> from xccg.text.vocabulary import Words
        >>> ids = np.array([1, 2, 3])
        >>> words = Words(word=ids, suffix=ids, capitalisation=ids, vector=np.ones((3, 8)))
        >>> tokens = Tokens(words, ids, np.ones((3, 2), int), np.ones((3, 2)), np.ones((3, 8)))
    """

    words: Any
    pos: Int[np.ndarray, "*words"]
    candidates: Int[np.ndarray, "*words candidates"]
    ratio: Float[np.ndarray, "*words candidates"] | None = None
    states: Float[np.ndarray, "*words dim"] | None = None

    @property
    def length(self) -> Int[Array, ""]:
        return jnp.sum(self.words.word != PADDING, axis=-1, dtype=jnp.int32)


class Projections(NamedTuple):
    """The parts of a `Recurrent` policy that depend on the words of a sentence.

    Attributes:
        positions: Terms of x_t U. Each key is an index of `Features.positions`, and its table has a
            row for each word. One more row, the last, is used where there is no such word.
        queue: The term of x_t U for the words around the front of the queue, for each position of
            the front.
        shift_v: The columns of V for each word's candidate supertags.
        shift_bias: The output bias of those supertags.
        shift_prior: In the joint design, what the supertagger's probability adds to the score of
            each shift.
        edges: The terms of the bracketer's hidden units, if there is a bracketer.

    Examples:
        >>> from xccg.shift_reduce.state import S0
        >>> policy.words.positions[S0].shape  # For the head word of the top subtree.
        (4, 4)
    """

    positions: dict[int, Float[Array, "*batch words+1 inputs"]]
    queue: Float[Array, "*batch words+1 inputs"]
    shift_v: Float[Array, "*batch words candidates hidden"]
    shift_bias: Float[Array, "*batch words candidates"]
    shift_prior: Float[Array, "*batch words candidates"] | None = None
    edges: list[Float[Array, "*batch words+1 bracket"]] | None = None


class Recurrent(struct.PyTreeNode):
    """The parser's recurrent network, with its inputs computed ahead for the words of a sentence.

    It is the `Policy` that the search steps through. Override `recur` to get another cell, and call
    `replace` to get a copy with other attributes.

    Attributes:
        words: The terms of the input that depend on the sentence's words.
        categories: The terms of the input that depend on categories. Each key is an index of
            `Features.categories`, and its table has a row for each category.
        w: The recurrent matrix W.
        v: The output matrix V, for the actions other than shifts.
        bias: The output bias of those actions.
        activation: The name of the activation function.
        cell: `elman` or `gru`.

    Examples:
        >>> policy.initial().shape  # The hidden state before the first action.
        (4,)
    """

    words: Projections
    categories: dict[int, Float[Array, "categories inputs"]]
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
        """Takes one step of the Elman network, h_t = f(x_t U + h_{t-1} W), or of a gated unit.

        Args:
            memory: The previous hidden state, h_{t-1}.
            inputs: The projected features of the parser's state, x_t U.

        Returns:
            The new hidden state, h_t.

        Examples:
            >>> print(policy.recur(policy.initial(), jnp.array([-1.0, 0.0, 1.0, 2.0])))
            [0. 0. 1. 2.]
        """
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
