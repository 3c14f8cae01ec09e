"""Lines of text from a file or standard input, however it was saved."""

import codecs
import contextlib
import gzip
import io
import itertools
import logging
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xccg.errors import InputError

STDIN = "-"
_NUMBERED_WORD = re.compile(r"\S+_\d+\s")
_log = logging.getLogger(__name__)


def place(path: str | Path, line: int | None = None) -> str:
    """How messages name a file, or a line of it."""
    name = "<stdin>" if path == STDIN else str(path)
    return name if line is None else f"{name}:{line}"


class Peeked(str):
    """The name of a file that has been opened to see what it holds.

    Any reader takes it in place of the name, and starts from the top: a pipe cannot be reopened.
    """

    first: str
    """The first line that is neither blank nor a comment, stripped; empty if there is none."""
    lines: Iterator[tuple[int, str]]


def peek(path: str | Path) -> Peeked:
    peeked = Peeked(path)
    peeked.lines, ahead = itertools.tee(read_lines(path))
    texts = (line.strip() for _, line in ahead)
    peeked.first = next((text for text in texts if text and not is_comment(text)), "")
    return peeked


def is_comment(line: str) -> bool:
    """Whether it starts with `#`, but not with the word `#` as a dependency file numbers it."""
    return line.startswith("#") and not _NUMBERED_WORD.match(line)


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Yields each line with its number, from 1, and without its line ending.

    The file may be gzipped. It is UTF-8, or UTF-16 with a byte-order mark; a line that is neither
    is read as Windows-1252, with a warning.
    """
    if isinstance(path, Peeked):
        yield from path.lines
        return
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
