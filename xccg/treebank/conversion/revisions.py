"""Undoing the choices in which later treebanks depart from the Penn Treebank's guidelines."""

import re

from xccg.treebank.conversion.phrase import NAMES, UNITS, VERBS, Phrase, Tag, words

_RESTRICTIVE = frozenset({"PP", "VP", "SBAR", "ADJP"})
_PRO_FORMS = frozenset({"here", "there", "now", "then"})
_NOMINAL = frozenset({"NP", "NML", "WHNP", "ADJP", "QP", "UCP", "PRN"})
_BE_OR_GET = re.compile(r"am|is|are|was|were|be(en|ing)?|'(s|re|m)|gets?|getting|got(ten)?")


def undo_revisions(phrase: Phrase) -> None:
    """Rebrackets one phrase. Call it on parents first."""
    _flatten_possessive_names(phrase)
    if phrase.label == "NP":
        _share_noun(phrase)
        _split_partitive(phrase)
        _join_range(phrase)
        _split_else(phrase)
    elif phrase.label == "VP":
        _make_sure(phrase)
        _relabel_participle(phrase)
    elif phrase.label in ("ADJP", "ADVP"):
        _relabel_measure(phrase)
    elif phrase.label == "PP" and len(phrase.children) == 2:
        place = phrase.children[1]
        if place.label == "ADVP" and [word.text in _PRO_FORMS for word in place.children] == [True]:
            place.label, place.tags = "NP", set()


def _share_noun(phrase: Phrase) -> None:
    """Conjuncts that share a noun are flat modifiers of it."""
    phrase.children = [
        part
        for child in phrase.children
        for part in (child.children if Tag.HEADLESS in child.tags else [child])
    ]


def _split_partitive(phrase: Phrase) -> None:
    """`(some of) the dogs` becomes `some (of the dogs)`, with any postmodifiers on *dogs*."""
    inner = phrase.children[0] if phrase.children[0].label == "NP" else phrase
    if len(inner.children) < 2 or inner.children[-1].label == "POS":
        return
    quantifier, *whole = inner.children
    texts = [child.text for child in quantifier.children]
    if quantifier.label != "QP" or "of" not in texts[1:]:
        return
    at = texts.index("of", 1)
    part, (of, *rest) = quantifier.children[:at], quantifier.children[at:]
    if (rest and rest[0].label == "CD") or part[-1].text == "out" or whole[0].mark:
        return
    noun_phrase = Phrase("NP", [*rest, *whole])
    if inner is not phrase:
        end = 1
        while end < len(phrase.children) and _is_restrictive(phrase.children[end]):
            end += 1
        if end > 1:
            noun_phrase = Phrase("NP", [noun_phrase, *phrase.children[1:end]])
            del phrase.children[1:end]
    inner.children = [Phrase("NP", part), Phrase("PP", [of, noun_phrase])]


def _is_restrictive(phrase: Phrase) -> bool:
    return phrase.label in _RESTRICTIVE and phrase.tags.isdisjoint({Tag.ASIDE, Tag.FILLER})


def _make_sure(phrase: Phrase) -> None:
    """In `make sure that S`, the clause is the adjective's complement and not its subject."""
    clause = phrase.child("S", "SINV")
    if clause is None or not phrase.child(*VERBS):
        return
    if [child.label for child in clause.children] == ["ADJP", "SBAR"]:
        adjective, complement = clause.children
        if "SBJ" in complement.tags and adjective.children:
            complement.tags -= {"SBJ", "NOM"}
            clause.label, clause.children = "ADJP", [*adjective.children, complement]
            clause.tags.add("PRD")


def _join_range(phrase: Phrase) -> None:
    """`(3 %) (to 5 %)` becomes one quantifier phrase."""
    if [child.label for child in phrase.children[:2]] != ["NP", "PP"]:
        return
    low, high = map(words, phrase.children[:2])
    if high and high[0].text == "to" and (unit := _unit(low)) and unit == _unit(high[1:]):
        amount = Phrase("QP", low + high)
        phrase.children[:2] = [Phrase("NP", [amount]) if phrase.children[2:] else amount]


def _unit(amount: list[Phrase]) -> str | None:
    """The unit of an amount that has nothing else but numbers."""
    others = [word.text for word in amount if word.label != "CD"]
    return others[0] if len(amount) > len(others) == 1 and others[0] in UNITS else None


def _split_else(phrase: Phrase) -> None:
    """In `anyone else`, the second word is an adjective phrase after a noun phrase."""
    for at, child in enumerate(phrase.children[1:], 1):
        is_else = [word.text for word in child.children or [child]] == ["else"]
        if is_else and phrase.children[at - 1].label != "CC":
            phrase.children[at] = Phrase("ADJP", child.children or [child])
            if phrase.children[0].label != "NP":
                phrase.group(0, at, "NP")
            return


def _relabel_measure(phrase: Phrase) -> None:
    """The measure in `nine years old` and `a bit slow` is a noun phrase."""
    measure = phrase.children[0]
    if measure.label not in ("NML", "QP") or not measure.children or measure.child("HYPH"):
        return
    first, unit = measure.children[0], measure.children[-1]
    is_measure = unit.label == "NNS" or unit.text in UNITS or first.text in ("a", "an")
    if is_measure and any(c.label in ("JJ", "JJR", "RB", "RBR") for c in phrase.children[1:2]):
        phrase.group(0, 1, "NP")


def _relabel_participle(phrase: Phrase) -> None:
    """After *be* or *get*, and with no agent, *related to*, *rid* and *worried* are adjectives."""
    verb, passive = phrase.child(*VERBS), phrase.child("VP")
    if not (verb and passive and _BE_OR_GET.fullmatch(verb.text)):
        return
    participle = passive.child("VBN")
    if participle is None or any(child.tagged("LGS") for child in passive.children):
        return
    has_to = any(child.children[0].text == "to" for child in passive.children if child.children)
    if participle.text in ("rid", "worried") or (participle.text == "related" and has_to):
        passive.label, passive.tags = "ADJP", {"PRD"}


def _flatten_possessive_names(phrase: Phrase) -> None:
    """The *'s* of a name that determines no noun is one more word of that name.

    It is the head in `at Macy 's`, and a modifier in `the Children 's Fund`.
    """
    children = phrase.children
    for at, name in reversed(list(enumerate(children))):
        if not name.children or name.children[-1].label != "POS":
            continue
        *owner, ending = words(name)
        if not owner or not all(word.label in NAMES or word.text == "&" for word in owner):
            continue
        following = children[at + 1].label if children[at + 1 :] else None
        is_head = following in ("PP", "SBAR", "PRN") if following else "SBJ" in phrase.tags
        if phrase.label not in _NOMINAL or (at == 0 and is_head):
            name.children = [*owner, Phrase("NML", [ending])]
        elif following in NAMES and any(c.label in {"DT", *NAMES} for c in children[:at]):
            children[at : at + 1] = [*owner, ending]
