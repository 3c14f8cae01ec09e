"""The type in which an encoder multiplies its matrices. Sums and weights stay in float32."""

import contextlib
import contextvars
import functools
from collections.abc import Iterator
from typing import Any, Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

Dtype = Literal["float32", "bfloat16"]
_dtype = contextvars.ContextVar[Dtype]("dtype", default="float32")


@contextlib.contextmanager
def multiplying(dtype: Dtype) -> Iterator[None]:
    """Holds for the layers that are traced within it, so `dtype` must be static under `jit`."""
    token = _dtype.set(dtype)
    try:
        yield
    finally:
        _dtype.reset(token)


def _rounded_dot(a: Array, b: Array, axes: tuple[int, int] = (1, 0)) -> Array:
    numbers = (axes[:1], axes[1:]), ((), ())
    return jax.lax.dot_general(jnp.bfloat16(a), jnp.bfloat16(b), numbers, None, jnp.float32)


def _gradients(saved: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    x, kernel = saved
    to_kernel = _rounded_dot(x.T, gradient).astype(kernel.dtype)
    return _rounded_dot(gradient, kernel, (1, 1)), to_kernel


# Autodiff would multiply the gradient in float32, at half the speed.
_rounded = jax.custom_vjp(lambda x, kernel: _rounded_dot(x, kernel))
_rounded.defvjp(lambda x, kernel: (_rounded_dot(x, kernel), (x, kernel)), _gradients)


def product(
    x: Float[Array, "*rows inputs"], kernel: Float[Array, "inputs outputs"], *_: Any, **__: Any
) -> Float[Array, "*rows outputs"]:
    if jnp.bfloat16 not in (jnp.dtype(_dtype.get()), kernel.dtype):
        return x @ kernel
    return _rounded(x.reshape(-1, len(kernel)), kernel).reshape(*x.shape[:-1], -1)


Dense = functools.partial(nn.Dense, dot_general=product)
