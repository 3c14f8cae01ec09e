"""The Penn-style trees of the Manually Annotated Sub-Corpus (Ide et al. 2010)."""

from xccg.grammar.tree import ROOT, Tree, bare_label, fold_tree
from xccg.treebank.documents import SQUARE_BRACKETS, Document, listed_documents
from xccg.treebank.download import Remote, on_github

CREDIT = "MASC, the Manually Annotated Sub-Corpus (Ide et al. 2010), CC BY 3.0 US"
# MASC has no official split. This one is by whole document, and leaves out the wsj_* files,
# which belong to the Penn Treebank.
DOCUMENTS = listed_documents("masc")
_COMMIT = "bd0d4ed769f42ef11a7493af7f3666d829139e5e"
_FOLDERS = {
    "MASC1": (_COMMIT, "masc/annotations/Penn_Treebank/MASC1"),
    "MASC2and3": (_COMMIT, "masc/annotations/Penn_Treebank/MASC2and3"),
    "1": ("7a718b01af317f7ed8e330b0edd8db30c162da24", "1/original-annotations/Penn_Treebank"),
}

_PHRASES = frozenset({
    "ADJP", "ADVP", "CONJP", "EDITED", "FRAG", "INTJ", "LST", "NAC", "NML", "NP", "NX", "PP", "PRN",
    "PRT", "QP", "RRC", "S", "SBAR", "SBARQ", "SINV", "SQ", "UCP", "VP", "WHADJP", "WHADVP", "WHNP",
    "WHPP", "X", ROOT,
})  # fmt: skip
_PARENTHESES = {"(": "-LRB-", ")": "-RRB-"}


def _remote(document: Document) -> Remote:
    commit, folder = _FOLDERS[document.folder]
    return on_github("oanc/masc", commit, f"{folder}/{document.file}", document.sha256)


FILES = tuple(map(_remote, DOCUMENTS))


def _normalise_node(node: Tree, children: list[Tree | None]) -> Tree | None:
    label = bare_label(node.label)
    if node.word is None:
        kept = tuple(child for child in children if child is not None)
        return Tree(node.label if label in _PHRASES else "X", kept) if kept else None
    if label == "CODE" and node.word in _PARENTHESES:
        label = _PARENTHESES[node.word]
    if label in ("CODE", "SU"):
        return None
    if label in _PHRASES:  # A phrase label slipped into the place of a tag.
        label = "XX"
    word = SQUARE_BRACKETS.get(node.word, node.word).replace("RSQUO", "'")
    return Tree("''" if label == '"' else label, word=word)


def normalise(tree: Tree) -> Tree:
    """Removes markup and maps stray labels to Penn's. Traces and function tags stay."""
    return fold_tree(tree, _normalise_node) or Tree(ROOT)
