"""Data parallelism: which process leads, and how arrays lie on devices.

Every process runs the same program on the same data, and every device holds all the weights. A
batch's rows are split by the compiler, so the program means what it does on one device, dropout
included. With one device, nothing here does anything.
"""

from collections.abc import Sequence

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

DATA = "data"
_ACCELERATOR_SCALE = 16


def is_leader() -> bool:
    """Whether this is the one process of a run that writes its files."""
    return jax.process_index() == 0


def barrier(name: str) -> None:
    """Waits until every process of the run has reached the barrier of this name."""
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices(name)


def poll(value: float) -> list[float]:
    """The value that each process gives, the leader's first. All must call it."""
    if jax.process_count() == 1:
        return [value]
    halves = np.array([value], np.float64).view(np.uint32)  # JAX would round it to 32 bits.
    return multihost_utils.process_allgather(halves).view(np.float64).ravel().tolist()


def _over(devices: Sequence[jax.Device], *axes: str) -> NamedSharding:
    # `jax.make_mesh` would give explicit axes, under which embeddings cannot be looked up.
    return NamedSharding(Mesh(np.array(devices), (DATA,)), PartitionSpec(*axes))


def local_scale() -> int:
    """How many of a CPU's batches this process's devices take at once, when not training."""
    return jax.local_device_count() * (1 if jax.default_backend() == "cpu" else _ACCELERATOR_SCALE)


def shard_locally(batch: PyTree) -> PyTree:
    """Splits the first axis of host arrays over this process's devices, whose count divides it."""
    devices = jax.local_devices()
    return jax.device_put(batch, _over(devices, DATA)) if len(devices) > 1 else batch


def _place(tree: PyTree, *axes: str) -> PyTree:
    if jax.device_count() == 1:
        return tree
    sharding = _over(jax.devices(), *axes)

    # `jax.device_put` would send each array between the processes, to check that they agree.
    def place(leaf: np.ndarray) -> jax.Array:
        return jax.make_array_from_callback(leaf.shape, sharding, leaf.__getitem__)

    return jax.tree.map(lambda leaf: place(np.asarray(leaf)), tree)


def replicate(tree: PyTree) -> PyTree:
    """Copies arrays that are the same in every process onto every device of the run."""
    return _place(tree)


def localise(tree: PyTree) -> PyTree:
    """The inverse of `replicate`: arrays that a process may use alone, on any of its devices."""
    return tree if jax.device_count() == 1 else jax.device_put(jax.device_get(tree))


def _rows(batch: PyTree) -> int:
    """The length of the first axis, or 0 if the arrays share none, as in a packed forest."""
    firsts = {np.shape(leaf)[:1] or (0,) for leaf in jax.tree.leaves(batch)}
    return firsts.pop()[0] if len(firsts) == 1 else 0


def distribute(batch: PyTree) -> PyTree:
    """Sends each device its rows, or else the whole batch if they do not divide evenly."""
    rows = _rows(batch)
    return _place(batch, DATA) if rows and rows % jax.device_count() == 0 else _place(batch)


def split_rows(batch: PyTree) -> PyTree:
    """Under `jit`, shares out the work on a batch's rows, however many there are."""
    if jax.device_count() == 1 or _rows(batch) < 2:
        return batch
    return jax.lax.with_sharding_constraint(batch, _over(jax.devices(), DATA))


def keep_whole(tree: PyTree) -> PyTree:
    """Under `jit`, leaves every device with all of a result."""
    if jax.device_count() == 1:
        return tree
    return jax.lax.with_sharding_constraint(tree, _over(jax.devices()))
