"""Which tokens are punctuation, and their categories."""

from xccg.treebank.conversion.phrase import Phrase

_TAGS = frozenset({",", ".", ":", "HYPH", "NFP"})
_BRACKETS = {"-LRB-": "LRB", "-LSB-": "LRB", "-LCB-": "LRB"}
_BRACKETS |= {"-RRB-": "RRB", "-RSB-": "RRB", "-RCB-": "RRB"}
_SEPARATORS = frozenset("-\u2013\u2014/|*_~\u2022\u00b7:")
_MASC_SLASH = "$$"
_OPENING_QUOTES = frozenset({"``", "`", "\u201c", "\u2018"})
_CLOSING_QUOTES = frozenset({"''", "\u201d", "\u2019"})


def mark_punctuation(tokens: list[Phrase]) -> None:
    for token in tokens:
        text = token.text
        if token.label in _BRACKETS:
            token.mark = _BRACKETS[token.label]
        elif token.label in _TAGS or (token.label == "SYM" and _is_separator(text)):
            ends = text == "." or text[0] in "?!" or token.label == "."
            token.mark = text if text in (",", ";") else "." if ends else ":"
    _mark_quotes(tokens)


def _is_separator(text: str) -> bool:
    return text == _MASC_SLASH or _SEPARATORS.issuperset(text)


def _mark_quotes(tokens: list[Phrase]) -> None:
    """MASC has one tag for both quotes, so straight quotes are told apart by alternation."""
    quotes = [token for token in tokens if token.label in ("``", "''")]
    for shape in {quote.word for quote in quotes}:
        alike = [quote for quote in quotes if quote.word == shape]
        # An odd one out closes an earlier sentence's quotation if it follows a stop or comes last.
        first = tokens.index(alike[0])
        closes = alike[-1] is tokens[-1] or tokens[first - 1].mark == "."
        opens = len(alike) % 2 == 0 or first == 0 or not closes
        for quote in alike:
            if quote.label == "``" or shape in _OPENING_QUOTES:
                opens = True
            elif shape in _CLOSING_QUOTES:
                opens = False
            quote.mark, quote.label = ("LQU", "``") if opens else ("RQU", "''")
            opens = not opens


def hoist_punctuation(phrase: Phrase) -> None:
    """Moves the marks at the edges of each child up into the phrase."""
    children: list[Phrase] = []
    for child in phrase.children:
        inner = child.children
        if kept := [i for i, grandchild in enumerate(inner) if not grandchild.mark]:
            child.children = inner[kept[0] : kept[-1] + 1]
            children += [*inner[: kept[0]], child, *inner[kept[-1] + 1 :]]
        else:
            children += inner or [child]
    phrase.children = children
