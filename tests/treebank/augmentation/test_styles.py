from dataclasses import replace

import pytest

from tests.treebank.augmentation.test_sentences import dependencies, text
from xccg.formats.penn import parse_penn
from xccg.grammar.derivation import Node, fold, leaves, postorder
from xccg.treebank.augmentation.styles import (
    lower_case,
    title_case,
    without_articles,
    without_final_mark,
)
from xccg.treebank.conversion import convert_tree
from xccg.treebank.conversion.rules import rule_name

TREE = (
    "(S (NP-SBJ (DT The) (NN cook)) (VP (VBZ does) (RB n't) (VP (VB send)"
    " (NP (DT a) (JJ few) (NNS pies)) (PP (IN to) (NP (DT the) (NNP BBC))))) (. ?) (. !))"
)
SENTENCE = fold(
    convert_tree(parse_penn(TREE)),
    lambda index, leaf: replace(leaf, index=index),
    lambda node, children: Node(node.category, tuple(children)),
)


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        (lower_case, "the cook does n't send a few pies to the bbc ? !"),
        (title_case, "The Cook Does n't Send a Few Pies to the BBC ? !"),
        (without_articles, "Cook does n't send a few pies to BBC ? !"),
        (without_final_mark, "The cook does n't send a few pies to the BBC"),
    ],
)
def test_a_style_changes_the_text_and_keeps_the_analysis(style, expected):
    altered, before = style(SENTENCE), leaves(SENTENCE)
    assert text(altered) == expected
    assert style(altered) == altered
    assert altered.category == SENTENCE.category
    for leaf in leaves(altered):
        assert replace(leaf, word=before[leaf.index].word) == before[leaf.index]
    nodes = [node for node in postorder(altered) if isinstance(node, Node)]
    assert all(rule_name(node.category, *node.child_categories) for node in nodes)
    lost = dependencies(lower_case(SENTENCE)) ^ dependencies(lower_case(altered))
    assert lost == ({"the.1>cook", "the.1>bbc"} if style is without_articles else set())


@pytest.mark.parametrize("tree", ["(X (. .))", "(S (`` ``) (VP (VB Go)) (. .) ('' ''))"])
def test_a_mark_stays_if_it_is_alone_or_inside_quotes(tree):
    derivation = convert_tree(parse_penn(tree))
    assert without_final_mark(derivation) == derivation
