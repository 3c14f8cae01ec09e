"""BERT (Devlin et al. 2019), from the embeddings of word pieces to their states in context."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

_INIT = nn.initializers.normal(0.02)
# Finite, so that a row of nothing but padding attends evenly instead of dividing by zero.
_MASKED = -1e9


@dataclasses.dataclass(frozen=True)
class BertShape:
    """The sizes of a BERT. The defaults are MiniLM-L6's."""

    hidden: int = 384
    layers: int = 6
    heads: int = 12
    intermediate: int = 1536
    positions: int = 512
    epsilon: float = 1e-12
    dropout: float = 0.1


class Bert(nn.Module):
    """The caller looks pieces up in the frozen embedding table, and pads rows on the right.

    Training draws on the random stream `dropout`.
    """

    shape: BertShape

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "batch pieces hidden"],
        present: Bool[Array, "batch pieces"],
        train: bool,
    ) -> Float[Array, "batch pieces hidden"]:
        width = self.shape.positions
        batch, pieces, hidden = vectors.shape
        if pieces <= width:
            return self._encode(vectors, present, train)

        # Windows overlap by half, and a piece takes its state from the one it is most central in.
        # A row uses no window after the first that reaches its end, so padding changes nothing.
        stride = max(width // 2, 1)
        windows = -((width - pieces) // stride) + 1
        index = stride * np.arange(windows)[:, None] + np.arange(width)
        inside = np.minimum(index, pieces - 1)
        states = self._encode(
            vectors[:, inside].reshape(-1, width, hidden),
            (present[:, inside] & (index < pieces)).reshape(-1, width),
            train,
        ).reshape(batch, windows, width, hidden)
        position = np.arange(pieces)
        last = -((width - present.sum(1, keepdims=True)) // stride)
        window = jnp.maximum(jnp.minimum((position - stride // 2) // stride, last), 0)
        offset = jnp.minimum(position - stride * window, width - 1)
        return states[jnp.arange(batch)[:, None], window, offset]

    def _encode(
        self,
        vectors: Float[Array, "batch pieces hidden"],
        present: Bool[Array, "batch pieces"],
        train: bool,
    ) -> Float[Array, "batch pieces hidden"]:
        shape = self.shape
        positions = self.param("positions", _INIT, (shape.positions, shape.hidden))
        token_type = self.param("token_type", _INIT, (shape.hidden,))
        # One row a piece from here on: a CPU is fastest at products of plain matrices.
        x = (vectors + (positions[: vectors.shape[1]] + token_type)).reshape(-1, shape.hidden)
        x = _dropout(self, nn.LayerNorm(shape.epsilon, name="norm")(x), shape.dropout * train)
        for layer in range(shape.layers):
            x = _Layer(shape, name=f"layer_{layer}")(x, present, train)
        return x.reshape(vectors.shape)


class _Layer(nn.Module):
    shape: BertShape

    @nn.compact
    def __call__(
        self, x: Float[Array, "rows hidden"], present: Bool[Array, "batch pieces"], train: bool
    ) -> Float[Array, "rows hidden"]:
        shape = self.shape

        def dense(name: str, size: int, inputs: Array) -> Array:
            return nn.Dense(size, kernel_init=_INIT, name=name)(inputs)

        def add_and_norm(name: str, residual: Array, update: Array) -> Array:
            update = _dropout(self, update, shape.dropout * train)
            return nn.LayerNorm(shape.epsilon, name=name)(residual + update)

        context = _attend(dense("qkv", 3 * shape.hidden, x), present, shape.heads)
        x = add_and_norm("attention_norm", x, dense("attention_out", shape.hidden, context))
        inner = _gelu(dense("expand", shape.intermediate, x))
        return add_and_norm("output_norm", x, dense("contract", shape.hidden, inner))


def _attend(
    qkv: Float[Array, "rows 3*hidden"], present: Bool[Array, "batch pieces"], heads: int
) -> Float[Array, "rows hidden"]:
    batch, pieces = present.shape
    size = qkv.shape[1] // (3 * heads)
    query, key, value = qkv.reshape(batch, pieces, 3, heads, size).transpose(2, 0, 3, 1, 4)
    scores = jnp.einsum("bhqd,bhkd->bhqk", query, key) * size**-0.5
    weights = jax.nn.softmax(jnp.where(present[:, None, None], scores, _MASKED))
    return (weights @ value).transpose(0, 2, 1, 3).reshape(batch * pieces, heads * size)


def _gelu(x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


def _dropout(module: nn.Module, x: Float[Array, "*shape"], rate: float) -> Float[Array, "*shape"]:
    """Dropout whose mask hashes a counter: on a CPU, Threefry costs many times as much."""
    if not rate:
        return x
    seed = jax.random.bits(module.make_rng("dropout"), dtype=jnp.uint32)
    bits = jnp.arange(x.size, dtype=jnp.uint32).reshape(x.shape) * np.uint32(0x9E3779B9) + seed
    # The multipliers and shifts of MurmurHash3's finaliser.
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    return jnp.where(bits >= np.uint32(rate * 2**32), x * (1 / (1 - rate)), 0)
