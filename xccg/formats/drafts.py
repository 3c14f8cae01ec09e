"""Replacing a file by a draft once that is whole, without changing who may read it."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

PRIVATE = 0o600


def create(draft: Path, path: Path) -> None:
    """Makes an empty `draft` of `path`. If that file exists, only the owner may read the draft."""
    draft.unlink(missing_ok=True)  # It may be a link, or be open in another program.
    draft.touch(PRIVATE if path.exists() else 0o666, exist_ok=False)


def publish(draft: Path, path: Path) -> None:
    """Renames `draft` to `path`, with the owner, group and permissions of any file there."""
    if path.is_file():
        # Where the system refuses a step, as it may a change of group, the draft stays private.
        with contextlib.suppress(OSError):
            old, new = path.stat(), draft.stat()
            if old.st_gid != new.st_gid:
                os.chown(draft, -1, old.st_gid)
            shutil.copystat(path, draft)  # Unlike `copymode`, it takes access control lists too.
            os.utime(draft)
            if old.st_uid != new.st_uid:
                os.chown(draft, old.st_uid, -1)
    draft.replace(path)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which then replaces `path`, or the file that `path` links to."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    create(draft := path.with_name(f".draft-{path.name}"), path)
    try:
        yield draft
        publish(draft, path)
    finally:
        draft.unlink(missing_ok=True)
