"""Undoing the choices in which later treebanks depart from the Penn Treebank's guidelines."""

from xccg.treebank.conversion.phrase import ASIDE, FILLER, HEADLESS, VERBS, Phrase

_RESTRICTIVE = frozenset({"PP", "VP", "SBAR", "ADJP"})
_PRO_FORMS = frozenset({"here", "there", "now", "then"})


def undo_revisions(phrase: Phrase) -> None:
    """Rebrackets one phrase. Call it on parents first."""
    if phrase.label == "NP":
        _share_noun(phrase)
        _split_partitive(phrase)
    elif phrase.label == "VP":
        _make_sure(phrase)
    elif phrase.label == "PP" and len(phrase.children) == 2:
        place = phrase.children[1]
        if place.label == "ADVP" and [word.text in _PRO_FORMS for word in place.children] == [True]:
            place.label, place.tags = "NP", set()


def _share_noun(phrase: Phrase) -> None:
    """Conjuncts that share a noun are flat modifiers of it."""
    phrase.children = [
        part
        for child in phrase.children
        for part in (child.children if HEADLESS in child.tags else [child])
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
    return phrase.label in _RESTRICTIVE and phrase.tags.isdisjoint({ASIDE, FILLER})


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
