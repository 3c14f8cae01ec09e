"""The inner structure of noun phrases, which Penn trees leave flat."""

from itertools import pairwise

from xccg.treebank.conversion.coordination import has_coordinator, is_coordinator
from xccg.treebank.conversion.heads import head_word
from xccg.treebank.conversion.phrase import (
    ADVERBIAL_TAGS,
    CLAUSES,
    NOUNS,
    WH_PHRASES,
    Phrase,
    Reshape,
    Tag,
)

_DETERMINERS = frozenset({"DT", "PRP$", "PRO$", "WDT", "WP$", "WP"})
_BEFORE_DETERMINER = frozenset({"PDT", "DT", "RB", "ADVP", "CC", "CONJP", "QP", "ADJP", "EDITED"})
_BEFORE_DETERMINER |= {"INTJ", "UH", "JJ", "IN"}
_POSTMODIFIERS = CLAUSES | {"PP", "SBAR", "VP", "ADJP", "ADVP", "FRAG", "UCP", "RB", "WHPP", "NP"}
_PRONOUNS = _DETERMINERS | {"PRP", "EX"}
_QUANTIFIERS = frozenset(
    start + end for start in ("some", "any", "no", "every") for end in ("one", "body", "thing")
)


def _is_possessive(phrase: Phrase) -> bool:
    return bool(phrase.children) and phrase.children[-1].label == "POS"


def is_flat(phrase: Phrase) -> bool:
    """Whether a noun phrase has a noun of its own, rather than a smaller noun phrase as head."""
    if Tag.COORDINATION in phrase.tags:
        return False
    if _is_possessive(phrase):
        return True
    for child in phrase.content:
        if child.label in NOUNS or (child.label == "QP" and phrase.children[-1].is_adverbial):
            return True
        is_spare = _is_possessive(child) or Tag.ASIDE in child.tags
        if child.label in ("NP", "WHNP") and not is_spare:
            return False
    content = phrase.content
    return not all(child.children or is_coordinator(child) for child in content) or any(
        child.label in ("QP", "ADJP") for child in content
    )


def group_noun_phrase(phrase: Phrase, reshape: Reshape) -> None:
    """Brackets a flat noun phrase as predeterminers, determiner, noun and postmodifiers."""
    children = phrase.children
    if _is_possessive(phrase) and len(phrase.content) > 1:
        reshape(phrase.group(0, len(children) - 1, "NP", Tag.COMPLEMENT))
        phrase.head = children[-1]
        return
    end = _end_of_noun(children)
    core = [child for child in children[:end] if not child.mark]
    if not core:
        return
    if len(core) == 1 and core[0].label in WH_PHRASES:
        phrase.head = core[0]
        return
    determiner = _determiner(core)
    if determiner is None and not has_coordinator(core):
        if core[-1].label in _PRONOUNS:
            phrase.head = core[-1]
            return
        is_pronoun = core[0].label == "PRP" or core[0].text in _QUANTIFIERS
        if is_pronoun and Tag.COMPOUND not in core[0].tags:
            phrase.head = core[0]
            return
    start = children.index(determiner) + 1 if determiner else 0
    is_such = core[0].text == "such" and not has_coordinator(core[:3])
    if not determiner and (core[0].label == "CC" or is_such) and len(core) > 1:
        # "both", "either" and "such" modify the whole noun phrase.
        start = children.index(core[1])
    while children[start].mark:
        start += 1
    noun = reshape(phrase.group(start, end, "NML", *([Tag.COMPLEMENT] if determiner else [])))
    phrase.head = determiner or noun


def _end_of_noun(children: list[Phrase]) -> int:
    """Where the postmodifiers start. A clause that completes the noun is not one of them."""
    end = len(children)
    while end > 1 and (
        (last := children[end - 1]).mark or last.label in _POSTMODIFIERS or Tag.ASIDE in last.tags
    ):
        end -= 1
    if end < len(children):
        following = children[end]
        if end == 1 and following.label == "ADJP" and children[0].label not in NOUNS:
            return end + (children[0].label in _DETERMINERS)
        if children[end - 1].label in NOUNS and _completes_noun(following):
            if not _is_infinitive(following):
                following.tags.add(Tag.COMPLEMENT)
            return end + 1
    return end


def _completes_noun(phrase: Phrase) -> bool:
    if phrase.is_adverbial or Tag.FILLER in phrase.tags or not phrase.children:
        return False
    return phrase.label == "S" or (phrase.label == "SBAR" and bool(phrase.child("IN")))


def _is_infinitive(clause: Phrase) -> bool:
    """CCGbank makes `to leave` in `a plan to leave` a modifier of the bare noun."""
    return clause.label == "S" and not clause.tagged("SBJ") and not clause.binder


def lower_noun_complement(phrase: Phrase) -> None:
    """In `(the fact) (that it works)`, the clause belongs to the noun."""
    if len(phrase.children) < 2:
        return
    inner, clause = phrase.children[:2]
    if inner.label != "NP" or not inner.children or not _completes_noun(clause):
        return
    noun = inner.children[-1]
    if noun.label != "NML" or Tag.COORDINATION in noun.tags or clause.child(*WH_PHRASES):
        return
    if clause.child("IN") and head_word(clause).text == "that":
        clause.tags.add(Tag.COMPLEMENT)
        noun.children.append(phrase.children.pop(1))
    elif _is_infinitive(clause) and head_word(clause).label == "TO":
        noun.children.append(phrase.children.pop(1))


def _determiner(core: list[Phrase]) -> Phrase | None:
    found = None
    for child, following in pairwise(core):
        is_wh = child.label in WH_PHRASES or child.label == "WRB"
        if is_coordinator(following) or Tag.COMPOUND in child.tags:
            break
        if child.label in _DETERMINERS or _is_possessive(child) or is_wh:
            found = child
        elif found or not (child.label in _BEFORE_DETERMINER or Tag.ASIDE in child.tags):
            break
    return found


def group_adjectives(noun: Phrase, reshape: Reshape) -> None:
    """Brackets `black and white` in `black and white dog`."""
    children = noun.children
    for i in range(len(children) - 3, 0, -1):
        if i + 2 >= len(children) or not is_coordinator(children[i]):
            continue
        start = i - 1 - bool(children[i - 1].mark and i > 1)
        if children[start].label in ("JJ", "JJR", "VBN", "VBG", "CD", "ADJP"):
            while start > 1 and children[start - 1].mark == ",":
                start -= 2
            reshape(noun.group(start, i + 2, "ADJP"))


def tag_appositives(phrase: Phrase) -> None:
    """Finds the noun phrases that follow the head with nothing to say how they relate to it."""
    assert phrase.head
    if phrase.head.label != "NP":
        return
    for child in phrase.children[phrase.children.index(phrase.head) + 1 :]:
        is_plain = child.label == "NP" and child.tags.isdisjoint(ADVERBIAL_TAGS | {Tag.COMPLEMENT})
        if is_plain and child.child("NML", "NP"):
            child.tags.add(Tag.APPOSITIVE)
