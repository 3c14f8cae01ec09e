"""Fetching files with pinned checksums, over a connection that may fail."""

import http.client
import logging
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from xccg.checksums import sha256
from xccg.errors import InputError

_log = logging.getLogger(__name__)

RETRY_SECONDS: Sequence[float] = (1, 2, 4, 8, 16)
"""The waits between tries of one file."""
_LONGEST_WAIT_SECONDS = 120
_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 16
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Remote(NamedTuple):
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return urllib.parse.unquote(self.url.rpartition("/")[2])


class _Failure(Exception):
    def __init__(self, cause: object, lasting: bool = False, wait: float = 0) -> None:
        super().__init__(cause)
        self.lasting, self.wait = lasting, wait


def on_github(repository: str, commit: str, path: str, checksum: str) -> Remote:
    address = f"https://raw.githubusercontent.com/{repository}/{commit}/{urllib.parse.quote(path)}"
    return Remote(address, checksum)


def download(remotes: Sequence[Remote], folder: Path) -> list[Path]:
    """Saves each file in `folder` under its name. What an earlier call left there is used."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / remote.name for remote in remotes]
    for remote, path in zip(tqdm(remotes, unit="file", disable=None), paths, strict=True):
        if not (path.is_file() and sha256(path) == remote.sha256):
            _fetch(remote, path)
    return paths


def _fetch(remote: Remote, path: Path) -> None:
    partial, waits = path.with_name(f"{path.name}.partial"), iter(RETRY_SECONDS)
    partial.touch()
    most = 0
    while True:
        try:
            _complete(remote, partial)
            partial.replace(path)
            return
        except _Failure as failure:
            if (size := partial.stat().st_size) > most:  # A try that gets further is not counted.
                most, waits = size, iter(RETRY_SECONDS)
            if failure.lasting or (wait := next(waits, None)) is None:
                if not size:
                    partial.unlink()
                advice = "run the command again to go on, or use --from with a local copy"
                cause = f"cannot be downloaded: {failure}; {advice}"
                raise InputError(remote.url, cause) from failure
            _log.info("%s: %s; trying again", remote.name, failure)
            time.sleep(max(wait, min(failure.wait, _LONGEST_WAIT_SECONDS)))


def _complete(remote: Remote, partial: Path) -> None:
    """Adds what the file lacks, or empties it if it turns out wrong."""
    if sha256(partial) == remote.sha256:
        return
    start = partial.stat().st_size
    _receive(remote.url, partial, start)
    if (found := sha256(partial)) != remote.sha256:
        partial.write_bytes(b"")
        raise _Failure(f"it has the checksum {found}, not {remote.sha256}")


def _receive(url: str, partial: Path, start: int) -> None:
    request = urllib.request.Request(url, headers={"Range": f"bytes={start}-"} if start else {})
    try:
        reply = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        with error:
            if start and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # The file is long enough, so its checksum will tell what is wrong.
            wait = error.headers.get("Retry-After", "")
            lasting = error.code < 500 and error.code not in _PASSING
            raise _Failure(error, lasting, int(wait) if wait.isdecimal() else 0) from error
    except (OSError, http.client.HTTPException) as error:
        raise _Failure(getattr(error, "reason", error)) from error
    # A server may ignore the range, and send the whole file.
    with reply, partial.open("ab" if reply.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        while block := _read(reply):
            file.write(block)
        if reply.length:
            raise _Failure(f"the connection closed {reply.length} bytes early")


def _read(reply: http.client.HTTPResponse) -> bytes:
    """Apart from writing, so that a full disk is not taken for a fault of the connection."""
    try:
        return reply.read1(_BLOCK)
    except (OSError, http.client.HTTPException) as error:
        raise _Failure(error) from error
