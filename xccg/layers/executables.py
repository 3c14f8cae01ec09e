"""Parsing's compiled functions, kept on disk so that a new process need not even trace them.

JAX's own cache is a setting of the whole process, and finds an entry only after tracing.
"""

import contextlib
import functools
import itertools
import logging
import os
import pickle
import re
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

import flax
import jax
import jaxlib
import numpy as np
from jax.experimental import serialize_executable
from jaxlib import xla_client

from xccg.checksums import short
from xccg.layers.numerics import Compiled, numerics

P = ParamSpec("P")
T = TypeVar("T")
MOST_BYTES = 1 << 30
_OWN_NETWORK = re.compile(r"network='[^']")
_FILES = sorted(Path(__file__).parents[1].rglob("*.py"))
_SOURCE = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, _FILES)]
"""Taken at import, or a run that outlives an upgrade would store old code under the new name."""
_log = logging.getLogger(__name__)


def cache_folder() -> Path | None:
    with contextlib.suppress(OSError, RuntimeError):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xccg" / "jax"
        cache.mkdir(parents=True, exist_ok=True)
        if os.access(cache, os.W_OK):
            return cache
    return None


def prune(cache: Path) -> None:
    """Removes the entries that were used longest ago."""
    with contextlib.suppress(OSError):  # Another run may be doing the same.
        entries = sorted(((p.stat(), p) for p in cache.iterdir()), key=lambda e: -e[0].st_atime)
        totals = itertools.accumulate(status.st_size for status, _ in entries)
        for total, (_, path) in zip(totals, entries, strict=True):
            if total > MOST_BYTES:
                path.unlink()


@functools.cache
def _origin() -> str:
    """All that compiled code depends on, besides its function and arguments."""
    hardware = xla_client.get_topology_for_devices(jax.devices()).fingerprint()
    libraries = jax.__version__, jaxlib.__version__, flax.__version__
    backend = jax.devices()[0].client.platform_version, os.environ.get("XLA_FLAGS")
    return short(repr((_SOURCE, hardware, libraries, backend)))


def entry_path(function: Callable[..., Any], signature: str) -> Path | None:
    cache = cache_folder()
    return (
        cache
        and cache / f"{function.__name__}-{short(function.__module__ + signature + _origin())}"
    )


def keep(path: Path, code: bytes) -> None:
    """A full disk loses only the entry."""
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=path.parents[1]) as scratch:
        Path(scratch, path.name).write_bytes(code)
        Path(scratch, path.name).replace(path)
        prune(path.parent)


@functools.cache
def say_compiling() -> None:
    _log.info("Compiling for this machine, which takes some seconds. Later runs start sooner.")


class _Call(NamedTuple):
    """A call, less the values of its arrays."""

    function: Callable[..., Any]
    structure: Any
    constants: tuple[Any, ...]
    """Each leaf that is not an array, and None for each that is."""

    def __call__(self, arrays: list[Any]) -> Any:
        given = iter(arrays)
        leaves = (next(given) if own is None else own for own in self.constants)
        args, kwargs = jax.tree.unflatten(self.structure, leaves)
        return self.function(*args, **kwargs)


_run = Compiled(_Call.__call__, static_argnums=0)


def _load(stored: bytes) -> Any:
    return serialize_executable.deserialize_and_load(*pickle.loads(stored))


def _load_or_compile(call: _Call, arrays: list[Any], signature: object) -> Any:
    text = repr((call[1:], signature))
    # A user's own code may have changed since.
    if _OWN_NETWORK.search(text) or not (path := entry_path(call.function, text)):
        return functools.partial(_run, call)
    with contextlib.suppress(Exception):  # A missing or damaged entry is made again.
        return _load(path.read_bytes())
    say_compiling()
    executable = _run.lower(call, arrays).compile()
    with contextlib.suppress(Exception):  # The copy of code from JAX's own cache cannot run.
        stored = pickle.dumps(serialize_executable.serialize(executable))
        jax.block_until_ready(_load(stored)(arrays))
        keep(path, stored)
    return executable


class Kept(Generic[P, T]):
    """As `Compiled`, with every leaf of the arguments that is not an array as a constant."""

    def __init__(self, function: Callable[P, T]) -> None:
        self._function = function
        self._executables: dict[Any, Any] = {}
        self._locks: dict[Any, threading.Lock] = {}
        functools.update_wrapper(self, function)

    def _split(self, *arguments: Any) -> tuple[_Call, list[Any]]:
        leaves, structure = jax.tree.flatten(arguments)
        constants = tuple(None if isinstance(x, np.ndarray | jax.Array) else x for x in leaves)
        arrays = [leaf for leaf, own in zip(leaves, constants, strict=True) if own is None]
        return _Call(self._function, structure, constants), arrays

    def lower(self, *args: P.args, **kwargs: P.kwargs) -> jax.stages.Lowered:
        return _run.lower(*self._split(args, kwargs))

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        call, arrays = self._split(args, kwargs)
        settings: Any = jax.config
        is_cached = settings.jax_compilation_cache_dir or not settings.jax_enable_compilation_cache
        if (
            is_cached
            or jax.device_count() > 1
            or any(isinstance(x, jax.core.Tracer) for x in arrays)
        ):
            return _run(call, arrays)
        with numerics():
            signature = (
                *((x.shape, x.dtype) for x in arrays),
                jax.default_matmul_precision.value,
            )
            if (executable := self._executables.get(key := (call, signature))) is None:
                with self._locks.setdefault(key, threading.Lock()):
                    executable = self._executables.get(key) or _load_or_compile(
                        call, arrays, signature
                    )
                    self._executables[key] = executable
            return executable(arrays)
