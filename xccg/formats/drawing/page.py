"""A web page that needs no script, font or other file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xccg.formats.drawing.layout import caption, lay_out, unparsed_caption
from xccg.formats.drawing.svg import draw_arcs, draw_derivation
from xccg.formats.escaping import xml_text
from xccg.grammar.coindexation import Conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Sentence, leaves
from xccg.logic.terms import LogicError

if TYPE_CHECKING:
    from xccg.logic.lexicon import Lexicon

HEADER = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>CCG derivations</title>
<style>
:root { color-scheme: light dark; }
body { font-family: system-ui, sans-serif; margin: 1.5rem; }
section + section { border-top: 1px solid #8886; margin-top: 1.5rem; }
h2, figcaption { font-size: 0.85rem; font-weight: normal; opacity: 0.7; }
p { font-size: 1.15rem; overflow-wrap: anywhere; }
figure { margin: 1rem 0; overflow-x: auto; }
figcaption { position: sticky; left: 0; }
td { padding: 0.2rem 0.6rem; vertical-align: top; }
td + td { font-family: monospace; }
</style>
</head>
<body>
"""
FOOTER = "</body>\n</html>\n"


def _section(title: str, *parts: str) -> str:
    return "\n".join(["<section>", f"<h2>{xml_text(title)}</h2>", *parts, "</section>", ""])


def _figure(title: str, picture: object) -> str:
    return f'<figure tabindex="0"><figcaption>{title}</figcaption>{picture}</figure>'


def _terms(derivation: Derivation, lexicon: Lexicon | None) -> str:
    """The formula and each node's term, folded away until the reader opens them."""
    from xccg.logic.composition import formula, node_terms  # Not above, for a quick start.

    try:
        rows: list[tuple[object, ...]] = [("", "formula", formula(derivation, lexicon))]
        for node, term in node_terms(derivation, lexicon):
            first, *rest = (leaf.word for leaf in leaves(node))
            words = [first, *(rest if len(rest) < 5 else ["…", rest[-1]])]
            rows.append((" ".join(words), node.category, term))
    except LogicError as error:
        rows = [("", "no formula", error)]
    cells = ("".join(f"<td>{xml_text(str(cell))}</td>" for cell in row) for row in rows)
    table = "".join(f"<tr>{row}</tr>" for row in cells)
    return f"<details><summary>Logic</summary><table>{table}</table></details>"


def format_html(
    parses: Sequence[Sentence], conventions: Conventions, lexicon: Lexicon | None = None
) -> str:
    sections = []
    for rank, parse in enumerate(parses, 1):
        layout = lay_out(parse.derivation)
        arcs = draw_arcs(layout, extract(parse.derivation, conventions))
        sections.append(
            _section(
                caption(parse, rank, len(parses)),
                f"<p>{xml_text(' '.join(layout.words))}</p>",
                _figure("Derivation", draw_derivation(layout)),
                _figure("Dependencies: from predicate to argument, by slot", arcs),
                _terms(parse.derivation, lexicon),
            )
        )
    return "".join(sections)


def unparsed_html(name: str, reason: str, _: object) -> str:
    return _section(unparsed_caption(name, reason))
