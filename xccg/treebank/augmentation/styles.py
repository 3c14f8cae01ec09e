"""Alterations of a derivation's text, in which every word that stays keeps its category and tag.

Each keeps the `index` of the leaves, so a caller can tell which words are left.
"""

from collections.abc import Callable
from dataclasses import replace

from xccg.grammar.derivation import Derivation, Leaf, Node, fold, leaves
from xccg.treebank.augmentation.building import NP, N, Path, substituted
from xccg.treebank.augmentation.nouns import wordset

ARTICLES = wordset("a an the")
AMOUNTS = wordset("few little lot bit couple")
"""These mean something else without their article."""
_MINOR = ARTICLES | wordset("and but or nor as at by for in of on to n't n’t")
MIXES = (
    ("lower_case",),
    ("without_final_mark",),
    ("lower_case", "without_final_mark"),
    ("lower_case", "without_final_mark"),
    ("without_final_mark", "title_case"),
    ("without_final_mark", "without_articles"),
    ("without_final_mark", "without_articles", "title_case"),
)
"""The alterations that a message, a query or a headline might have together, by name."""


def respelt(derivation: Derivation, spell: Callable[[int, Leaf], str]) -> Derivation:
    """The same derivation, with each word as `spell` gives it for its position and its leaf."""

    def leaf(index: int, old: Leaf) -> Derivation:
        return replace(old, word=spell(index, old))

    return fold(derivation, leaf, lambda node, children: Node(node.category, tuple(children)))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def titled(index: int, word: str) -> str:
    """The `word` at this `index` of a sentence in title case."""
    return word if index and word in _MINOR else capital(word)


def capitalised(derivation: Derivation) -> Derivation:
    """The derivation with a capital on its first word."""
    return respelt(derivation, lambda index, leaf: leaf.word if index else capital(leaf.word))


def lower_case(derivation: Derivation) -> Derivation:
    """Puts every word of a derivation in lower case, even names.

    Args:
        derivation: The derivation to alter.

    Returns:
        A derivation with the new words, and the same categories and tags.

    Examples:
        >>> [[parse]] = parser.parse("The owl flew to Rome.")
        >>> show(lower_case(parse.derivation))
        the owl flew to rome .
    """
    return respelt(derivation, lambda _, leaf: leaf.word.lower())


def title_case(derivation: Derivation) -> Derivation:
    """Capitalises the words of a derivation, except articles, conjunctions and short prepositions.

    Args:
        derivation: The derivation to alter. Its first word is always capitalised.

    Returns:
        A derivation with the new words, and the same categories and tags.

    Examples:
        >>> show(title_case(parse.derivation))
        The Owl Flew to Rome .
    """
    return respelt(derivation, lambda index, leaf: titled(index, leaf.word))


def without_articles(derivation: Derivation) -> Derivation:
    """Removes *a*, *an* and *the* before nouns, except in amounts such as *a few*.

    Args:
        derivation: The derivation to alter.

    Returns:
        A derivation in which those nouns are bare noun phrases. If the sentence began with a
            capital, it still does.

    Examples:
        >>> show(without_articles(parse.derivation))
        Owl flew to Rome .
    """

    def rebuilt(node: Node, children: list[Derivation]) -> Derivation:
        match node.category.text, children:
            case "NP" | "NP[nb]", [Leaf() as article, noun] if (
                article.word.lower() in ARTICLES
                and noun.category == N
                and leaves(noun)[0].word.lower() not in AMOUNTS
            ):
                return Node(NP, (noun,))
        return Node(node.category, tuple(children))

    bare = fold(derivation, lambda _, leaf: leaf, rebuilt)
    return capitalised(bare) if leaves(derivation)[0].word[0].isupper() else bare


def without_final_mark(derivation: Derivation) -> Derivation:
    """Removes the full stops, question marks and exclamation marks that end a sentence.

    Args:
        derivation: The derivation to alter.

    Returns:
        The derivation without those marks.

    Examples:
        >>> show(without_final_mark(parse.derivation))
        The owl flew to Rome
    """
    path: Path = []
    last = derivation
    while isinstance(last, Node):
        path.append((last, len(last.children) - 1))
        last = last.children[-1]
    if path and last.category.text == ".":
        parent, _ = path.pop()
        if parent.children[0].category == parent.category:
            return without_final_mark(substituted(path, parent.children[0]))
    return derivation
