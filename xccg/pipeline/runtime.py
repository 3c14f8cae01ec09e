"""Process-wide settings for the command line. The library itself changes none."""

import contextlib
import os
from pathlib import Path

import jax
from absl import logging as absl_logging


def prepare() -> None:
    """Quietens Orbax, and keeps compiled code between runs if there is somewhere to keep it."""
    absl_logging.set_verbosity(absl_logging.ERROR)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    if "JAX_COMPILATION_CACHE_DIR" in os.environ:
        return
    with contextlib.suppress(OSError, RuntimeError):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xccg" / "jax"
        cache.mkdir(parents=True, exist_ok=True)
        if os.access(cache, os.W_OK):
            jax.config.update("jax_compilation_cache_dir", str(cache))
