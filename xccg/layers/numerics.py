"""Compiling a function so that it means the same on any device, and in any program."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, Generic, ParamSpec, TypeVar

import jax

P = ParamSpec("P")
T = TypeVar("T")


@contextlib.contextmanager
def numerics() -> Iterator[None]:
    """32-bit numbers, and exact products unless a precision has been chosen.

    Left alone, a GPU multiplies float32 as TF32 and a TPU as bfloat16, which changes parses.
    """
    precision = jax.default_matmul_precision.value or "float32"
    with jax.enable_x64(False), jax.default_matmul_precision(precision):
        yield


class Compiled(Generic[P, T]):
    """`jax.jit` under `numerics`."""

    def __init__(self, function: Callable[P, T], **options: Any) -> None:
        self._jitted = jax.jit(function, **options)
        functools.update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        with numerics():
            return self._jitted(*args, **kwargs)

    def lower(self, *args: P.args, **kwargs: P.kwargs) -> jax.stages.Lowered:
        with numerics():
            return self._jitted.lower(*args, **kwargs)


def compiled(**options: Any) -> Callable[[Callable[P, T]], Compiled[P, T]]:
    return lambda function: Compiled(function, **options)
