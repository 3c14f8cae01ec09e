"""Rebracketing around verbs, prepositions and the clauses that they take."""

from xccg.treebank.conversion.heads import head_word, is_perfect_auxiliary
from xccg.treebank.conversion.phrase import (
    COMPLEMENT,
    COORDINATION,
    FILLER,
    FINITE_VERBS,
    PERFECT,
    SUBJUNCTIVE,
    VERBS,
    WH_PHRASES,
    Phrase,
    Reshape,
)


def tag_subject(clause: Phrase) -> None:
    verb_phrase = clause.child("VP")
    if verb_phrase is None or head_word(verb_phrase).label not in FINITE_VERBS:
        return
    before = clause.children[: clause.children.index(verb_phrase)]
    found = [c for c in before if c.label == "NP" and not (c.is_adverbial or FILLER in c.tags)]
    if found and not clause.tagged("SBJ"):
        found[-1].tags.add("SBJ")
        clause.label = "S"


def split_small_clauses(phrase: Phrase) -> None:
    """The subject of an untensed clause becomes an object of the word that governs the clause."""
    if not any(child.word and not child.mark for child in phrase.children):
        return
    for clause in list(phrase.children):
        if clause.label != "S" or clause.is_adverbial or not (subject := clause.tagged("SBJ")):
            continue
        if clause.head is subject or clause.tagged(FILLER) or FILLER in clause.tags:
            continue
        verb = head_word(clause)
        if clause.head and clause.head.label == "VP":
            if verb.label == "VB" and phrase.label == "SBAR":
                if any(child.text == "that" for child in phrase.children):
                    clause.tags.add(SUBJUNCTIVE)
                continue
            if verb.label not in ("TO", "VB", "VBG", "VBN"):
                continue
        position, at = phrase.children.index(clause), clause.children.index(subject)
        if clause.head in clause.children[at:]:
            phrase.children[position:position] = clause.children[: at + 1]
            del clause.children[: at + 1]
        else:  # The subject comes last in "make sure that it works".
            phrase.children[position + 1 : position + 1] = clause.children[at:]
            del clause.children[at:]
        subject.tags = subject.tags - {"SBJ"} | {COMPLEMENT}
        clause.tags.add(COMPLEMENT)


def group_preposition(phrase: Phrase, reshape: Reshape) -> None:
    """In `because of NP`, the first word takes a PP."""
    children = phrase.children
    for i in range(len(children) - 2):
        first, second = children[i : i + 2]
        takes = first.label in ("IN", "VBG", "VBN") or first.text in ("out", "instead", "due")
        if first.text == "such" and second.text == "as":
            phrase.head = second
            return
        if takes and second.label in ("IN", "TO"):
            reshape(phrase.group(i + 1, len(children), "PP", COMPLEMENT))
            phrase.head = first
            return


def group_subordinator(phrase: Phrase, reshape: Reshape) -> None:
    """In `so that S` and `in order S`, the first word takes the rest."""
    children = phrase.children
    for i in range(len(children) - 2):
        first, second = children[i : i + 2]
        is_opener = first.label == "IN" or first.text in ("so", "such", "now")
        if is_opener and second.text in ("that", "order") and not phrase.child(*WH_PHRASES):
            label = "SBAR" if second.text == "that" else "NP"
            reshape(phrase.group(i + 1, len(children), label, COMPLEMENT))
            phrase.head = first
            return


def attach_to_auxiliary(phrase: Phrase) -> None:
    verb, verb_phrase = phrase.child(*VERBS), phrase.child("VP")
    if not (verb and verb_phrase) or verb_phrase.is_adverbial:
        return
    verb_phrase.tags.add(COMPLEMENT)
    if is_perfect_auxiliary(verb):
        verb_phrase.tags.add(PERFECT)
    # An adverb of manner belongs to the main verb, not to the auxiliary before it.
    position = phrase.children.index(verb_phrase)
    before = phrase.children[position - 1]
    is_manner = position > 0 and before.label == "ADVP" and "MNR" in before.tags
    if is_manner and verb_phrase.children and COORDINATION not in verb_phrase.tags:
        verb_phrase.children.insert(0, phrase.children.pop(position - 1))
