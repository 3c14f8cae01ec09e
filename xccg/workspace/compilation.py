"""Turning on JAX's own cache of compiled code, so that it mends itself and stays within a bound."""

import os
import re
import warnings
from typing import Any

import jax

from xccg.layers.executables import cache_folder, prune

_UNREADABLE = re.compile(r"Error reading persistent compilation cache entry for '([\w.-]+)'")


def keep_compiled_code() -> None:
    if "JAX_COMPILATION_CACHE_DIR" in os.environ or not (cache := cache_folder()):
        return
    jax.config.update("jax_compilation_cache_dir", str(cache))
    prune(cache)
    show = warnings.showwarning

    # JAX only warns of a damaged entry, by its function's name, and never writes over one.
    def mend(message: Warning | str, *place: Any, **options: Any) -> None:
        if not (unreadable := _UNREADABLE.match(str(message))):
            return show(message, *place, **options)
        for path in cache.glob(f"{unreadable[1]}-*"):
            path.unlink(missing_ok=True)

    warnings.showwarning = mend
