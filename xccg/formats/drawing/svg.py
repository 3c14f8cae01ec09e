"""Derivations and dependency arcs as SVG. Each picture is one line, in the colour of its page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xccg.formats.drawing.layout import Layout, caption, cells, lay_out, unparsed_caption
from xccg.formats.escaping import xml_text
from xccg.grammar.coindexation import Dependency
from xccg.grammar.derivation import Sentence

# In pixels. Fixed-width fonts are about 0.6 of their size wide.
FONT, SMALL_FONT, CELL, SMALL_CELL, ROW, LEVEL, MARGIN = 13, 11, 8, 7, 30, 18, 8
_SIZE = re.compile(r'width="(\d+)" height="(\d+)"')


class Picture(NamedTuple):
    body: str
    width: int
    height: int

    def __str__(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" height="{self.height}"'
            f' viewBox="0 0 {self.width} {self.height}" font-family="monospace"'
            f' font-size="{FONT}" fill="currentColor">{self.body}</svg>'
        )


def _text(text: str, x: int, y: int, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{style}>{xml_text(text)}</text>'


def _small(text: str, x: int, y: int, anchor: str) -> str:
    return _text(text, x, y, anchor, f' font-size="{SMALL_FONT}"')


def _strokes(path: Iterable[str]) -> str:
    return f'<path d="{"".join(path)}" fill="none" stroke="currentColor"/>'


def _extent(layout: Layout, start: int, end: int) -> tuple[int, int]:
    left, right = layout.extent(start, end)
    return MARGIN + CELL * left, MARGIN + CELL * right


def _middle(layout: Layout, index: int) -> int:
    return sum(_extent(layout, index, index + 1)) // 2


def _words(layout: Layout, y: int) -> list[str]:
    bold = ' font-weight="bold"'
    return [_text(word, _middle(layout, i), y, style=bold) for i, word in enumerate(layout.words)]


def _width(layout: Layout) -> int:
    return _extent(layout, 0, len(layout.words))[1] + MARGIN


def _label(text: str) -> Picture:
    return Picture(_text(text, MARGIN, ROW - MARGIN, "start"), CELL * cells(text) + 2 * MARGIN, ROW)


def _column(pictures: Iterable[Picture]) -> Picture:
    parts, width, height = [], 1, 0
    for picture in pictures:
        parts.append(f'<g transform="translate(0 {height})">{picture.body}</g>')
        width, height = max(width, picture.width), height + picture.height
    return Picture("".join(parts), width, max(height, 1))


def draw_derivation(layout: Layout) -> Picture:
    texts, lines = _words(layout, ROW - MARGIN), []
    for depth, row in enumerate(layout.rows, 1):
        y = depth * ROW
        for step in row:
            left, right = _extent(layout, step.start, step.end)
            lines.append(f"M{left} {y}.5H{right - SMALL_CELL * len(step.symbol)}")
            texts.append(_text(step.category, (left + right) // 2, y + FONT + 6))
            if step.symbol:
                texts.append(_small(step.symbol, right, y + 4, "end"))
    height = (len(layout.rows) + 1) * ROW + MARGIN
    return Picture(_strokes(lines) + "".join(texts), _width(layout), height)


def draw_arcs(layout: Layout, dependencies: Iterable[Dependency]) -> Picture:
    """An arrow from each predicate to its argument, labelled with the slot."""
    slots = defaultdict(list)
    for d in dependencies:
        slots[d.predicate, d.argument].append(str(d.slot))
    # Shortest first, each arc goes just above those that cross the same gaps between words.
    levels, above_gap = {}, [0] * len(layout.words)
    for arc in sorted(slots, key=lambda arc: abs(arc[0] - arc[1])):
        start, end = min(arc), max(*arc, min(arc) + 1)
        levels[arc] = level = 1 + max(above_gap[start:end])
        above_gap[start:end] = [level] * (end - start)

    base = LEVEL * max(above_gap) + 2 * MARGIN
    texts, lines = _words(layout, base + FONT + 3), []
    texts += [
        _text(s.category, _middle(layout, s.start), base + ROW + MARGIN) for s in layout.rows[0]
    ]
    for (predicate, argument), level in levels.items():
        # An arc leaves a word beside the place where others arrive.
        side = 1 if argument > predicate else -1
        x, to = _middle(layout, predicate) + 8 * side, _middle(layout, argument)
        y = base - LEVEL * level
        lines.append(
            f"M{x} {base}V{y + 6}q0 -6 {6 * side} -6H{to - 6 * side}q{6 * side} 0 {6 * side} 6"
        )
        lines.append(f"V{base}m-3 -6l3 6l3 -6")
        texts.append(_small(",".join(slots[predicate, argument]), (x + to) // 2, y - 3, "middle"))
    return Picture(_strokes(lines) + "".join(texts), _width(layout), base + ROW + 2 * MARGIN)


def format_svg(parses: Sequence[Sentence], _: object) -> str:
    pictures = []
    for rank, parse in enumerate(parses, 1):
        pictures.append(_label(caption(parse, rank, len(parses))))
        pictures.append(draw_derivation(lay_out(parse.derivation)))
    return f"{_column(pictures)}\n"


def unparsed_svg(name: str, reason: str, _: object) -> str:
    return f"{_label(unparsed_caption(name, reason))}\n"


def stack_svg(texts: Iterable[str]) -> str:
    """One image of the pictures that `format_svg` and `unparsed_svg` gave, one under another."""
    sized = ((text, _SIZE.search(text)) for text in texts)
    return f"{_column(Picture(text, int(size[1]), int(size[2])) for text, size in sized if size)}\n"
