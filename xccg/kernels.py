"""Compiling plain functions with Numba, and keeping the machine code in Numba's own cache.

Left alone, that cache misses an edit to a function in another file, trusts any folder, runs damaged
code, and ignores a folder that it cannot write to. The classes here mend those four things.
"""

import contextlib
import enum
import functools
import inspect
import logging
import pickle
import threading
import zlib
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import jax.numpy as jnp
import numba
from numba.core import caching, serialize
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import overload

from xccg.caches import cache_folder
from xccg.checksums import short

_INLINED: Any = {"forceinline": True, "_nrt": False}
_lock = threading.Lock()
_log = logging.getLogger(__name__)


@overload(jnp.where, _INLINED, strict=False)
def _scalar_where(condition: Any, a: Any, b: Any) -> Any:
    """With this, a JAX function of scalars is also one that Numba can compile."""
    return lambda condition, a, b: a if condition else b


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _codes(inner)


def _reached(function: Callable[..., Any]) -> list[Any]:
    """The function, and each global value that it reads, itself or through those that it calls."""
    found: list[Any] = [function]
    for each in found:  # The list grows meanwhile.
        if inspect.isfunction(plain := inspect.unwrap(each)):
            names = (name for code in _codes(plain.__code__) for name in code.co_names)
            for value in (plain.__globals__[name] for name in names if name in plain.__globals__):
                if not inspect.ismodule(value) and not any(value is old for old in found):
                    found.append(value)
    return found


def _content(value: Any) -> Any:
    """What the machine code takes from a function, a class or a constant."""
    if inspect.isfunction(plain := inspect.unwrap(value)):
        return [
            (code.co_code, code.co_names, [c for c in code.co_consts if not inspect.iscode(c)])
            for code in _codes(plain.__code__)
        ]
    return list(value) if isinstance(value, enum.EnumType) else getattr(value, "_fields", value)


class _Locator(caching.UserProvidedCacheLocator):
    """Names a function's files by its fingerprint, wherever its source lies."""

    def __init__(self, function: Any, _: str) -> None:
        self._cache_path, self._fingerprint = str(cache_folder("numba")), function.fingerprint

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)

    def get_disambiguator(self) -> str:
        return self._fingerprint

    get_source_stamp = get_disambiguator


class _Checksummed(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)  # type: ignore[assignment]

    def reduce(self, result: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(result)))

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class _Cache(caching.FunctionCache):
    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        try:
            # Numba's own method first imports all of its compiler, which would slow each start.
            if loaded := self._load_overload(signature, context):
                return loaded
        except Exception:  # A damaged pickle may raise anything.
            with contextlib.suppress(OSError):
                self.flush()
        _say_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):  # The folder is read-only, or the disk is full.
            super().save_overload(signature, result)


@functools.cache
def _say_compiling() -> None:
    _log.info("Compiling for this machine, which takes some seconds. Later runs start sooner.")


class Kernel:
    """A function that Numba compiles at its first call, with the plain functions that it calls.

    It runs without the GIL.

    Args:
        function: What to compile.
        **options: Further options of `numba.njit`, such as `fastmath`.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function = function
        self._options: Any = {"error_model": "numpy", "forceinline": True, "nogil": True} | options
        self._compiled: Any = None

    def _prepare(self) -> Any:
        _, *called = reached = _reached(self._function)
        for each in filter(inspect.isfunction, called):
            plain = inspect.unwrap(each)
            overload(each, self._options, strict=False)(lambda *_, plain=plain: plain)
        function = inspect.unwrap(self._function)
        options = {k: sorted(v) if isinstance(v, set) else v for k, v in self._options.items()}
        # Hosts that share a home must not share an index, which Numba writes without a lock.
        machine = cpu_target.target_context.codegen().magic_tuple()
        function.fingerprint = short(repr((options, machine, list(map(_content, reached)))))
        compiled: Any = numba.njit(function, **self._options)
        if cache_folder("numba") and not numba.config.BOUNDSCHECK:  # type: ignore[attr-defined]
            compiled._cache = _Cache(function)
        return compiled

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or self._prepare()
        return self._compiled(*arguments)


Brief = functools.partial(Kernel, nogil=False)
"""A kernel that keeps the GIL, since it ends sooner than another thread would hand that back."""
