"""What a stage was made from, in a form that two runs can compare wherever their files lie."""

import dataclasses
import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from xccg.checksums import sha256, short
from xccg.formats.textfile import read_lines
from xccg.formats.vectors import is_archive
from xccg.workspace.plugins import code_checksum

_TREEBANK_SUFFIXES = {".auto", ".parg", ".mrg"}


def _files(path: Path) -> list[Path]:
    inside = (p for p in path.rglob("*") if _TREEBANK_SUFFIXES & {s.lower() for s in p.suffixes})
    return sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]


def _combined(digests: Iterable[str]) -> str:
    return short(bytes.fromhex("".join(digests)))


def _of_text(path: Path) -> str:
    """Blank lines at the end do not count."""
    digest, last = hashlib.sha256(), 0
    for number, line in read_lines(path):
        if line:
            digest.update(("\n" * (number - last - 1) + f"{line}\n").encode())
            last = number
    return digest.hexdigest()


class Checksum(str):
    """Of text, however it is saved: a file, or the treebank files in a folder."""

    files: list[Path]

    @classmethod
    def of(cls, path: str | Path) -> "Checksum":
        files = _files(Path(path))
        checksum = cls(_combined(map(_of_text, files)))
        checksum.files = files
        return checksum

    @functools.cached_property
    def of_bytes(self) -> str:
        """What older records hold. For plain UTF-8 with Unix line ends, it is the same."""
        return _combined(map(sha256, self.files))


def matches(stored: Any, value: Any) -> bool:
    return stored == value or (isinstance(value, Checksum) and stored == value.of_bytes)


def comparable(config: Any, train: Path, dev: Path) -> dict[str, Any]:
    """A config's settings and data, with checksums for files and for the user's own code."""
    settings = dataclasses.asdict(config)
    if (vectors := Path(config.words.vectors)).is_file():
        settings["words"]["vectors"] = (
            _combined([sha256(vectors)]) if is_archive(vectors) else Checksum.of(vectors)
        )
    for section, values in settings.items():
        for key in ("loss", "network") if isinstance(values, dict) else ():
            if ":" in values.get(key, ""):
                values[f"{key}_code"] = code_checksum(values[key], f"{section}.{key}")
    return settings | {"data": {"train": Checksum.of(train), "dev": Checksum.of(dev)}}
