import pytest

from tests.cvg import toy
from xccg.cvg.binarisation import NO_CHILD, PARTIAL, START, Annotation, binarise
from xccg.cvg.forest import unbinarise
from xccg.formats.penn import format_penn, parse_penn


def round_trip(text):
    tree = parse_penn(text)
    pcfg, derivation = toy.grammar([tree]), toy.derivation(tree)
    return format_penn(unbinarise(pcfg.forest_of(derivation), pcfg.labels, derivation.words)[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(TOP (NP (DT a) (JJ b) (JJ c) (NN d) (RB e)))", None),
        ("(TOP (S (VP (VB go))))", None),
        ("(TOP (NP (NN a)) (. !) (NP (NN b)))", None),
        ("(TOP (NN a))", None),
        ("(S (NN a) (NN b))", "(TOP (S (NN a) (NN b)))"),
        ("(NN a)", "(TOP (NN a))"),
        ("( (S-IMP (NP-SBJ-1 (-NONE- *)) (VP=2 (VB go))))", "(TOP (S (VP (VB go))))"),
        ("(TOP (NP (NP (NN a)) (SBAR (-NONE- *ICH*))))", "(TOP (NP (NN a)))"),
    ],
)
def test_a_tree_comes_back_without_traces_and_function_tags(text, expected):
    assert round_trip(text) == (expected or text)


def test_a_tree_without_words_has_no_derivation():
    assert binarise(parse_penn("(TOP (NP (-NONE- *)))"), Annotation()) == []


def test_the_head_takes_its_right_sisters_first():
    nodes = binarise(parse_penn("(VP (RB a) (VB b) (NN c) (RB d))"), Annotation())
    assert [(n.start, n.end) for n in nodes if n.symbol.label.kind == PARTIAL] == [(1, 3), (1, 4)]


def test_annotation_splits_a_label_by_its_parent():
    tree = parse_penn("(S (NP (NN a)) (VP (VB b) (NP (NN c))))")

    def noun_phrases(annotation):
        return {n.symbol for n in binarise(tree, annotation) if n.symbol.label.name == "NP"}

    assert len(noun_phrases(Annotation())) == 2
    assert len(noun_phrases(Annotation(parent=False))) == 1


def test_a_unary_parent_sorts_after_its_child():
    pairs = []
    for tree in toy.random_trees(50, seed=0):
        nodes = binarise(tree, Annotation())
        assert nodes[-1].symbol == START
        pairs += [(n.symbol, nodes[n.left].symbol) for n in nodes if n.left != NO_CHILD == n.right]
    assert {parent > child for parent, child in pairs if parent != START} == {True}
    assert {parent > child for parent, child in pairs if parent == START} == {True}
