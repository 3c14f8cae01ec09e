"""Data parallelism: which process leads, and how arrays lie on devices."""

from collections.abc import Sequence

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

DATA = "data"


def is_leader() -> bool:
    """Whether this is the one process of a run that writes its files."""
    return jax.process_index() == 0


def barrier(name: str) -> None:
    """Waits until every process of the run has reached the barrier of this name."""
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices(name)


def _over(devices: Sequence[jax.Device], *axes: str) -> NamedSharding:
    # `jax.make_mesh` would give explicit axes, under which embeddings cannot be looked up.
    return NamedSharding(Mesh(np.array(devices), (DATA,)), PartitionSpec(*axes))


def shard_locally(batch: PyTree) -> PyTree:
    """Splits the first axis of host arrays over this process's devices, whose count divides it."""
    devices = jax.local_devices()
    return jax.device_put(batch, _over(devices, DATA) if len(devices) > 1 else None)
