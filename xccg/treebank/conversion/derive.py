"""Binarising a phrase and handing categories down to its words.

Each phrase is derived towards a goal category. One that holds a gap comes back as `goal/G`, and
composition carries that argument up to the phrase that binds it.
"""

from typing import NamedTuple

from xccg.grammar.category import Atom, Category, Conjunct, Functor
from xccg.grammar.combinators import CONJ
from xccg.grammar.derivation import Derivation, Leaf, Node
from xccg.treebank.conversion.categories import (
    DETERMINER,
    NP,
    PP,
    VP,
    N,
    bare,
    modifier,
    own_category,
)
from xccg.treebank.conversion.coordination import is_coordinator
from xccg.treebank.conversion.heads import complements, head_word
from xccg.treebank.conversion.phrase import (
    ADVERBIAL_TAGS,
    CLAUSES,
    COMPLEMENT,
    COORDINATION,
    FILLER,
    VERBS,
    ConversionError,
    Phrase,
    words,
)
from xccg.treebank.conversion.rules import CHANGED_TYPES, TYPE_CHANGES, UNLIKE_CONJUNCTS

_NOUN_MODIFIER = Functor(NP, "\\", NP)


class _Step(NamedTuple):
    """A dependent, waiting for the rest of its phrase to be derived."""

    phrase: Phrase
    on_left: bool
    goal: Category
    """The category of the dependent and the rest together."""
    rest: Category
    derivation: Derivation | None
    """None for a gap, and for a filler, whose category is not known yet."""
    has_gap: bool = False


def derive(phrase: Phrase, goal: Category) -> Derivation:
    """Derives a phrase as `goal`, by a type-changing rule if it calls for one."""
    if phrase.word:
        return Leaf(Atom(phrase.mark) if phrase.mark else goal, phrase.word, phrase.label)
    if phrase.head is None:
        raise ConversionError("a trace stands as a head or a conjunct")
    if phrase.label in ("NML", "QP") and goal == NP:
        noun = _expand(phrase, N)
        if noun.category != N:
            raise ConversionError("extraction from a bare noun")
        return Node(NP, (noun,))
    if goal in CHANGED_TYPES and _changes_type(phrase, goal):
        own = own_category(phrase)
        if own != goal and (own, goal) in TYPE_CHANGES:
            inner = _expand(phrase, own)
            if (inner.category, goal) not in TYPE_CHANGES:
                raise ConversionError("a modifying clause has a gap that no rule fills")
            return Node(goal, (inner,))
    return _expand(phrase, goal)


def _changes_type(phrase: Phrase, goal: Category) -> bool:
    """Whether the phrase keeps its own category inside, rather than passing the goal to its head."""
    head = phrase.head
    if head is None:
        return False
    if phrase.label in ("SBAR", "FRAG", "UCP"):
        return COORDINATION not in phrase.tags and _changes_type(head, goal)
    if phrase.label == "ADJP":
        return goal == _NOUN_MODIFIER or "PRD" in phrase.tags
    if phrase.label == "NP":
        is_simple = head.label != "NP" and phrase.children[-1].label in ("NML", head.label)
        is_adverb = (
            not phrase.tags.isdisjoint(ADVERBIAL_TAGS) or (head.word and not phrase.child("NML"))
        )
        return head.label != "POS" and not (is_simple and is_adverb)
    return phrase.label == "VP" or phrase.label in CLAUSES


def _gap(derivation: Derivation, goal: Category) -> Category | None:
    category = derivation.category
    if category == goal:
        return None
    if isinstance(category, Functor) and (category.result, category.slash) == (goal, "/"):
        return category.argument
    raise ConversionError("a phrase has two gaps")


def _with_gap(goal: Category, gap: Category | None) -> Category:
    return Functor(goal, "/", gap) if gap else goal


def _raised(derivation: Derivation, result: Category, slash: str) -> Node:
    r"""`A => T/(T\A)`, or `T\(T/A)`."""
    result, argument = bare(result), derivation.category
    argument = NP if bare(argument) == NP else argument
    inner = Functor(result, "\\" if slash == "/" else "/", argument)
    return Node(Functor(result, slash, inner), (derivation,))


def _expand(phrase: Phrase, goal: Category) -> Derivation:
    """Attaches the dependents on the right of the head first, then those on its left."""
    assert phrase.head
    if COORDINATION in phrase.tags:
        return _argument_clusters(phrase, goal) or _coordination(phrase, goal)
    if phrase.label in ("WHPP", "WHNP") and (piped := _pied_piping(phrase, goal)):
        return piped
    arguments = complements(phrase)
    at = phrase.children.index(phrase.head)
    left, right = phrase.children[:at], _with_openers(phrase.children[at + 1 :], arguments, goal)
    # Final punctuation, raised phrases and the postmodifiers of nouns have the widest scope.
    outer = []
    while right and (
        right[-1].mark
        or FILLER in right[-1].tags
        or (phrase.label == "NP" and right[-1] not in arguments)
    ):
        outer.append((right.pop(), False))
    steps = []
    for child, on_left in [*outer, *((c, True) for c in left), *((c, False) for c in right[::-1])]:
        steps.append(_dependent(phrase, child, on_left, goal, child in arguments))
        goal = steps[-1].rest
    derivation = derive(phrase.head, goal)
    for step in reversed(steps):
        derivation = _attach(step, derivation)
    return derivation


def _with_openers(right: list[Phrase], arguments: list[Phrase], goal: Category) -> list[Phrase]:
    """Makes a bracket, colon or dash the head of the noun phrase or sentence that it opens."""
    result: list[Phrase] = []
    for child in right:
        opener = result[-1] if result else None
        if (
            opener
            and opener.mark in ("LRB", ":")
            and opener.label != "HYPH"
            and child.children
            and not (child in arguments or child.holds_gap or FILLER in child.tags)
            and _changes_type(child, goal)
            and own_category(child).text in ("NP", "S[dcl]")
        ):
            head = Phrase(opener.label, word=opener.word)
            child.tags.add(COMPLEMENT)
            result[-1] = Phrase("PRN", [head, child], head=head)
        else:
            result.append(child)
    return result


def _dependent(
    parent: Phrase, child: Phrase, on_left: bool, goal: Category, is_argument: bool
) -> _Step:
    if FILLER in child.tags:
        return _Step(child, on_left, goal, goal, None)
    if not is_argument:
        coarse = child.label == "PRN" or _changes_type(child, goal)
        if child.label in ("NP", "ADJP") and (on_left or child.label == "ADJP"):
            coarse = False
        category = modifier(goal, "/" if on_left else "\\", coarse)
        derivation = derive(child, category)
        has_gap = not child.mark and _gap(derivation, category) is not None
        return _Step(child, on_left, goal, goal, derivation, has_gap)
    argument = own_category(child)
    if "SBJ" in child.tags and bare(argument) != NP:
        argument = NP
    complement = None if child.binder else derive(child, argument)
    if complement and not child.passes_gap:
        argument = complement.category
    has_gap = complement is not None and _gap(complement, argument) is not None
    assert parent.head
    if bare(argument) == NP and (parent.head.child("VP") or "SBJ" not in child.tags):
        argument = NP  # An auxiliary is indifferent to an expletive subject.
    rest: Category = Functor(goal, "\\" if on_left else "/", argument)
    if rest.text == "NP/N" and parent.label == "NP":
        rest = DETERMINER
    return _Step(child, on_left, goal, rest, complement, has_gap)


def _attach(step: _Step, rest: Derivation) -> Derivation:
    dependent, category = step.derivation, step.goal
    gap = _gap(rest, step.rest)
    if FILLER in step.phrase.tags:
        if gap is None:
            raise ConversionError("a displaced phrase finds no gap")
        dependent = derive(step.phrase, gap)
        if step.on_left:
            topic = Functor(bare(category), "/", Functor(bare(category), "/", gap))
            dependent = Node(topic, (dependent,))
    elif dependent is None:
        if gap or step.on_left:
            raise ConversionError("a phrase has two gaps" if gap else "a gap precedes its head")
        return rest
    elif step.has_gap:
        if gap or step.on_left:
            raise ConversionError("a phrase has two gaps" if gap else "a gap precedes its head")
        assert isinstance(dependent.category, Functor)
        category = _with_gap(category, dependent.category.argument)
        if step.rest == step.goal:  # Extraction from an adjunct, as in "a picture of".
            raised = Functor(bare(step.goal), "/", dependent.category.result)
            rest = Node(raised, (rest,))
    elif gap:
        category = _with_gap(category, gap)
        if step.rest != step.goal:
            dependent = _raised(dependent, step.goal, "/" if step.on_left else "\\")
    return Node(category, (dependent, rest) if step.on_left else (rest, dependent))


def _pied_piping(phrase: Phrase, goal: Category) -> Derivation | None:
    """In `in which` and `many of which`, the wh-word takes what precedes it as an argument."""
    path = [phrase]
    while path[-1].label != "WHNP" or len(path) < 2 or path[-2].label not in ("WHPP", "PP"):
        if not path[-1].children:
            return None
        path.append(path[-1].children[-1])
    if not words(path[-1])[0].label.startswith("W") or path[-2].head is path[-1]:
        return None
    wh_phrase = path.pop()
    path[-1].children[-1] = Phrase("NP", binder=phrase)
    for part in path:
        part.label = part.label.removeprefix("WH")
        part.holds_gap = part.passes_gap = True
    modifies = isinstance(goal, Functor) and goal.result == _NOUN_MODIFIER
    piped = _expand(phrase, NP if phrase.label == "NP" else _NOUN_MODIFIER if modifies else PP)
    return Node(goal, (piped, derive(wh_phrase, Functor(goal, "\\", piped.category))))


def _conjuncts(phrase: Phrase) -> list[Phrase]:
    """A coordinator that follows another, as in `and yet`, is part of the next conjunct."""
    return [child for child in phrase.content if not is_coordinator(child)]


def _coordination(phrase: Phrase, goal: Category) -> Derivation:
    conjuncts = _conjuncts(phrase)
    may_differ = phrase.label not in ("VP", "NP", "NML", "ADJP", "ADVP", "QP")
    may_differ &= goal in UNLIKE_CONJUNCTS and goal == own_category(conjuncts[0])
    derived, gaps = {}, set()
    for conjunct in conjuncts:
        own = own_category(conjunct)
        category = own if may_differ and own in UNLIKE_CONJUNCTS else goal
        derived[conjunct] = derive(conjunct, category)
        gaps.add(_gap(derived[conjunct], category))
    if len(gaps) > 1:
        raise ConversionError("conjuncts differ in their gaps")
    return _join(phrase, derived)


def _join(phrase: Phrase, conjuncts: dict[Phrase, Derivation]) -> Derivation:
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


def _argument_clusters(phrase: Phrase, goal: Category) -> Derivation | None:
    """`gave (Kim a book) and (Lee a pen)`: each cluster composes into a function over the verb."""
    first, *others = _conjuncts(phrase)
    gapped = [o for o in others if o.label == "VP" and not o.child("VP", *VERBS) and o.children]
    if phrase.label != "VP" or not any(
        len(o.content) > 1 and not o.head.word for o in gapped if o.head
    ):
        return None
    verb, *pattern = first.content
    if head_word(first) is not verb or any(len(o.content) != len(pattern) for o in others):
        raise ConversionError("gapping")
    if bare(goal) != VP or phrase.holds_gap or len(gapped) < len(others):
        raise ConversionError("gapping")
    arguments = [own_category(c) if c in complements(first) else None for c in pattern]
    clusters = {first: _cluster(first.children[1:], arguments)}
    clusters |= {other: _cluster(other.children, arguments) for other in others}
    verb_category = goal
    for argument in reversed(arguments):
        verb_category = _with_gap(verb_category, argument)
    return Node(goal, (derive(verb, verb_category), _join(phrase, clusters)))


def _cluster(children: list[Phrase], arguments: list[Category | None]) -> Derivation:
    result: Derivation | None = None
    needs: Category = VP
    pending = list(arguments)
    for child in reversed(children):
        if child.mark:
            assert result
            result = Node(result.category, (derive(child, needs), result))
            continue
        if argument := pending.pop():
            part: Derivation = _raised(derive(child, argument), needs, "\\")
            needs = Functor(needs, "/", argument)
        elif needs == VP:
            part = derive(child, modifier(VP, "\\"))
        else:
            raise ConversionError("gapping")
        result = Node(Functor(VP, "\\", needs), (part, result)) if result else part
    assert result
    return result
