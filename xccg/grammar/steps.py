"""A derivation as a flat list of steps, which is quicker to walk than its tree.

Whatever follows from a rule alone, such as its name or its text in a format, is worked out once for
each `Step` and then looked up.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from xccg.grammar.category import Category
from xccg.grammar.derivation import Derivation, Leaf, Node, layout, postorder

T = TypeVar("T")
_MOST_STEPS = 1 << 16


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """A rule, or without children a lexical category. It hashes by identity, which is quick."""

    category: Category
    children: tuple[Category, ...]
    arity: int


@functools.lru_cache(maxsize=_MOST_STEPS)
def step_of(category: Category, *children: Category) -> Step:
    """The step that builds `category` from the categories of its `children`."""
    return Step(category, children, len(children))


def step_at(node: Node) -> Step:
    """The step that builds a `node` of a derivation."""
    return step_of(node.category, *node.child_categories)


def for_each_step(function: Callable[..., T]) -> Callable[..., T]:
    """Remembers what a `function` of a step, and of any further arguments, gives."""
    return functools.lru_cache(maxsize=_MOST_STEPS)(function)


class Flat(NamedTuple):
    """The steps of a derivation in postorder, and its leaves."""

    steps: list[Step]
    leaves: list[Leaf]

    def spanned(self) -> Iterator[tuple[Step, tuple[int, int, list[int]]]]:
        """Each step with its first word, one past its last, and the places of its children."""
        return zip(self.steps, layout([step.arity for step in self.steps]), strict=True)


def flatten(derivation: Derivation) -> Flat:
    """Lists the steps and the leaves of a `derivation`."""
    steps, leaves = [], []
    for node in postorder(derivation):
        if isinstance(node, Leaf):
            leaves.append(node)
            steps.append(step_of(node.category))
        elif len(children := node.children) == 2:
            steps.append(step_of(node.category, children[0].category, children[1].category))
        else:
            [child] = children
            steps.append(step_of(node.category, child.category))
    return Flat(steps, leaves)
