"""A bidirectional LSTM whose state restarts at padding, so that sentences can share a row."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from xccg.layers.parallel import apart
from xccg.layers.products import Dense

Memory = tuple[Float[Array, "*batch hidden"], Float[Array, "*batch hidden"]]


def lstm(
    projected: Float[Array, "words *batch gates"],
    w: Float[Array, "hidden gates"],
    present: Bool[Array, "words *batch"],
    reverse: bool,
) -> Float[Array, "words *batch hidden"]:
    """The states, given each word's part of the new content and the input, forget and output gates.

    Words come first, so that the scan needs no transposition. Padding gives zeros.
    """
    # A CPU computes the logistic function faster through tanh. The forget gate has a bias of 1.
    scale, shift = np.repeat(np.array([[1, 0.5, 0.5, 0.5], [0, 0, 0.5, 0]], "f"), len(w), axis=1)

    def step(memory: Memory, word: tuple[Array, Array]) -> tuple[Memory, Array]:
        (cell, hidden), (projected, present) = memory, word
        # Without the barrier, XLA takes each tanh again for each result that needs it.
        squashed = jax.lax.optimization_barrier(jnp.tanh((projected + hidden @ w) * scale + shift))
        new, *gates = jnp.split(squashed, 4, axis=-1)
        let_in, keep, let_out = (0.5 + 0.5 * gate for gate in gates)
        cell = present * (keep * cell + let_in * new)
        hidden = let_out * jnp.tanh(cell)
        return (cell, hidden), hidden

    zeros = jnp.zeros((*present.shape[1:], len(w)))
    words = projected, jnp.float32(present)[..., None]
    return jax.lax.scan(step, (zeros, zeros), words, reverse=reverse)[1]


class Lstm(nn.Module):
    """Unlike in Flax's cell, all inputs are projected in one product, outside the loop."""

    size: int
    reverse: bool = False

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "words batch dim"], present: Bool[Array, "words batch"]
    ) -> Float[Array, "words batch hidden"]:
        w = self.param("W", nn.initializers.lecun_normal(), (self.size, 4 * self.size))
        batch = Dense(4 * self.size, name="U")(inputs), present
        return apart(lambda w, own: lstm(own[0], w, own[1], self.reverse), w, batch, axis=1)


class BiLstm(nn.Module):
    size: int

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "words batch dim"], present: Bool[Array, "words batch"]
    ) -> Float[Array, "words batch both"]:
        forward, backward = Lstm(self.size, name="forward"), Lstm(self.size, True, name="backward")
        return jnp.concatenate([forward(inputs, present), backward(inputs, present)], axis=-1)
