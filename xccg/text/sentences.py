"""Grouping tokens into sentences."""

import re
from collections.abc import Iterable, Iterator

from xccg.bounds import MAX_TOKENS
from xccg.text.homographs import split_homographs
from xccg.text.stops import closes_list_mark, ends_sentence, takes_stop
from xccg.text.tokens import EMOJI, EMOTICON, NOTE_MARK, Token

_STOP = re.compile(r"[.．。｡]|[?!？！]+")
_ELLIPSIS = re.compile(r"\.{2,}|…|&hellip;")
_DASH = re.compile(r"-+|[–—―]+|&[mn]dash;")
_PAUSES = frozenset(",;:，；：、")
_NEVER_FIRST = _PAUSES | {*"”»)]}）］｝」』】〕》〉", "''", "&rdquo;"}
_CLOSERS = _NEVER_FIRST - _PAUSES | {*"\"'’＂＇*_`", "&quot;", "**", "***", "__"}
_OPENING_QUOTES = frozenset({'"', "'", "“", "‘", "``"})
_SMILEY = re.compile(f"{EMOTICON}|{EMOJI}")
_NOTE_MARK = re.compile(rf"{NOTE_MARK}|\d{{1,3}}(?:[,–-]\d{{1,3}})*")
_LONGEST_NOTE = 12


class Splitter:
    """Groups tokens into sentences as they come, holding one back. Without `split` they are one."""

    def __init__(self, split: bool = True) -> None:
        self._split = split
        self._sentence: list[Token] = []
        self._last = 0  # The place of the last token that is no closer, smiley, dash or footnote.
        self._note = 0  # How many more tokens an open footnote may have.
        self._held: Token | None = None

    def feed(self, tokens: Iterable[Token]) -> Iterator[list[Token]]:
        for following in tokens:
            if self._held:
                self._place(self._held, following)
                if self._split and not self._held.word.isalpha() and self._ends(following):
                    yield self._take()
            self._held = following

    def close(self) -> Iterator[list[Token]]:
        """Ends the paragraph."""
        if self._held:
            self._place(self._held, None)
            self._held = None
            yield self._take()

    def has_stopped(self) -> bool:
        """Whether the tokens so far end in a stop that is no abbreviation's, and any closers."""
        sentence, held = self._sentence, self._held
        if not (sentence and held):
            return False
        if _STOP.fullmatch(held.word):
            return not (held.word == "." and takes_stop(sentence, held, None))
        return self._trails(held) and bool(_STOP.fullmatch(sentence[self._last].word))

    def _place(self, token: Token, following: Token | None) -> None:
        sentence = self._sentence
        if token.word == "." and sentence and takes_stop(sentence, token, following):
            sentence[-1] = Token(f"{sentence[-1].word}.", sentence[-1].start, token.end)
            return
        if len(sentence) > 2 * MAX_TOKENS:  # It will be refused, so only its end matters.
            del sentence[:MAX_TOKENS]
            self._last = max(self._last - MAX_TOKENS, 0)
        if not (sentence and (self._note or not token.word.isalpha()) and self._trails(token)):
            self._last = len(sentence)
        elif token.word == "[":
            self._note = _LONGEST_NOTE
        elif self._note:
            self._note = 0 if token.word == "]" else self._note - 1
        sentence.append(token)

    def _take(self) -> list[Token]:
        sentence, self._sentence, self._note = self._sentence, [], 0
        return split_homographs(_with_final_stop(sentence, self._last))

    def _trails(self, token: Token) -> bool:
        """Whether the token stays with a sentence even after its stop."""
        if self._note or token.word.isalpha():
            return bool(self._note)
        word, previous = token.word, self._sentence[-1]
        if word in _NEVER_FIRST:
            return word in _CLOSERS
        if previous.end != token.start:
            return bool(_SMILEY.match(word))
        if word in _CLOSERS:
            return not (word in _OPENING_QUOTES and _DASH.fullmatch(previous.word))
        last = self._sentence[self._last].word
        if word == "[":
            return last[-1] in ".?!"
        if _STOP.fullmatch(last) and (_DASH.fullmatch(word) or _NOTE_MARK.fullmatch(word)):
            return True
        return bool(_SMILEY.match(word))

    def _ends(self, following: Token) -> bool:
        sentence, last = self._sentence, self._last
        word, after = sentence[last].word, following.word
        if word[-1].isalnum() or last == 0 or self._trails(following):
            return False
        if after in _NEVER_FIRST or _STOP.fullmatch(after):
            return False
        if _is_abbreviation(word):
            return ends_sentence(sentence, last, after)
        if _ELLIPSIS.fullmatch(word) or word == "." == sentence[last - 1].word:
            opens = last < 4 and all(token.word == "." for token in sentence[:last])
            return after[0].isupper() and after != "I" and not opens
        if not _STOP.fullmatch(word) or (word == "." and closes_list_mark(sentence, after)):
            return False
        if _DASH.fullmatch(sentence[-1].word):
            return after[0].isupper() or after in _OPENING_QUOTES
        if sentence[-1].end == following.start and word.isascii():
            return after[0].isupper() and (len(after) == 1 or not after.isupper())
        if after[0].islower():
            # `"Why?" she asked` goes on, but some people start their sentences in lower case.
            closed = sentence[-1].word in _CLOSERS
            return not closed and (word == "." or sentence[0].word.islower())
        return True


def _is_abbreviation(word: str) -> bool:
    return word.endswith(".") and word[0].isalnum()


def _with_final_stop(sentence: list[Token], last: int) -> list[Token]:
    """Where one stop ends both an abbreviation and the sentence, the sentence takes it."""
    word, start, end = sentence[last]
    if last > 0 and _is_abbreviation(word):
        sentence[last : last + 1] = Token(word[:-1], start, end - 1), Token(".", end - 1, end)
    return sentence
