"""Activations, initialisers, word embeddings, dropout and windows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from xccg.bounds import Positive, Share
from xccg.text.vocabulary import UNKNOWN, Words

ROWS = "rows"
"""The collection of variables that may give `WordEmbedding` some rows, with their sorted ids."""
# The rectifier is capped, so that a recurrence stays bounded on a sentence of any length.
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "sigmoid": nn.sigmoid,
    "tanh": nn.tanh,
    "relu": nn.relu6,
}


@dataclass(frozen=True)
class RecurrentShape:
    """The config keys that the paper's taggers and parser share. Each is an Elman network."""

    hidden_size: Positive = 200
    activation: Literal["sigmoid", "tanh", "relu"] = "relu"
    initialisation: Literal["scaled", "paper"] = "scaled"
    """`scaled` draws weights that keep each layer's variance. `paper` draws them uniformly from ±2,
    and divides them by the layer's number of inputs."""
    dropout: Share = 0.25
    """The dropout rate on the input layer."""
    network: str = ""
    """Your class to use in place of the network, as `module:Class`."""

    def weights(self, fan_in: int, gain: float = 1.0) -> nn.initializers.Initializer:
        paper = self.initialisation == "paper"
        return _uniform(2 / fan_in if paper else gain * (3 / fan_in) ** 0.5)

    def embeddings(self) -> nn.initializers.Initializer:
        return _uniform(2.0 if self.initialisation == "paper" else 1.0)


def _uniform(bound: float) -> nn.initializers.Initializer:
    def draw(key: PRNGKeyArray, shape: Any, dtype: Any = None, out_sharding: Any = None) -> Array:
        return jax.random.uniform(key, shape, dtype or jnp.float32, -bound, bound)

    return draw


class WordEmbedding(nn.Module):
    """A word's pretrained vector plus a learnt offset, which starts at zero.

    This is fine-tuning, except that a word outside the training data keeps a usable vector.
    """

    size: int

    @nn.compact
    def __call__(self, words: Words) -> Float[Array, "*words dim"]:
        if self.has_variable(ROWS, "ids"):
            rows = self.variables[ROWS]
            offsets = rows["embedding"][
                jnp.searchsorted(rows["ids"], words.word, method="compare_all")
            ]
        else:
            shape = self.size, words.vector.shape[-1]
            offsets = self.param("embedding", nn.initializers.zeros, shape)[words.word]
        return words.vector + jnp.where((words.word == UNKNOWN)[..., None], 0.0, offsets)


def dropout(module: nn.Module, x: Float[Array, "*shape"], rate: float) -> Float[Array, "*shape"]:
    """Dropout whose mask hashes a counter: on a CPU, Threefry costs many times as much."""
    if not rate:
        return x
    seed = jax.random.bits(module.make_rng("dropout"), dtype=jnp.uint32)
    bits = jnp.arange(x.size, dtype=jnp.uint32).reshape(x.shape) * np.uint32(0x9E3779B9) + seed
    # The multipliers and shifts of MurmurHash3's finaliser.
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    return jnp.where(bits >= np.uint32(rate * 2**32), x * (1 / (1 - rate)), 0)


def normalised(x: Any) -> Any:
    """Scales each vector of a JAX or NumPy array so that its root mean square is about 1."""
    return x * ((x * x).sum(axis=-1, keepdims=True) / x.shape[-1] + 1e-5) ** -0.5


def windows(
    rows: Float[Array, "*batch words dim"], size: int
) -> Float[Array, "*batch starts window"]:
    """Each run of `size` consecutive rows, side by side."""
    starts = rows.shape[-2] - size + 1
    return jnp.concatenate([rows[..., i : i + starts, :] for i in range(size)], axis=-1)


def pad_words(tree: Any, ndim: int, before: int, after: int) -> Any:
    """Pads arrays with zeros along their axis of words.

    Args:
        tree: An array, or a pytree of arrays.
        ndim: The number of leading axes, of which the words are the last. It is 1 for a sentence
            and 2 for a batch.
        before: How many zeros to put before the first word.
        after: How many zeros to put after the last word.

    Returns:
        The padded arrays, in the same structure.

    Examples:
        >>> print(pad_words(jnp.array([[7, 8, 9]]), ndim=2, before=0, after=1))
        [[7 8 9 0]]
    """

    def pad(leaf: Array) -> Array:
        return jnp.pad(
            leaf, [(before, after) if i == ndim - 1 else (0, 0) for i in range(leaf.ndim)]
        )

    return jax.tree.map(pad, tree)
