"""The CPU loops against the JAX code that they stand in for, whether or not it has been edited."""

import dataclasses
import functools
import itertools
import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from xccg.ccg import decoding, repair
from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints
from xccg.ccg.model import load_model
from xccg.formats.auto import read_auto
from xccg.grammar.category import parse_category
from xccg.grammar.derivation import leaves
from xccg.kernels import Kernel
from xccg.shift_reduce import chart
from xccg.shift_reduce.contextual import ContextualShape
from xccg.tagger.shared import EncoderShape
from xccg.tagger.tagging import Ranking
from xccg.text.spans import Span
from xccg.treebank.corpora import SAMPLE


@pytest.fixture(autouse=True)
def unedited(monkeypatch):
    monkeypatch.setattr("xccg.cpu.engine.edited_files", list)


def random_span(rng, words):
    start, end = sorted(rng.choice(words + 1, 2, replace=False).tolist())
    return Span(start, end, [None, parse_category("NP")][rng.integers(2)])


@pytest.fixture(scope="module")
def sentences():
    """Real ones, and the same shuffled, which meet dead ends."""
    real = [[leaf.word for leaf in leaves(s.derivation)] for s in read_auto(SAMPLE / "dev.auto")]
    real = [words[:16] for words in real[:25]]
    rng = np.random.default_rng(0)
    return [*real, [], ["Yes"], *(rng.permutation(words).tolist() for words in real)]


@functools.cache
def model(name):
    bundled = load_model("ccg")
    if name == "bundled":
        return bundled.design, bundled.params
    encoder = EncoderShape(layers=1, hidden_size=7, input_size=9, word_size=3, affix_size=2)
    if name == "residual":
        encoder = dataclasses.replace(encoder, layers=2, residual=True)
    shapes = dataclasses.replace(
        bundled.design.shapes, encoder=encoder, parser=ContextualShape(11, 5)
    )
    design, rng = dataclasses.replace(bundled.design, shapes=shapes), np.random.default_rng(0)
    fresh = {name: design.initialise(name, jax.random.key(0)) for name in design.networks}
    return design, jax.tree.map(lambda x: 0.4 * rng.standard_normal(x.shape, np.float32), fresh)


@pytest.mark.parametrize("name", ["bundled", "odd", "residual"])
def test_a_few_sentences_are_tagged_as_many_are(name, sentences):
    design, params = model(name)
    words = design.encode(sentences[20:30])
    found, plain = design.tagging(params)(words), design.tag(params, words)
    assert not np.array_equal(found.states, plain.states)  # Or one ran the other's code.
    np.testing.assert_allclose(found.states, plain.states, atol=1e-4)
    np.testing.assert_allclose(found.supertags.ratio, plain.supertags.ratio, atol=1e-4)
    assert np.mean(found.supertags.tags == plain.supertags.tags) > 0.99
    assert np.mean(found.pos == plain.pos) > 0.97


@pytest.mark.parametrize(
    ("name", "settings", "with_spans"),
    [
        ("bundled", {}, False),
        ("bundled", {}, True),
        ("bundled", {"beam": 1, "whole": False}, False),
        ("bundled", {"beam": 3, "nbest": 7, "whole": False, "root": "NP", "candidates": 6}, False),
        ("bundled", {"nbest": 12}, True),
        ("odd", {"beam": 5, "nbest": 2}, False),
    ],
)
def test_the_beam_finds_the_same_lists(name, settings, with_spans, sentences):
    design, params = model(name)
    tagged = design.tag(params, design.encode(sentences))
    settings = dataclasses.replace(load_model("ccg").decoding, **settings)
    spoken, rng = np.flatnonzero(tagged.lengths).tolist(), np.random.default_rng(0)
    spans = {i: [random_span(rng, tagged.lengths[i])] for i in spoken if with_spans and i % 4}
    engines = [decoding.Decoder(design, params["parser"], engine) for engine in ("auto", "jax")]
    assert [bool(engine.loops) for engine in engines] == [True, False]
    loops, batches = (engine.beam(tagged, settings, spoken, spans) for engine in engines)
    differing = 0
    for found, plain in ((loops[i], batches[i]) for i in spoken):
        if [(h.actions, h.complete) for h in found] != [(h.actions, h.complete) for h in plain]:
            differing += 1
        elif found:
            assert found[0].rivals[1] == pytest.approx(plain[0].rivals[1], rel=1e-4, abs=1e-3)
            assert [h.score for h in found] == pytest.approx([h.score for h in plain], abs=1e-2)
    assert differing <= 1  # Rounding may break a tie.


@pytest.mark.parametrize(("root", "work"), [("", chart.WORK), ("S[dcl]", 20_000), ("", 500)])
def test_the_chart_finds_the_same_compiled_or_not(root, work, sentences, monkeypatch):
    design, params = model("bundled")
    tagged = design.tag(params, design.encode(sentences))
    greedy = dataclasses.replace(load_model("ccg").decoding, beam=1, whole=False)
    starts, roots = np.cumsum([0, *tagged.lengths]), [*map(parse_category, root.split())]
    monkeypatch.setattr(chart, "WORK", work)
    monkeypatch.setattr(chart, "WORK_A_WORD", 0)
    outcomes, compiled = set(), Kernel(chart.cheapest)
    for i, own in list(enumerate(decoding.search(design, params["parser"], tagged, greedy)))[::2]:
        ranking = Ranking(*(column[starts[i] : starts[i + 1]] for column in tagged.supertags))
        asked = Constraints(spans=[Span(1, 3)] if i % 3 == 0 and tagged.lengths[i] > 3 else [])
        found = []
        for form in (compiled, chart.cheapest) if own else ():
            monkeypatch.setattr(repair, "fastest", lambda _, form=form: form)
            lists = repair.repair(design, ranking, own[0] if i % 5 else None, asked, roots)
            found.append([(each.actions, round(each.score, 6)) for each in lists])
            outcomes.add(bool(lists))
        assert found[:1] == found[1:]
    assert True in outcomes and (work > 500 or False in outcomes)


def test_the_transitions_allow_what_the_chart_builds(sentences):
    design, params = model("bundled")
    tagged = design.tag(params, design.encode(sentences[:25]))
    starts = np.cumsum([0, *tagged.lengths])
    for start, end in itertools.pairwise(starts):
        ranking = Ranking(*(column[start:end] for column in tagged.supertags))
        [found] = repair.repair(design, ranking, None, Constraints(), [])
        assert repair.transitions_allow(design, found.actions[:-1])
        assert not repair.transitions_allow(design, found.actions[-2::-1])


def test_no_loop_reads_or_writes_outside_its_arrays(sentences):
    """Numba then checks each index, and reports a fault on stderr."""
    program = f"""
import xccg.cpu.engine
xccg.cpu.engine.edited_files = list
parser, few = xccg.load(), {sentences[20:40]}
for options in ({{}}, {{"beam": 1}}, {{"nbest": 40, "beta": 0.0}}, {{"root": ["PP"]}}):
    for batch in (few, few[6:7], [["of", ",", "and"] * 200]):
        print(sum(map(bool, parser.parse(batch, **options))))
print(len(next(parser.parse([["Old", "owls", "hunt"]], spans=[[(0, 2, "NP")]]))))
"""
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run([sys.executable, "-c", program], env=env, text=True, capture_output=True)
    assert done.stdout.split() == ["19", "1", "1"] * 4 + ["1"]
    assert "Error" not in done.stderr


def test_two_devices_keep_the_states_and_parse_as_one_cpu_does(sentences):
    program = f"""
import xccg
parser, sentences = xccg.load(), {[*sentences, sentences[0] * 9]}
print(parser._design.tagging(parser._params)(parser._design.encode(sentences)).table is None)
for parses in filter(None, parser.parse(sentences, beam=2)):
    print(parses[0].format("auto").splitlines()[1])
"""
    flags = [{}, {"XLA_FLAGS": "--xla_force_host_platform_device_count=2"}]
    one, two = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | own).splitlines()
        for own in flags
    )
    assert (one[0], two[0], len(one)) == (b"True", b"False", len(sentences) + 1)
    assert sum(a != b for a, b in zip(one[1:], two[1:], strict=True)) <= 1


def test_half_precision_states_are_searched(sentences):
    design, params = model("bundled")
    tagged = design.tag(params, design.encode(sentences[:3]))
    half = tagged._replace(states=tagged.states.astype(jax.numpy.bfloat16))
    same = tagged._replace(states=half.states.astype(np.float32))
    found, plain = (decoding.search(design, params["parser"], t, Decoding()) for t in (half, same))
    assert [own[0].actions for own in found] == [own[0].actions for own in plain]


def test_a_long_sentence_does_not_widen_its_neighbours_lists():
    design, params = model("bundled")
    tagged = design.tag(params, design.encode([["Owls", "hunt"], ["Owls", "hunt", ";"] * 20]))
    (short, *_), _ = decoding.search(design, params["parser"], tagged, Decoding())
    assert short.rivals[0].shape[1] < 60
