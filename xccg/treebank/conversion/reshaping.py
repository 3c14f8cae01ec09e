"""Rebracketing where the Penn Treebank and CCGbank disagree about constituents."""

from xccg.treebank.conversion import clauses, compounds, noun_phrases, quantities, questions
from xccg.treebank.conversion.coordination import group_coordination
from xccg.treebank.conversion.heads import find_head
from xccg.treebank.conversion.phrase import (
    CLAUSES,
    NOUNS,
    WH_PHRASES,
    Phrase,
    Tag,
    descendants,
    words,
)
from xccg.treebank.conversion.punctuation import hoist_punctuation
from xccg.treebank.conversion.revisions import undo_revisions

_ASIDES = frozenset({"PRN", "X", "CIT", "LST", "REF"})
_KNOWN = CLAUSES | WH_PHRASES | {"ADJP", "ADVP", "CONJP", "EDITED", "INTJ", "NML", "NP", "PP"}
_KNOWN |= {"PRT", "QP", "SBAR", "UCP", "VP"}


def reshape(root: Phrase) -> None:
    """Rebrackets from the bottom up, and gives every phrase its head."""
    for phrase in _bottom_up(root):
        _flatten_repairs(phrase)
        hoist_punctuation(phrase)
    for phrase in descendants(root):
        if phrase.children:
            undo_revisions(phrase)
    for phrase in _bottom_up(root):
        quantities.flatten_quantities(phrase)
        compounds.flatten_compounds(phrase)
    for phrase in _bottom_up(root):
        _relabel(phrase)
        _reshape(phrase)


def _bottom_up(root: Phrase) -> list[Phrase]:
    return [phrase for phrase in descendants(root) if phrase.children][::-1]


def _flatten_repairs(phrase: Phrase) -> None:
    """A false start has no structure worth learning: each of its words is a modifier."""
    children = []
    for child in phrase.children:
        if child.label == "EDITED":
            children += [
                w if w.mark else Phrase("EDITED", [w], {Tag.ASIDE}, head=w) for w in words(child)
            ]
        else:
            children.append(child)
    phrase.children = children


def _relabel(phrase: Phrase) -> None:
    if phrase.label in _ASIDES:
        phrase.tags.add(Tag.ASIDE)
    if phrase.label in ("NX", "NAC"):
        phrase.label = "NML" if phrase.child(*NOUNS) else "FRAG"
    if phrase.label not in _KNOWN:
        phrase.label = "FRAG"
    if phrase.label != "FRAG":
        return
    content = phrase.content
    if len(phrase.children) == 1 and (only := phrase.children[0]).children:
        for gap in descendants(only):
            if gap.binder is only:
                gap.binder = phrase
        phrase.label, phrase.children, phrase.head = only.label, only.children, only.head
        phrase.tags |= only.tags
    elif phrase.tagged("SBJ") and phrase.child("VP"):
        phrase.label = "S"
    elif phrase.child(*NOUNS, "CD") and all(child.word for child in content):
        phrase.label = "NP"


def _reshape(phrase: Phrase) -> Phrase:
    """Reshapes one phrase, whose children are finished."""
    if phrase.head:
        return phrase
    if phrase.label == "NP":
        quantities.group_date(phrase, _reshape)
    if phrase.label in ("NP", "NML", "QP", "ADJP"):
        quantities.group_numbers(phrase, _reshape)
    if phrase.label == "WHNP":
        questions.group_how_many(phrase)
    if phrase.label in ("NP", "WHNP") and noun_phrases.is_flat(phrase):
        noun_phrases.group_noun_phrase(phrase, _reshape)
    else:
        if phrase.label == "NML":
            compounds.group_glosses(phrase)
            noun_phrases.group_adjectives(phrase, _reshape)
        for made in group_coordination(phrase):
            if made is not phrase:
                _reshape(made)
    if Tag.COORDINATION not in phrase.tags:
        if phrase.label == "SBAR":
            clauses.group_subordinator(phrase, _reshape)
        if phrase.label in ("VP", "PP", "SBAR"):
            clauses.split_small_clauses(phrase)
        if phrase.label == "PP":
            clauses.group_preposition(phrase, _reshape)
        if phrase.label in ("VP", "SQ", "SINV"):
            clauses.attach_to_auxiliary(phrase)
        if phrase.label == "NP":
            noun_phrases.lower_noun_complement(phrase)
        if phrase.label == "WHNP":
            questions.lower_postmodifiers(phrase)
        if "CLF" in phrase.tags:
            clauses.tag_cleft(phrase)
        if phrase.label in ("S", "FRAG"):
            clauses.tag_subject(phrase)
            clauses.lower_loose_nouns(phrase)
    phrase.head = phrase.head or find_head(phrase)
    if phrase.label in ("NP", "FRAG") and Tag.COORDINATION not in phrase.tags:
        noun_phrases.tag_appositives(phrase)
    return phrase
