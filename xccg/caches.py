"""The folders in which compiled code is kept. Whoever can write to one can run code as its user."""

import contextlib
import functools
import itertools
import logging
import os
import stat
from pathlib import Path

MOST_BYTES = 1 << 30
_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH
_OTHERS_ENTER = stat.S_IXGRP | stat.S_IXOTH
_log = logging.getLogger(__name__)


def _is_private(folder: Path) -> bool:
    """Whether only this user and root can have written what the folder holds."""
    if os.name != "posix":
        return True
    # Nobody reaches the entries of a closed folder, whatever their own modes say.
    reachable = _OTHERS_WRITE if folder.stat().st_mode & _OTHERS_ENTER else 0
    forbidden = [(folder.parent, stat.S_IWOTH), (folder, _OTHERS_WRITE)]
    for path, modes in forbidden + [(entry, reachable) for entry in folder.iterdir()]:
        with contextlib.suppress(FileNotFoundError):  # Another run has just removed it.
            status = path.stat()
            if status.st_uid not in (0, os.geteuid()) or status.st_mode & modes:
                return False
    return True


@functools.cache
def _opened(folder: Path) -> Path | None:
    try:
        for path in (folder.parent, folder):
            path.mkdir(0o700, parents=True, exist_ok=True)
        if _is_private(folder):
            return folder
    except OSError:
        return None
    _log.warning("%s is not used as a cache, since other users may write to it", folder)
    return None


def cache_folder(name: str) -> Path | None:
    """The folder `name` of xccg's cache, perhaps read-only, or None if there is no safe one."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    return _opened(home / "xccg" / name) if home.is_absolute() else None


def prune(folder: Path) -> None:
    """Removes the entries of `folder` that were used longest ago, until it fits `MOST_BYTES`."""
    with contextlib.suppress(OSError):  # Another run may be doing the same.
        entries = sorted(((p.stat(), p) for p in folder.iterdir()), key=lambda e: -e[0].st_atime)
        totals = itertools.accumulate(status.st_size for status, _ in entries)
        for total, (_, path) in zip(totals, entries, strict=True):
            if total > MOST_BYTES:
                path.unlink()
