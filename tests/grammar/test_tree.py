import pytest

from xccg.formats.penn import parse_penn
from xccg.grammar.tree import Tree, bare_label, fold_tree, preterminals, subtrees


@pytest.mark.parametrize(
    ("label", "bare"),
    [("NP-SBJ-1", "NP"), ("NP=2", "NP"), ("-LRB-", "-LRB-"), ("PRP$", "PRP$"), ("-", "-")],
)
def test_bare_label(label, bare):
    assert bare_label(label) == bare


def test_walks_run_bottom_up_and_words_exclude_null_elements():
    tree = parse_penn("(S (NP (-NONE- *)) (VP (VB Go) (RB on)))")
    assert [node.label for node in subtrees(tree)] == ["-NONE-", "NP", "VB", "RB", "VP", "S"]
    assert [node.word for node in preterminals(tree)] == ["Go", "on"]


def test_depth_is_no_limit():
    tree = Tree("NN", word="a")
    for _ in range(5000):
        tree = Tree("NP", (tree,))
    assert fold_tree(tree, lambda _, depths: 1 + sum(depths)) == 5001
