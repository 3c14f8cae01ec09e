"""Rebracketing around verbs, prepositions and the clauses that they take."""

from xccg.treebank.conversion.heads import head_word
from xccg.treebank.conversion.phrase import FINITE_VERBS, VERBS, WH_PHRASES, Phrase, Reshape, Tag

_HAVE = frozenset({"have", "has", "had", "having", "'ve", "ve", "'d", "'s", "s", "of"})


def tag_subject(clause: Phrase) -> None:
    verb_phrase = clause.child("VP")
    if verb_phrase is None or head_word(verb_phrase).label not in FINITE_VERBS:
        return
    before = clause.children[: clause.children.index(verb_phrase)]
    found = [c for c in before if c.label == "NP" and not (c.is_adverbial or Tag.FILLER in c.tags)]
    if found and not clause.tagged("SBJ"):
        found[-1].tags.add("SBJ")
        clause.label = "S"


def tag_cleft(clause: Phrase) -> None:
    """The subject of a cleft is an expletive, and its verb takes the clause after the focus."""
    subject, verb_phrase = clause.tagged("SBJ"), clause
    while not verb_phrase.tagged("PRD") and (lower := verb_phrase.child("VP")):
        verb_phrase = lower
    for child in verb_phrase.children:
        is_relative = child.child(*WH_PHRASES) or head_word(child).text == "that"
        is_plain = not (child.is_adverbial or "PRD" in child.tags)
        if subject and child.label == "SBAR" and is_relative and is_plain:
            subject.tags.add(Tag.EXPLETIVE)
            child.tags |= {Tag.CLEFT, Tag.COMPLEMENT}


def lower_loose_nouns(clause: Phrase) -> None:
    """A noun phrase after a clause's last comma modifies the verb phrase."""
    children, verb_phrase = clause.children, clause.child("VP")
    if verb_phrase is None or not clause.tagged("SBJ"):
        return
    at = children.index(verb_phrase)
    if len(children) < at + 3 or children[at + 1].mark != ",":
        return
    if (noun := children[at + 2]).label == "NP" and noun.tags.isdisjoint({"SBJ", Tag.FILLER}):
        noun.tags.add(Tag.ASIDE)
        clause.group(at, at + 3, "VP").head = verb_phrase


def split_small_clauses(phrase: Phrase) -> None:
    """The subject of an untensed clause becomes an object of the word that governs the clause."""
    if not any(child.word and not child.mark for child in phrase.children):
        return
    for clause in list(phrase.children):
        if clause.label != "S" or clause.is_adverbial or not (subject := clause.tagged("SBJ")):
            continue
        if clause.head is subject or clause.tagged(Tag.FILLER) or Tag.FILLER in clause.tags:
            continue
        verb = head_word(clause)
        if clause.head and clause.head.label == "VP":
            if verb.label == "VB" and phrase.label == "SBAR":
                if any(child.text == "that" for child in phrase.children):
                    clause.tags.add(Tag.SUBJUNCTIVE)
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
        subject.tags = subject.tags - {"SBJ"} | {Tag.COMPLEMENT}
        clause.tags.add(Tag.COMPLEMENT)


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
            reshape(phrase.group(i + 1, len(children), "PP", Tag.COMPLEMENT))
            phrase.head = first
            return


def group_subordinator(phrase: Phrase, reshape: Reshape) -> None:
    """In `so that S`, `as if S` and `in order S`, the first word takes the rest."""
    children = phrase.children
    for i in range(len(children) - 2):
        first, second = children[i : i + 2]
        is_opener = first.label == "IN" or first.text in ("so", "such", "now")
        if phrase.child(*WH_PHRASES):
            return
        if first.text == "in" and second.text == "order":
            reshape(phrase.group(i + 1, i + 2, "NP", Tag.COMPLEMENT))
            if len(children) > i + 3 and children[i + 2].word:
                reshape(phrase.group(i + 2, len(children), "SBAR"))
            phrase.content[-1].tags.add(Tag.COMPLEMENT)
        elif first.text == "as" and second.text in ("if", "though"):
            reshape(phrase.group(i + 1, len(children), "SBAR", Tag.COMPLEMENT, Tag.HYPOTHETICAL))
        elif is_opener and second.text == "that":
            reshape(phrase.group(i + 1, len(children), "SBAR", Tag.COMPLEMENT))
        else:
            continue
        phrase.head = first
        return


def attach_to_auxiliary(phrase: Phrase) -> None:
    verb, verb_phrase = phrase.child(*VERBS), phrase.child("VP")
    if not (verb and verb_phrase) or verb_phrase.is_adverbial:
        return
    verb_phrase.tags.add(Tag.COMPLEMENT)
    if verb.text in _HAVE:
        verb_phrase.tags.add(Tag.PERFECT)
    # An adverb of manner, or one after `to` or an inverted subject, belongs to the main verb.
    position = phrase.children.index(verb_phrase)
    before = phrase.children[position - 1]
    is_manner = position > 0 and before.label == "ADVP" and "MNR" in before.tags
    is_stranded = position > 1 and "SBJ" in phrase.children[position - 2].tags
    is_adverb = before.label in ("ADVP", "RB") and not before.binder
    splits = verb.label == "TO" and phrase.children.index(verb) < position - 1
    if not (is_manner or (is_adverb and (is_stranded or splits))) or not verb_phrase.children:
        return
    if Tag.COORDINATION not in verb_phrase.tags:
        verb_phrase.children.insert(0, phrase.children.pop(position - 1))
