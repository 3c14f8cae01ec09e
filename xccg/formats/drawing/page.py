"""A web page that needs no script, font or other file."""

from collections.abc import Sequence

from xccg.formats.drawing.layout import caption, lay_out, unparsed_caption
from xccg.formats.drawing.svg import draw_arcs, draw_derivation
from xccg.formats.escaping import xml_text
from xccg.grammar.coindexation import Conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Sentence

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
</style>
</head>
<body>
"""
FOOTER = "</body>\n</html>\n"


def _section(title: str, *parts: str) -> str:
    return "\n".join(["<section>", f"<h2>{xml_text(title)}</h2>", *parts, "</section>", ""])


def _figure(title: str, picture: object) -> str:
    return f'<figure tabindex="0"><figcaption>{title}</figcaption>{picture}</figure>'


def format_html(parses: Sequence[Sentence], conventions: Conventions) -> str:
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
            )
        )
    return "".join(sections)


def unparsed_html(name: str, reason: str, _: object) -> str:
    return _section(unparsed_caption(name, reason))
