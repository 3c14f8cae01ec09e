"""Compiling a function so that it means the same on any device, and in any program."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any, Generic, ParamSpec, TypeVar

import jax

P = ParamSpec("P")
T = TypeVar("T")
_UNTUNED = {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}


@contextlib.contextmanager
def numerics() -> Iterator[None]:
    """32-bit numbers, and exact products unless a precision has been chosen.

    Left alone, a GPU multiplies float32 as TF32 and a TPU as bfloat16, which changes parses.
    """
    precision = jax.default_matmul_precision.value or "float32"
    with jax.enable_x64(False), jax.default_matmul_precision(precision):
        yield


def compiler_options() -> dict[str, Any]:
    """Stops a GPU's compiler from building and timing rival kernels for every product.

    That takes many times as long as the rest of compiling. `XLA_FLAGS` has the last word.
    """
    if jax.default_backend() != "gpu":
        return {}
    chosen = os.environ.get("XLA_FLAGS", "")
    return {name: value for name, value in _UNTUNED.items() if name not in chosen}


class Compiled(Generic[P, T]):
    """`jax.jit` under `numerics`, with `compiler_options`."""

    def __init__(self, function: Callable[P, T], **options: Any) -> None:
        self._jit = functools.partial(jax.jit, function, **options)
        self._inner = self._jit()  # JAX refuses options inside another compiled function.
        functools.update_wrapper(self, function)

    @functools.cached_property
    def _outer(self) -> Any:
        return self._jit(compiler_options=compiler_options())

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        is_traced = any(isinstance(x, jax.core.Tracer) for x in jax.tree.leaves((args, kwargs)))
        with numerics():
            return (self._inner if is_traced else self._outer)(*args, **kwargs)

    def lower(self, *args: P.args, **kwargs: P.kwargs) -> jax.stages.Lowered:
        with numerics():
            return self._outer.lower(*args, **kwargs)


def compiled(**options: Any) -> Callable[[Callable[P, T]], Compiled[P, T]]:
    return lambda function: Compiled(function, **options)
