"""Penn-style trees to CCG derivations, by the method of Hockenmaier and Steedman (2007)."""

from xccg.grammar.derivation import Derivation, Node, postorder
from xccg.grammar.tree import ROOT, Tree
from xccg.treebank.conversion.categories import own_category
from xccg.treebank.conversion.derive import derive
from xccg.treebank.conversion.phrase import ConversionError, Phrase, from_tree, words
from xccg.treebank.conversion.punctuation import mark_punctuation
from xccg.treebank.conversion.questions import invert_copulas
from xccg.treebank.conversion.reshaping import reshape
from xccg.treebank.conversion.rules import rule_name
from xccg.treebank.conversion.traces import mark_gaps, resolve_traces

__all__ = ["ConversionError", "convert_tree"]

MAX_ATOMS = 16


def convert_tree(tree: Tree) -> Derivation:
    r"""Converts a Penn-style tree into a CCG derivation.

    Args:
        tree: The tree. It should have function tags and traces, as a treebank's trees do.

    Returns:
        A derivation over all the words of the tree.

    Raises:
        ConversionError: The converter's rules give no derivation for the tree.

    Examples:
        >>> from xccg.grammar.tree import Tree
        >>> subject = Tree("NP-SBJ", (Tree("PRP", word="She"),))
        >>> predicate = Tree("VP", (Tree("VBD", word="left"),))
        >>> convert_tree(Tree("S", (subject, predicate))).children[1].category
        S[dcl]\NP
    """
    root = Phrase(ROOT, [from_tree(tree)])
    tokens = words(root)
    if not tokens:
        raise ConversionError("the tree has no words")
    try:
        mark_punctuation(tokens)
        invert_copulas(root)
        resolve_traces(root)
        reshape(root)
        mark_gaps(root)
        derivation = derive(root, own_category(root))
    except RecursionError:
        raise ConversionError("the tree is nested too deeply") from None
    _check(derivation)
    return derivation


def _check(derivation: Derivation) -> None:
    chain = 0
    for node in postorder(derivation):
        if node.category.atom_count > MAX_ATOMS:
            raise ConversionError(f"a category has more than {MAX_ATOMS} atoms")
        if isinstance(node, Node) and not rule_name(node.category, *node.child_categories):
            raise ConversionError("a node follows no listed rule")
        # In postorder, a unary node comes straight after its child.
        chain = chain + 1 if isinstance(node, Node) and len(node.children) == 1 else 0
        if chain > 2:
            raise ConversionError("more than two unary rules follow one another")
