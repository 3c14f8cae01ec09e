"""The Python API and its streaming, around stub networks."""

import io
import itertools
import json
import threading
from xml.etree import ElementTree

import pytest

import xccg
from tests.ccg import stub
from xccg import XccgError
from xccg.bounds import MAX_CCG_TOKENS, MAX_TOKEN_LENGTH
from xccg.ccg import parser as parsing
from xccg.ccg.config import Decoding
from xccg.ccg.result import write
from xccg.formats.writers import FORMATS
from xccg.grammar.derivation import is_complete
from xccg.grammar.steps import FlatSentence


@pytest.fixture
def parser(monkeypatch):
    return stub.install(monkeypatch)


def test_a_string_gives_a_list_of_results(parser):
    _, [best, second] = parser.parse("Hello there! Barn  owls", nbest=2)
    assert (best.id, best.tokens, best.tags) == ("2", ["Barn", "owls"], ["NN", "NN"])
    assert best.offsets == [(13, 17), (19, 23)]
    assert list(map(str, best.supertags)) == ["N/N", "N"]
    assert [(d.predicate, d.slot, d.argument) for d in best.dependencies] == [(0, 1, 1)]
    assert (str(best.derivation.category), best.complete, second.complete) == ("N", True, False)
    assert best.score > second.score


def test_a_result_prints_and_draws_itself(parser):
    [[best]] = parser.parse("barn owls")
    assert repr(best) == "<Parse 1: N 'barn owls'>"
    assert ["barn", "owls"] in [line.split() for line in str(best).splitlines()]
    assert "owls" in "".join(ElementTree.fromstring(best._repr_svg_()).itertext())
    with pytest.raises(XccgError, match="not a format"):
        best.format("pdf")


@pytest.mark.parametrize(
    ("source", "mode"),
    [
        ([["a", "b"], ("c",)], None),
        (io.StringIO("a\nb\n\nc"), None),
        ("a b\nc", "lines"),
        (["a b", "c"], "tokens"),
        (["a|DT b|\n", "c|\n"], "tagged"),
        (['{"text": "a b"}\n', '{"text": "c"}\n'], "jsonl"),
    ],
)
def test_every_kind_of_source(parser, source, mode):
    found = parser.parse(source, mode=mode)
    assert [list(parses[0].tokens) for parses in found] == [["a", "b"], ["c"]]


def test_one_list_of_tokens_is_not_taken_for_sentences(parser):
    with pytest.raises(TypeError, match="list of tokens"):
        list(parser.parse(["Owls", "hunt"]))


def test_settings_reach_the_search(parser, monkeypatch):
    seen = []
    monkeypatch.setattr(parser, "_decode", lambda *a: seen.append(a[1]) or stub.search(*a))
    parser.parse("owls", 3, root=["S", "NP"], beam=2, beta=0.5)
    assert seen == [Decoding(beam=2, beta=0.5, nbest=3, root="S NP")]
    with pytest.raises(XccgError, match="nbest"):
        parser.parse("owls", 0)


@pytest.mark.parametrize(
    ("spans", "cause"),
    [
        ([(0, 2), (1, 3)], "the spans (0, 2) and (1, 3) cross"),
        ([(2, 9)], "the span (2, 9) is empty or lies outside the sentence's 3 tokens"),
        ([(1, 1)], "is empty"),
        ([(0, 2, "N"), (0, 2, "NP")], "differ only in their categories"),
        ([(0, 2, "N/")], "malformed category"),
        ((0, 2), "a span is (start, end)"),
        ([(0.5, 2)], "a span is (start, end)"),
    ],
)
def test_impossible_spans_are_a_fault_of_their_sentence_alone(parser, spans, cause):
    words = ["a", "b", "c"]
    records = [json.dumps({"text": text, "spans": spans}) for text in (words, "a b c")]
    bad, good = parser.parse([words, words], spans=[spans, None])
    assert good
    for each in (bad, *parser.parse(records, mode="jsonl", spans_field="spans")):
        assert cause in each.error
    assert all(parser.parse(records, mode="jsonl"))


def test_a_field_of_spans_needs_records(parser):
    with pytest.raises(ValueError, match="spans_field"):
        parser.parse("owls", spans_field="spans")


@pytest.mark.parametrize("mode", ["lines", "tokens", "tagged"])
def test_a_blank_line_keeps_its_place_in_every_kind_of_source(parser, mode):
    text = "a|\n\nb|\n \n"
    for source in (text, io.StringIO(text), text.splitlines()):
        assert [len(parses) for parses in parser.parse(source, mode=mode)] == [1, 0, 1, 0]


@pytest.mark.parametrize("spans", [[], [[], []]])
def test_there_must_be_a_list_of_spans_for_each_sentence(parser, spans):
    with pytest.raises(XccgError, match="spans: has"):
        parser.parse("owls", spans=spans)


def test_a_sentence_past_a_limit_keeps_its_place(parser):
    longest, word = ["a"] * MAX_CCG_TOKENS, "a" * MAX_TOKEN_LENGTH
    found = list(parser.parse([longest, [*longest, "a"], [], [word, "a"], [word + "a"]]))
    assert [(parses.id, len(parses), parses.error) for parses in found] == [
        ("1", 1, None),
        ("2", 0, "it has more than 1,024 tokens"),
        ("3", 0, "it has no tokens"),
        ("4", 1, None),
        ("5", 0, "a token has more than 2,048 characters"),
    ]
    assert len(found[0][0].dependencies) == MAX_CCG_TOKENS - 1


def test_auto_from_actions_is_what_the_writer_prints(parser):
    odd = ["f(x", ":-)", "a\\b", "a|b", " ", "", "a b", "\0", "\u2028", "{", "😀"]
    sources = [
        ([odd, ["a"]], None),
        ("a|-LRB- b|( c|\0", "tagged"),
        ('{"id": 1, "text": "a"}', "jsonl"),
    ]
    for source, mode in sources:
        lists = list(parser.parse(source, 2, mode=mode))
        assert len(lists) == (1 if mode else 2)
        for parses in lists:
            fast = write(parses, "auto")
            assert "derivation" not in vars(parses[0])
            assert fast == FORMATS["auto"].write(
                [p.as_sentence() for p in parses], parser.conventions
            )


def test_the_steps_that_are_written_without_a_tree_are_those_of_the_tree():
    parser = xccg.load()
    [parses] = parser.parse("The dog saw a cat.", 3)
    parses += parser.parse("Owls", root=["S[wq]"])[0]
    parses += parser.parse(r"a|DT|N\PP b|DT|S/NP", mode="tagged")[0]
    assert not is_complete(parses[-1].derivation)
    assert {parse.complete for parse in parses} == {True, False}
    for parse in parses:
        assert parse._as_flat(rated=False) == FlatSentence.of(parse.as_sentence())


def test_an_endless_stream_is_read_only_a_little_ahead(parser, monkeypatch):
    monkeypatch.setattr(parsing, "CHUNK_WORDS", 10)
    monkeypatch.setattr(parsing, "local_scale", lambda: 1)
    read = itertools.count()
    found = parser.parse([str(n)] for n in read)
    assert [parses[0].tokens[0] for parses in itertools.islice(found, 50)] == list(
        map(str, range(50))
    )
    assert next(read) <= 50 + 10 * parsing.THREADS
    read = itertools.count()
    next(parser.parse(([str(n)] for n in read), batch_size=1))
    assert next(read) == 1


def test_chunks_overlap_and_still_come_in_order(parser, monkeypatch):
    second_is_done = threading.Event()

    def search(tagged, *settings):
        if tagged.lengths == [1]:
            assert second_is_done.wait(60)
        second_is_done.set()
        return stub.search(tagged, *settings)

    monkeypatch.setattr(parsing, "CHUNK_WORDS", 1)
    monkeypatch.setattr(parsing, "local_scale", lambda: 1)
    monkeypatch.setattr(parser, "_decode", search)
    assert [parses.id for parses in parser.parse([["a"], ["b", "c"]])] == ["1", "2"]


def test_what_was_read_before_a_fault_still_comes(parser):
    def sentences():
        yield ["owls"]
        raise OSError("the disk has gone")

    found = parser.parse(sentences())
    assert next(found)[0].tokens == ("owls",)
    with pytest.raises(OSError, match="has gone"):
        next(found)
