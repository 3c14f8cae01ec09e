"""Rebracketing where the Penn Treebank and CCGbank disagree about constituents."""

from xccg.treebank.conversion.coordination import (
    group_coordination,
    has_coordinator,
    is_coordinator,
)
from xccg.treebank.conversion.heads import find_head, head_word, is_perfect_auxiliary
from xccg.treebank.conversion.phrase import (
    ASIDE,
    CLAUSES,
    COMPLEMENT,
    COORDINATION,
    FILLER,
    FINITE_VERBS,
    NOUNS,
    PERFECT,
    SUBJUNCTIVE,
    VERBS,
    WH_PHRASES,
    Phrase,
    descendants,
    words,
)
from xccg.treebank.conversion.punctuation import hoist_punctuation

_ASIDES = frozenset({"PRN", "X", "CIT", "LST", "REF"})
_KNOWN = CLAUSES | WH_PHRASES | {"ADJP", "ADVP", "CONJP", "EDITED", "INTJ", "NML", "NP", "PP"}
_KNOWN |= {"PRT", "QP", "SBAR", "UCP", "VP"}
_DETERMINERS = frozenset({"DT", "PRP$", "PRO$", "WDT", "WP$", "WP"})
_BEFORE_DETERMINER = frozenset({"PDT", "DT", "RB", "ADVP", "CC", "CONJP", "QP", "ADJP", "EDITED"})
_BEFORE_DETERMINER |= {"INTJ", "UH", "JJ", "IN"}
_POSTMODIFIERS = CLAUSES | {"PP", "SBAR", "VP", "ADJP", "ADVP", "FRAG", "UCP", "RB", "WHPP", "NP"}
_PRONOUNS = frozenset({"PRP", "EX", "DT", "WP", "WDT", "PRP$"})
_QUANTIFIERS = frozenset(
    start + end for start in ("some", "any", "no", "every") for end in ("one", "body", "thing")
)


def reshape(root: Phrase) -> None:
    """Rebrackets from the bottom up, and gives every phrase its head."""
    phrases = [phrase for phrase in descendants(root) if phrase.children][::-1]
    for phrase in phrases:
        _flatten_repairs(phrase)
        hoist_punctuation(phrase)
    for phrase in phrases:
        _relabel(phrase)
        _reshape(phrase)


def _flatten_repairs(phrase: Phrase) -> None:
    """A false start has no structure worth learning: each of its words is a modifier."""
    children = []
    for child in phrase.children:
        if child.label == "EDITED":
            children += [
                w if w.mark else Phrase("EDITED", [w], {ASIDE}, head=w) for w in words(child)
            ]
        else:
            children.append(child)
    phrase.children = children


def _relabel(phrase: Phrase) -> None:
    if phrase.label in _ASIDES:
        phrase.tags.add(ASIDE)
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


def _reshape(phrase: Phrase) -> None:
    if phrase.head:
        return
    if phrase.label in ("NP", "NML", "QP", "ADJP"):
        _group_numbers(phrase)
    if phrase.label in ("NP", "WHNP") and _is_flat(phrase):
        _noun_phrase(phrase)
    else:
        if phrase.label == "NML":
            _coordinated_adjectives(phrase)
        for made in group_coordination(phrase):
            if made is not phrase:
                _reshape(made)
    if COORDINATION not in phrase.tags:
        if phrase.label == "SBAR":
            _complex_subordinator(phrase)
        if phrase.label in ("VP", "PP", "SBAR"):
            _split_small_clauses(phrase)
        if phrase.label == "PP":
            _complex_preposition(phrase)
        if phrase.label in ("VP", "SQ", "SINV"):
            _auxiliary(phrase)
        if phrase.label == "NP":
            _lower_noun_complement(phrase)
        if phrase.label in ("S", "FRAG"):
            _untagged_subject(phrase)
    phrase.head = phrase.head or find_head(phrase)


def _bracket(phrase: Phrase, start: int, end: int, label: str, *tags: str) -> Phrase:
    made = phrase.group(start, end, label, *tags)
    _reshape(made)
    return made


def _is_possessive(phrase: Phrase) -> bool:
    return bool(phrase.children) and phrase.children[-1].label == "POS"


def _is_flat(phrase: Phrase) -> bool:
    """Whether a noun phrase has a noun of its own, rather than a smaller noun phrase as head."""
    if COORDINATION in phrase.tags:
        return False
    if _is_possessive(phrase):
        return True
    for child in phrase.content:
        if child.label in NOUNS:
            return True
        if child.label in ("NP", "WHNP") and not _is_possessive(child) and ASIDE not in child.tags:
            return False
    content = phrase.content
    return not all(child.children or is_coordinator(child) for child in content) or any(
        child.label in ("QP", "ADJP") for child in content
    )


def _noun_phrase(phrase: Phrase) -> None:
    """Brackets a flat noun phrase as predeterminers, determiner, noun and postmodifiers."""
    children = phrase.children
    if _is_possessive(phrase) and len(phrase.content) > 1:
        _bracket(phrase, 0, len(children) - 1, "NP", COMPLEMENT)
        phrase.head = children[-1]
        return
    end = _end_of_noun(children)
    core = [child for child in children[:end] if not child.mark]
    if not core:
        return
    determiner = _determiner(core)
    if determiner is None and core[-1].label in _PRONOUNS | _DETERMINERS:
        if not has_coordinator(core):
            phrase.head = core[-1]
            return
    if determiner is None and (core[0].label == "PRP" or core[0].text in _QUANTIFIERS):
        if not has_coordinator(core):
            phrase.head = core[0]
            return
    start = children.index(determiner) + 1 if determiner else 0
    while children[start].mark:
        start += 1
    noun = _bracket(phrase, start, end, "NML", *([COMPLEMENT] if determiner else []))
    phrase.head = determiner or noun


def _end_of_noun(children: list[Phrase]) -> int:
    """Where the postmodifiers start. A clause that completes the noun is not one of them."""
    end = len(children)
    while end > 1 and (
        (last := children[end - 1]).mark or last.label in _POSTMODIFIERS or ASIDE in last.tags
    ):
        end -= 1
    if end < len(children):
        following = children[end]
        if end == 1 and following.label == "ADJP" and children[0].label not in NOUNS:
            return end + (children[0].label in _DETERMINERS)
        if children[end - 1].label in NOUNS and _completes_noun(following):
            following.tags.add(COMPLEMENT)
            return end + 1
    return end


def _completes_noun(phrase: Phrase) -> bool:
    if phrase.is_adverbial or FILLER in phrase.tags or not phrase.children:
        return False
    return phrase.label == "S" or (phrase.label == "SBAR" and bool(phrase.child("IN")))


def _lower_noun_complement(phrase: Phrase) -> None:
    """In `(the fact) (that it works)`, the clause is an argument of the noun."""
    if len(phrase.children) < 2:
        return
    inner, clause = phrase.children[:2]
    if inner.label != "NP" or not inner.children or not _completes_noun(clause):
        return
    noun = inner.children[-1]
    if noun.label == "NML" and COORDINATION not in noun.tags and head_word(clause).text == "that":
        if clause.child("IN") and not clause.child(*WH_PHRASES):
            clause.tags.add(COMPLEMENT)
            noun.children.append(phrase.children.pop(1))


def _untagged_subject(clause: Phrase) -> None:
    verb_phrase = clause.child("VP")
    if verb_phrase is None or head_word(verb_phrase).label not in FINITE_VERBS:
        return
    before = clause.children[: clause.children.index(verb_phrase)]
    found = [c for c in before if c.label == "NP" and not (c.is_adverbial or FILLER in c.tags)]
    if found and not clause.tagged("SBJ"):
        found[-1].tags.add("SBJ")
        clause.label = "S"


def _determiner(core: list[Phrase]) -> Phrase | None:
    found = None
    for child, following in zip(core, core[1:], strict=False):
        is_wh = child.label in WH_PHRASES or child.label == "WRB"
        if is_coordinator(following):
            break
        if child.label in _DETERMINERS or _is_possessive(child) or is_wh:
            found = child
        elif found or not (child.label in _BEFORE_DETERMINER or ASIDE in child.tags):
            break
    return found


def _coordinated_adjectives(noun: Phrase) -> None:
    """Brackets `black and white` in `black and white dog`."""
    children = noun.children
    for i in range(len(children) - 3, 0, -1):
        if i + 2 >= len(children) or not is_coordinator(children[i]):
            continue
        start = i - 1 - bool(children[i - 1].mark and i > 1)
        if children[start].label in ("JJ", "JJR", "VBN", "VBG", "CD", "ADJP"):
            while start > 1 and children[start - 1].mark == ",":
                start -= 2
            _bracket(noun, start, i + 2, "ADJP")


def _group_numbers(phrase: Phrase) -> None:
    """Brackets `$ 5 million`, `more than` and `at least`, whose heads take complements."""
    children, i = phrase.children, 0
    if phrase.label == "QP" and len(children) == 2 and head_word(children[1]).text == "than":
        if children[1].label == "PP" and len(children[0].children) < 2:
            children[:] = [*(children[0].children or children[:1]), *children[1].children]
    while i + 1 < len(children):
        first, second = children[i : i + 2]
        if first.label in ("$", "#") and second.label in ("CD", "QP"):
            end = i + 2
            while end < len(children) and children[end].label == "CD":
                end += 1
            _bracket(phrase, i + 1, end, "NUM", COMPLEMENT)
            phrase.group(i, i + 2, "QP").head = first
        elif first.label in ("JJR", "RBR") and second.text == "than" and phrase.label == "QP":
            first.tags.add(COMPLEMENT)
            phrase.group(i, i + 2, "ADVP").head = second
        elif first.text == "at" and second.label in ("JJS", "RBS"):
            _bracket(phrase, i, i + 2, "ADVP")
        i += 1


def _split_small_clauses(phrase: Phrase) -> None:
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


def _complex_preposition(phrase: Phrase) -> None:
    """In `because of NP`, the first word takes a PP."""
    children = phrase.children
    for i in range(len(children) - 2):
        first, second = children[i : i + 2]
        takes = first.label in ("IN", "VBG", "VBN") or first.text in ("out", "instead", "due")
        if first.text == "such" and second.text == "as":
            phrase.head = second
            return
        if takes and second.label in ("IN", "TO"):
            _bracket(phrase, i + 1, len(children), "PP", COMPLEMENT)
            phrase.head = first
            return


def _complex_subordinator(phrase: Phrase) -> None:
    """In `so that S` and `in order S`, the first word takes the rest."""
    children = phrase.children
    for i in range(len(children) - 2):
        first, second = children[i : i + 2]
        is_opener = first.label == "IN" or first.text in ("so", "such", "now")
        if is_opener and second.text in ("that", "order") and not phrase.child(*WH_PHRASES):
            _bracket(
                phrase, i + 1, len(children), "SBAR" if second.text == "that" else "NP", COMPLEMENT
            )
            phrase.head = first
            return


def _auxiliary(phrase: Phrase) -> None:
    verb, verb_phrase = phrase.child(*VERBS), phrase.child("VP")
    if not (verb and verb_phrase) or verb_phrase.is_adverbial:
        return
    verb_phrase.tags.add(COMPLEMENT)
    if is_perfect_auxiliary(verb):
        verb_phrase.tags.add(PERFECT)
    # An adverb of manner belongs to the main verb, not to the auxiliary before it.
    position = phrase.children.index(verb_phrase)
    before = phrase.children[position - 1]
    if position and before.label == "ADVP" and "MNR" in before.tags and verb_phrase.children:
        if COORDINATION not in verb_phrase.tags:
            verb_phrase.children.insert(0, phrase.children.pop(position - 1))
