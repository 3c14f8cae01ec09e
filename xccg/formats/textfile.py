"""Lines of text from a file or standard input, however it was saved."""

import bz2
import codecs
import contextlib
import gzip
import io
import itertools
import json
import logging
import lzma
import math
import re
import select
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from xccg.errors import InputError

STDIN = "-"
BLOCK = 1 << 16
WAITING = (0, "")
"""In place of a line: the input has nothing more for now."""
_PATIENCE_SECONDS = 0.05
_SAMPLE = 4096
_COMPRESSED: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
    rb"BZh\d(?:1AY&SY|\x17rE8P)": bz2.open,
}
_ODD = re.compile(r"[\0-\x06\x0e-\x19\ue000-\uefff]")
_STRAYS = 7
"""Text with no more control and private characters than this is read without question."""
_MOST_MESS = 0.8
"""By charset-normalizer's measure. Its default would refuse text that is rich in brackets."""
_NUMBERED_WORD = re.compile(r"\S+_\d+\s")
_JOINED = (
    "a byte-order mark is inside the line; if files were joined here, end the first with a newline"
)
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


class Cut(str):
    """The start or a middle piece of a long line. The next piece has the same number."""


class Unmarked(str):
    """A line that started with byte-order marks, as where `cat` has joined two files."""

    marks: int


def peek(path: str | Path) -> Peeked:
    peeked = Peeked(path)
    peeked.lines, ahead = itertools.tee(read_lines(path))
    texts = (line.strip() for _, line in ahead)
    peeked.first = next((text for text in texts if text and not is_comment(text)), "")
    return peeked


def is_comment(line: str) -> bool:
    """Whether it starts with `#`, but not with the word `#` as a dependency file numbers it."""
    return line.startswith("#") and not _NUMBERED_WORD.match(line)


def read_lines(
    path: str | Path, limit: float = math.inf, waiting: bool = False
) -> Iterator[tuple[int, str]]:
    """Yields each line with its number, from 1, and without its line ending.

    The file may be compressed. It is UTF-8, UTF-16 or UTF-32; a line that is not valid UTF-8 is
    read as Windows-1252, with a warning. A line of over `limit` characters may come in `Cut`s.
    With `waiting`, `WAITING` comes when a pipe or a terminal keeps the reader waiting.
    """
    if isinstance(path, Peeked):
        yield from path.lines
        return
    try:
        yield from _repaired(path, split_lines(_blocks(path, waiting), limit))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(place(path), f"cannot be read: {cause}") from error


def split_lines(blocks: Iterable[str | None], limit: float) -> Iterator[tuple[int, str]]:
    """The numbered lines of text that comes in blocks, among which None stands for a wait."""
    number, held, size = 1, [""], 0
    for block in blocks:
        if block is None:
            yield WAITING
            continue
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join([*held, lines[0]])
            yield from enumerate(lines, number)
            number, held, size = number + len(lines), [], 0
        held.append(rest)
        size += len(rest)
        if size > limit:
            text = "".join(held)
            end = text.rfind(" ", len(text) // 2, -1) + 1 or len(text) - 1
            yield number, Cut(text[:end])
            held, size = [text[end:]], len(text) - end
    if size:
        yield number, "".join(held)


def _blocks(path: str | Path, waiting: bool) -> Iterator[str | None]:
    with contextlib.ExitStack() as stack:
        raw: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(Path(path).open("rb"))
        waiting = waiting and not raw.seekable()
        for start, decompress in _COMPRESSED.items():
            if re.match(start, raw.peek(BLOCK)):
                raw, waiting = stack.enter_context(decompress(raw)), False
        decoder = _decoder(path, head := raw.peek(BLOCK)[:_SAMPLE])
        patience = _PATIENCE_SECONDS
        while head and (block := raw.read1(BLOCK)):
            yield decoder.decode(block)
            # Short waits add up, so that a steady trickle is answered too.
            if waiting and (patience := patience - _wait(raw, patience)) <= 0:
                yield None
                patience = _PATIENCE_SECONDS
        yield decoder.decode(b"", final=True)


def _decoder(path: str | Path, head: bytes) -> io.IncrementalNewlineDecoder:
    # By a byte-order mark or by zeros. A guess from statistics misreads some short UTF-8 files.
    encoding = json.detect_encoding(head)
    if len(_ODD.findall(head.decode(encoding, "replace"))) > _STRAYS:
        from charset_normalizer import is_binary  # Not above, so that commands start quickly.

        sample = head.replace(b"\x1b", b" ")  # It would take any colour code for a sure sign.
        readings = [encoding.removesuffix("-sig"), "latin-1"]
        if is_binary(sample, 1, _SAMPLE, threshold=_MOST_MESS, cp_isolation=readings):
            raise InputError(place(path), "is a binary file; unpack it, or save it as plain text")
    # Bytes that are not UTF-8 are kept as surrogates, until their line is whole.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)


def _wait(pipe: Any, seconds: float) -> float:
    """Waits for more to read, and returns how much of the time that took."""
    start = time.monotonic()
    with contextlib.suppress(OSError, ValueError):  # Windows cannot watch a pipe.
        if select.select([pipe], [], [], seconds)[0]:
            return time.monotonic() - start
    return seconds


def _repaired(path: str | Path, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    warned = joined = False
    for number, line in lines:
        try:
            line.encode()
        except UnicodeEncodeError:
            line = type(line)(line.encode(errors="surrogateescape").decode("cp1252", "replace"))
            if not warned:
                _log.warning(
                    "%s: not UTF-8; reading such lines as Windows-1252", place(path, number)
                )
            warned = True
        if line.startswith("\ufeff") and not isinstance(line, Cut):
            size, line = len(line), Unmarked(line.lstrip("\ufeff"))
            line.marks = size - len(line)
        if not joined and (joined := "\ufeff" in line.strip("\ufeff")):
            _log.warning("%s: %s", place(path, number), _JOINED)
        yield number, line
