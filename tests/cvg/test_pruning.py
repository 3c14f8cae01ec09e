import numpy as np
import pytest

from xccg.constituency.model import Weighting
from xccg.cvg.pruning import likely_spans, outside, reopened


@pytest.mark.parametrize(("words", "tags"), [(1, 1), (2, 2), (5, 3), (9, 20)])
def test_the_outside_estimate_is_the_best_of_a_neighbour_s_three_likeliest_tags(words, tags):
    rng = np.random.default_rng(tags)
    affinity = rng.normal(size=(2, tags + 1, 11)).astype(np.float32)
    scores = rng.normal(size=(words, tags)).astype(np.float32)
    likeliest = np.argsort(-scores, axis=1)[:, :3]
    weights = np.take_along_axis(scores, likeliest, axis=1)[:, :, None]
    before, after = ((side[likeliest] + weights).max(1) for side in affinity)
    found = outside(affinity, scores)
    np.testing.assert_allclose(found[0], np.vstack([affinity[0, -1], before]), atol=1e-5)
    np.testing.assert_allclose(found[1], np.vstack([after, affinity[1, -1]]), atol=1e-5)


def test_a_span_is_open_if_any_of_its_classes_is_above_the_floor():
    odds = np.full((4, 4, 3), -9.0)
    odds[0, 2, 1] = odds[1, 3, 2] = odds[3, 0, 0] = -1
    assert np.argwhere(likely_spans(odds, -2)).tolist() == [[0, 2], [1, 3]]


def test_an_unsure_guide_opens_only_its_likeliest_spans_unless_there_is_no_floor():
    odds = np.random.default_rng(0).normal(size=(60, 60, 1))
    spans = np.triu(np.ones((60, 60), bool), k=1)
    is_open = likely_spans(odds, -10)
    assert is_open.sum() == 8 * 60
    assert odds[is_open].min() > odds[spans & ~is_open].max()
    assert (likely_spans(odds, -np.inf) == spans).all()


def test_a_second_search_has_every_span_of_a_short_sentence_and_few_of_a_long_one():
    assert reopened(np.zeros((25, 25), bool)).all()
    first = np.zeros((150, 150), bool)
    first[20, 120] = True
    second = np.triu(reopened(first))
    assert second[20, 120] and second[0].all() and second[:, -1].all()
    assert second.sum() < 15 * 150


@pytest.mark.parametrize("seed", range(20))
def test_the_best_tree_is_the_same_wherever_past_the_gap_its_list_ends(seed):
    rng, weighting = np.random.default_rng(seed), Weighting(base=0.5, gap=1.0)
    base, network = -np.sort(rng.exponential(8, size=30)), 3 * rng.normal(size=30)
    near = np.count_nonzero(0.5 * (base[0] - base) <= 1.0)
    best = np.argmax((network + 0.5 * base)[:near])
    for size in range(near, 31):
        assert np.argmax(weighting.total(network[:size], base[:size])) == best
