"""Phrase-structure trees in the style of the Penn Treebank."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

ROOT = "TOP"
NULL = "-NONE-"
"""The tag of traces and other elements that are not words."""


@dataclass(frozen=True, slots=True)
class Tree:
    """A node of a Penn-style tree: either a phrase with its children, or a tag with its word.

    Attributes:
        label: The phrase's label, or the word's part of speech.
        children: The phrase's children, from left to right. A word has none.
        word: The word, or `None` for a phrase.

    Examples:
        >>> subject = tree.children[0].children[0]
        >>> subject.label, [child.word for child in subject.children]
        ('NP', ['The', 'owl'])
    """

    label: str
    children: tuple[Tree, ...] = ()
    word: str | None = None


def bare_label(label: str) -> str:
    """The label without function tags or indices: `NP` for `NP-SBJ-1`. `-LRB-` stays whole."""
    match = re.match(r"-[^-=]+-|[^-=]+", label)
    return match[0] if match else label


def subtrees(tree: Tree) -> Iterator[Tree]:
    """Children before parents and left before right."""
    order, pending = [], [tree]
    while pending:
        order.append(pending.pop())
        pending += order[-1].children
    return reversed(order)


def preterminals(tree: Tree) -> list[Tree]:
    """The tagged words from left to right, without null elements."""
    return [node for node in subtrees(tree) if node.word is not None and node.label != NULL]


def fold_tree(tree: Tree, visit: Callable[[Tree, list[T]], T]) -> T:
    """Computes a value bottom up by `visit(node, children's values)`, without recursion."""
    stack: list[T] = []
    for node in subtrees(tree):
        first = len(stack) - len(node.children)
        stack[first:] = [visit(node, stack[first:])]
    return stack[0]
