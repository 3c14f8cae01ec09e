"""Shortens the phrases of a derivation, by dropping what a sentence can do without."""

import random
import re
from collections.abc import Callable
from typing import NamedTuple

from xccg.grammar.category import Conjunct, is_modifier, is_punctuation, target
from xccg.grammar.derivation import Derivation, Leaf, Node, fold, leaves
from xccg.treebank.augmentation.building import ADNOMINAL, NP, N, prepositional
from xccg.treebank.augmentation.nouns import wordset

UNFIT = 99
"""The width of a phrase with a word that would not stand in a new sentence."""
_WORD = re.compile(r"[^\W_][\w.,&'’]*|['’](s|re|ve|ll|m|d)?|[$%&]")
_ODD_TAGS = wordset("UH FW SYM LS NFP ADD GW XX AFX EX")
_BOUND = wordset(
    "not n't n’t never no nothing nobody none nor neither hardly na ta gon wan ai u ya else "
    "any anything anyone anybody "
    "either too however respectively myself yourself ourselves himself herself itself themselves"
)
"""Words that rest on their sentence's polarity or subject, or on its neighbours."""
_NEGATIONS = wordset("not n't n’t never hardly")


class Pruned(NamedTuple):
    phrase: Derivation
    width: int
    comma: bool = False
    """Whether a mark was dropped after it."""
    opens: bool = False
    """Whether one was dropped before it."""


def _word(_: int, leaf: Leaf) -> Pruned:
    fit = _WORD.fullmatch(leaf.word) and leaf.pos not in _ODD_TAGS
    # A pronoun or an article that modifies is a false start.
    false_start = leaf.pos in ("PRP", "PRP$", "DT", "CC") and is_modifier(leaf.category)
    fit = fit and not false_start and leaf.word.lower() not in _BOUND
    return Pruned(leaf, 1 if fit or (leaf.pos, leaf.word) == ("HYPH", "-") else UNFIT)


def _is_mark(part: Pruned) -> bool:
    return is_punctuation(part.phrase.category) and part.width >= UNFIT


def _is_spare(modifier: Pruned, head: Pruned, rng: random.Random) -> bool:
    phrase = modifier.phrase
    if isinstance(phrase, Leaf) and phrase.word.lower() in _NEGATIONS:
        return False
    if phrase.category == ADNOMINAL:
        parts = prepositional(phrase)
        if parts and parts[0].word == "of":
            return False
        loose = head.comma or modifier.opens or modifier.width > 7
        return loose or rng.random() < (0.3 if parts else 0.5)
    if target(phrase.category).name != "S" or head.phrase.category == N:
        return False
    return modifier.width > 10 or modifier.opens or modifier.comma or phrase.category.size == 3


def _node(node: Node, parts: list[Pruned], rng: random.Random) -> Pruned:
    if len(parts) == 2:
        left, right = parts
        if left.phrase.category == node.category:
            if _is_mark(right):
                return left._replace(comma=True)
            if isinstance(right.phrase.category, Conjunct):
                if target(node.category).name == "S" and node.category.size <= 3:
                    return left
                if is_appositive(node):
                    return left
            elif is_modifier(right.phrase.category) and _is_spare(right, left, rng):
                return left
        if right.phrase.category == node.category:
            if _is_mark(left):
                return right._replace(opens=True)
            if is_modifier(left.phrase.category) and _is_spare(left, right, rng):
                return right
    phrase = Node(node.category, tuple(part.phrase for part in parts))
    return Pruned(phrase, sum(part.width for part in parts), parts[-1].comma, parts[0].opens)


def is_appositive(node: Node) -> bool:
    if node.category != NP or not isinstance(node.children[-1].category, Conjunct):
        return False
    return all(leaf.pos != "CC" for leaf in leaves(node.children[-1]))


def prune(
    derivation: Derivation, rng: random.Random, visit: Callable[[Node, list[Pruned], Pruned], None]
) -> None:
    """Shows `visit` each node, with what is left of its children and of itself."""

    def step(node: Node, parts: list[Pruned]) -> Pruned:
        visit(node, parts, pruned := _node(node, parts, rng))
        return pruned

    fold(derivation, _word, step)
