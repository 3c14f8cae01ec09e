import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xccg.formats.penn import parse_penn, read_penn
from xccg.grammar.category import parse_category
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.grammar.tree import NULL, Tree, preterminals
from xccg.treebank.conversion import ConversionError, convert_tree
from xccg.treebank.conversion.rules import rule_name

WORDS = """DT:the NN:dog JJ:old JJR:more IN:than IN:of IN:that TO:to VBD:saw VBN:seen VB:see CC:and
RB:not POS:'s CD:5 $:$ WDT:which PRP:it ,:, .:. ::-- -LRB-:( -RRB-:) '':\""""
NULLS = ["*", "*-1", "*T*-1", "*T*-2", "*RNR*-1", "*EXP*-2", "*ICH*-1", "*PRO*", "0"]
LABELS = """S S-1 S-TPC-2 SQ SINV SBAR SBAR-2 SBARQ NP NP-1 NP-SBJ NP-PRD NP-TMP VP VP PP PP-CLR
ADJP ADJP-PRD ADVP WHNP WHNP-1 WHPP-2 QP NML UCP PRN FRAG EDITED CONJP"""

tokens = [Tree(tag, word=word) for tag, word in (w.rsplit(":", 1) for w in WORDS.split())]
trees = st.recursive(
    st.sampled_from(tokens + [Tree(NULL, word=null) for null in NULLS]),
    lambda inner: st.builds(
        Tree, st.sampled_from(LABELS.split()), st.lists(inner, min_size=1, max_size=5).map(tuple)
    ),
    max_leaves=20,
)


def assert_sound(tree):
    derivation = convert_tree(tree)
    assert [leaf.word for leaf in leaves(derivation)] == [t.word for t in preterminals(tree)]
    for node in postorder(derivation):
        assert not isinstance(node, Node) or rule_name(node.category, *node.child_categories)


@settings(max_examples=150)
@given(trees)
def test_any_tree_keeps_its_words_or_fails_with_a_cause(tree):
    with contextlib.suppress(ConversionError):
        assert_sound(tree)


def test_a_coordinator_may_hold_a_coordination():
    assert_sound(parse_penn("(CONJP (RB not) (RB only) (CC and) (RB yet) (RB also))"))
    assert_sound(parse_penn("(CONJP (RB so) (CC and) (RB yet) (RB also) (CC or) (RB not))"))


def test_nearly_all_reference_trees_convert(shared):
    converted = 0
    for tree in read_penn(shared / "evalb" / "dev300.traces.gld"):
        with contextlib.suppress(ConversionError):
            assert_sound(tree)
            converted += 1
    assert converted >= 297


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ("(S (NP-SBJ (-NONE- *)))", "the tree has no words"),
        (
            "(VP (VP (VB go) (ADVP (RB on))) (CC or) (VP (NP (PRP it)) (ADVP (RB so))))",
            "gapping",
        ),
        (
            "(SBAR (WHNP-1 (WP what)) (S (NP-SBJ (PRP I)) (VP (VP (VBD ate) (NP (-NONE- *T*-1)))"
            " (CC and) (VP (VBD slept)))))",
            "conjuncts differ in their gaps",
        ),
        ("(PP (IN of) " * 2000 + "(NN it)" + ")" * 2000, "the tree is nested too deeply"),
    ],
    ids=["empty", "gapping", "uneven gaps", "deep"],
)
def test_a_failure_names_its_cause(tree, cause):
    with pytest.raises(ConversionError) as caught:
        convert_tree(parse_penn(tree))
    assert str(caught.value) == cause


@pytest.mark.parametrize(
    ("text", "quotes"),
    [('" a " b " c "', "LRLR"), ('a . "', "R"), ('" a', "L"), ('a " b', "L"), ("“ a ”", "LR")],
)
def test_quotes_with_one_tag_are_told_apart(text, quotes):
    tags = [word if word == "." else "NN" if word.isalpha() else "''" for word in text.split()]
    tree = Tree("NP", tuple(Tree(t, word=w) for t, w in zip(tags, text.split(), strict=True)))
    found = [leaf.category.text for leaf in leaves(convert_tree(tree))]
    assert "".join(name[0] for name in found if name.endswith("QU")) == quotes


@pytest.mark.parametrize(
    "node",
    [
        "N N N",
        "NP conj NP",
        r"S\S NP ,",
        r"N/N , NP",
        r"S\NP S/S S\NP",
        "NP PP",
        r"N/N S[dcl]\NP",
        "N[conj] conj PP",
    ],
)
def test_the_rule_list_has_no_catch_all(node):
    assert rule_name(*map(parse_category, node.split())) is None
