"""Binarising a phrase and handing categories down to its words.

Each phrase is derived towards a goal category. One that holds a gap comes back as `goal/G`, and
composition carries that argument up to the phrase that binds it.
"""

from typing import NamedTuple

from xccg.grammar.category import Atom, Category, Functor, featureless
from xccg.grammar.derivation import Derivation, Leaf, Node
from xccg.treebank.conversion.categories import DETERMINER, NP, PP, N, modifier, own_category
from xccg.treebank.conversion.conjuncts import derive_coordination
from xccg.treebank.conversion.gaps import gap_of, raised, with_gap
from xccg.treebank.conversion.heads import complements
from xccg.treebank.conversion.phrase import (
    ADVERBIAL_TAGS,
    CLAUSES,
    COMPLEMENT,
    COORDINATION,
    FILLER,
    ConversionError,
    Phrase,
    words,
)
from xccg.treebank.conversion.rules import CHANGED_TYPES, TYPE_CHANGES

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
    """Whether the phrase keeps its own category inside, and does not pass the goal to its head."""
    head = phrase.head
    if head is None:
        return False
    if phrase.label in ("SBAR", "FRAG", "UCP"):
        return COORDINATION not in phrase.tags and _changes_type(head, goal)
    if phrase.label == "ADJP":
        return goal == _NOUN_MODIFIER or "PRD" in phrase.tags
    if phrase.label == "NP":
        is_simple = head.label != "NP" and phrase.children[-1].label in ("NML", head.label)
        is_pronoun = bool(head.word) and not phrase.child("NML")
        is_adverb = is_pronoun or not phrase.tags.isdisjoint(ADVERBIAL_TAGS)
        return head.label != "POS" and not (is_simple and is_adverb)
    return phrase.label == "VP" or phrase.label in CLAUSES


def _expand(phrase: Phrase, goal: Category) -> Derivation:
    """Attaches the dependents on the right of the head first, then those on its left."""
    assert phrase.head
    if COORDINATION in phrase.tags:
        return derive_coordination(phrase, goal, derive)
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
        has_gap = not child.mark and gap_of(derivation, category) is not None
        return _Step(child, on_left, goal, goal, derivation, has_gap)
    argument = own_category(child)
    if "SBJ" in child.tags and featureless(argument) != NP:
        argument = NP
    complement = None if child.binder else derive(child, argument)
    if complement and not child.passes_gap:
        argument = complement.category
    has_gap = complement is not None and gap_of(complement, argument) is not None
    assert parent.head
    if featureless(argument) == NP and (parent.head.child("VP") or "SBJ" not in child.tags):
        argument = NP  # An auxiliary is indifferent to an expletive subject.
    rest: Category = Functor(goal, "\\" if on_left else "/", argument)
    if rest.text == "NP/N" and parent.label == "NP":
        rest = DETERMINER
    return _Step(child, on_left, goal, rest, complement, has_gap)


def _attach(step: _Step, rest: Derivation) -> Derivation:
    dependent, category = step.derivation, step.goal
    gap = gap_of(rest, step.rest)
    if FILLER in step.phrase.tags:
        if gap is None:
            raise ConversionError("a displaced phrase finds no gap")
        dependent = derive(step.phrase, gap)
        if step.on_left:
            topic = Functor(featureless(category), "/", Functor(featureless(category), "/", gap))
            dependent = Node(topic, (dependent,))
    elif dependent is None:
        if gap or step.on_left:
            raise ConversionError("a phrase has two gaps" if gap else "a gap precedes its head")
        return rest
    elif step.has_gap:
        if gap or step.on_left:
            raise ConversionError("a phrase has two gaps" if gap else "a gap precedes its head")
        assert isinstance(dependent.category, Functor)
        category = with_gap(category, dependent.category.argument)
        if step.rest == step.goal:  # Extraction from an adjunct, as in "a picture of".
            rest = Node(Functor(featureless(step.goal), "/", dependent.category.result), (rest,))
    elif gap:
        category = with_gap(category, gap)
        if step.rest != step.goal:
            dependent = raised(dependent, step.goal, "/" if step.on_left else "\\")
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
