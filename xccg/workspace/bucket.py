"""A work directory in a bucket, such as `gs://name/run`, for hosts that share no disk.

Each process works in a local copy. The leader sends its changes, and the others fetch them, at each
barrier. A bucket cannot rename a folder, so an index that is written last says which files count.
"""

import contextlib
import json
import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax

from xccg.caches import cache_folder
from xccg.checksums import short
from xccg.errors import InputError
from xccg.training import sharding
from xccg.workspace.locks import locked

INDEX = "index.json"
_URL = re.compile(r"(gs|s3|az):/+(.+)")
_UNFINISHED = re.compile(r"(^|/)\.|orbax-checkpoint-tmp")


def url_of(name: object) -> str | None:
    """The name as a bucket's, if it is one. `Path` has dropped one of its two slashes."""
    found = _URL.fullmatch(str(name))
    return f"{found[1]}://{found[2].rstrip('/')}" if found else None


class Mirror:
    def __init__(self, url: str, use: str) -> None:
        from etils import epath

        if not (cache := cache_folder("buckets")):
            raise InputError(
                url, "needs a local copy: set XDG_CACHE_HOME to a folder that only you can write to"
            )
        self.url, self.remote = url, epath.Path(url)
        self.local = cache / f"{short(url)}-{use}" / self.remote.name
        self._sent: dict[str, list[int]] = {}
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except ImportError as error:
            raise InputError(self.url, f"needs pip install 'xccg[gcs]': {error}") from error
        except Exception as error:  # Each client library has errors of its own.
            raise InputError(self.url, f"cannot be reached: {error!r:.200}") from error

    def _stamps(self) -> dict[str, list[int]]:
        stamps = {}
        for path in self.local.rglob("*"):
            name = path.relative_to(self.local).as_posix()
            with contextlib.suppress(FileNotFoundError):  # Another thread may be removing it.
                if path.is_file() and not _UNFINISHED.search(name):
                    stamps[name] = [path.stat().st_size, path.stat().st_mtime_ns]
        return stamps

    def fetch(self) -> None:
        """Makes the local copy like the bucket's."""
        with self._reaching():
            index = self.remote / INDEX
            wanted: dict[str, Any] = json.loads(index.read_text()) if index.exists() else {}
            own, root = self._stamps(), self.local.resolve()
            for name in own.keys() - wanted.keys():
                (self.local / name).unlink()
            for name, stamp in wanted.items():
                if own.get(name) != stamp and (path := (root / name).resolve()).is_relative_to(
                    root
                ):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes((self.remote / name).read_bytes())
                    os.utime(path, ns=(stamp[1], stamp[1]))
            for folder in sorted(filter(Path.is_dir, self.local.rglob("*")), reverse=True):
                with contextlib.suppress(OSError):
                    folder.rmdir()
            self._sent = wanted

    def send(self) -> None:
        with self._reaching():
            if (stamps := self._stamps()) == self._sent:
                return
            for name in [name for name in stamps if stamps[name] != self._sent.get(name)]:
                try:
                    content = (self.local / name).read_bytes()
                except FileNotFoundError:
                    del stamps[name]
                    continue
                (self.remote / name).parent.mkdir(parents=True, exist_ok=True)
                (self.remote / name).write_bytes(content)
            (self.remote / INDEX).write_text(json.dumps(stamps))
            for name in self._sent.keys() - stamps.keys():
                (self.remote / name).unlink(missing_ok=True)
            self._sent = stamps


@contextlib.contextmanager
def working_in(name: str | Path) -> Iterator[Path]:
    """The folder to train in: this very one, or a copy that keeps in step with a bucket."""
    if not (url := url_of(name)):
        yield Path(name)
        return
    mirror = Mirror(url, str(jax.process_index()))
    with locked(mirror.local.parent / ".lock", url, "another run is using this work directory"):
        mirror.fetch()
        with sharding.exchanging(mirror.send, mirror.fetch):
            yield mirror.local
            sharding.barrier("finished")


def readable(name: str | Path) -> Path:
    """A local copy of a run, or of a model or checkpoint in one, if it lies in a bucket."""
    if not (url := url_of(name)):
        return Path(name)
    parts = url.split("/")
    for end in range(len(parts), 2, -1):
        mirror = Mirror("/".join(parts[:end]), "read")
        mirror.fetch()
        if any(mirror.local.glob("*")):
            return mirror.local.joinpath(*parts[end:])
    raise InputError(url, f"is not in a work directory: there is no {INDEX}")
