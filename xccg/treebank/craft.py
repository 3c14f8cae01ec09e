"""The Penn-style trees of CRAFT, a corpus of biomedical articles (Verspoor et al. 2012)."""

from pathlib import Path

from xccg.grammar.tree import NULL, Tree, fold_tree
from xccg.treebank.documents import SQUARE_BRACKETS, OnError, Splits, read_documents

# The official split, by PubMed id.
_NAMES = {
    "train": """
        11532192 11597317 11897010 12079497 12546709 12585968 12925238 14609438 14611657 14723793
        14737183 15005800 15040800 15061865 15207008 15314655 15314659 15320950 15328533 15345036
        15492776 15550985 15588329 15630473 15676071 15760270 15819996 15836427 15876356 15917436
        15921521 15938754 16098226 16103912 16109169 16110338 16121255 16121256 16216087 16221973
        16255782 16279840 16362077 16433929 16462940 16504143 16504174 16507151 16539743 16579849
        16628246 16670015 16700629 16870721 17002498 17020410 17022820 17069463 17078885 17083276
    """,
    "dev": """
        17194222 17244351 17425782 17447844 17590087 17608565 17696610
    """,
    "test": """
        11319941 11604102 14624252 14675480 14691534 15018652 15070402 15238161 15328538 15560850
        15615595 15619330 15784609 15850489 15882093 16026622 16027110 16410827 16517939 16611361
        16787536 16800892 16968134 17029558 17201918 17206865 17465682 17503968 17565376 17677002
    """,
}
DOCUMENTS = {split: names.split() for split, names in _NAMES.items()}


def _normalise_node(node: Tree, children: list[Tree]) -> Tree:
    if node.word is None:
        return Tree(node.label, tuple(children))
    if (node.label, node.word) == (NULL, "*0*"):
        return Tree(NULL, word="0")
    return Tree(node.label, word="".join(SQUARE_BRACKETS.get(node.word, node.word).split()))


def normalise(tree: Tree) -> Tree:
    """Spells the null complementiser and square brackets as MASC does, and drops spaces in words."""
    return fold_tree(tree, _normalise_node)


def read_splits(folder: Path, on_error: OnError | None = None) -> Splits:
    """The normalised trees of `train`, `dev` and `test`, from files at any depth in `folder`."""
    return read_documents(folder, DOCUMENTS, ".tree", normalise, on_error)
