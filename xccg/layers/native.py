"""Scalar loops as machine code, for the work that XLA does badly on a CPU.

Numba compiles them once. Later runs load that code without Numba, which would take half as long to
import as JAX does, and 70 MB.
"""

import contextlib
import ctypes
import functools
import inspect
import math
import threading
import zlib
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import llvmlite.binding as llvm
import numpy as np
from jaxtyping import Float

from xccg.errors import InputError
from xccg.layers import executables

_NAME = "xccg_entry"
_ENTRY = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)
_NOTHING_TO_FREE = "define void @NRT_MemInfo_call_dtor(i8*) { unreachable }"
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "forceinline": True}
_LINE = 64
_lock = threading.Lock()


def _address(values: Any) -> int:
    if values.size and values.flags.writeable:  # This way takes a third of the time.
        return ctypes.addressof(ctypes.c_char.from_buffer(values))
    return values.ctypes.data


def aligned(*shape: int) -> Float[np.ndarray, "..."]:
    """An empty array that starts a cache line. A load across two lines takes twice as long."""
    room = np.empty(math.prod(shape) + _LINE // 4, np.float32)
    return np.ndarray(shape, np.float32, room, -_address(room) % _LINE)


def laid_out(values: Any) -> Float[np.ndarray, "..."]:
    (copy := aligned(*np.shape(values)))[...] = values
    return copy


class _Source(str):
    __repr__ = str.__str__


class _Layout(NamedTuple):
    types: tuple[object, ...]
    addresses: bytes
    sizes: bytes

    @classmethod
    def of(cls, arguments: tuple[Any, ...]) -> "_Layout":
        types, addresses, sizes = list[object](), array("Q"), array("q")
        for each in jax.tree.leaves(arguments):
            assert each.flags.c_contiguous
            types += each.dtype, each.ndim
            addresses.append(_address(each))
            sizes.extend(each.shape)
        return cls(tuple(types), addresses.tobytes(), sizes.tobytes())


@functools.cache
def _register(function: Callable[..., Any], reorder: bool) -> None:
    """Lets Numba compile it, and the Python functions that it calls."""
    from numba.extending import register_jitable

    register_jitable(**_OPTIONS, fastmath={"reassoc", "contract"} if reorder else False)(function)
    for name in function.__code__.co_names:
        if inspect.isfunction(called := function.__globals__.get(name)):
            _register(called, reorder)


def _compile(function: Callable[..., None], arguments: tuple[Any, ...], reorder: bool) -> Any:
    """A C function of the arrays' addresses, and of their shapes end to end."""
    import numba

    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise InputError("NUMBA_DISABLE_JIT", "must be unset for a first parse, which compiles")
    _register(function, reorder)
    arrays, structure = jax.tree.flatten(arguments)
    names: dict[str, Any] = {"function": function, "carray": numba.carray}
    names |= {type(each).__name__: type(each) for each in arguments}
    views, axis = [], 0
    for i, each in enumerate(arrays):
        shape = "".join(f"sizes[{axis + own}]," for own in range(each.ndim))
        views.append(_Source(f"carray(addresses[{i}], ({shape}), dtype{i})"))
        names[f"dtype{i}"], axis = each.dtype, axis + each.ndim
    entry = eval(f"lambda addresses, sizes: function{jax.tree.unflatten(structure, views)}", names)
    return numba.cfunc("void(CPointer(voidptr), CPointer(intp))", **_OPTIONS)(entry)


def _cpu() -> tuple[str, str]:
    """Its name and its features, which LLVM cannot tell on every system."""
    with contextlib.suppress(RuntimeError):
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return llvm.get_host_cpu_name(), ""


def _machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*_cpu(), opt=3, jit=True)


def _object_code(compiled: Any) -> bytes | None:
    """None if it needs Numba at run time, as it does under `NUMBA_BOUNDSCHECK`."""
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.link_in(llvm.parse_assembly(_NOTHING_TO_FREE))
    module.get_function(compiled.native_name).name = _NAME
    if any(f.is_declaration and not f.name.startswith("llvm.") for f in module.functions):
        return None
    return _machine().emit_object(module)


def _load(code: bytes) -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _ENTRY(engine.get_function_address(_NAME)), engine


class Native:
    """A function of arrays and named tuples of them, which writes its results into some.

    It may call other functions by name, but none may allocate or raise. It runs without the GIL.
    `reorder` lets it add up sums in any order.
    """

    def __init__(self, function: Callable[..., None], reorder: bool = False) -> None:
        self._function, self._reorder = function, reorder
        self._loaded: dict[Any, tuple[Any, object]] = {}
        """Each C function, and what owns its code."""

    def _load_or_compile(self, arguments: tuple[Any, ...], signature: object) -> tuple[Any, object]:
        origin = signature, llvm.llvm_version_info, _cpu()
        if path := executables.entry_path(self._function, repr(origin)):
            with contextlib.suppress(OSError, zlib.error):  # It is made again.
                return _load(zlib.decompress(path.read_bytes()))
        executables.say_compiling()
        compiled = _compile(self._function, arguments, self._reorder)
        if not (code := _object_code(compiled)):
            return _ENTRY(compiled.address), compiled
        if path:
            executables.keep(path, zlib.compress(code))
        return _load(code)

    def given(self, *fixed: Any) -> Callable[..., None]:
        """With its first arguments fixed, which makes each call cheaper."""
        known = _Layout.of(fixed)  # The addresses hold because `call` keeps `fixed` alive.

        def call(*rest: Any) -> None:
            own = _Layout.of(rest)
            if (signature := known.types + own.types) not in self._loaded:
                with _lock:
                    if signature not in self._loaded:
                        self._loaded[signature] = self._load_or_compile(fixed + rest, signature)
            self._loaded[signature][0](known.addresses + own.addresses, known.sizes + own.sizes)

        return call
