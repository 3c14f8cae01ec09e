"""Telling the stop of an abbreviation, an initial or a list's mark from a sentence's."""

import itertools
import re
from collections.abc import Sequence

from xccg.text.lexicon import is_common
from xccg.text.tokens import DEGREE, Token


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
# These count only before a number or a label. The first are ordinary words or names too.
_BEFORE_DIGITS = _words("ext ex c b d ca jan mar jun jul")
_WORDS_BEFORE_LABELS = _words("no fig figs art sec chap sect app tab para ref refs ed op p")
_BEFORE_LABELS = _words("nos vol vols ch chs chaps secs paras pt pts bk eq eqs eqn pp pg suppl pl")
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_LABEL = re.compile(rf"\d.*|[A-Z](?:\.?\d.*)?|{_ROMAN}|{_ROMAN.lower()}")
_INITIALS = re.compile(rf"[A-HJ-Z]|[A-Za-z](?:\.[A-Za-z])+|{DEGREE}")
# A letter after one of these is no initial.
_LETTERED = _words("""
    plan vitamin vitamins hepatitis influenza type grade class group option choice answer appendix
    annex exhibit figure table panel section part schedule category phase stage level series model
    version point line column row block building wing gate platform terminal room hall zone area
    team side size letter key generation factor protein variant item unit track route case
""")
# Names among the common words.
_SURNAMES = _words("""
    Young White Black Brown Green Gray Grey Long Little Short Small Strong Rich Best Good Day May
    Price Rice Wood Woods Stone Hill Field Fields Banks Bell Ball Bird Cook Cross Page Love Hope
    Snow Frost Wall Waters Rivers Powers Sharp Swift Wise Church Hunt Lane Marks Mills Rose Chance
    Smith Jones John Johns Paul Michael James David George Jack Harry Mark Bill Christian King Lord
    Bush Fox Bacon Park Parks West North York London Washington English French Days Weeks Wells
    Eastern Central Mountain Pacific April
""")
# After an abbreviation, a capital alone may be a name. These words show a new sentence.
OPENERS = _words("""
    A After All Also Although An And As At Because But For He Her Here His How However I If In It
    Its Many Most My Now On Our She So Some That The Their Then There These They This Those We What
    When Where While Who Why Yet You Your Nobody Nothing Everyone Everybody Everything Someone
    Something Neither Meanwhile Instead Therefore Thus Since Despite During Before Both Each
""")
_COUNTS: list[Sequence[str]] = [
    [str(number) for number in range(1, 1000)],
    "abcdefgh",
    ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"],
    ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"],
]
FIRST_MARKS = frozenset(marks[0] for marks in _COUNTS)
PREVIOUS_MARK = {after: mark for marks in _COUNTS for mark, after in itertools.pairwise(marks)}
_LIST_MARK = re.compile(r"\d\d?|[a-z]|[ivx]{2,4}|I|[IVX]{2,4}")
_BETWEEN_ITEMS = _words(", ; and or then")
_ITEM_OPENERS, _ITEM_CLOSERS = _words("( [ （"), _words(") ] ）")
_LONGEST_ITEM = 100


def takes_stop(sentence: Sequence[Token], stop: Token, following: Token | None) -> bool:
    """Whether a stop belongs to the last word so far."""
    if sentence[-1].end != stop.start:
        return False
    word, after = sentence[-1].word, following.word if following else ""
    if word.lower() in _ABBREVIATIONS:
        return True
    if _INITIALS.fullmatch(word):
        return not (len(word) == 1 and after[:1].isupper() and _is_lettered(sentence, after))
    if following is None:
        return False
    if following.start == stop.end and after in (",", ";", "'s", "’s") and word[0].isalpha():
        return len(word) <= (6 if word[0].isupper() else 3) or "." in word
    if "." in word and word[0].isupper() and len(word) <= 6 and after[0].islower():
        return True
    return _labels(word, after) or _marks_item(sentence, after)


def ends_sentence(sentence: Sequence[Token], at: int, after: str) -> bool:
    """Whether the stop that a word has taken ends the sentence as well."""
    word = sentence[at].word[:-1]
    if at == 0 or word.lower() in _LEADING or _LIST_MARK.fullmatch(word) or _labels(word, after):
        return False
    if after in OPENERS:
        return not len(word) == len(after) == 1
    if len(word) == 1:
        may_end = sentence[at - 1].word.islower() or word in "XZ"
    else:
        may_end = word in ("etc", "a.m", "p.m") and not after.endswith("day")
    is_name = len(after) == 1 or not after.istitle() or after in _SURNAMES
    return may_end and not is_name and is_common(after)


def _is_lettered(sentence: Sequence[Token], after: str) -> bool:
    """`plan B`, but not `the group J. R. Smith led`."""
    before = sentence[-2].word if len(sentence) > 1 else ""
    if before.lower() not in _LETTERED or (len(after) == 1 and after not in OPENERS):
        return False
    return not (len(sentence) == 2 and before.istitle())  # `Table A. Results` is one caption.


def _labels(word: str, after: str) -> bool:
    """`vol. II`, `Fig. S1` or `Jan. 5`, but not `no. I`."""
    lower = word.lower()
    if lower in _BEFORE_DIGITS:
        return after[0].isdigit()
    if lower in _WORDS_BEFORE_LABELS:
        ambiguous = after in ("I", "A", "i") and (word.islower() or lower == "no")
        return not ambiguous and bool(_LABEL.fullmatch(after))
    return lower in _BEFORE_LABELS and (after == "(" or bool(_LABEL.fullmatch(after)))


def _marks_item(sentence: Sequence[Token], after: str) -> bool:
    """Whether the last word numbers an item, at the start or in a list inside the sentence."""
    mark = sentence[-1].word
    if not _LIST_MARK.fullmatch(mark):
        return False
    if len(sentence) == 1 or (len(sentence) == 2 and sentence[0].word[0] == "#"):
        return True
    before = sentence[-2].word
    if mark in FIRST_MARKS:
        return before in (":", "(") or after[0].islower()
    earlier = f"{PREVIOUS_MARK.get(mark)}."
    if sentence[0].word == earlier:
        return before in _BETWEEN_ITEMS or after[0].islower()
    return any(token.word == earlier for token in sentence[-_LONGEST_ITEM:])


def closes_list_mark(sentence: Sequence[Token], after: str) -> bool:
    """Whether the last token is the stop of a bracketed mark in a list, as in `(2).` or `b).`."""
    if len(sentence) < 3 or sentence[-2].word not in _ITEM_CLOSERS:
        return False
    words = [token.word.lower() for token in sentence[-_LONGEST_ITEM:]]
    *before, mark, closer, _ = words
    if before and before[-1] in _ITEM_OPENERS:
        before.pop()
    elif sum(word in _ITEM_OPENERS for word in before) > before.count(closer):
        return False  # The bracket ends an aside, as in `(see table 1).`
    if not before:
        return bool(_LIST_MARK.fullmatch(mark))
    if mark in FIRST_MARKS and (before[-1] == ":" or after[0].islower()):
        return True
    earlier = PREVIOUS_MARK.get(mark, ""), closer, "."
    return earlier in zip(before, before[1:], before[2:], strict=False)
