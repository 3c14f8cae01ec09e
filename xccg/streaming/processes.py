"""Parsers in other processes: they open their model again there, and refuse to run after a fork."""

import copy
import functools
import os
import threading
from collections.abc import Callable
from typing import Any

from xccg.errors import XccgError

in_use, _forked = threading.Event(), threading.Event()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked.set() if in_use.is_set() else None)


def refuse_fork(*arguments: Any, **options: Any) -> None:
    if _forked.is_set():
        raise XccgError("JAX cannot run after a fork; start processes with the method 'spawn'")


class _Forked:
    parse = supertag = parse_tokens = refuse_fork


@functools.lru_cache(maxsize=2)
def _opened(load: Callable[..., Any], checksum: str, *arguments: Any) -> Any:
    return load(*arguments)


def reopen(load: Callable[..., Any], *name: Any) -> Any:
    """A pool hangs if a task cannot be unpickled, so after a fork the error waits for the call."""
    return _Forked() if _forked.is_set() else copy.copy(_opened(load, *name))
