"""Noticing that an input is not in the mode that it is read in."""

import logging
import re
from collections.abc import Iterable, Iterator

from xccg.errors import InputError
from xccg.formats.textfile import place

_log = logging.getLogger(__name__)

_CONLL = re.compile(
    r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}$|1(?: +\S+){5} +(?:\d+|_)(?: +\S+){2} +(?:_|\S+=\S+)$"
    r"|# (?:sent_id|newdoc id|global\.columns) = "
)
_PLAIN = ("text", "lines", "tokens")
_CONVERT = "`xccg convert --to tagged` gives its words, for --input tagged"
# How a first line starts, the modes that misread it, and what to say.
_LIKENESSES = [
    (r'\{\s*"[^"]*"\s*:', _PLAIN, "JSON; if each line is a record, use --input jsonl"),
    (r"[^\s|]+\|[^\s|]\S*(?: +\S+\|\S*)+$", _PLAIN, "tagged text; use --input tagged"),
    (
        r"(?>\S+([/_])[A-Z$.,:]+ +)(?>\S+\1[^\sa-z]+ +)+\S+\1[^\sa-z]+$",
        _PLAIN,
        "tagged text; write each token as word|POS, and use --input tagged",
    ),
    (
        r"ID=\S+ +(?:PARSER|Prob|log probability)=|\(<[TL] |\(ROOT \(S\[|:- *op\(|ccg\(\w+,",
        _PLAIN,
        f"CCG derivations; {_CONVERT}",
    ),
    (r'<s id="|\S+_\d+ \S+ \d \S+_\d+\b', _PLAIN, "dependencies, which `xccg evaluate` reads"),
    (r"\( ?(?:ROOT|TOP|S)? ?\([A-Z][A-Z$\d-]* ?[( ]", _PLAIN, f"Penn-style trees; {_CONVERT}"),
    (r"(?i)<(?:\?xml|!doctype|html)\b", _PLAIN, "XML or HTML; take its text out first"),
    (r"\{\\rtf", _PLAIN, "RTF; save it as plain text"),
    (
        r"\d+\t[^\t]+\t|\S+(?:\t\S+)*\t[A-Z][A-Z$-]*$|-DOCSTART- "
        r'|(?i:(?:"?\w*"?[,;\t])+"?(?:text|sentence)"?(?:[,;\t]"?\w+"?)*$)',
        ("text", "lines"),
        "a table; give its column of text alone, with --input lines",
    ),
]
_LONGEST_START = 2000


def checked(lines: Iterable[tuple[int, str]], mode: str, source: str) -> Iterator[tuple[int, str]]:
    """Passes the lines on. CoNLL-U is refused. Other layouts get a warning, as they may be text."""
    lines = iter(lines)
    for number, line in lines:
        start, where = line[:_LONGEST_START].strip("\ufeff \t\r"), place(source, number)
        if mode != "conllu" and _CONLL.match(start):
            raise InputError(where, "is CoNLL-U; use --input conllu to parse its words")
        for pattern, modes, advice in _LIKENESSES:
            if mode in modes and re.match(pattern, start):
                _log.warning("%s: parsed as text, though it looks like %s", where, advice)
        is_markdown = source.lower().endswith((".md", ".markdown"))
        if number == 1 and mode in _PLAIN and start.startswith("# ") and not is_markdown:
            _log.warning("%s: parsed as text, though it may be a comment", where)
        yield number, line
        if start and not start.startswith("#"):
            break
    yield from lines
