"""Amounts, dates and quantifier phrases, some of whose words take complements."""

import re

from xccg.treebank.conversion.heads import head_word
from xccg.treebank.conversion.phrase import SUPERLATIVES, Phrase, Reshape, Tag, words

MONTHS = "january february march april may june july august september october november december"
_DATE = re.compile(
    rf"((jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?|{MONTHS.replace(' ', '|')}) "
    r"(?P<day>([012]?\d|3[01])(st|nd|rd|th)? )?(?P<year>(, )?\d{4} )?"
)
_COMPARATIVES = frozenset({"more", "less", "fewer", "greater"})
_APPROXIMATORS = frozenset({"almost", "nearly", "virtually"})


def flatten_quantities(phrase: Phrase) -> None:
    """Removes brackets that the original Penn Treebank lacks: in a date, and around `a few`."""
    if phrase.label not in ("NP", "NML"):
        return
    tokens = words(phrase)
    if tokens and _date_length(tokens) == len(tokens):
        phrase.children = tokens
        return
    first, *rest = phrase.children
    texts = [child.text for child in first.children]
    if rest and first.label in ("QP", "ADJP") and len(texts) == 2 and texts[0] == "a":
        phrase.children[:1] = first.children


def _date_length(children: list[Phrase]) -> int:
    """How many of the first children are a month with its day, its year or both."""
    date = _DATE.match("".join(f"{child.text} " for child in children[:4]))
    return date[0].count(" ") if date and (date["day"] or date["year"]) else 0


def group_date(phrase: Phrase, reshape: Reshape) -> None:
    """The month takes the day, and the year modifies both. Before a noun, a date stays flat."""
    children = phrase.children
    for i in range(len(children) - 1):
        end = i + _date_length(children[i : i + 4])
        if end > i and not any(child.word and not child.mark for child in children[end:]):
            date = phrase.group(i, end, "NML")
            month, following = date.children[:2]
            date.head = month
            if not following.mark and not re.fullmatch(r"\d{4}", following.text):
                reshape(date.group(1, 2, "NUM", Tag.COMPLEMENT))
                date.head = date.group(0, 2, "QP")
                date.head.head = month
            return


def group_numbers(phrase: Phrase, reshape: Reshape) -> None:
    """Brackets `$ 5 million`, `more than`, `as many as`, `at least` and `almost all`."""
    children, i = phrase.children, 0
    if phrase.label == "QP" and len(children) == 2 and head_word(children[1]).text == "than":
        degree, than = children
        if than.label == "PP" and len(degree.children) < 2:
            children[:] = [*(degree.children or [degree]), *than.children]
    while i + 1 < len(children):
        first, second = children[i : i + 2]
        third = children[i + 2] if i + 2 < len(children) else None
        is_comparative = first.label in ("JJR", "RBR") or first.text in _COMPARATIVES
        if first.label in ("$", "#") and second.label in ("CD", "QP"):
            end = i + 2
            while end < len(children) and children[end].label == "CD":
                end += 1
            reshape(phrase.group(i + 1, end, "NUM", Tag.COMPLEMENT))
            phrase.group(i, i + 2, "QP").head = first
        elif is_comparative and second.text == "than" and (phrase.label == "QP" or third):
            phrase.group(i, i + 1, "ADJP", Tag.COMPLEMENT).head = first
            phrase.group(i, i + 2, "ADVP").head = second
        elif phrase.label == "QP" and third and first.text == third.text == "as":
            phrase.group(i, i + 2, "ADJP", Tag.COMPLEMENT).head = second
            phrase.group(i, i + 2, "ADVP").head = third
        elif first.text == "at" and second.text in SUPERLATIVES:
            reshape(phrase.group(i, i + 2, "ADVP"))
        elif first.text in _APPROXIMATORS and second.text == "all" and third:
            phrase.group(i, i + 2, "QP").head = second
        i += 1
    if phrase.label == "QP":
        _group_range(phrase, reshape)


def _group_range(phrase: Phrase, reshape: Reshape) -> None:
    """In `5 to 10`, the preposition takes one number and modifies the other."""
    children = phrase.children
    at = next((i for i, child in enumerate(children) if child.text == "to"), 0)
    sides = children[:at], children[at + 1 :]
    if all(any(child.label in ("CD", "QP") for child in side) for side in sides):
        if sides[0][-1].mark or sides[1][0].mark:
            return
        preposition = children[at]
        reshape(phrase.group(at + 1, len(children), "QP", Tag.COMPLEMENT, Tag.ECHO))
        phrase.group(at, at + 2, "PP").head = preposition
        phrase.head = reshape(phrase.group(0, at, "QP"))
