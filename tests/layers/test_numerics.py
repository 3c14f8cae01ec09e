"""Compiled functions that mean the same in any process."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from xccg.layers import numerics
from xccg.layers.numerics import Compiled, compiler_options

X = np.arange(3, dtype=np.float32)


def test_numbers_stay_32_bits_wide_in_a_64_bit_program():
    with jax.enable_x64(True):
        assert Compiled(lambda x: x + jnp.zeros(3))(np.ones(3)).dtype == np.float32
        assert jnp.zeros(3).dtype == np.float64


def test_products_are_exact_unless_the_user_chooses():
    def program(precision):
        with jax.default_matmul_precision(precision):
            return Compiled(jnp.dot).lower(X, X).as_text()

    assert "HIGHEST" in program(None) and "HIGHEST" not in program("bfloat16")


def test_only_a_gpu_is_told_not_to_tune_and_the_user_has_the_last_word(monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "tpu")
    assert compiler_options() == {}
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setenv("XLA_FLAGS", "--xla_gpu_autotune_level=4")
    assert compiler_options() == {"xla_gpu_enable_triton_gemm": False}


def test_the_compiler_knows_a_gpus_options_and_functions_still_nest(monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    square = Compiled(jnp.square)
    assert Compiled(lambda x: square(x) + 1)(X).tolist() == [1, 2, 5]
    monkeypatch.setattr(numerics, "_UNTUNED", {"xla_gpu_unheard_of": 0})
    with pytest.raises(jax.errors.JaxRuntimeError, match="xla_gpu_unheard_of"):
        Compiled(jnp.square).lower(X).compile()
