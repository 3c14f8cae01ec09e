"""Finding coordinations, which Penn trees leave flat."""

from collections.abc import Callable
from itertools import pairwise

from xccg.treebank.conversion.phrase import ADVERBIAL_TAGS, CLAUSES, VERBS, Phrase, Tag

_PREPOSITIONS = frozenset({"IN", "TO", "RP"})
_COORDINATED_HEADS = {"VP": VERBS, "SQ": VERBS, "PP": _PREPOSITIONS, "SBAR": _PREPOSITIONS}
_SENTENCES = CLAUSES | {"FRAG"}


def is_coordinator(phrase: Phrase) -> bool:
    return phrase.label in ("CC", "CONJP") and not (phrase.mark or Tag.COMPOUND in phrase.tags)


def has_coordinator(children: list[Phrase]) -> bool:
    """Whether a coordinator stands between two other phrases."""
    inner = [i for i, c in enumerate(children) if not (c.mark or is_coordinator(c))]
    return bool(inner) and any(map(is_coordinator, children[inner[0] : inner[-1]]))


def group_coordination(phrase: Phrase) -> list[Phrase]:
    """Brackets a coordination among the children, and returns the phrases that this creates."""
    children = phrase.children
    if len(children) < 3 or Tag.COORDINATION in phrase.tags:
        return []
    coordinated = has_coordinator(children)
    heads = _COORDINATED_HEADS.get(phrase.label, ())
    if coordinated and (made := _group(phrase, lambda c: c.label in heads, needs_word=True)):
        return made
    if phrase.label in CLAUSES and (phrase.child("VP") or phrase.tagged("SBJ")):
        return _group(phrase, lambda child: child.label == "VP", "VP", needs_word=True)
    if phrase.label == "VP" and phrase.child(*VERBS):
        return _group(phrase, lambda child: child.label == "VP", needs_word=True)
    lists = phrase.label in {"NP", "VP", "ADJP", "SBAR", *_SENTENCES}
    if (coordinated or lists) and (made := _group(phrase, lambda c: _is_like(c, phrase))):
        return made
    if coordinated or phrase.label == "UCP":
        return _group(phrase, lambda child: not child.tags & {Tag.ASIDE, Tag.FILLER})
    return []


def _is_like(child: Phrase, parent: Phrase) -> bool:
    if child.tags & {Tag.ASIDE, Tag.FILLER}:
        return False
    if parent.label in _SENTENCES:
        return child.label in _SENTENCES and not child.is_adverbial
    return child.label == parent.label and (
        child.label != "NP" or child.tags.isdisjoint(ADVERBIAL_TAGS - {"LOC"})
    )


def _group(
    phrase: Phrase,
    is_conjunct: Callable[[Phrase], bool],
    label: str | None = None,
    needs_word: bool = False,
) -> list[Phrase]:
    """Brackets from the first conjunct to the last. What lies outside is shared by them all."""
    children, label = phrase.children, label or phrase.label
    found = [
        i for i, c in enumerate(children) if not (c.mark or is_coordinator(c)) and is_conjunct(c)
    ]
    if len(found) < 2:
        return []
    start, end = found[0], found[-1] + 1
    if needs_word and not has_coordinator(children[start:end]):
        return []
    cuts = [cut for left, right in pairwise(found) if (cut := _separator(children, left, right))]
    if not cuts:
        return []
    parts, made, at = [], [], start
    for first, last in [*cuts, (end, end)]:
        conjunct = children[at:first]
        if len(conjunct) > 1:
            made.append(Phrase("FRAG" if label in ("UCP", "S", "CONJP") else label, conjunct))
        parts += [made[-1] if len(conjunct) > 1 else conjunct[0], *children[first:last]]
        at = last
    if end - start == len(children):
        phrase.children = parts
        phrase.tags.add(Tag.COORDINATION)
        return [*made, phrase]
    children[start:end] = [Phrase(label, parts, {Tag.COORDINATION})]
    return [*made, children[start]]


def _separator(children: list[Phrase], left: int, right: int) -> tuple[int, int] | None:
    """The span that separates two conjuncts: a coordinator or a comma, with the marks before."""
    between = range(left + 1, right)
    is_clause = children[left].label in _SENTENCES
    marks = (",", ";", ":", ".") if is_clause else (",", ";")
    found = [i for i in between if is_coordinator(children[i])]
    found = found or [i for i in between if children[i].mark in marks][-1:]
    if not found:
        return None
    first, last = found[0], found[0] + 1
    while children[first - 1].mark:
        first -= 1
    while children[last].mark:
        last += 1
    return first, last
