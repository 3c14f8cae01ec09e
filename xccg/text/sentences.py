"""Telling an abbreviation's stop from a sentence's, and grouping tokens into sentences."""

import itertools
import re
from collections.abc import Iterable, Iterator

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


def sentences(tokens: Iterable[Token], split: bool = True) -> Iterator[list[Token]]:
    """Groups a paragraph's tokens, reading one ahead. Without `split` they are one sentence."""
    sentence: list[Token] = []
    last = 0  # The place of the last token that is no closing quote, bracket or smiley.
    for token, following in itertools.pairwise(itertools.chain(tokens, [None])):
        assert token is not None
        touches = bool(sentence) and sentence[-1].end == token.start
        if touches and token.word == "." and _takes_stop(sentence, following):
            sentence[-1] = Token(f"{sentence[-1].word}.", sentence[-1].start, token.end)
        else:
            if not (sentence and _trails(sentence[-1], token)):
                last = len(sentence)
            sentence.append(token)
        if following is None or (split and _ends(sentence, last, following)):
            yield _with_final_stop(sentence, last)
            sentence = []


def _takes_stop(sentence: list[Token], following: Token | None) -> bool:
    """Whether the sentence so far ends in an abbreviation, or is a list item's number."""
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
    word, start, end, *_ = sentence[last]
    if last > 0 and _is_abbreviation(word):
        sentence[last : last + 1] = Token(word[:-1], start, end - 1), Token(".", end - 1, end)
    return sentence
