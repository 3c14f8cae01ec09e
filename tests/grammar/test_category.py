import pytest
from hypothesis import given

from tests.grammar.notation import cat
from tests.grammar.strategies import categories, plain_categories
from xccg.grammar.category import (
    Atom,
    CategoryError,
    Conjunct,
    Functor,
    argument_positions,
    featureless,
    is_modifier,
    is_raised,
    parse_category,
    passes_head,
    positions,
    spine,
    target,
)
from xccg.grammar.unification import VARIABLE, bind, unify, with_variables

S, NP = Atom("S"), Atom("NP")


@given(categories)
def test_a_category_is_read_back_from_its_text(category):
    again = parse_category(str(category))
    assert again == category
    assert [vars(part) for part in positions(again)] == [vars(p) for p in positions(category)]


@given(categories)
def test_positions_agree_with_sizes_and_slots(category):
    parts = list(positions(category))
    assert len(parts) == category.size
    assert sum(isinstance(part, Atom) for part in parts) == category.atom_count
    assert parts[: len(spine(category)) + 1] == [*spine(category), target(category)]
    arguments = [functor.argument for functor in reversed(spine(category))]
    assert [parts[i] for i in argument_positions(category)] == arguments


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"S\NP/NP", Functor(Functor(S, "\\", NP), "/", NP)),
        ("((NP))", NP),
        (r"S[dcl]\NP[conj]", Conjunct(Functor(Atom("S", "dcl"), "\\", NP))),
        ("S|NP", Functor(S, "|", NP)),
        (r"conj\conj", Functor(Atom("conj"), "\\", Atom("conj"))),
    ],
)
def test_notation(text, expected):
    assert parse_category(text) == expected


@pytest.mark.parametrize(
    "text", ["", "[conj]", "S/", "/S", "(S/NP", "S/NP)", "()", "S[", "S[]", "S NP", "S[a][b]"]
)
def test_malformed_text_is_refused(text):
    with pytest.raises(CategoryError, match="malformed category"):
        parse_category(text)


@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "S" + ")" * 5000, "S" + "/S" * 5000, "(" * 30 + "S" + ("/S" * 30 + ")") * 30],
)
def test_a_category_too_deep_to_walk_is_refused(text):
    with pytest.raises(CategoryError, match="deep"):
        parse_category(text)


@pytest.mark.parametrize(
    ("text", "modifier", "raised", "passes"),
    [
        ("N/N", True, False, True),
        ("ADV", True, False, True),
        ("VP[adj]/VP[adj]", True, False, True),
        ("DET", False, False, True),
        (r"S[dcl]\S[dcl]", True, False, False),
        ("VP[b]/VP[b]", True, False, False),
        ("N/N[num]", False, False, False),
        ("S/VP", False, True, False),
        ("VP[dcl]/NP", False, False, False),
        ("NP", False, False, False),
    ],
)
def test_shapes(text, modifier, raised, passes):
    category = cat(text)
    assert is_modifier(category) == modifier
    assert is_raised(category) == raised
    assert passes_head(category) == passes


@pytest.mark.parametrize(
    ("a", "b", "match"),
    [
        ("NP[nb]", "NP[expl]", True),
        ("S[X]", "S[dcl]", True),
        ("S|NP", "S/NP", True),
        ("S", "S[dcl]", False),
        ("S[b]", "S[dcl]", False),
        ("N", "NP", False),
        ("S/NP", r"S\NP", False),
        ("(S/NP)/NP", "S/(NP/NP)", False),
    ],
)
def test_unification(a, b, match):
    assert (unify(cat(a), cat(b)) is not None) == match


def test_a_variable_takes_the_feature_that_it_meets():
    assert unify(cat("VP[X]"), cat("VP[ng]"))[0] == cat("S[ng]")
    assert with_variables(cat("(S/S)/S")) == cat("(S[X]/S[X])/S")


@given(plain_categories, plain_categories)
def test_unification_is_reflexive_and_symmetric(a, b):
    assert unify(a, a) is not None
    assert (unify(a, b) is None) == (unify(b, a) is None)


@given(categories)
def test_variables_and_features_come_off_again(category):
    assert bind(with_variables(category)) == category
    assert VARIABLE not in positions(featureless(with_variables(category)))
