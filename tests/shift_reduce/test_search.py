import copy

import jax
import numpy as np
import pytest

from tests.shift_reduce.twin import Twin
from tests.shift_reduce.world import sample_world
from xccg.ccg.constraints import allowed
from xccg.grammar.derivation import is_complete
from xccg.metrics.dependency_scores import analyse
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.batched import decode
from xccg.shift_reduce.tables import number_categories
from xccg.shift_reduce.whole import Search, Spans
from xccg.training.batching import Plan

EVERYTHING, EVERY_MEANING = 768, 24


def parse(world, sentences, width, beam, k, whole=False, rows=None, spans=None):
    tokens = world.tokens.pad(Plan(np.array(sentences), rows or len(sentences), width))
    batch = jax.device_get(
        decode(world.parser, world.params, tokens, spans, Search(beam, whole), k)
    )
    return [
        [(tuple(a[a != NO_STEP]), s, c) for a, _, s, c in zip(*parses, strict=True) if s > -1e20]
        for parses in zip(*batch, strict=True)
    ][: len(sentences)]


@pytest.fixture(scope="module")
def short():
    chosen = np.flatnonzero(sample_world().tokens.lengths <= 4)[:3].tolist()
    assert len(chosen) == 3
    return chosen


def test_a_beam_that_holds_everything_equals_plain_enumeration(short):
    world = sample_world()
    for index, found in zip(short, parse(world, short, 4, EVERYTHING, EVERYTHING), strict=True):
        expected = dict(Twin(world.design, world.params, world.sentence(index)).enumerate())
        assert 20 < len(expected) < EVERYTHING
        assert {actions: score for actions, score, _ in found} == pytest.approx(expected, abs=1e-4)
        assert len(found) == len(expected)
        assert [score for _, score, _ in found] == sorted((s for _, s, _ in found), reverse=True)
        for actions, _, complete in found:
            assert complete == is_complete(world.derivation(index, actions))


def meaning(index, actions):
    world = sample_world()
    analysis = analyse(world.derivation(index, actions), world.design.conventions)
    return *analysis.categories, frozenset(analysis.dependencies)


def test_the_whole_search_has_each_meaning_of_the_complete_parses(short):
    world = sample_world()
    for index, found in zip(
        short, parse(world, short, 4, EVERYTHING, EVERY_MEANING, True), strict=True
    ):
        every = Twin(world.design, world.params, world.sentence(index)).enumerate()
        expected = {a: score for a, score in every if is_complete(world.derivation(index, a))}
        assert found
        assert [s for _, s, _ in found] == pytest.approx(
            [expected[a] for a, _, _ in found], abs=1e-4
        )
        assert {meaning(index, a) for a, _, _ in found} == {meaning(index, a) for a in expected}


def test_merging_drops_repeats_and_no_meaning():
    """Each word has only its gold supertag, so the beam holds every sequence."""
    world = copy.copy(sample_world())
    world.tokens = world.tagged.tokens(0.5, 1)
    chosen = np.flatnonzero((world.tokens.lengths > 5) & (world.tokens.lengths <= 8))[:24].tolist()
    plain, whole = (
        parse(world, chosen, 8, EVERYTHING, k, each)
        for k, each in [(EVERYTHING, False), (EVERY_MEANING, True)]
    )
    every = [
        [meaning(i, a) for a, _, ok in own if ok] for i, own in zip(chosen, plain, strict=True)
    ]
    kept = [[meaning(i, a) for a, _, _ in own] for i, own in zip(chosen, whole, strict=True)]
    assert list(map(set, kept)) == list(map(set, every))
    assert 0 < sum(map(len, kept)) < sum(map(len, every))


def test_spans_leave_just_the_parses_that_have_them(short):
    world, narrowed = sample_world(), 0
    free = parse(world, short, 4, EVERYTHING, EVERYTHING)

    def nodes(actions):
        built, starts, end = {}, [], 0
        for rule in (world.inventory.productions[a] for a in actions[:-1]):
            if not rule.children:
                starts, end = [*starts, end], end + 1
            elif len(rule.children) == 2:
                starts.pop()
            built.setdefault((starts[-1], end), []).append(rule)
        return {
            (span, c)
            for span, rules in built.items()
            for c in (None, *(r.parent for r in rules[-2:]))
        }

    for (start, end), category in sorted({n for a, *_ in free[0] for n in nodes(a)}, key=str):
        fitting = np.array([allowed(world.inventory, []) for _ in short])[:, None]
        fitting[0, 0] = [
            False,
            False,
            *(category in (None, c) for c in number_categories(world.inventory)),
        ]
        spans = Spans(np.int32([[start], [0], [0]]), np.int32([[end], [0], [0]]), fitting)
        found, *others = parse(world, short, 4, EVERYTHING, EVERYTHING, spans=spans)
        expected = {a for a, *_ in free[0] if ((start, end), category) in nodes(a)}
        assert {a for a, *_ in found} == expected
        assert list(map(len, others)) == list(map(len, free[1:]))
        narrowed += len(expected) < len(free[0])
    assert narrowed > 5


def test_padding_and_batch_neighbours_change_nothing():
    world = sample_world()
    chosen = np.flatnonzero(world.tokens.lengths <= 8)[:6].tolist()
    assert len(chosen) == 6
    longest = int(world.tokens.lengths.argmax())
    crowded = parse(world, [longest, *chosen], 16, beam=3, k=5, rows=9)[1:]
    for index, among_others in zip(chosen, crowded, strict=True):
        [alone] = parse(world, [index], 8, beam=3, k=5)
        assert [item[0] for item in alone] == [item[0] for item in among_others]
        np.testing.assert_allclose([x[1] for x in alone], [x[1] for x in among_others], atol=1e-5)
        twin = Twin(world.design, world.params, world.sentence(index))
        assert alone[0][1] == pytest.approx(twin.score(alone[0][0]), abs=1e-4)
