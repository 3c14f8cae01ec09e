"""A stand-in for `-CLR`, for treebanks that put it on fewer PPs than the Penn Treebank does."""

import functools
import tomllib
from pathlib import Path

from xccg.grammar.tree import Tree, bare_label, fold_tree
from xccg.treebank.conversion.phrase import VERBS


@functools.cache
def _pairs() -> frozenset[tuple[str, str]]:
    import lemminflect  # Not above, since it imports NumPy, and spaCy if it can.

    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return frozenset(
        (form, preposition)
        for preposition, verbs in table.items()
        for verb in verbs.split()
        for tag in ("VB", "VBZ", "VBD", "VBN", "VBG")
        for form in lemminflect.getInflection(verb, tag)
    )


def _selector(tree: Tree) -> str:
    """What the table lists a phrase under: its preposition if it has no tag, or else its label."""
    if tree.label == "PP" and tree.children:
        return (tree.children[0].word or "").lower()
    return tree.label


def _tag(node: Tree, children: list[Tree]) -> Tree:
    if node.word is not None:
        return node
    verbs = [child for child in children if child.word and child.label in VERBS]
    if bare_label(node.label) == "VP" and verbs:
        verb = (verbs[-1].word or "").lower()
        start = next(i for i, child in enumerate(children) if child is verbs[-1])
        for i, child in enumerate(children[start:], start):
            if child.label == "," or "-CLR" in child.label or "-DTV" in child.label:
                break
            if (verb, _selector(child)) in _pairs():
                children[i] = Tree(f"{child.label.removesuffix('-PRP')}-CLR", child.children)
                break
    return Tree(node.label, tuple(children))


def tag_complements(tree: Tree) -> Tree:
    """Puts `-CLR` on each phrase that the table says its verb selects."""
    return fold_tree(tree, _tag)
