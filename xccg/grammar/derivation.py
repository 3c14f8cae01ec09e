"""Derivations, and walks over them that do not recurse, however deep they are."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from xccg.grammar.category import Category
from xccg.grammar.combinators import GLUE, Rule, classify, head_child

T = TypeVar("T")

NO_POS = "XX"
"""The POS tag of a word from a file that gives none."""


@dataclass(frozen=True, slots=True)
class Leaf:
    """A token of a derivation, with its lexical category.

    Attributes:
        category: The token's lexical category.
        word: The token's text.
        pos: The token's part of speech.
        index: The token's position in the sentence, from 0. It is `None` in a derivation that was
            read from a file.
        span: The pair `(index, index + 1)`, or `None` if there is no index.

    Examples:
        >>> verb = clause.children[1]
        >>> verb.word, verb.pos, verb.span
        ('hunts', 'VBZ', (2, 3))
    """

    category: Category
    word: str
    pos: str
    index: int | None = field(default=None, compare=False, repr=False)

    @property
    def span(self) -> tuple[int, int] | None:
        return None if self.index is None else (self.index, self.index + 1)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Node:
    """A constituent of a derivation, with one or two children.

    Attributes:
        category: The constituent's category. It is `GLUE` where fragments are joined.
        children: The nodes or leaves beneath it, from left to right.
        rule: The rule that combines the children, as judged from the categories.
        head: The index in `children` of the child that has the head word.
        span: The position of its first token, and the position after its last. It is `None` in a
            derivation that was read from a file.

    Examples:
        >>> clause, full_stop = parse.derivation.children
        >>> print(clause.category, clause.rule, clause.span, clause.head)
        S[dcl] ba (0, 3) 1
    """

    category: Category
    children: tuple[Derivation, ...]

    # What a dataclass would supply for these four recurses.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and _flat(self) == _flat(other)

    def __hash__(self) -> int:
        return hash(_flat(self))

    def __reduce__(self) -> tuple[object, ...]:
        return _nested, (_flat(self),)

    def __repr__(self) -> str:
        def node(node: Node, children: list[str]) -> str:
            return f"Node({node.category}, [{', '.join(children)}])"

        return fold(self, lambda _, leaf: repr(leaf), node)

    @property
    def child_categories(self) -> tuple[Category, ...]:
        return tuple(child.category for child in self.children)

    @property
    def span(self) -> tuple[int, int] | None:
        """Its first word, and one past its last."""
        first, last = self.children[0], self.children[-1]
        while isinstance(first, Node):
            first = first.children[0]
        while isinstance(last, Node):
            last = last.children[-1]
        return first.span and last.span and (first.span[0], last.span[1])

    @property
    def rule(self) -> Rule:
        return classify(self.category, *self.child_categories)

    @property
    def head(self) -> int:
        return head_child(self.category, *self.child_categories)


Derivation = Leaf | Node


class Sentence(NamedTuple):
    """A derivation with its id, as `read_auto` and `Parser.parse_tokens` give it.

    Attributes:
        id: The sentence's id.
        derivation: The root of the derivation.
        score: A parser's score, where higher is better. A gold derivation has `None`.
        offsets: Where each token starts and ends in the text, in characters, if that is known.
        record: The id of the JSONL record that held the sentence, if one did.
        wrong_root: True if the derivation has one root, but not one that the parser was asked for.
        confidence: The labelled F1 that a parser expects the derivation to score, if that is known.
        confidences: The probability that each dependency is right, by its predicate, slot and
            argument, if that is known.

    Examples:
        >>> sentence.id, sentence.derivation.category, sentence.score
        ('dev.1', S[dcl], None)
    """

    id: str
    derivation: Derivation
    score: float | None = None
    offsets: Sequence[tuple[int, int]] | None = None
    record: str | int | None = None
    wrong_root: bool = False
    confidence: float | None = None
    confidences: Mapping[tuple[int, int, int], float] | None = None

    @property
    def complete(self) -> bool:
        return is_complete(self.derivation) and not self.wrong_root


class Unparsed(NamedTuple):
    """What stands in a file for a sentence that has no parse."""

    id: str
    reason: str = "the parser failed"
    record: str | int | None = None


def postorder(derivation: Derivation) -> Iterator[Derivation]:
    """Children before parents and left before right: the order of shift-reduce actions."""
    order, pending = [], [derivation]
    while pending:
        order.append(node := pending.pop())
        if isinstance(node, Node):
            pending += node.children
    return reversed(order)


def layout(arities: Iterable[int]) -> list[tuple[int, int, list[int]]]:
    """For each node of a tree: its first word, one past its last, and its children's places.

    Args:
        arities: The number of children of each node, in postorder.
    """
    nodes: list[tuple[int, int, list[int]]] = []
    stack: list[int] = []
    end = 0
    for place, arity in enumerate(arities):
        if arity:
            children = stack[-arity:]
            del stack[-arity:]
            nodes.append((nodes[children[0]][0], end, children))
        else:
            nodes.append((end, end := end + 1, []))
        stack.append(place)
    return nodes


def spanned(derivation: Derivation) -> Iterator[tuple[Derivation, int, int, list[int]]]:
    """Each node in postorder, with its first word, one past its last, and its children's places."""
    nodes = list(postorder(derivation))
    places = layout(len(node.children) if isinstance(node, Node) else 0 for node in nodes)
    return ((node, *place) for node, place in zip(nodes, places, strict=True))


def tour(derivation: Derivation) -> Iterator[tuple[int, Derivation, bool]]:
    """Each node with its depth, and True on the way in or, unless a leaf, False on the way out."""
    pending = [(0, derivation, True)]
    while pending:
        depth, node, entering = pending.pop()
        yield depth, node, entering
        if entering and isinstance(node, Node):
            pending.append((depth, node, False))
            pending += ((depth + 1, child, True) for child in reversed(node.children))


def _flat(derivation: Derivation) -> tuple[Leaf | tuple[Category, int], ...]:
    order = postorder(derivation)
    return tuple(n if isinstance(n, Leaf) else (n.category, len(n.children)) for n in order)


def _nested(flat: Iterable[Leaf | tuple[Category, int]]) -> Derivation:
    stack: list[Derivation] = []
    for item in flat:
        if isinstance(item, Leaf):
            stack.append(item)
        else:
            category, arity = item
            stack[-arity:] = [Node(category, tuple(stack[-arity:]))]
    return stack[0]


def leaves(derivation: Derivation) -> list[Leaf]:
    """Lists the tokens of a derivation.

    Args:
        derivation: A derivation, or any node of one.

    Returns:
        The leaves beneath it, from left to right.

    Examples:
        >>> [leaf.word for leaf in leaves(clause)]
        ['Every', 'owl', 'hunts']
    """
    return [node for node in postorder(derivation) if isinstance(node, Leaf)]


def fold(
    derivation: Derivation, leaf: Callable[[int, Leaf], T], node: Callable[[Node, list[T]], T]
) -> T:
    """Computes a value bottom up: `leaf(index, leaf)`, then `node(node, children's values)`."""
    stack: list[T] = []
    index = 0
    for item in postorder(derivation):
        if isinstance(item, Leaf):
            stack.append(leaf(index, item))
            index += 1
        else:
            arity = len(item.children)
            stack[-arity:] = [node(item, stack[-arity:])]
    return stack[0]


def glue(fragments: Iterable[Derivation]) -> Derivation:
    """Joins fragments under `GLUE` nodes, which carry no dependency."""
    return functools.reduce(lambda left, right: Node(GLUE, (left, right)), fragments)


def fragments(derivation: Derivation) -> list[Derivation]:
    """Undoes `glue`. A complete derivation is its own one fragment."""
    found, pending = [], [derivation]
    while pending:
        node = pending.pop()
        if isinstance(node, Node) and node.category == GLUE:
            pending += reversed(node.children)
        else:
            found.append(node)
    return found


def is_complete(derivation: Derivation) -> bool:
    """Whether it has a single root rather than joined fragments."""
    return derivation.category != GLUE
