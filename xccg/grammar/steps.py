"""A derivation as a flat list of steps, which is quicker to walk than its tree.

Whatever follows from a rule alone, such as its name or its text in a format, is worked out once for
each `Step` and then looked up.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from xccg.grammar.category import Category
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, layout, postorder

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


Token = tuple[Step, str, str]
"""A word's lexical category as a step, its text and its POS tag."""


class Flat(NamedTuple):
    """The steps of a derivation in postorder, and its tokens."""

    steps: list[Step]
    tokens: list[Token]

    @classmethod
    def of(cls, steps: list[Step], words: Iterable[str], tags: Iterable[str]) -> "Flat":
        """The derivation that these `steps` build over the `words`, which have these `tags`."""
        shifts = [step for step in steps if not step.arity]
        return cls(steps, list(zip(shifts, words, tags, strict=True)))

    @property
    def words(self) -> list[str]:
        return [word for _, word, _ in self.tokens]

    def spanned(self) -> Iterator[tuple[Step, tuple[int, int, list[int]]]]:
        """Each step with its first word, one past its last, and the places of its children."""
        return zip(self.steps, layout([step.arity for step in self.steps]), strict=True)


def flatten(derivation: Derivation) -> Flat:
    """Lists the steps and the tokens of a `derivation`."""
    steps, tokens = [], []
    for node in postorder(derivation):
        if isinstance(node, Leaf):
            steps.append(step_of(node.category))
            tokens.append((steps[-1], node.word, node.pos))
        elif len(children := node.children) == 2:
            steps.append(step_of(node.category, children[0].category, children[1].category))
        else:
            [child] = children
            steps.append(step_of(node.category, child.category))
    return Flat(steps, tokens)


class FlatSentence(NamedTuple):
    """What a `Sentence` has, without the tree. Building that takes longer than writing does."""

    id: str
    flat: Flat
    score: float | None
    offsets: Sequence[tuple[int, int]] | None
    record: str | int | None
    complete: bool
    confidence: float | None = None
    confidences: Mapping[tuple[int, int, int], float] | None = None
    dependencies: Sequence[Any] | None = None
    """They are given if they have already been extracted."""

    @classmethod
    def of(cls, sentence: Sentence) -> "FlatSentence":
        """Flattens a `sentence`."""
        name, derivation, score, offsets, record, _, confidence, each = sentence
        flat = flatten(derivation)
        return cls(name, flat, score, offsets, record, sentence.complete, confidence, each)
