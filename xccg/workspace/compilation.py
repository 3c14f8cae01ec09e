"""Keeping compiled code between runs, in a folder that mends itself and stays within a bound."""

import contextlib
import itertools
import os
import re
import warnings
from pathlib import Path
from typing import Any

import jax

MOST_BYTES = 1 << 30
_UNREADABLE = re.compile(r"Error reading persistent compilation cache entry for '([\w.-]+)'")


def cache_folder() -> Path | None:
    with contextlib.suppress(OSError, RuntimeError):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xccg" / "jax"
        cache.mkdir(parents=True, exist_ok=True)
        if os.access(cache, os.W_OK):
            return cache
    return None


def prune(cache: Path) -> None:
    """Removes the entries that were used longest ago."""
    with contextlib.suppress(OSError):  # Another run may be doing the same.
        entries = sorted(((p.stat(), p) for p in cache.iterdir()), key=lambda e: -e[0].st_atime)
        totals = itertools.accumulate(status.st_size for status, _ in entries)
        for total, (_, path) in zip(totals, entries, strict=True):
            if total > MOST_BYTES:
                path.unlink()


def keep_compiled_code() -> None:
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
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
