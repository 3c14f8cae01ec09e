"""A span is refused only if no derivation has it."""

import numpy as np
import pytest

import xccg
from xccg.ccg import repair
from xccg.formats.auto import read_auto
from xccg.grammar.derivation import leaves, postorder
from xccg.shift_reduce import chart
from xccg.treebank.corpora import SAMPLE


@pytest.fixture(scope="module")
def hard():
    """A parser, and long sentences with swapped words, with their parses from the chart search."""
    words = [x.word for s in read_auto(SAMPLE / "train.auto") for x in leaves(s.derivation)]
    rng, parser = np.random.default_rng(0), xccg.load()
    words = [rng.choice(words).item() if rng.random() < 0.2 else word for word in words * 3]
    lists = parser.parse([words[start : start + 40] for start in range(0, 1600, 40)])
    repaired = [parses[0] for parses in lists if parses[0].repaired]
    assert len(repaired) > 3
    return parser, repaired[:6]


def test_a_span_over_the_whole_sentence_changes_nothing(hard):
    parser, free = hard
    spanned = parser.parse([list(p.tokens) for p in free], spans=[[(0, 40)]] * len(free))
    assert [parses and parses[0].derivation for parses in spanned] == [p.derivation for p in free]


def test_the_widest_constituents_of_a_parse_are_never_refused(hard):
    parser, free = hard
    for parse in free:
        widest = sorted(postorder(parse.derivation), key=lambda node: node.span[0] - node.span[1])
        spans = [[(*node.span, str(node.category))] for node in widest[:4]]
        lists = parser.parse([list(parse.tokens)] * 4, spans=spans)
        assert [parses.error for parses in lists] == [None] * 4


def test_a_root_that_cannot_be_had_is_not_blamed_on_the_spans(hard):
    [[parse]] = hard[0].parse([["Old", "owls", "hunt", "."]], spans=[[(0, 2)]], root=["conj"])
    assert not parse.complete and (0, 2) in [node.span for node in postorder(parse.derivation)]


def test_running_out_of_work_says_so(hard, monkeypatch):
    parser, (parse, *_) = hard
    monkeypatch.setattr(chart, "WORK", 50)
    monkeypatch.setattr(chart, "WORK_A_WORD", 0)
    [parses] = parser.parse([list(parse.tokens)], spans=[[(0, 40)]])
    assert "reached its limit of work" in parses.error


def test_a_quick_refusal_is_one_that_the_whole_search_would_give(hard, monkeypatch):
    parser, free = hard
    rng, words = np.random.default_rng(1), [list(parse.tokens[:5]) for parse in free] * 12
    categories = [".", "conj", "NP", "PP", "S[q]", r"S[b]\NP"]
    spans = [[(n := int(rng.integers(4)), n + 2, rng.choice(categories).item())] for _ in words]

    def outcomes():
        return [found.error or found[0].derivation for found in parser.parse(words, spans=spans)]

    quick, verdicts, is_hopeless = outcomes(), [], repair._is_hopeless
    monkeypatch.setattr(repair, "_is_hopeless", lambda *a: verdicts.append(is_hopeless(*a)))
    assert outcomes() == quick
    assert set(verdicts) == {True, False}


def test_a_span_may_ask_a_word_for_a_category_that_its_tagger_did_not_rank():
    parser, words, verb = xccg.load(), ["Owls", "the", "mice"], r"(S[dcl]\NP)/NP"
    [ranked] = parser.supertag([words], beta=0)
    assert verb not in [str(category) for category, _ in ranked[1]]
    [[best]] = parser.parse([words], spans=[[(1, 2, verb)]])
    assert str(best.supertags[1]) == verb
