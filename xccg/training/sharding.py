"""Data parallelism: which process leads, and how arrays lie on devices.

Every process runs the same program on the same data, and every device holds all the weights. A
batch's rows are split by the compiler, so the program means what it does on one device, dropout
included. With one device, nothing here does anything.
"""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

from xccg.errors import InputError, XccgError

T = TypeVar("T")
DATA = "data"
SCALE = "XCCG_BATCH_SCALE"
_BATCH_BYTES, _MOST_SCALE = 1 << 29, 64
"""Room for a CPU's batch of parsing, of `large` at beam 8, in each of the threads that have one."""
_exchanges: list[tuple[Callable[[], None], Callable[[], None]]] = []


def is_leader() -> bool:
    """Whether this is the one process of a run that writes its files."""
    return jax.process_index() == 0


@contextlib.contextmanager
def exchanging(send: Callable[[], None], fetch: Callable[[], None]) -> Iterator[None]:
    """For hosts that share no disk: at each barrier the leader sends, and the others then fetch."""
    _exchanges.append((send, fetch))
    try:
        yield
    finally:
        _exchanges.pop()


def _meet(name: str) -> None:
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices(name)


def barrier(name: str) -> None:
    """Waits until every process of the run has reached it, and sees what the leader has written."""
    for send, fetch in _exchanges:
        if is_leader():
            send()
        _meet("sent")
        if not is_leader():
            fetch()
    _meet(name)


def poll(value: float) -> list[float]:
    """The value that each process gives, the leader's first. All must call it."""
    if jax.process_count() == 1:
        return [value]
    halves = np.array([value], np.float64).view(np.uint32)  # JAX would round it to 32 bits.
    return multihost_utils.process_allgather(halves).view(np.float64).ravel().tolist()


def own_share(items: Sequence[T]) -> Sequence[T]:
    """This process's part of dev, for `summed`. Too few items to go round are taken by all."""
    count = jax.process_count()
    return items[jax.process_index() :: count] if len(items) >= count else items


def summed(counts: Sequence[Any]) -> Any:
    """Adds up the counts of all processes, as lists. All must call it."""
    if jax.process_count() > 1:
        counts = multihost_utils.process_allgather(np.asarray(counts, np.int32)).sum(axis=0)
    return np.asarray(counts).tolist()


def stack_parts(parts: Sequence[PyTree], count: int) -> PyTree:
    """A row for each of `count` devices. Zeros fill the shorter arrays and the spare rows."""

    def stack(*leaves: np.ndarray) -> np.ndarray:
        rows = np.zeros((count, *max(leaf.shape for leaf in leaves)), leaves[0].dtype)
        for row, leaf in enumerate(leaves):
            rows[row, ...][tuple(map(slice, leaf.shape))] = leaf
        return rows

    return jax.tree.map(stack, *parts)


def _over(devices: Sequence[jax.Device], *axes: str) -> NamedSharding:
    # `jax.make_mesh` would give explicit axes, under which embeddings cannot be looked up.
    return NamedSharding(Mesh(np.array(devices), (DATA,)), PartitionSpec(*axes))


def is_one_cpu() -> bool:
    return jax.device_count() == 1 and jax.default_backend() == "cpu"


def local_scale() -> int:
    """How many of a CPU's batches this process's devices take at once, when not training."""
    if not (given := os.environ.get(SCALE)):
        return jax.local_device_count() * _fitting_scale()
    if not (given.isdecimal() and 0 < int(given) <= 1024):
        raise InputError(SCALE, f"must be a whole number from 1 to 1024, not {given!r}")
    return jax.local_device_count() * int(given)


@functools.cache
def _fitting_scale() -> int:
    """A power of two, so that like devices compile alike. A CPU reports no memory, and takes 1."""
    memory = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", 0)
    return min(_MOST_SCALE, 1 << max((memory // (2 * _BATCH_BYTES)).bit_length() - 1, 0))


@contextlib.contextmanager
def fitting(key: str) -> Iterator[None]:
    """Names the setting to lower, if the device runs out of memory."""
    try:
        yield
    except (jax.errors.JaxRuntimeError, ValueError) as error:
        if not re.search("RESOURCE_EXHAUSTED|Out of memory", str(error)):
            raise
        raise XccgError(f"the device ran out of memory; lower {key}") from error


def everywhere(tree: PyTree) -> PyTree:
    """Puts arrays on each of this process's devices once, and not at each call that reads them."""
    devices = jax.local_devices()
    return jax.device_put(tree, _over(devices) if len(devices) > 1 else None)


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


def count_rows(batch: PyTree) -> int:
    """The length of the first axis, or 0 if the arrays share none, as in a packed forest."""
    firsts = {np.shape(leaf)[:1] or (0,) for leaf in jax.tree.leaves(batch)}
    return firsts.pop()[0] if len(firsts) == 1 else 0


def distribute(batch: PyTree) -> PyTree:
    """Sends each device its rows, or else the whole batch if they do not divide evenly."""
    rows = count_rows(batch)
    return _place(batch, DATA) if rows and rows % jax.device_count() == 0 else _place(batch)


def split_rows(batch: PyTree) -> PyTree:
    """Under `jit`, shares out the work on a batch's rows, however many there are."""
    if jax.device_count() == 1 or count_rows(batch) < 2:
        return batch
    return jax.lax.with_sharding_constraint(batch, _over(jax.devices(), DATA))


def keep_whole(tree: PyTree) -> PyTree:
    """Under `jit`, leaves every device with all of a result."""
    if jax.device_count() == 1:
        return tree
    return jax.lax.with_sharding_constraint(tree, _over(jax.devices()))
