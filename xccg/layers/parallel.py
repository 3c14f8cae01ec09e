"""Work on the rows of a batch that each device can do alone."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.sharding import PartitionSpec
from jaxtyping import PyTree


def apart(
    function: Callable[[Any, Any], PyTree], shared: PyTree, batch: PyTree, axis: int = 0
) -> Any:
    """`function(shared, batch)`, where each device that holds the batch takes its own rows alone.

    Left to itself, the compiler has the devices confer in each step of a loop, and gather all rows
    to sort any. Every array that the function reads must be in `shared` or `batch`.
    """
    leaves = jax.tree.leaves(batch)
    mesh = max((jax.typeof(leaf).sharding.mesh for leaf in leaves), key=lambda mesh: mesh.size)
    if mesh.size <= 1:
        return function(shared, batch)
    rows, split = leaves[0].shape[axis], PartitionSpec(*[None] * axis, mesh.axis_names)

    def fill(leaf: jax.Array) -> jax.Array:
        return jnp.pad(leaf, [(0, -rows % mesh.size * (i == axis)) for i in range(leaf.ndim)])

    specs = {"in_specs": (PartitionSpec(), split), "out_specs": split}
    results = jax.shard_map(function, mesh=mesh, check_vma=False, **specs)(  # type: ignore[call-overload]
        shared, jax.tree.map(fill, batch)
    )
    return jax.tree.map(lambda leaf: jax.lax.slice_in_dim(leaf, 0, rows, axis=axis), results)


def map_parts(function: Callable[[Any, Any], PyTree], shared: PyTree, parts: PyTree) -> Any:
    """Maps `function(shared, part)` in turn, for parts whose loops are of different lengths."""
    return apart(lambda own, rows: jax.lax.map(lambda row: function(own, row), rows), shared, parts)


def map_rows(
    function: Callable[[Any, Any], PyTree], shared: PyTree, batch: PyTree, axis_name: str
) -> Any:
    """Maps `function(shared, row)`. `axis_name` spans one device's rows."""
    return apart(jax.vmap(function, (None, 0), axis_name=axis_name), shared, batch)
