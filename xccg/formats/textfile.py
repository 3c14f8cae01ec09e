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
_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive or an office document",
    rb"%PDF-\d": "a PDF file",
    rb"\x28\xb5\x2f\xfd": "compressed by zstd",
    rb"(?s:.{257})ustar *\0": "a tar archive",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive",
    rb"\xd0\xcf\x11\xe0": "an office document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "an image",
    rb"(?s:RIFF.{4}(?:WAVE|AVI |WEBP)|\0.{3}ftyp)|OggS\0|ID3[\2-\4]": "a media file",
    rb"\x7fELF": "a program",
    rb"SQLite format 3\0": "an SQLite database",
    rb"PAR1\x15|ARROW1\0": "a Parquet or Arrow table",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\2-\5]": "a Python pickle",
}
_CONTROL = re.compile(r"[\0-\x06\x0e-\x19]")
_UNDECODED = re.compile(r"[\ud800-\uf8ff\ufffd]")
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
        decoder = _decoder(path, head := raw.peek(BLOCK))
        patience = _PATIENCE_SECONDS
        while head and (block := raw.read1(BLOCK)):
            yield decoder.decode(block)
            # Short waits add up, so that a steady trickle is answered too.
            if waiting and (patience := patience - _wait(raw, patience)) <= 0:
                yield None
                patience = _PATIENCE_SECONDS
        yield decoder.decode(b"", final=True)


def _decoder(path: str | Path, head: bytes) -> io.IncrementalNewlineDecoder:
    for start, kind in _NOT_TEXT.items():
        if re.match(start, head):
            raise InputError(place(path), f"is {kind}; save it as plain text")
    encoding = json.detect_encoding(head)  # By a byte-order mark or by zeros, and never a guess.
    # Bytes that are not UTF-8 are kept as surrogates, until their line is whole.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    decoder = codecs.getincrementaldecoder(encoding)
    if _is_binary(decoder(errors).decode(head[:_SAMPLE]), wide=errors == "replace"):
        raise InputError(place(path), "is a binary file; save it as plain text")
    return io.IncrementalNewlineDecoder(decoder(errors), True)


def _is_binary(text: str, wide: bool) -> bool:
    """Text may have a stray control character, but a tenth of random bytes are such."""
    controls, undecoded = len(_CONTROL.findall(text)), len(_UNDECODED.findall(text))
    return controls + wide * undecoded > 1 + len(text) / 50 and controls + undecoded >= 8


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
