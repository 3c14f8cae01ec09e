from xccg.formats.auto import read_auto
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.corpora import SAMPLE

SPLITS = {
    split: [sentence.derivation for sentence in read_auto(SAMPLE / f"{split}.auto")]
    for split in ("train", "dev", "test")
}
TREES = [tree for trees in SPLITS.values() for tree in trees]


def test_every_node_follows_a_combinator():
    nodes = [node for tree in TREES for node in postorder(tree) if isinstance(node, Node)]
    rules = {node.rule.name for node in nodes}
    assert rules == {"fa", "ba", "fc", "bx", "tr", "lex", "conj", "coord", "lp", "rp"}
    changes = {(*node.child_categories, node.category) for node in nodes if node.rule.name == "lex"}
    assert {f"{old} {new}" for old, new in changes} == {"N NP", r"S[pss]\NP NP\NP"}


def test_sentences_are_short_and_distinct():
    sentences = {tuple(leaf.word for leaf in leaves(tree)) for tree in TREES}
    assert [len(trees) for trees in SPLITS.values()] == [150, 30, 30]
    assert len(sentences) == len(TREES)
    assert max(map(len, sentences)) < 16


def test_training_has_every_category():
    def categories(trees):
        return {node.category for tree in trees for node in postorder(tree)}

    assert categories(TREES) == categories(SPLITS["train"])
