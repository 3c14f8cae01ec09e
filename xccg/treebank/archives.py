"""Unpacking archives, and writing files whole or not at all."""

import contextlib
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import IO

from xccg.errors import InputError
from xccg.formats import drafts

ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".zip")
_BLOCK = 1 << 16
_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def unpack(archive: Path, folder: Path, suffix: str) -> None:
    """Copies the plain files that end in `suffix` out of a tar or zip archive.

    Links are never made and no name may leave `folder`, so nothing is written outside it. Neither
    pooch nor `tarfile` sees to that on every Python 3.11.
    """
    try:
        for name, member in _members(archive):
            # A Windows path knows both separators, and drives.
            path = PureWindowsPath(name)
            if path.anchor or any(part == ".." or part[1:2] == ":" for part in path.parts):
                raise InputError(archive, f"the entry {name!r} leads outside the archive")
            # macOS adds a `._` twin of each file.
            if name.endswith(suffix) and not path.name.startswith("._"):
                target = folder.joinpath(*path.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(member, file)
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(archive, f"cannot be unpacked: {cause}") from error


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for entry in tar:
                if entry.isfile() and (member := tar.extractfile(entry)):
                    yield entry.name, member
            # The compressor checks its stream only at the end, which tar need not reach.
            while tar.fileobj and tar.fileobj.read(_BLOCK):
                pass
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                with zipped.open(name) as member:
                    yield name, member
    else:
        raise InputError(archive, "is not a tar or zip archive")


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Writes every file under another name first, so an interruption leaves no half file."""
    with contextlib.ExitStack() as stack:
        for name, content in files.items():
            stack.enter_context(drafts.replacing(folder / name)).write_bytes(content)
