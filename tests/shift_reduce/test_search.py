import jax
import numpy as np
import pytest

from tests.shift_reduce.twin import Twin
from tests.shift_reduce.world import sample_world
from xccg.grammar.derivation import is_complete
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.batched import decode
from xccg.training.batching import Plan

EVERYTHING = 768


def parse(world, sentences, width, beam, k, whole=False, rows=None, urgency=0.0):
    tokens = world.tokens.pad(Plan(np.array(sentences), rows or len(sentences), width))
    batch = jax.device_get(decode(world.parser, world.params, tokens, beam, k, whole, urgency))
    return [
        [(tuple(a[a != NO_STEP]), s, c) for a, s, c, found in zip(*parses, strict=True) if found]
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


def test_whole_decoding_keeps_just_the_complete_parses(short):
    world = sample_world()
    plain, whole = (
        parse(world, short, 4, EVERYTHING, EVERYTHING, whole) for whole in (False, True)
    )
    assert all(whole)
    assert whole == [[item for item in found if item[2]] for found in plain]


def test_urgency_changes_no_score(short):
    calm, urgent = (
        parse(sample_world(), short, 4, EVERYTHING, EVERYTHING, urgency=u) for u in (0.0, 3.0)
    )
    for before, after in zip(calm, urgent, strict=True):
        assert {a: s for a, s, _ in after} == pytest.approx({a: s for a, s, _ in before}, abs=1e-4)


def test_urgency_leaves_fewer_fragments_in_a_narrow_beam():
    world = sample_world()

    def actions(urgency):
        lists = parse(world, range(9), 16, beam=3, k=5, urgency=urgency)
        return [world.inventory.productions[a] for best, *_ in lists for a in best[0][:-1]]

    calm, urgent = (sum(len(p.children) == 2 for p in actions(u)) for u in (0.0, 10.0))
    assert urgent > calm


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
