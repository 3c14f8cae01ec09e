"""Telling an abbreviation's stop from a sentence's, and grouping tokens into sentences."""

import re
from collections.abc import Iterable, Iterator

from xccg.bounds import MAX_TOKENS
from xccg.text.tokens import EMOJI, EMOTICON, Token


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These lead into what follows, so their stop ends no sentence.
_LEADING = _words("""
    mr mrs ms messrs dr prof rev hon gen col maj capt lt sgt cpl adm gov sen mt tel
    vs v cf viz e.g i.e p.s p.p.s
""")
_ABBREVIATIONS = _LEADING | _words("""
    etc al approx ibid inc corp co ltd bros dept univ govt assn rep jr sr esq ph.d st ave blvd rd
    ft oz lb lbs feb apr aug sep sept oct nov dec tue tues thu thur thurs fri calif fla
""")
# Ordinary words or names too, so they count only before a number.
_BEFORE_NUMBERS = _words("no nos fig figs vol ch sec art eq ext ex pp p c b d ca jan mar jun jul")
_INITIALS = re.compile(r"[A-HJ-Z]|[A-Za-z](?:\.[A-Za-z])+")
_LIST_MARK = re.compile(r"\d\d?|[a-z]")
# After an abbreviation, a capital alone may be a name. These words show a new sentence.
_OPENERS = _words("""
    A After All Also Although An And As At Because But For He Her Here His How However I If In It
    Its Many Most My Now On Our She So Some That The Their Then There These They This Those We What
    When Where While Who Why Yet You Your
""")
_STOP = re.compile(r"\.|[?!]+|[。？！]")
_ELLIPSIS = re.compile(r"\.{2,}|…")
_CLOSERS = _words("\" ' '' ” ’ » ) ] }")
_NEVER_FIRST = _words(", ; : '' ” » ) ] }")
_SMILEY = re.compile(f"{EMOTICON}|{EMOJI}")


class Splitter:
    """Groups tokens into sentences as they come, holding one back. Without `split` they are one."""

    def __init__(self, split: bool = True) -> None:
        self._split = split
        self._sentence: list[Token] = []
        self._last = 0  # The place of the last token that is no closing quote, bracket or smiley.
        self._held: Token | None = None

    def feed(self, tokens: Iterable[Token]) -> Iterator[list[Token]]:
        for following in tokens:
            if self._held:
                self._place(self._held, following)
                if self._split and _ends(self._sentence, self._last, following):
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
            return not _takes_stop(sentence, held, None)
        return _trails(sentence[-1], held) and bool(_STOP.fullmatch(sentence[self._last].word))

    def _place(self, token: Token, following: Token | None) -> None:
        sentence = self._sentence
        if sentence and _takes_stop(sentence, token, following):
            sentence[-1] = Token(f"{sentence[-1].word}.", sentence[-1].start, token.end)
            return
        if len(sentence) > 2 * MAX_TOKENS:  # It will be refused, so only its end matters.
            del sentence[:MAX_TOKENS]
            self._last = max(self._last - MAX_TOKENS, 0)
        if not (sentence and _trails(sentence[-1], token)):
            self._last = len(sentence)
        sentence.append(token)

    def _take(self) -> list[Token]:
        sentence, self._sentence = self._sentence, []
        return _with_final_stop(sentence, self._last)


def _takes_stop(sentence: list[Token], token: Token, following: Token | None) -> bool:
    """Whether the token is the stop of an abbreviation, or of a list item's number."""
    if token.word != "." or sentence[-1].end != token.start:
        return False
    word = sentence[-1].word
    if word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        return True
    if following is None:
        return False
    if word.lower() in _BEFORE_NUMBERS and following.word[0].isdigit():
        return True
    return len(sentence) == 1 and bool(_LIST_MARK.fullmatch(word))


def _trails(previous: Token, token: Token) -> bool:
    """Whether the token stays with a sentence even after its stop."""
    if token.word.isalpha():
        return False
    closes = token.word in _CLOSERS and (previous.end == token.start or token.word in _NEVER_FIRST)
    return closes or bool(_SMILEY.match(token.word))


def _is_abbreviation(word: str) -> bool:
    return word.endswith(".") and word[0].isalnum()


def _ends(sentence: list[Token], last: int, following: Token) -> bool:
    word, after = sentence[last].word, following.word
    if word[-1].isalnum() or _trails(sentence[-1], following):
        return False
    if after in _NEVER_FIRST or _STOP.fullmatch(after):
        return False
    if _is_abbreviation(word):
        is_initial = len(word) == 2 and len(after) == 1
        return last > 0 and after in _OPENERS and not (word[:-1].lower() in _LEADING or is_initial)
    if _ELLIPSIS.fullmatch(word):
        return last > 0 and after[0].isupper() and after != "I"
    if not _STOP.fullmatch(word) or last == 0:
        return False
    if sentence[-1].end == following.start and word.isascii():
        return after.istitle()
    if after[0].islower():
        # `"Why?" she asked` goes on, but some people start their sentences in lower case.
        return sentence[-1].word not in _CLOSERS and (word == "." or sentence[0].word.islower())
    return True


def _with_final_stop(sentence: list[Token], last: int) -> list[Token]:
    """Where one stop ends both an abbreviation and the sentence, the sentence takes it."""
    word, start, end = sentence[last]
    if last > 0 and _is_abbreviation(word):
        sentence[last : last + 1] = Token(word[:-1], start, end - 1), Token(".", end - 1, end)
    return sentence
