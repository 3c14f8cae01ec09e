"""Compound nouns. CCGbank's are flat, because the original Penn Treebank has no `NML`."""

from xccg.grammar.combinators import CONJ
from xccg.treebank.conversion.coordination import has_coordinator, is_coordinator
from xccg.treebank.conversion.phrase import NAMES, NOUNS, UNITS, Phrase, Tag, descendants, words

_MODIFIED = NOUNS | {"JJ", "JJR", "JJS", "VBG", "VBN", "FW", "AFX"}
_HOSTS = frozenset({"NP", "NML", "WHNP", "ADJP"})
_INNER_PHRASES = frozenset({"NML", "ADJP", "QP", "PRN"})


def flatten_compounds(phrase: Phrase) -> None:
    """Removes the brackets around the modifiers of a noun. The children are flat already."""
    if phrase.label not in _HOSTS:
        return
    _mark_inner_coordinators(phrase.children)
    if _is_address(phrase):
        for child in phrase.content:
            child.label = "NP"
        return
    children: list[Phrase] = []
    for i, child in enumerate(phrase.children):
        is_modifier = child.children and _precedes_head(phrase, i)
        parts = _parts(child, phrase) if is_modifier else None
        for part in parts or []:
            part.tags.add(Tag.COMPOUND)
        children += parts or [child]
    phrase.children = children


def _mark_inner_coordinators(children: list[Phrase]) -> None:
    for left, middle, right in zip(children, children[1:], children[2:], strict=False):
        is_in_name = middle.text in ("&", "&amp;") and _is_name(left) and _is_name(right)
        is_in_word = left.label == right.label == "HYPH" and is_coordinator(middle)
        if is_in_name or is_in_word:
            middle.tags.add(Tag.COMPOUND)


def _is_name(phrase: Phrase) -> bool:
    return phrase.label in NOUNS and any(word.label in NAMES for word in words(phrase))


def _is_address(phrase: Phrase) -> bool:
    """`Dallas, Texas` is an apposition in the original treebank."""
    children = phrase.children
    return (
        phrase.label == "NP"
        and len(children) > 2
        and all(child.label == "NML" for child in children[::2])
        and all(child.mark == "," for child in children[1::2])
    )


def _precedes_head(phrase: Phrase, at: int) -> bool:
    is_list = has_coordinator(phrase.children)
    for child in phrase.children[at + 1 :]:
        if is_coordinator(child) or (is_list and child.mark == ","):
            return False
        if child.label in _MODIFIED:
            return True
    return False


def _parts(modifier: Phrase, parent: Phrase) -> list[Phrase] | None:
    """What takes the place of a modifier, or None if it keeps its brackets."""
    if any(part.binder for part in descendants(modifier)):
        return None
    tokens = words(modifier)
    if _is_hyphenated(tokens) and (modifier.label != "ADJP" or len(tokens) > 3):
        return tokens
    children = modifier.children
    if modifier.label != "NML" or any(child.text in UNITS for child in children):
        return None
    if any(c.label == "POS" or (c.children and c.label not in _INNER_PHRASES) for c in children):
        return None
    if not has_coordinator(children):
        return children
    conjuncts = [child for child in modifier.content if not is_coordinator(child)]
    separators = sum(is_coordinator(child) or child.mark == "," for child in children)
    if all(child.word for child in conjuncts) and len(conjuncts) <= separators + 1:
        return None  # Coordinating single words gives the flat analysis's dependencies.
    if parent.label == "ADJP" or parent.is_adverbial:
        return None
    if is_coordinator(children[0]) or modifier.child("CONJP"):
        return None
    for child in filter(is_coordinator, children):
        child.mark = CONJ.text
    return [part for c in children for part in (c.children and _parts(c, parent)) or [c]]


def _is_hyphenated(tokens: list[Phrase]) -> bool:
    return len(tokens) > 2 and all(token.label == "HYPH" for token in tokens[1::2])


def group_glosses(noun: Phrase) -> None:
    """In `growth factor (GF) levels`, the bracket modifies the modifier before it."""
    children = noun.children
    for i in range(len(children) - 4, 0, -1):
        if len(children) < i + 4:
            continue
        glossed, opener, gloss, closer = children[i - 1 : i + 3]
        if (opener.mark, closer.mark) != ("LRB", "RRB") or glossed.mark or gloss.mark:
            continue
        if is_coordinator(glossed) or not _precedes_head(noun, i + 2):
            continue
        if all(word.mark or word.label in _MODIFIED | {"CD", "SYM"} for word in words(gloss)):
            gloss.tags.add(Tag.ECHO)
        elif gloss.label != "NP":
            continue
        gloss.tags = gloss.tags - {Tag.ASIDE} | {Tag.COMPLEMENT}
        opener.mark = None
        noun.group(i, i + 3, "PP", Tag.ASIDE).head = opener
        noun.group(i - 1, i + 1, "ADJP").head = glossed
