"""Binarising a phrase and handing categories down to its words.

Each phrase is derived towards a goal category. One that holds a gap comes back as `goal/G`, and
composition carries that argument up to the phrase that binds it.
"""

from typing import NamedTuple

from xccg.grammar.category import Atom, Category, Functor, featureless, parse_category, target
from xccg.grammar.derivation import Derivation, Leaf, Node
from xccg.treebank.conversion.categories import DETERMINER, NP, PP, N, modifier, own_category
from xccg.treebank.conversion.conjuncts import derive_coordination, name_list
from xccg.treebank.conversion.gaps import gap_of, raised, with_gap
from xccg.treebank.conversion.heads import complements
from xccg.treebank.conversion.parentheticals import PARENTHETICAL, SET_OFF, core, set_off
from xccg.treebank.conversion.phrase import (
    ADVERBIAL_TAGS,
    CLAUSES,
    ConversionError,
    Phrase,
    Tag,
    words,
)
from xccg.treebank.conversion.questions import QUANTITIES
from xccg.treebank.conversion.rules import CHANGED_TYPES, COMMA_CHANGES, TYPE_CHANGES

_NOUN_MODIFIER = Functor(NP, "\\", NP)
_OBJECT_QUESTION = parse_category("S[wq]/(S[q]/NP)")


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
        if names := name_list(phrase):
            return derive_coordination(names, NP, _bare_noun_phrase)
        noun = _expand(phrase, N)
        if noun.category != N:
            raise ConversionError("extraction from a bare noun")
        return Node(NP, (noun,))
    if phrase.label == SET_OFF:
        return _absorb_comma(phrase, goal)
    if goal in CHANGED_TYPES and _changes_type(phrase, goal):
        own = own_category(phrase)
        if own != goal and (own, goal) in TYPE_CHANGES:
            inner = _expand(phrase, own)
            if (inner.category, goal) not in TYPE_CHANGES:
                raise ConversionError("a modifying clause has a gap that no rule fills")
            return Node(goal, (inner,))
    return _expand(phrase, goal)


def _bare_noun_phrase(phrase: Phrase, goal: Category) -> Derivation:
    """A conjunct that is a noun becomes a noun phrase by itself."""
    is_noun = goal == NP and not phrase.mark
    return derive(Phrase("NML", [phrase], head=phrase) if is_noun else phrase, goal)


def _absorb_comma(phrase: Phrase, goal: Category) -> Derivation:
    """A phrase and its comma. The type changes as the comma is absorbed, if a rule allows it."""
    assert phrase.head
    own = own_category(phrase.head)
    inside = own if own == NP else Functor(own, "/", own)
    categories = [inside if child is phrase.head else Atom(",") for child in phrase.children]
    if (*categories, goal) in COMMA_CHANGES:
        return Node(goal, tuple(derive(child, own) for child in phrase.children))
    return _expand(phrase, goal)


def _changes_type(phrase: Phrase, goal: Category) -> bool:
    """Whether the phrase keeps its own category inside, and does not pass the goal to its head."""
    phrase = core(phrase)
    if phrase.head is None:
        return False
    if phrase.label == "ADJP":
        return goal == _NOUN_MODIFIER or "PRD" in phrase.tags
    if phrase.label == "NP":
        return phrase.head.label != "POS" and _is_heavy(phrase)
    return phrase.label == "VP" or phrase.label in CLAUSES


def _is_heavy(noun_phrase: Phrase) -> bool:
    """Whether a modifier's category on its head would spread to a clause or, if loose, to a PP."""
    spreads_to = {"VP", "SBAR", *CLAUSES}
    if noun_phrase.tags.isdisjoint(ADVERBIAL_TAGS):
        spreads_to.add("PP")
    head = noun_phrase.head
    if noun_phrase.child(*spreads_to):
        return True
    return head is not None and head.label == "NP" and _is_heavy(head)


def _expand(phrase: Phrase, goal: Category) -> Derivation:
    """Attaches the dependents on the right of the head first, then those on its left."""
    assert phrase.head
    if Tag.COORDINATION in phrase.tags:
        return derive_coordination(phrase, goal, derive)
    if phrase.label in ("WHPP", "WHNP") and (piped := _pied_piping(phrase, goal)):
        return piped
    arguments = complements(phrase)
    at = phrase.children.index(phrase.head)
    left, right = phrase.children[:at], phrase.children[at + 1 :]
    if phrase.label not in (PARENTHETICAL, SET_OFF):
        left, right = set_off(left, arguments, True), set_off(right, arguments, False)
    # Final punctuation, raised phrases and the postmodifiers of nouns have the widest scope.
    outer = []
    while right and (
        right[-1].mark
        or Tag.FILLER in right[-1].tags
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


def _dependent(
    parent: Phrase, child: Phrase, on_left: bool, goal: Category, is_argument: bool
) -> _Step:
    if Tag.FILLER in child.tags:
        return _Step(child, on_left, goal, goal, None)
    if not is_argument:
        inner = child.head if child.label == SET_OFF and child.head else child
        if goal == NP and Tag.APPOSITIVE in inner.tags and not inner.holds_gap:
            return _Step(child, on_left, goal, goal, _expand(child, NP))
        coarse = child.label == PARENTHETICAL or _changes_type(child, goal)
        if inner.label in ("NP", "ADJP") and (on_left or inner.label == "ADJP"):
            coarse = False
        category = modifier(goal, "/" if on_left else "\\", coarse)
        derivation = derive(child, category)
        has_gap = not child.mark and gap_of(derivation, category) is not None
        return _Step(child, on_left, goal, goal, derivation, has_gap)
    argument = _argument_category(parent, child, goal)
    if "SBJ" in child.tags and featureless(argument) != NP:
        argument = NP
    complement = None if child.binder else derive(child, argument)
    if complement and not child.passes_gap:
        argument = complement.category
    has_gap = complement is not None and gap_of(complement, argument) is not None
    if featureless(argument) == NP and "SBJ" not in child.tags:
        argument = NP
    rest: Category = Functor(goal, "\\" if on_left else "/", argument)
    if rest.text == "NP/N" and parent.label == "NP":
        rest = DETERMINER
    return _Step(child, on_left, goal, rest, complement, has_gap)


def _argument_category(parent: Phrase, child: Phrase, goal: Category) -> Category:
    if Tag.ECHO in child.tags and isinstance(goal, Functor):
        return goal.argument
    is_question = parent.label == "WHADJP" and target(goal).feature == "wq"
    if is_question and child.text in QUANTITIES and isinstance(goal, Functor):
        return Functor(NP, "/", N) if goal.argument == N else NP
    return own_category(child)


def _attach(step: _Step, rest: Derivation) -> Derivation:
    dependent, category = step.derivation, step.goal
    gap = gap_of(rest, step.rest)
    if Tag.FILLER in step.phrase.tags:
        if gap is None:
            raise ConversionError("a displaced phrase finds no gap")
        dependent = derive(step.phrase, gap)
        if step.on_left:
            topic = Functor(featureless(category), "/", Functor(featureless(category), "/", gap))
            dependent = Node(topic, (dependent,))
    elif dependent is None or step.has_gap:
        if gap or step.on_left:
            raise ConversionError("a phrase has two gaps" if gap else "a gap precedes its head")
        if dependent is None:
            return rest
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
    if target(goal).feature == "wq" and len(phrase.children) == 2 and len(path) == 1:
        # In a direct question it is the preposition that takes the wh-phrase.
        preposition = derive(phrase.children[0], Functor(goal, "/", _OBJECT_QUESTION))
        return Node(goal, (preposition, derive(wh_phrase, _OBJECT_QUESTION)))
    path[-1].children[-1] = Phrase("NP", binder=phrase)
    for part in path:
        part.label = part.label.removeprefix("WH")
        part.holds_gap = part.passes_gap = True
    modifies = isinstance(goal, Functor) and goal.result == _NOUN_MODIFIER
    piped = _expand(phrase, NP if phrase.label == "NP" else _NOUN_MODIFIER if modifies else PP)
    return Node(goal, (piped, derive(wh_phrase, Functor(goal, "\\", piped.category))))
