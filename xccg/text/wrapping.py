"""Joining the halves of a word that a hyphen breaks at the end of a line."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from xccg.text.lexicon import is_word
from xccg.text.tokens import Token, scan

_SOFT = "\u00ad"
_HYPHENS = ("-", "‐", _SOFT)
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
_BROKEN = re.compile(rf"(?<!\S)\S{{0,60}}{_LETTER}[-‐{_SOFT}]$")
_LETTERS = re.compile(rf"{_LETTER}{{0,60}}")
# The list of words has some endings too.
_ENDING = re.compile(
    r"(?i)(?:a?[ts]ion|ing|ment|er|ism|ist|ance|ence|ture|ate|tor|ter)s?|e[ds]|ly|al|ic|ity|ness"
    r"|ous|[ai]ble|ive|ful|less|est|en"
)
_LONGEST_FIELD = 64
_MOST_PIECES = 8


class Unwrapper:
    """Scans lines, and holds back a last word that may go on."""

    def __init__(self) -> None:
        self._held: list[Token] = []

    @property
    def holds(self) -> bool:
        return bool(self._held)

    def feed(self, line: str, offset: int, whole: bool = True) -> Iterator[Token]:
        """Without `whole`, this is a piece of a line, which goes on."""
        text = line.rstrip()
        broken = whole and text.endswith(_HYPHENS)
        if not (broken or self._held):
            return scan(line, offset)
        match = _BROKEN.search(text, max(len(text) - _LONGEST_FIELD, 0)) if broken else None
        start = len(text) - len(text.lstrip())
        cut = match.start() if match else len(text)
        pieces = self._joined(text[start : start + _LONGEST_FIELD])
        before = self.close()
        if cut > start or len(pieces) >= _MOST_PIECES:
            done, pieces = [*pieces, Token(text[start:cut], offset + start, offset + cut)], []
            before = itertools.chain(before, _scan_joined(done))
        if match:
            self._held = [*pieces, Token(match[0], offset + cut, offset + len(text))]
        return before

    def close(self) -> Iterator[Token]:
        held, self._held = self._held, []
        return _scan_joined(held)

    def _joined(self, rest: str) -> list[Token]:
        """Takes the held pieces, as they are spelt before `rest`, if they go on there."""
        if not self._held:
            return []
        *pieces, (word, start, end) = self._held
        first = _letters("".join(piece.word for piece in self._held)[-2::-1])[::-1]
        second = _letters(rest)
        if second and (word[-1] == _SOFT or _is_one_word(first, second)):
            word, end = word[:-1], end - 1
        elif second in ("and", "or", "to") or not rest[:1].isalnum():  # pre- and post-war
            return []
        self._held = []
        return [*pieces, Token(word, start, end)]


def _letters(text: str) -> str:
    return match[0] if (match := _LETTERS.match(text)) else ""


def _is_one_word(first: str, second: str) -> bool:
    """`commit-tee`, but not `well-known`."""
    if len(unicodedata.normalize("NFKC", first)) < 2:
        return False
    if is_word(first + second):
        return True
    if (second[0].isupper() and not first.isupper()) or second in ("and", "or", "to"):
        return False
    return bool(_ENDING.fullmatch(second)) or not (is_word(first) and is_word(second))


def _scan_joined(pieces: list[Token]) -> Iterator[Token]:
    def located(at: int, is_end: bool) -> int:
        for word, start, _ in pieces:
            if at < len(word) + is_end:
                return start + at
            at -= len(word)
        return pieces[-1].end

    for word, start, end in scan("".join(piece.word for piece in pieces)):
        yield Token(word, located(start, False), located(end, True))
