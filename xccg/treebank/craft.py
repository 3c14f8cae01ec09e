"""The Penn-style trees of CRAFT, a corpus of biomedical articles (Verspoor et al. 2012)."""

from xccg.grammar.tree import NULL, Tree, fold_tree
from xccg.treebank.documents import SQUARE_BRACKETS, listed_documents
from xccg.treebank.download import on_github

CREDIT = "CRAFT (Verspoor et al. 2012), CC BY 3.0"
_COMMIT = "2abe82b8bb8089448b84937d5f61d8c218011322"
_FOLDER = "structural-annotation/treebank/penn"
DOCUMENTS = listed_documents("craft")  # The official split.
FILES = tuple(
    on_github("UCDenver-ccp/CRAFT", _COMMIT, f"{_FOLDER}/{document.file}", document.sha256)
    for document in DOCUMENTS
)


def _normalise_node(node: Tree, children: list[Tree]) -> Tree:
    if node.word is None:
        return Tree(node.label, tuple(children))
    if (node.label, node.word) == (NULL, "*0*"):
        return Tree(NULL, word="0")
    return Tree(node.label, word="".join(SQUARE_BRACKETS.get(node.word, node.word).split()))


def normalise(tree: Tree) -> Tree:
    """Spells the null complementiser and square brackets as in MASC. Words lose thin spaces."""
    return fold_tree(tree, _normalise_node)
