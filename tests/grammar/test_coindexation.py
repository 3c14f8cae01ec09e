"""The `shape` conventions, and what holds for every set of conventions."""

import pytest
from hypothesis import given

from tests.grammar.notation import arcs, cat, tree
from tests.grammar.strategies import categories, derivations
from xccg.grammar.category import spine
from xccg.grammar.coindexation import FRESH, OWN
from xccg.grammar.conventions import CONVENTIONS, detect_conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Node, leaves, postorder

SHAPE = CONVENTIONS["shape"]
EVERY = pytest.mark.parametrize("conventions", CONVENTIONS.values(), ids=list(CONVENTIONS))

CASES = {
    "arguments": ("{ we=NP { saw=VP/NP it=NP } }", "saw.1>we saw.2>it"),
    "a modifier passes its head up": (
        "{ { old=NP/NP dogs=NP } nap=VP }",
        "old.1>dogs nap.1>dogs",
    ),
    "every slot on the spine is scored": (
        "{ we=NP { nap=VP often=ADV } }",
        "nap.1>we often.1>we often.2>nap",
    ),
    "coordinated heads": (
        "{ { Al=NP {NP and=conj Bo=NP } } nap=VP }",
        "nap.1>Al nap.1>Bo",
    ),
    "coordinated verbs share their arguments": (
        "{ we=NP { {VP/NP buy=VP/NP {VP/NP and=conj sell=VP/NP } } it=NP } }",
        "buy.1>we buy.2>it sell.1>we sell.2>it",
    ),
    "two equal modifiers coordinate": (
        "{ { { big=NP/NP red=NP/NP } dogs=NP } nap=VP }",
        "big.1>dogs red.1>dogs nap.1>dogs",
    ),
    "long range, by raising and composition": (
        "{ { {S/VP we=NP } { think=VP/S { {S/VP he=NP } saw=VP/NP } } } it=NP }",
        "think.1>we think.2>saw saw.1>he saw.2>it",
    ),
    "long range, by a type change": (
        r"{ dogs=NP {NP\NP { {S/VP we=NP } saw=VP/NP } } }",
        "saw.1>we saw.2>dogs",
    ),
    "crossed composition": (
        r"{ { saw=S/NP today=S\S } it=NP }",
        "saw.1>it today.1>saw",
    ),
    "punctuation changes nothing": ("{ { we=NP ,=, } { nap=VP .=. } }", "nap.1>we"),
    "glue carries nothing": ("{GLUE we=NP { saw=VP/NP it=NP } }", "saw.2>it"),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=list(CASES))
def test_dependencies_by_shape(text, expected):
    assert arcs(text, SHAPE) == sorted(expected.split())


@EVERY
@given(categories)
def test_an_entry_fits_its_category(conventions, category):
    entry = conventions.entry("word", category)
    assert len(entry.variables) == category.size
    assert entry.variables[0] == OWN
    assert set(entry.slots) <= set(range(1, len(spine(category)) + 1))


@EVERY
@given(derivations)
def test_any_tree_has_links_that_fit_and_dependencies_within_it(conventions, derivation):
    for node in postorder(derivation):
        if isinstance(node, Node):
            sizes = [category.size for category in node.child_categories]
            link = conventions.link(node.category, *node.child_categories)
            assert len(link.sources) == node.category.size
            assert all(side == FRESH or i < sizes[side] for side, i in link.sources)
            assert all(left < sizes[0] and right < sizes[1] for left, right in link.pairs)
    tokens = leaves(derivation)
    for dependency in extract(derivation, conventions):
        assert dependency.category == tokens[dependency.predicate].category
        assert 0 <= dependency.argument < len(tokens)


def test_entries_by_shape_ignore_the_word():
    category = cat("(VP[dcl]/VP[to])/NP")
    assert SHAPE.entry("promised", category) == SHAPE.entry("persuaded", category)


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["{ we=NP nap=VP }"], "shape"),
        (["{ old=NP/NP dogs=NP }"], "shape"),
        ([], "shape"),
        (["{ we=NP nap=VP[dcl] }"], "ccgbank"),
        (["{NP dogs=N }"], "ccgbank"),
        (["{ with=PP/NP us=NP }"], "ccgbank"),
        (["{ you=NP { and=conj I=NP } }"], "ccgbank"),
        (["we=NP", "it=NP", "go=VP[b]"], "ccgbank"),
        (["go=S", "stop=S", "dogs=N"], "shape"),
    ],
)
def test_detection(texts, name):
    assert detect_conventions(map(tree, texts)).name == name
