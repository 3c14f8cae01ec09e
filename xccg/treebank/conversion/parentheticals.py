"""Phrases that punctuation sets off, where the punctuation does the grammatical work."""

from xccg.grammar.category import Atom
from xccg.treebank.conversion.categories import own_category
from xccg.treebank.conversion.phrase import CLAUSES, Phrase, Tag, descendants

PARENTHETICAL = "PRN"
"""The label of a phrase that an opening bracket, dash or colon heads."""
SET_OFF = "SET-OFF"
"""The label of a phrase with the comma that it absorbs as it changes type."""

_WRAPPERS = frozenset({"SBAR", "FRAG", "UCP", SET_OFF})
_ADVERBIAL_NOUNS = frozenset({"TMP", "LOC", "DIR", "MNR", "EXT"})


def core(phrase: Phrase) -> Phrase:
    """The phrase that gives a fragment, or a clause without an opener, its category."""
    while phrase.head and phrase.label in _WRAPPERS and Tag.COORDINATION not in phrase.tags:
        phrase = phrase.head
    return phrase


def _is_adjunct(phrase: Phrase, arguments: list[Phrase]) -> bool:
    return bool(phrase.children) and not (
        phrase in arguments or phrase.holds_gap or Tag.FILLER in phrase.tags
    )


def _with_openers(dependents: list[Phrase], arguments: list[Phrase], on_left: bool) -> list[Phrase]:
    """Makes a bracket, colon or dash the head of the phrase that it opens."""
    result: list[Phrase] = []
    for child in dependents:
        quotes = int(len(result) > 1 and result[-1].mark == "LQU")
        opener = result[-1 - quotes] if result else None
        if opener and _is_adjunct(child, arguments) and _opens(opener, child, on_left):
            head = Phrase(opener.label, word=opener.word)
            child.tags.add(Tag.COMPLEMENT)
            inside = [head, *result[len(result) - quotes :], child]
            result[-1 - quotes :] = [Phrase(PARENTHETICAL, inside, head=head)]
        elif result and child.mark == "RRB" and _is_open(result[-1]):
            result[-1].children.append(child)
        else:
            result.append(child)
    return result


def _is_open(phrase: Phrase) -> bool:
    return (
        phrase.label == PARENTHETICAL
        and phrase.children[0].label.startswith("-L")
        and not phrase.children[-1].mark
    )


def _opens(opener: Phrase, phrase: Phrase, on_left: bool) -> bool:
    if opener.mark not in ("LRB", ":") or opener.label == "HYPH" or _lacks_quotation(phrase):
        return False
    inner = core(phrase)
    if not inner.children or inner.label not in CLAUSES | {"NP", "VP", "ADJP", "NML", "QP", "FRAG"}:
        return False
    if opener.mark == "LRB" or Tag.ASIDE in phrase.tags:
        return True
    return not on_left and isinstance(own_category(phrase), Atom)


def _lacks_quotation(phrase: Phrase) -> bool:
    """Whether it is a clause such as `he said`, in the middle of what was said."""
    inner = core(phrase)
    return inner.label in CLAUSES and any(
        gap.binder in (phrase, inner) and gap.label == "S" and not gap.filler
        for gap in descendants(inner)
    )


def _is_loose_noun(phrase: Phrase) -> bool:
    inner = core(phrase)
    return inner.label == "NP" and _ADVERBIAL_NOUNS.isdisjoint(phrase.tags | inner.tags)


def set_off(dependents: list[Phrase], arguments: list[Phrase], on_left: bool) -> list[Phrase]:
    """Brackets the adjuncts on one side of a head with the marks that set them off.

    A loose noun phrase goes with its inner comma, and `he said` with the comma after it.
    """
    result: list[Phrase] = []
    for child in _with_openers(dependents, arguments, on_left):
        pair = [*result[-1:], child]
        comma_first = pair[0].mark == ","
        phrase, comma = (child, pair[0]) if comma_first else (pair[0], child)
        is_candidate = comma.mark == "," and phrase.label != SET_OFF
        if (is_candidate and _is_adjunct(phrase, arguments)) and (
            comma_first != on_left
            if _is_loose_noun(phrase)
            else not comma_first and _lacks_quotation(phrase)
        ):
            result[-1] = Phrase(SET_OFF, pair, head=phrase)
        else:
            result.append(child)
    return result
