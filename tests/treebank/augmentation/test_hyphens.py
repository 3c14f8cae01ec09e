import pytest

from xccg.formats.penn import parse_penn
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.augmentation import join_hyphens
from xccg.treebank.conversion import convert_tree
from xccg.treebank.conversion.rules import rule_name


def sentence(predicate):
    return convert_tree(parse_penn(f"(S (NP-SBJ (PRP We)) (VP (VBD saw) {predicate}) (. .))"))


@pytest.mark.parametrize(
    ("phrase", "joined"),
    [
        (
            "(NP (DT a) (ADJP (RB well) (HYPH -) (VBN known)) (NN cook))",
            [("well-known", "JJ", "N/N")],
        ),
        ("(NP (DT the) (NN self) (HYPH -) (NN control))", [("self-control", "NN", "N")]),
        (
            "(NP (NML (NN long) (HYPH -) (NN term)) (NN self) (HYPH -) (NN help))",
            [("long-term", "JJ", "N/N"), ("self-help", "NN", "N")],
        ),
    ],
)
def test_a_hyphenated_word_becomes_one_leaf(phrase, joined):
    before = sentence(phrase)
    after = join_hyphens(before)
    assert [(w.word, w.pos, w.category.text) for w in leaves(after) if "-" in w.word] == joined
    assert "".join(w.word for w in leaves(after)) == "".join(w.word for w in leaves(before))
    assert after.category == before.category
    for node in postorder(after):
        assert not isinstance(node, Node) or rule_name(node.category, *node.child_categories)


@pytest.mark.parametrize(
    "phrase", ["(NP (DT a) (NN cook))", "(NP (NP (NNP Kim)) (: -) (NP (DT a) (NN cook)))"]
)
def test_a_sentence_without_hyphens_is_returned_as_it_is(phrase):
    derivation = sentence(phrase)
    assert join_hyphens(derivation) is derivation
