"""Lines of text from a file or standard input, however it was saved."""

import codecs
import contextlib
import gzip
import io
import logging
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xccg.errors import InputError

STDIN = "-"
_log = logging.getLogger(__name__)


def place(path: str | Path, line: int | None = None) -> str:
    """How messages name a file, or a line of it."""
    name = "<stdin>" if path == STDIN else str(path)
    return name if line is None else f"{name}:{line}"


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Yields each line with its number, from 1, and without its line ending.

    The file may be gzipped. It is UTF-8, or UTF-16 with a byte-order mark; a line that is neither
    is read as Windows-1252, with a warning.
    """
    try:
        with contextlib.ExitStack() as stack:
            raw: Any = sys.stdin.buffer
            if path != STDIN:
                raw = stack.enter_context(Path(path).open("rb"))
            if raw.peek(2)[:2] == b"\x1f\x8b":
                raw = stack.enter_context(gzip.GzipFile(fileobj=raw))
            wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            text = io.TextIOWrapper(raw, "utf-16" if wide else "utf-8-sig", "surrogateescape")
            stack.callback(text.detach)
            yield from _repaired(path, text)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(place(path), f"cannot be read: {cause}") from error


def _repaired(path: str | Path, text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    warned = False
    for number, line in enumerate(text, 1):
        try:
            line.encode()
        except UnicodeEncodeError:
            line = line.encode(errors="surrogateescape").decode("cp1252", "replace")
            if not warned:
                _log.warning(
                    "%s: not UTF-8; reading such lines as Windows-1252", place(path, number)
                )
            warned = True
        yield number, line.removesuffix("\n")
