"""Low-rank adapters (Hu et al. 2022): a frozen matrix W acts as W + AᵀB, and A and B are learnt."""

from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from jaxtyping import Array, Float, PRNGKeyArray, PyTree

from xccg.layers.products import Dtype, product

ADAPTERS = "adapters"
"""The collection of variables in which `Adaptable` looks for its A and B."""


@dataclass(frozen=True)
class AdapterShape:
    rank: int = 0
    """The rank of the adapters. With 0 there are none, and the pretrained encoder itself is tuned
    and saved with the model."""
    layers: int = 0
    """The number of top layers that get adapters, or 0 for all. No gradient goes below them."""


class Adaptable(nn.Module):
    """A dense layer, with an adapter if one is among the variables."""

    size: int

    @nn.compact
    def __call__(self, x: Float[Array, "rows inputs"]) -> Float[Array, "rows size"]:
        kernel = self.param("kernel", nn.initializers.normal(0.02), (x.shape[1], self.size))
        y = product(x, kernel)
        if self.has_variable(ADAPTERS, "A"):
            # Both have a row for each rank: the gradient of a tall A takes ten times as long.
            adapter = self.variables[ADAPTERS]
            y += x @ adapter["A"].T @ adapter["B"]
        return y + self.param("bias", nn.initializers.zeros, (self.size,))


def rounded(frozen: PyTree, dtype: Dtype) -> PyTree:
    """Frozen matrices are rounded once, and not at each use."""
    return traverse_util.path_aware_map(
        lambda path, leaf: np.asarray(leaf, jnp.dtype(dtype)) if path[-1] == "kernel" else leaf,
        frozen,
    )


def folded(frozen: PyTree, adapters: PyTree) -> PyTree:
    """The frozen weights with each adapter added to its matrix, which parsing multiplies once."""
    weights, own = (traverse_util.flatten_dict(tree) for tree in (frozen, adapters))
    for *layer, name in own:
        if name == "A":
            a, b = (np.asarray(own[*layer, part], np.float32) for part in "AB")
            weights[*layer, "kernel"] = weights[*layer, "kernel"] + a.T @ b
    return traverse_util.unflatten_dict(weights)


def fresh_adapters(key: PRNGKeyArray, frozen: PyTree, shape: AdapterShape) -> PyTree:
    """An adapter for each matrix of the top layers. B is zero, so that none has an effect yet."""
    depth = sum(name.startswith("layer_") for name in frozen)
    top = [f"layer_{i}" for i in range(depth)][-shape.layers :]
    adapters: dict[tuple[str, ...], Array] = {}
    for path, kernel in sorted(traverse_util.flatten_dict(frozen).items()):
        if path[0] in top and path[-1] == "kernel":
            (inputs, outputs), own = kernel.shape, jax.random.fold_in(key, len(adapters))
            adapters[*path[:-1], "A"] = jax.random.normal(own, (shape.rank, inputs)) / inputs**0.5
            adapters[*path[:-1], "B"] = jnp.zeros((shape.rank, outputs))
    return traverse_util.unflatten_dict(adapters)
