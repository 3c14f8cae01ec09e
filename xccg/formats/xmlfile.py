"""What the XML formats share: writing a tag, and reading a file an element at a time."""

import math
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers.expat import ErrorString

from xccg.errors import InputError
from xccg.formats.dialect import Malformed
from xccg.formats.escaping import xml_text
from xccg.formats.textfile import place, read_lines
from xccg.grammar.derivation import Unparsed

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def start_tag(name: str, /, **attributes: object) -> str:
    """An attribute that is None is left out."""
    pairs = (f' {k}="{xml_text(str(v))}"' for k, v in attributes.items() if v is not None)
    return f"<{name}{''.join(pairs)}>"


def empty_tag(name: str, /, **attributes: object) -> str:
    return start_tag(name, **attributes)[:-1] + "/>"


def attribute(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise Malformed(f"<{element.tag}> has no {name}")
    return value


def score_of(element: Element) -> float | None:
    try:
        score = float(element.get("score", "nan"))
    except ValueError:
        raise Malformed(f"the score {element.get('score', '')[:30]!r} is not a number") from None
    return None if math.isnan(score) else score


def failure(element: Element, name: str) -> Unparsed:
    entry = Unparsed(name, record=element.get("record"))
    reason = element.get("reason") or " ".join((element.text or "").split())
    return entry._replace(reason=reason or entry.reason)


def _events(path: str | Path) -> Iterator[tuple[int, Any]]:
    parser: Any = ElementTree.XMLPullParser(("start", "end"))
    skipped = number = 0
    try:
        for number, line in read_lines(path):
            # Nothing may precede the declaration, but blank lines and comments often do.
            if number == skipped + 1:
                line = line.lstrip()
                if not line or line.startswith("#"):
                    skipped = number
                    continue
            parser.feed(line + "\n")
            yield from ((number, event) for event in parser.read_events())
        parser.close()
        yield from ((number, event) for event in parser.read_events())
    except ElementTree.ParseError as error:
        where = place(path, min(skipped + error.position[0], number))
        raise InputError(where, f"malformed XML: {ErrorString(error.code)}") from None


def read_elements(
    path: str | Path, roots: Container[str], tags: Container[str]
) -> Iterator[tuple[str, Element]]:
    """Each outermost element that has one of the tags, with its place. None is kept in memory."""
    ancestors: list[Element] = []
    wanted, where = None, ""
    for number, (event, element) in _events(path):
        if event == "start":
            if not ancestors and element.tag not in roots:
                cause = f"<{element.tag[:40]}> is not the root element of C&C's XML or of Jigg's"
                raise InputError(place(path, number), cause)
            if wanted is None and element.tag in tags:
                wanted, where = element, place(path, number)
            ancestors.append(element)
        elif ancestors.pop() is wanted:
            yield where, element
            ancestors[-1].remove(element)
            wanted = None
