"""Where each word, rule line and category goes, counted in the cells of a fixed-width font."""

import itertools
import unicodedata
from typing import NamedTuple

from xccg.formats.escaping import visible
from xccg.grammar.category import spine
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, fragments, glue, spanned

GAP = 2
"""Between neighbouring columns."""
_SHORTEST_LINE = 2
_STUB_WORD = 16


class Step(NamedTuple):
    """A line under the words from `start` up to `end`, with a category beneath it."""

    start: int
    end: int
    symbol: str
    category: str


class Layout(NamedTuple):
    words: list[str]
    rows: list[list[Step]]
    """From the top, each from left to right. The first holds the lexical categories."""
    edges: list[int]
    """Where each word's column starts, and where one more would."""

    def extent(self, start: int, end: int) -> tuple[int, int]:
        return self.edges[start], self.edges[end] - GAP


def cells(text: str) -> int:
    """How wide a terminal shows it."""
    if text.isascii():
        return len(text)
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown)


def caption(parse: Sentence, rank: int, count: int) -> str:
    parts = [f"Sentence {parse.id}"]
    if parse.record is not None:
        parts.append(f"record {parse.record}")
    if count > 1:
        parts.append(f"parse {rank} of {count}")
    if parse.score is not None:
        parts.append(f"score {parse.score:.2f}")
    if (pieces := len(fragments(parse.derivation))) > 1:
        parts.append(f"{pieces} fragments")
    return visible(", ".join(parts))


def unparsed_caption(name: str, reason: str) -> str:
    return visible(f"Sentence {name} is not parsed: {reason}")


def _symbol(node: Derivation) -> str:
    """Steedman's notation for the combinators, and the rule's name otherwise."""
    if isinstance(node, Leaf):
        return ""
    name, functor, degree = node.rule
    if functor is not None:
        composition = "B" + str(degree) * (degree > 1) + "x" * name.endswith("x")
        return "><"[functor] + composition * (degree > 0)
    if name == "tr":
        return ">T" if spine(node.category)[0].slash == "/" else "<T"
    return "&" if name == "coord" else name


def _room(node: Derivation) -> int:
    """The width that a node needs for itself."""
    line = _SHORTEST_LINE + len(_symbol(node))
    above = cells(visible(node.word)) if isinstance(node, Leaf) else line
    return max(above, cells(visible(node.category.text)))


def lay_out(derivation: Derivation) -> Layout:
    """Fragments stand side by side, with no line to join them."""
    words: list[str] = []
    widths: list[int] = []
    rows: list[list[Step]] = []
    for fragment in fragments(derivation):
        first = len(words)
        depths: list[int] = []
        for node, start, end, children in spanned(fragment):
            if isinstance(node, Leaf):
                words.append(visible(node.word))
                widths.append(0)
            depths.append(row := max((depths[child] + 1 for child in children), default=0))
            if row == len(rows):
                rows.append([])
            start, end = first + start, first + end
            rows[row].append(Step(start, end, _symbol(node), visible(node.category.text)))
            for i in range(_room(node) + GAP - sum(widths[start:end])):
                widths[start + i % (end - start)] += 1
    return Layout(words, rows, [0, *itertools.accumulate(widths)])


class _Part(NamedTuple):
    derivation: Derivation
    width: int
    start: int
    end: int


def panels(derivation: Derivation, width: int) -> list[Layout]:
    """The derivation in pieces that fit the width, as far as its words and categories allow.

    A constituent that does not fit stands as `[first … last]`, and is drawn further down.
    """
    words: list[str] = []
    cut: list[_Part] = []

    def leaf(_: int, leaf: Leaf) -> _Part:
        words.append(leaf.word)
        return _Part(leaf, _room(leaf), len(words) - 1, len(words))

    def stub(part: _Part) -> _Part:
        between = " ... " if part.end - part.start > 2 else " "
        text = f"[{words[part.start][:_STUB_WORD]}{between}{words[part.end - 1][-_STUB_WORD:]}]"
        short = Leaf(part.derivation.category, text, "")
        return part._replace(derivation=short, width=_room(short))

    def node(node: Node, parts: list[_Part]) -> _Part:
        def total() -> int:
            return sum(part.width + GAP for part in parts) - GAP

        for i in sorted(range(len(parts)), key=lambda i: -parts[i].width):
            part = parts[i]
            if total() > width and part.end - part.start > 1 and stub(part).width < part.width:
                cut.append(part)
                parts[i] = stub(part)
        whole = Node(node.category, tuple(part.derivation for part in parts))
        return _Part(whole, max(total(), _room(node)), parts[0].start, parts[-1].end)

    lines: list[list[Derivation]] = []
    left = 0
    for fragment in fragments(derivation):
        top = fold(fragment, leaf, node)
        if top.width > left:
            lines.append([])
            left = width
        lines[-1].append(top.derivation)
        left -= top.width + GAP
    cut.sort(key=lambda part: (part.start, -part.end))
    return [lay_out(d) for d in (*map(glue, lines), *(part.derivation for part in cut))]
