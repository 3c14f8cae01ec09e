"""Checksums of files and of names. Stored records hold their values, so none may change."""

import hashlib
import zlib
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def crc32(*paths: Path) -> str:
    """Of the files end to end."""
    value = 0
    for path in paths:
        value = zlib.crc32(path.read_bytes(), value)
    return f"{value:08x}"


def short(content: str | bytes) -> str:
    """Enough of a digest to name a folder."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[
        :16
    ]
