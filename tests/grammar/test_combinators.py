import pytest
from hypothesis import given

from tests.grammar.notation import cat
from tests.grammar.strategies import plain_categories
from xccg.grammar.category import Functor, featureless
from xccg.grammar.combinators import LEFT, RIGHT, classify, combine, compose, head_child


def node(text):
    """`A B => C` as the parent and its children."""
    children, parent = text.split("=>")
    return cat(parent.strip()), *map(cat, children.split())


COMBINATIONS = [
    ("DET N => NP", "fa", RIGHT),
    ("VP[dcl]/NP NP[nb] => VP[dcl]", "fa", LEFT),
    ("NP[thr] VP[dcl] => S[dcl]", "ba", RIGHT),
    ("VP[ng] ADV => VP[ng]", "ba", LEFT),
    (r"S[dcl] S[dcl]\S[dcl] => S[dcl]", "ba", RIGHT),
    ("S/S S[q] => S[q]", "fa", RIGHT),
    ("S|NP NP => S", "fa", LEFT),
    ("NP S|NP => S", "ba", RIGHT),
    ("VP[dcl]/VP[b] VP[b]/NP => VP[dcl]/NP", "fc", LEFT),
    ("S/VP VP[dcl]/NP => S[dcl]/NP", "fc", RIGHT),
    ("ADV ADV => ADV", "bc", LEFT),
    (r"(VP/NP)\((VP/NP)/NP) VP\(VP/NP) => VP\((VP/NP)/NP)", "bc", LEFT),
    (r"(VP[dcl]/NP)/NP VP\((VP/NP)/NP) => VP[dcl]", "ba", LEFT),
    ("VP[dcl]/NP ADV => VP[dcl]/NP", "bx", LEFT),
    ("S/S VP[dcl] => VP[dcl]", "fx", RIGHT),
    ("VP[dcl]/VP[b] (VP[b]/PP)/NP => (VP[dcl]/PP)/NP", "gfc", LEFT),
    ("(VP[dcl]/PP)/NP ADV => (VP[dcl]/PP)/NP", "gbx", LEFT),
    (r"(S[dcl]\S[dcl])\NP S\S => (S[dcl]\S[dcl])\NP", "gbc", LEFT),
    ("conj VP[b] => VP[b][conj]", "conj", RIGHT),
    (", NP => NP[conj]", "conj", RIGHT),
    (r"conj NP => NP\NP", "conj", RIGHT),
    ("conj NP => NP", "conj", RIGHT),
    ("NP NP[conj] => NP", "coord", LEFT),
    ("NP NP => NP", "coord", LEFT),
    ("S[dcl] . => S[dcl]", "rp", LEFT),
    ("LQU NP => NP", "lp", RIGHT),
    (", NP[conj] => NP[conj]", "lp", RIGHT),
]


@pytest.mark.parametrize(("text", "name", "head"), COMBINATIONS)
def test_what_combines(text, name, head):
    parent, left, right = node(text)
    assert (name, parent) in [(rule.name, result) for rule, result in combine(left, right)]
    assert classify(parent, left, right).name == name
    assert head_child(parent, left, right) == head


@pytest.mark.parametrize(
    "text",
    [
        "N DET",
        "DET NP",
        "VP[dcl] NP",
        "VP[dcl]/NP PP",
        "VP[dcl]/VP[b] VP[ng]",
        "VP[dcl]/VP[b] VP[ng]/NP",
        "VP[dcl]/S S[dcl]",
        "VP[dcl]/NP NP[conj]",
        "NP[conj] VP[dcl]",
        "NP VP[dcl][conj]",
        "VP[dcl] VP[b][conj]",
        "NP conj",
        "S/S (((S/NP)/NP)/NP)/NP",
    ],
)
def test_what_must_not_combine(text):
    assert combine(*map(cat, text.split())) == ()


@pytest.mark.parametrize(
    ("text", "name", "head"),
    [
        ("N => NP", "lex", LEFT),
        (r"VP[pss] => NP\NP", "lex", LEFT),
        ("NP[nb] => S/VP", "tr", LEFT),
        ("PP => S/VP", "lex", LEFT),
        (", NP => ADV", "ltc", RIGHT),
        (", VP[ng] => ADV", "ltc", RIGHT),
        ("NP , => S/S", "rtc", LEFT),
        ("S[dcl]/S[dcl] , => S/S", "rtc", LEFT),
        ("NP[nb] , => NP", "rp", LEFT),
        ("DET N => NP[nb]", "fa", RIGHT),
        ("VP[dcl] VP[pss][conj] => VP[dcl]", "coord", LEFT),
        (r", NP[conj] => NP\NP", "conj", RIGHT),
        (r"NP[conj] , => NP\NP", "conj", LEFT),
        ("conj NP => VP[adj][conj]", "other", RIGHT),
        ("PP NP => NP", "other", RIGHT),
        ("NP PP => S", "other", LEFT),
        ("NP . => GLUE", "glue", LEFT),
    ],
)
def test_nodes_that_treebanks_hold_beyond_the_combinators(text, name, head):
    assert (classify(*node(text)).name, head_child(*node(text))) == (name, head)


@given(plain_categories, plain_categories, plain_categories)
def test_composing_then_applying_equals_applying_twice(x, y, z):
    x, y, z = map(featureless, (x, y, z))
    f, g = Functor(x, "/", y), Functor(y, "/", z)
    composed = compose(f, g, "/", 1)
    assert composed == Functor(x, "/", z)
    assert compose(composed, z, "/", 0) == compose(f, compose(g, z, "/", 0), "/", 0) == x
