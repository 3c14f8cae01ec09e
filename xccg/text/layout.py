"""Which line breaks in running text end a sentence: those around headings, items and the like."""

import re

from xccg.text.stops import FIRST_MARKS, OPENERS, PREVIOUS_MARK

_START = re.compile(
    r"""
    [\s\ufeff]*+(?P<quote>(?:>\ ?)*+(?:(?<=\ )|(?<!>)|(?<=>)(?=\s*$)))?\s*+
    (?: (?P<fence>```|~~~)(?!.*```)
      | (?P<alone>\#{1,6}\s+[^\s\d] | \#{1,6}\s+\d+[.)] | \#{2,6}\s
          | (?:[-=*_]\ ?){3,}+\s*$ | \|.*\|\s*$)
      | (?P<bullet>[-–—*+](?=\s+\S) | [•◦▪▫‣⁃●○■□►➢✓·\uf0b7])
      | \(?(?P<mark>\d{1,3}|[a-z]|[ivx]{2,4})(?:[.)]|\)\.)\s+\S
    )?
    """,
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"[.?!,;]")
_STOPPED = re.compile(r"""[.?!]["'”’)\]]*$""")
_MINOR = re.compile(
    r"a|an|and|as|at|but|by|for|from|in|is|are|was|were|of|on|or|that|the|to|with", re.IGNORECASE
)
_LONGEST_HEADING = 60
_SHORTEST_FULL_LINE = 50
_MOST_BARE_LINES = 4


class Layout:
    """Follows the lines of a text."""

    def __init__(self) -> None:
        self.doubtful = False
        """Whether it has joined lines that look like a sentence each."""
        self._fenced = False
        self._marks: set[str] = set()
        self._begin()

    def _begin(self) -> None:
        self._previous = ""
        self._opened = True  # Whether the previous line started a sentence.
        self._alone = self._item = False
        self._depth = self._width = self._bare = 0

    def before(self, line: str) -> tuple[bool, int]:
        """Whether a sentence ends before this line, and how many of its characters to skip.

        Those only repeat the `>` of a quotation, inside a sentence.
        """
        match = _START.match(line)
        assert match
        quote = match["quote"] or ""
        skip = match.end("quote") if quote else 0
        text, depth = line[skip:].strip(), quote.count(">")
        if not text:
            self._begin()
            return True, skip
        self._fenced ^= bool(match["fence"])
        alone = bool(self._fenced or match["fence"] or match["alone"])
        item = self._is_item(match)
        previous, self._width = self._previous, max(self._width, len(text))
        stopped = not previous or bool(_STOPPED.search(previous[-8:]))
        wrapped_sign = depth and not self._depth and previous[-1:].isalnum()  # x\n> 3
        ends = alone or item or self._alone or not previous or line[0] == "\ufeff"
        ends = ends or (depth != self._depth and not wrapped_sign and not text[0].islower())
        ends = ends or (self._item and depth > self._depth and not text[0].isdigit())
        ends = ends or (not stopped and self._after_heading(text))
        self._weigh(text, ends or stopped)
        self._previous, self._opened, self._alone = text, ends or stopped, alone
        self._item = item or (self._item and not ends)
        repeats, self._depth = self._depth and not ends, depth
        return ends, skip if repeats else 0

    def _is_item(self, match: re.Match[str]) -> bool:
        """Wrapping may put a dash, or a number that ends a sentence, at the start of a line."""
        previous, mark = self._previous, match["mark"]
        full = len(previous) >= _SHORTEST_FULL_LINE and previous[-1].isalnum() and not self._item
        if match["bullet"]:
            return not (full and match["bullet"] in "-–—+*")
        if not mark:
            return False
        follows = PREVIOUS_MARK.get(mark) in self._marks and (self._item or not full)
        if not previous or follows or (mark in FIRST_MARKS and not full):
            self._marks.add(mark)
            return True
        return False

    def _is_short(self, text: str) -> bool:
        """Whether the previous line had room for this one's first word, so was not wrapped."""
        return len(self._previous) + 1 + len(text.split(maxsplit=1)[0]) <= self._width

    def _after_heading(self, text: str) -> bool:
        """Whether the previous line is a heading or a last item, with nothing to mark its end."""
        previous = self._previous
        is_block = self._opened or self._item
        if not (is_block and text[0].isupper() and len(previous) <= _LONGEST_HEADING):
            return False
        *_, last = words = previous.split()
        if not (last[-1].isalnum() and self._is_short(text)) or _MINOR.fullmatch(last):
            return False
        if self._item or all(not word[0].islower() or _MINOR.fullmatch(word) for word in words):
            return True
        first = text.split(maxsplit=1)[0]
        return previous[0].isupper() and first in OPENERS and first != "I"

    def _weigh(self, text: str, opens: bool) -> None:
        bare = not _PUNCTUATION.search(text)
        joined = not opens and (len(self._previous) < _SHORTEST_FULL_LINE or self._is_short(text))
        if joined and self._bare and self._previous[0].isupper() and text[0].isupper():
            self.doubtful |= self._opened and (bare or self._is_short(text))
        self._bare = (self._bare + 1 if joined else 1) if bare else 0
        self.doubtful |= self._bare >= _MOST_BARE_LINES
