"""Settling which words are punctuation, where the tags of two trees of a sentence disagree."""

from collections.abc import Callable, Sequence

from xccg.formats.evalb import Parameters
from xccg.grammar.tree import NULL, Tree, fold_tree, preterminals

Pair = tuple[Tree, Tree | None]
"""A gold tree, and a parser's tree if it has one."""
_QUOTES = ("'", '"', "/")
_KEPT = "kept quote"
"""A tag that no file has, so it is never deleted and never right."""


def have_same_words(gold: Tree, predicted: Tree | None) -> bool:
    words = [[leaf.word for leaf in preterminals(tree)] for tree in (gold, predicted) if tree]
    return len(words) == 2 and words[0] == words[1]


def _retagged(tree: Tree, other: Tree, choose: Callable[[Tree, Tree], str]) -> Tree:
    """`choose` gives each word's tag, from its leaf and the `other` tree's."""
    others = iter(preterminals(other))

    def visit(node: Tree, children: list[Tree]) -> Tree:
        is_word = node.word is not None and node.label != NULL
        label = choose(node, next(others)) if is_word else node.label
        return Tree(label, tuple(children), node.word)

    return fold_tree(tree, visit)


def reconciled(
    gold: Sequence[Tree], predicted: Sequence[Tree | None], parameters: Parameters
) -> list[Pair]:
    """Pairs the trees, with tags under which both sides of a pair lose the same words.

    That holds in two cases, and otherwise EVALB's rule stands. A parser that tags nothing as
    punctuation has no tags or other ones, and takes the gold's punctuation. And `QUOTE_LABEL`
    keeps a quote that only one side would delete.
    """
    deleted, quotes = parameters.deleted, parameters.quotes
    leaves = (leaf for tree in predicted if tree for leaf in preterminals(tree))
    is_untagged = not any(leaf.label in deleted for leaf in leaves)

    def borrow(own: Tree, other: Tree) -> str:
        return other.label if other.label in deleted else own.label

    def keep_quote(own: Tree, other: Tree) -> str:
        is_quote = own.word in _QUOTES and {own.label, other.label} <= quotes
        is_disputed = own.label in deleted and other.label not in deleted
        return _KEPT if is_quote and is_disputed else own.label

    def settle(truth: Tree, guess: Tree | None) -> Pair:
        if not (guess and (is_untagged or quotes) and have_same_words(truth, guess)):
            return truth, guess
        truth, guess = _retagged(truth, guess, keep_quote), _retagged(guess, truth, keep_quote)
        return truth, _retagged(guess, truth, borrow) if is_untagged else guess

    return [settle(*pair) for pair in zip(gold, predicted, strict=True)]
