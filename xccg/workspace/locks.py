"""Keeping other runs and other hosts out. The system frees a lock when its holder dies."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from xccg.errors import InputError
from xccg.training.sharding import barrier, is_leader

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def locked(path: Path, what: object, refusal: str | None = None) -> Iterator[None]:
    """Holds the lock on a file. If another run has it, this waits, or raises the `refusal`."""
    import filelock  # Parsing needs no lock.

    with contextlib.ExitStack() as stack:
        if is_leader():
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(path)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                if refusal:
                    raise InputError(what, refusal) from None
                _log.info("%s: waiting for another run", what)
                stack.enter_context(lock)
        yield


def lead(write: Callable[..., object], *args: Any, **options: Any) -> None:
    """Writes files on the first host alone, once the others have stopped reading, and waits."""
    barrier("before writing")
    if is_leader():
        write(*args, **options)
    barrier("after writing")
