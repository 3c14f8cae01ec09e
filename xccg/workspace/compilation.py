"""Turning on JAX's own cache of compiled code, in a folder that is safe and bounded."""

import math
import os

import jax
from jax._src import compilation_cache

from xccg.caches import cache_folder, prune

_WORTH_KEEPING, _JAX_DEFAULT = "jax_persistent_cache_min_compile_time_secs", 1.0


def keep_compiled_code() -> None:
    """Does nothing if the program or the environment has already chosen a folder for JAX."""
    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return
    if not (folder := cache_folder("xla")):
        return
    prune(folder)
    # Without Zstandard, JAX stores its entries through zlib, whose checksum exposes any damage.
    compilation_cache.zstd = compilation_cache.zstandard = None
    if not os.access(folder, os.W_OK):
        jax.config.update(_WORTH_KEEPING, math.inf)
    elif jax.config.values[_WORTH_KEEPING] == _JAX_DEFAULT:
        jax.config.update(_WORTH_KEEPING, 0)
    jax.config.update("jax_compilation_cache_dir", str(folder))
