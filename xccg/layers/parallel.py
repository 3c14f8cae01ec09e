"""Work on the rows of a batch that each device can do alone."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.sharding import PartitionSpec
from jaxtyping import PyTree


def map_rows(
    function: Callable[[Any, Any], PyTree], shared: PyTree, batch: PyTree, axis_name: str
) -> Any:
    """Maps `function(shared, row)`. Each device that holds the batch maps its own rows alone.

    Under a plain `vmap`, the compiler makes the devices confer several times in each step of a
    search. `axis_name` spans one device's rows. Every other array must be in `shared`.
    """
    mapped = jax.vmap(function, (None, 0), axis_name=axis_name)
    leaves = jax.tree.leaves(batch)
    mesh = max((jax.typeof(leaf).sharding.mesh for leaf in leaves), key=lambda mesh: mesh.size)
    if mesh.size <= 1:
        return mapped(shared, batch)
    rows, whole, split = len(leaves[0]), PartitionSpec(), PartitionSpec(mesh.axis_names)

    def fill(leaf: jax.Array) -> jax.Array:
        return jnp.pad(leaf, [(0, -rows % mesh.size)] + [(0, 0)] * (leaf.ndim - 1))

    apart = jax.shard_map(
        mapped, mesh=mesh, in_specs=(whole, split), out_specs=split, check_vma=False
    )
    return jax.tree.map(lambda leaf: leaf[:rows], apart(shared, jax.tree.map(fill, batch)))
