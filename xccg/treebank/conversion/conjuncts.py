"""Derivations of coordinations, argument clusters included."""

from collections.abc import Callable

from xccg.grammar.category import Category, Conjunct, Functor, featureless
from xccg.grammar.combinators import CONJ
from xccg.grammar.derivation import Derivation, Node
from xccg.treebank.conversion.categories import VP, modifier, own_category
from xccg.treebank.conversion.coordination import is_coordinator
from xccg.treebank.conversion.gaps import gap_of, raised, with_gap
from xccg.treebank.conversion.heads import complements, head_word
from xccg.treebank.conversion.phrase import NAMES, VERBS, ConversionError, Phrase, Tag
from xccg.treebank.conversion.rules import UNLIKE_CONJUNCTS

Derive = Callable[[Phrase, Category], Derivation]


def derive_coordination(phrase: Phrase, goal: Category, derive: Derive) -> Derivation:
    return _argument_clusters(phrase, goal, derive) or _coordination(phrase, goal, derive)


def _conjuncts(phrase: Phrase) -> list[Phrase]:
    return [child for child in phrase.content if not is_coordinator(child)]


def name_list(noun: Phrase) -> Phrase | None:
    """The coordination that a noun consists of, if a proper name is among its conjuncts."""
    while len(noun.children) == 1:
        noun = noun.children[0]
    if noun.label != "NML" or Tag.COORDINATION not in noun.tags:
        return None
    return noun if any(head_word(part).label in NAMES for part in _conjuncts(noun)) else None


def _coordination(phrase: Phrase, goal: Category, derive: Derive) -> Derivation:
    conjuncts = _conjuncts(phrase)
    may_differ = phrase.label not in ("VP", "NP", "NML", "ADJP", "ADVP", "QP")
    may_differ &= goal in UNLIKE_CONJUNCTS and goal == own_category(conjuncts[0])
    derived, gaps = {}, set()
    for conjunct in conjuncts:
        own = own_category(conjunct)
        category = own if may_differ and own in UNLIKE_CONJUNCTS else goal
        derived[conjunct] = derive(conjunct, category)
        gaps.add(gap_of(derived[conjunct], category))
    if len(gaps) > 1:
        raise ConversionError("conjuncts differ in their gaps")
    return _join(phrase, derived, derive)


def _join(phrase: Phrase, conjuncts: dict[Phrase, Derivation], derive: Derive) -> Derivation:
    """Builds `X (conj X)[conj]` from the right. A comma coordinates where no word does."""
    children = phrase.children
    result, separators = conjuncts[children[-1]], list[Phrase]()
    for child in reversed(children[:-1]):
        if child not in conjuncts:
            separators.append(child)
            continue
        category = conjuncts[child].category
        joint = next((s for s in separators if is_coordinator(s)), None)
        joint = joint or next(s for s in separators if s.mark in (",", ";", ":", "."))
        for separator in separators:
            parent = Conjunct(category) if separator is joint else result.category
            result = Node(parent, (derive(separator, CONJ), result))
        result, separators = Node(category, (conjuncts[child], result)), []
    return result


def _argument_clusters(phrase: Phrase, goal: Category, derive: Derive) -> Derivation | None:
    """`gave (Kim a book) and (Lee a pen)`: each cluster composes into a function over the verb."""
    first, *others = _conjuncts(phrase)
    gapped = [o for o in others if o.label == "VP" and not o.child("VP", *VERBS) and o.children]
    has_cluster = any(len(o.content) > 1 and o.head and not o.head.word for o in gapped)
    if phrase.label != "VP" or not has_cluster:
        return None
    verb, *pattern = first.content
    if head_word(first) is not verb or any(len(o.content) != len(pattern) for o in others):
        raise ConversionError("gapping")
    if featureless(goal) != VP or phrase.holds_gap or len(gapped) < len(others):
        raise ConversionError("gapping")
    arguments = [own_category(c) if c in complements(first) else None for c in pattern]
    clusters = {first: _cluster(first.children[1:], arguments, derive)}
    clusters |= {other: _cluster(other.children, arguments, derive) for other in others}
    verb_category = goal
    for argument in reversed(arguments):
        verb_category = with_gap(verb_category, argument)
    return Node(goal, (derive(verb, verb_category), _join(phrase, clusters, derive)))


def _cluster(
    children: list[Phrase], arguments: list[Category | None], derive: Derive
) -> Derivation:
    result: Derivation | None = None
    needs: Category = VP
    pending = list(arguments)
    for child in reversed(children):
        if child.mark:
            assert result
            result = Node(result.category, (derive(child, needs), result))
            continue
        if argument := pending.pop():
            part: Derivation = raised(derive(child, argument), needs, "\\")
            needs = Functor(needs, "/", argument)
        elif needs == VP:
            part = derive(child, modifier(VP, "\\"))
        else:
            raise ConversionError("gapping")
        result = Node(Functor(VP, "\\", needs), (part, result)) if result else part
    assert result
    return result
