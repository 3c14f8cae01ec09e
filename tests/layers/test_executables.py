"""Compiled functions that outlive their process, and mean the same in any."""

import logging

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.compilation_cache import compilation_cache

from xccg.layers import executables, numerics
from xccg.layers.executables import Kept
from xccg.layers.numerics import Compiled, compiler_options

X = np.arange(3, dtype=np.float32)


@pytest.fixture
def power(tmp_path, monkeypatch):
    """Makes the function as a new process would, and counts its traces."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    before = jax.config.jax_compilation_cache_dir
    jax.config.update("jax_compilation_cache_dir", None)
    compilation_cache.reset_cache()

    def fresh():
        def power(x, k):
            fresh.traces += 1
            return {"y": x**k}

        return Kept(power)

    fresh.traces = 0
    yield fresh
    jax.config.update("jax_compilation_cache_dir", before)
    compilation_cache.reset_cache()


def test_a_second_process_traces_nothing_and_tells_calls_apart(power, caplog):
    executables.say_compiling.cache_clear()
    with caplog.at_level(logging.INFO, "xccg"):
        assert power()(X, 2)["y"].tolist() == power()(X, 2)["y"].tolist() == [0, 1, 4]
    assert (power.traces, caplog.text.count("Compiling")) == (1, 1)
    assert power()(X, 3)["y"].tolist() == [0, 1, 8]
    assert power()(X[1:], 2)["y"].tolist() == [1, 4]
    assert power.traces == 3


def test_a_damaged_entry_or_changed_code_compiles_again(power, tmp_path, monkeypatch):
    power()(X, 2)
    [entry] = tmp_path.glob("xccg/jax/power-*")
    entry.write_bytes(entry.read_bytes()[:-50])
    assert [power()(X, 2)["y"][2] for _ in range(2)] == [4, 4]
    assert power.traces == 2
    monkeypatch.setattr(executables, "_origin", lambda: "edited")
    power()(X, 2)
    assert power.traces == 3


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
