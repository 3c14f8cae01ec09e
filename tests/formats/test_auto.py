import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.grammar.notation import cat, tree
from tests.grammar.strategies import derivations
from xccg.errors import InputError
from xccg.formats.auto import (
    format_auto,
    format_derivation,
    is_fused,
    parse_auto,
    read_auto,
    read_category,
)
from xccg.grammar.derivation import Leaf, Sentence, glue, leaves

WE_NAP = r"(<T S[dcl] 1 2> (<L NP XX XX We NP>) (<L S[dcl]\NP XX XX nap S[dcl]\NP>) )"


@given(derivations)
def test_a_derivation_is_read_back_from_its_text(derivation):
    assert parse_auto(format_derivation(derivation)) == derivation


@given(st.lists(st.tuples(derivations, st.sampled_from([None, 0.0, -12.25])), max_size=3))
def test_a_file_is_read_back(tmp_path_factory, parses):
    sentences = [Sentence(f"doc.{i}", *parse) for i, parse in enumerate(parses)]
    path = tmp_path_factory.getbasetemp() / "round-trip.auto"
    path.write_text("".join(map(format_auto, sentences)), encoding="utf-8")
    assert list(read_auto(path)) == sentences


def test_the_layout_is_ccgbanks():
    sentence = Sentence("a.1", tree("{ We=NP nap=VP[dcl] }"))
    assert format_auto(sentence) == f"ID=a.1 PARSER=GOLD NUMPARSE=1\n{WE_NAP}\n"
    assert format_derivation(tree("(=LRB")) == "(<L LRB XX XX -LRB- LRB>)"


def test_other_tools_dialects(tmp_path):
    indexed = WE_NAP.replace(r"nap S[dcl]\NP>", r"nap S[dcl]\NP_12:B>")
    lines = ["# comment", "", "ID=1, log probability=-3", WE_NAP.replace(" )", ")"), "ID=2"]
    path = tmp_path / "parses.auto"
    path.write_text("\n".join([*lines, indexed + " ", WE_NAP.replace("1 2", "0 2")]))
    expected = tree("{ We=NP nap=VP[dcl] }")
    assert list(read_auto(path)) == [
        Sentence("1", expected, -3.0),
        Sentence("2", expected),
        Sentence("3", expected),
    ]


def test_known_slips_in_categories():
    assert read_category(r"((S[b]\NP)/NP)/") == cat("VP[b]/NP")
    assert read_category(r"(S[X]\NP)\(S[X]\NP)") == cat("ADV")
    assert is_fused(read_category("S/NP)(S/NP"))
    assert not is_fused(read_category("(S/NP)/(S/NP)"))


def test_a_deep_tree_is_read_and_written():
    fragments = [Leaf(cat("NP"), str(i), "XX") for i in range(2000)]
    assert leaves(parse_auto(format_derivation(glue(fragments)))) == fragments


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (WE_NAP[:-1], "ends inside the tree"),
        (WE_NAP + " )", "text follows"),
        (WE_NAP.replace("1 2", "0 1"), "declares 1 children and has 2"),
        (WE_NAP.replace("<L NP", "<L NP/"), "malformed category"),
        (WE_NAP.replace("XX We", "We"), "expected a node"),
        (")", "expected a node"),
        ("ID=lonely", "a header has no tree"),
    ],
)
def test_a_malformed_tree_is_named_or_skipped(tmp_path, line, cause):
    path = tmp_path / "bad.auto"
    path.write_text(f"ID=a\n{WE_NAP}\n{line}\nID=b\n{WE_NAP}\n")
    with pytest.raises(InputError, match=rf"bad\.auto:3: malformed tree: .*{cause}"):
        list(read_auto(path))
    errors = []
    assert [sentence.id for sentence in read_auto(path, errors.append)] == ["a", "b"]
    assert len(errors) == 1
