"""Derivations for a terminal."""

import shutil
from collections.abc import Iterable, Iterator, Sequence

from xccg.formats.drawing.layout import Layout, caption, cells, panels, unparsed_caption
from xccg.grammar.derivation import Sentence

WIDTH = 100
"""Away from a terminal, unless `COLUMNS` is set."""


def _line(items: Iterable[tuple[str, int, int]]) -> str:
    """Each text in the middle of its stretch."""
    line, at = "", 0
    for text, left, right in items:
        start = (left + right - cells(text)) // 2
        line += " " * (start - at) + text
        at = start + cells(text)
    return line


def _lines(layout: Layout) -> Iterator[str]:
    yield _line((word, *layout.extent(i, i + 1)) for i, word in enumerate(layout.words))
    for row in layout.rows:
        steps = [(step, *layout.extent(step.start, step.end)) for step in row]
        yield _line((step.symbol.rjust(b - a, "-"), a, b) for step, a, b in steps)
        yield _line((step.category, a, b) for step, a, b in steps)


def terminal_width() -> int:
    return shutil.get_terminal_size((WIDTH, 0)).columns


def format_text(parses: Sequence[Sentence], _: object) -> str:
    width, blocks = terminal_width(), []
    for rank, parse in enumerate(parses, 1):
        blocks.append(caption(parse, rank, len(parses)))
        blocks += ["\n".join(_lines(panel)) for panel in panels(parse.derivation, width)]
    return "\n\n".join(blocks) + "\n"


def unparsed_text(name: str, reason: str, _: object) -> str:
    return unparsed_caption(name, reason) + "\n"
