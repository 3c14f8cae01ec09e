"""Derivations that are fixed, so that no test of the logic rests on a model."""

import functools
from pathlib import Path

from xccg.formats.auto import read_auto
from xccg.grammar.category import parse_category
from xccg.grammar.combinators import combine
from xccg.grammar.derivation import Leaf, Node, leaves

HERE = Path(__file__).parent


@functools.cache
def stored():
    """The parses in `sentences.auto`, by their text without its spaces."""
    sentences = read_auto(HERE / "sentences.auto")
    return {"".join(leaf.word for leaf in leaves(s.derivation)): s for s in sentences}


def parse_of(text):
    return stored()[text.replace(" ", "")]


def tree(part):
    """A leaf from `word TAG category`, a unary node from `[category, child]`, and else a pair."""
    if isinstance(part, str):
        word, tag, category = part.rsplit(" ", 2)
        return Leaf(parse_category(category), word, tag)
    if isinstance(part, list):
        return Node(parse_category(part[0]), tuple(map(tree, part[1:])))
    left, right = map(tree, part)
    return Node(combine(left.category, right.category)[0][1], (left, right))


def name(word):
    return ["NP", f"{word} NNP N"]
