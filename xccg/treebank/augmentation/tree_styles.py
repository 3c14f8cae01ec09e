"""The alterations of `styles`, for a Penn-style tree. Every word that stays keeps its tag.

Null elements are left out.
"""

import itertools
import random
from collections.abc import Callable

from xccg.grammar.tree import NULL, Tree, fold_tree, preterminals
from xccg.treebank.augmentation.styles import AMOUNTS, ARTICLES, MIXES, capital, titled

Spell = Callable[[int, list[str]], str]
"""Gives the word at a position of a sentence its new form, which is empty to remove it."""


def _respelt(tree: Tree, spell: Spell) -> Tree:
    words, places = [leaf.word or "" for leaf in preterminals(tree)], itertools.count()

    def visit(node: Tree, children: list[Tree | None]) -> Tree | None:
        if node.label == NULL:
            return None
        if node.word is not None:
            return Tree(node.label, word=word) if (word := spell(next(places), words)) else None
        return Tree(node.label, kept) if (kept := tuple(filter(None, children))) else None

    return fold_tree(tree, visit) or tree


def lower_case(tree: Tree) -> Tree:
    return _respelt(tree, lambda i, words: words[i].lower())


def title_case(tree: Tree) -> Tree:
    return _respelt(tree, lambda i, words: titled(i, words[i]))


def without_final_mark(tree: Tree) -> Tree:
    tags = [leaf.label for leaf in preterminals(tree)]
    return _respelt(tree, lambda i, words: "" if set(tags[i:]) == {"."} else words[i])


def without_articles(tree: Tree) -> Tree:
    tags = [leaf.label for leaf in preterminals(tree)]

    def spell(i: int, words: list[str]) -> str:
        is_article = tags[i] == "DT" and words[i].lower() in ARTICLES
        return "" if is_article and AMOUNTS.isdisjoint(words[i + 1 : i + 2]) else words[i]

    had_capital = (preterminals(tree)[0].word or "")[:1].isupper()
    bare = _respelt(tree, spell)
    return _respelt(bare, lambda i, words: words[i] if i or not had_capital else capital(words[i]))


_STYLES = {f.__name__: f for f in (lower_case, title_case, without_final_mark, without_articles)}


def restyled(tree: Tree, rng: random.Random) -> Tree:
    """A `tree` as a message, a query or a headline might have it."""
    for style in rng.choice(MIXES):
        tree = _STYLES[style](tree)
    return tree
