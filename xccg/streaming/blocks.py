"""Reading one input in several processes, as blocks of lines that each begin a sentence."""

import itertools
import operator
import re
from collections.abc import Iterable, Iterator
from typing import Any

from xccg.formats.textfile import WAITING
from xccg.streaming.chunks import in_order
from xccg.streaming.workers import Workers
from xccg.text.inputs import BREAK, PAUSE, InputSentence, Line, Reader, Shard

BLOCK_CHARACTERS = 50_000
_LONGEST_BLOCK = 2_000_000
_STOPPED = re.compile(r"""[a-z]{5} ?[.?!]["”]?\s*$""")
_CONTEXT = 300
"""So many characters on each side of a line break decide whether a sentence ends there."""


def _begins_sentence(reader: Reader, tail: str, before: Line, line: Line) -> bool:
    """Whether a `reader` that starts at this `line` reads on as one that has read all the rest.

    The line `before` it is the last of those whose text ends in `tail`.
    """
    if WAITING in (before[:2], line[:2]) or before[0] == line[0]:
        return False
    if reader.mode != "text":
        return reader.mode != "conllu" or not before[1].strip(" \t\r")
    if line is BREAK or not (line[1][:1].isupper() and _STOPPED.search(tail[-20:])):
        return line is BREAK
    end, start = (1, tail, 0), (2, line[1][:_CONTEXT], _CONTEXT + 1)
    whole = reader._replace(shard=Shard())
    joined, apart = ([s.words for s in whole(x)] for x in ([end, start], [end, BREAK, start]))
    return joined == apart


def _numbered(reader: Reader, lines: Iterable[Line]) -> Iterator[tuple[int, Line]]:
    """Each line with the number of its block."""
    block, size, before, tail = 0, 0, BREAK, ""
    for line in lines:
        if size >= BLOCK_CHARACTERS and _begins_sentence(reader, tail, before, line):
            block, size = block + 1, 0
        size, before, tail = size + len(line[1]) + 1, line, f"{tail} {line[1]}"[-_CONTEXT:]
        yield block, line


def _raising(error: Exception) -> Iterator[Line]:
    raise error
    yield


def _blocks(reader: Reader, lines: Iterable[Line]) -> Iterator[tuple[Iterable[Line], bool]]:
    """Each block, and whether it is a list that another process may read.

    It is not if the input pauses or fails in it, if it is too long to hold, or if it is short.
    """
    for _, group in itertools.groupby(_numbered(reader, lines), operator.itemgetter(0)):
        rest, taken, size = map(operator.itemgetter(1), group), [], 0
        try:
            for line in rest:
                taken.append(line)
                if (size := size + len(line[1]) + 1) > _LONGEST_BLOCK or line[:2] == WAITING:
                    yield itertools.chain(taken, rest), False
                    break
            else:
                yield taken, size >= BLOCK_CHARACTERS
        except Exception as error:
            yield itertools.chain(taken, _raising(error)), False


def _read(_: object, reader: Reader, lines: list[Line]) -> list[InputSentence]:
    return list(reader(lines))


def read_in_blocks(
    reader: Reader, lines: Iterable[Line], workers: Workers[Any]
) -> Iterator[InputSentence]:
    """What `reader(lines)` gives, with the work shared among the `workers`."""
    # A block cannot know how many sentences came before it.
    counts = reader.mode in ("text", "conllu")
    each = reader._replace(shard=Shard()) if counts else reader
    blocks: Iterator[Iterable[InputSentence]] = in_order(
        _blocks(reader, lines),
        lambda block: workers.submit(_read, each, block),
        lambda: workers.ahead,
        lambda block: each(block),
    )
    numbers = itertools.count(1)
    for sentence in itertools.chain.from_iterable(blocks):
        if sentence is PAUSE or not counts:
            yield sentence
        elif reader.shard.holds(number := next(numbers)):
            yield InputSentence(str(number), *sentence[1:])
