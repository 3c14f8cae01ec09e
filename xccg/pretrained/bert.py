"""BERT (Devlin et al. 2019), from the embeddings of word pieces to their states in context.

RoBERTa (Liu et al. 2019) is the same network.
"""

import dataclasses
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from xccg.layers.basic import dropout
from xccg.pretrained.adapters import Adaptable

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
    remat: bool = False
    """The gradient computes each layer again, and keeps only its input."""


class _Packing(NamedTuple):
    """A padded batch's pieces as the rows of one plain matrix, which a CPU multiplies fastest."""

    present: Bool[Array, "batch pieces"]
    cells: Int[Array, " rows"] | None
    """Where in the batch each row is. By default every cell has a row, padding too."""

    @classmethod
    def of(cls, present: Bool[Array, "batch pieces"], capacity: int | None = None) -> "_Packing":
        return cls(present, jnp.flatnonzero(present, size=capacity) if capacity else None)

    def pack(self, x: Float[Array, "batch pieces dim"]) -> Float[Array, "rows dim"]:
        x = x.reshape(self.present.size, -1)
        return x if self.cells is None else x[self.cells]

    def unpack(self, x: Float[Array, "rows dim"]) -> Float[Array, "batch pieces dim"]:
        if self.cells is not None:
            x = x[jnp.maximum(jnp.cumsum(self.present.ravel()) - 1, 0)]
        return x.reshape(*self.present.shape, -1)


class Bert(nn.Module):
    """The caller looks pieces up in the frozen embedding table, and pads rows on the right.

    Training draws on the random stream `dropout`.
    """

    shape: BertShape
    capacity: int | None = None
    """The most pieces in a batch. The layers work on so many rows, and not on all the padding."""

    @nn.compact
    def __call__(
        self,
        vectors: Float[Array, "batch pieces hidden"],
        present: Bool[Array, "batch pieces"],
        train: bool,
    ) -> Float[Array, "batch pieces hidden"]:
        width = self.shape.positions
        batch, pieces, _ = vectors.shape
        if pieces <= width:
            return self._encode(vectors, _Packing.of(present, self.capacity), train)

        # Windows overlap by half, and a piece takes its state from the one it is most central in.
        # A row uses no window after the first that reaches its end, so padding changes nothing.
        stride = max(width // 2, 1)
        windows = -((width - pieces) // stride) + 1
        index = stride * np.arange(windows)[:, None] + np.arange(width)
        inside = np.minimum(index, pieces - 1)

        def read(bert: Bert, _: None, window: tuple[Array, Array]) -> tuple[None, Array]:
            own, mask = window

            def encode(bert: Bert) -> Array:
                return bert._encode(own, _Packing.of(mask), train)

            return None, nn.cond(mask.any(), encode, lambda _: jnp.zeros_like(own), bert)

        # One window at a time, so that memory does not grow with the sentence. Padding is skipped.
        streams: Any = {"params": False, "dropout": True}
        each = nn.scan(read, variable_broadcast=True, split_rngs=streams, in_axes=1, out_axes=1)
        _, states = each(self, None, (vectors[:, inside], present[:, inside] & (index < pieces)))
        position = np.arange(pieces)
        last = -((width - present.sum(1, keepdims=True)) // stride)
        window = jnp.maximum(jnp.minimum((position - stride // 2) // stride, last), 0)
        offset = jnp.minimum(position - stride * window, width - 1)
        return states[jnp.arange(batch)[:, None], window, offset]

    def _encode(
        self, vectors: Float[Array, "batch pieces hidden"], packing: _Packing, train: bool
    ) -> Float[Array, "batch pieces hidden"]:
        shape = self.shape
        positions = self.param("positions", _INIT, (shape.positions, shape.hidden))
        token_type = self.param("token_type", _INIT, (shape.hidden,))
        x = packing.pack(vectors + (positions[: vectors.shape[1]] + token_type))
        x = dropout(self, nn.LayerNorm(shape.epsilon, name="norm")(x), shape.dropout * train)
        kind = nn.remat(_Layer, static_argnums=(3,)) if shape.remat else _Layer
        for layer in range(shape.layers):
            x = kind(shape, name=f"layer_{layer}")(x, packing, train)
        return packing.unpack(x)


class _Layer(nn.Module):
    shape: BertShape

    @nn.compact
    def __call__(
        self, x: Float[Array, "rows hidden"], packing: _Packing, train: bool
    ) -> Float[Array, "rows hidden"]:
        shape = self.shape

        def add_and_norm(name: str, residual: Array, update: Array) -> Array:
            update = dropout(self, update, shape.dropout * train)
            return nn.LayerNorm(shape.epsilon, name=name)(residual + update)

        qkv = packing.unpack(Adaptable(3 * shape.hidden, name="qkv")(x))
        context = packing.pack(_attend(qkv, packing.present, shape.heads))
        attended = Adaptable(shape.hidden, name="attention_out")(context)
        x = add_and_norm("attention_norm", x, attended)
        inner = _gelu(Adaptable(shape.intermediate, name="expand")(x))
        return add_and_norm("output_norm", x, Adaptable(shape.hidden, name="contract")(inner))


def _attend(
    qkv: Float[Array, "batch pieces qkv"], present: Bool[Array, "batch pieces"], heads: int
) -> Float[Array, "batch pieces hidden"]:
    by_head = qkv.reshape(*present.shape, 3 * heads, -1).transpose(0, 2, 1, 3)
    query, key, value = jnp.split(by_head, 3, axis=1)
    scores = jnp.einsum("bhqd,bhkd->bhqk", query, key) * query.shape[-1] ** -0.5
    weights = jax.nn.softmax(jnp.where(present[:, None, None], scores, _MASKED))
    return (weights @ value).transpose(0, 2, 1, 3).reshape(*present.shape, -1)


def _gelu(x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Flax's exact GELU goes through erfc, which takes a CPU several times as long."""
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))
