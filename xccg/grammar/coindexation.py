"""Head variables: which positions of a category share one, and how each rule passes them on.

`Conventions` states this as data, which the extractor in `dependencies` and the counts on the
device both interpret. The base class goes by shape alone, so it serves any treebank.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xccg.grammar.category import (
    Category,
    Functor,
    argument_positions,
    is_modifier,
    spine,
    unmarked,
)
from xccg.grammar.combinators import LEFT, RIGHT, Rule, classify, head_child
from xccg.grammar.unification import unify

OWN = 0
"""The variable that a lexical entry's own word heads."""
FRESH = 2
"""In a `Source`, neither child: a new, unfilled variable."""

Source = tuple[int, int]
"""A child and a position in its category, or `FRESH` and the new variable's number."""


class Dependency(NamedTuple):
    """The word at `argument` fills a slot of the word at `predicate`. Words count from 0."""

    predicate: int
    category: Category
    slot: int
    argument: int
    rule: int = 0
    """C&C's id of the type-changing rule that redirected it, if any. Scores ignore it."""


class Entry(NamedTuple):
    """A lexical category's co-indexation."""

    variables: tuple[int, ...]
    """The variable at each position."""
    slots: tuple[int, ...]
    """The slots that yield a dependency."""


class Link(NamedTuple):
    """What a rule does to its children's variables."""

    pairs: tuple[tuple[int, int], ...]
    """Positions of the left and the right child whose variables become one."""
    sources: tuple[Source, ...]
    """Where each position of the parent takes its variable from. All others are dropped."""
    rule: int = 0
    """The id to stamp on the dependencies that are still waiting."""


class Conventions:
    r"""Co-indexation by shape, for treebanks such as ud2ccg that have no convention of their own.

    Every argument on a category's spine yields a dependency, a modifier passes its argument's
    head up, and `X X => X` is coordination even where it could be composition.
    """

    name = "shape"
    version = 1

    def entry(self, word: str, category: Category) -> Entry:
        return _entry_by_shape(category)

    def typical(self, word: str) -> str:
        """A word that has the same entries, and is the same for most words."""
        return ""

    def link(self, parent: Category, *children: Category) -> Link:
        return _link_by_shape(parent, *children)

    def is_scored(self, dependency: Dependency, words: Sequence[str]) -> bool:
        """A last filter, for what depends on more than one entry or rule."""
        return True


def head_variables(category: Category, passes: Callable[[Category], bool]) -> list[int]:
    """The variable at each position, where a functor that `passes` has its argument's head."""
    fresh = iter(range(OWN + 1, category.size + 1))

    def mark(part: Category, head: int) -> list[int]:
        if not isinstance(part, Functor):
            return [head]
        argument = mark(part.argument, next(fresh))
        return [head, *(argument if passes(part) else mark(part.result, head)), *argument]

    return mark(unmarked(category), OWN)


@functools.lru_cache(maxsize=1 << 14)
def _entry_by_shape(category: Category) -> Entry:
    slots = range(1, len(spine(category)) + 1)
    return Entry(tuple(head_variables(category, is_modifier)), tuple(slots))


@functools.lru_cache(maxsize=1 << 16)
def _link_by_shape(parent: Category, *children: Category) -> Link:
    unites = children == (parent, parent) and classify(parent, *children).name != "rp"
    return link_rule(Rule("coord") if unites else classify(parent, *children), parent, children)


def span(child: int, start: int, size: int) -> tuple[Source, ...]:
    """The sources of the subcategory that has `size` positions from `start` on."""
    return tuple((child, position) for position in range(start, start + size))


def link_rule(rule: Rule, parent: Category, children: Sequence[Category]) -> Link:
    if rule.functor is not None:
        return link_composition(rule.functor, rule.degree, children)
    if rule.name == "coord":
        return Link(tuple((i, i) for i in range(parent.size)), span(LEFT, 0, parent.size))
    if rule.name == "tr":
        return link_raising(parent)
    head = head_child(parent, *children)
    whole = span(head, 0, children[head].size)
    if rule.name == "conj" and parent.size > len(whole):
        # X\X: applying it to the left conjunct will unite each position with its partner.
        return Link((), ((head, 0), *whole, *whole))
    if unify(unmarked(parent), unmarked(children[head])) or rule.name in ("conj", "lp", "rp"):
        return Link((), whole)
    return link_type_change(parent, head, children[head])


def link_composition(side: int, degree: int, children: Sequence[Category]) -> Link:
    """`X|Y  Y|Z…  =>  X|Z…`: the two Ys unite, and the result is headed as X is."""
    functor, other = spine(children[side])[0], 1 - side
    x, y = functor.result.size, functor.argument.size
    pairs = [(1 + x + i, degree + i) for i in range(y)]
    passed = span(other, degree + y, children[other].size - degree - y)
    return Link(
        tuple((b, a) if side == RIGHT else (a, b) for a, b in pairs),
        ((side, 1),) * degree + span(side, 1, x) + passed,
    )


def link_raising(parent: Category) -> Link:
    """`A => T|(T|A)`: everything but A is headed by the functor that it will meet."""
    t = spine(parent)[0].result
    shared = tuple((FRESH, v) for v in _entry_by_shape(t).variables)
    root = (FRESH, OWN)
    return Link((), (root, *shared, root, *shared, *span(LEFT, 0, parent.size - 2 * t.size - 2)))


def link_type_change(parent: Category, side: int, child: Category) -> Link:
    r"""The child's head bears the new category, but gains no dependency from it.

    A child that still seeks what the new category modifies finds it there, as a participle does
    in `S\NP => NP\NP`.
    """
    variables = _entry_by_shape(parent).variables
    known = {OWN: (side, 0)}
    if is_modifier(parent) and spine(child):
        modified, sought = spine(parent)[0].argument, spine(child)[0].argument
        if unify(modified, sought):
            found = span(side, argument_positions(child)[-1], sought.size)
            known |= reversed(list(zip(variables[1:], found, strict=False)))
    return Link((), tuple(known.get(v, (FRESH, v)) for v in variables))
