import itertools

import numpy as np
import pytest

from xccg.metrics.dependency_scores import Counts, scores
from xccg.metrics.significance import paired_bootstrap


def system(correct, size=10):
    return [Counts(gold=size, predicted=size, correct=c) for c in correct]


def test_a_system_does_not_differ_from_itself():
    counts = system([3, 9, 5])
    assert paired_bootstrap(counts, counts, samples=100) == (0, 0, 0, 1)
    assert paired_bootstrap([], []) == (0, 0, 0, 1)


def test_pairing_finds_a_small_steady_gain_among_very_unequal_sentences():
    correct = [0, 9, 2, 7] * 5
    result = paired_bootstrap(system(c + 1 for c in correct), system(correct), samples=999)
    assert result == pytest.approx((10, 10, 10, 2 / 1000))


def test_it_approaches_the_enumeration_of_every_resample():
    ours = [Counts(10, 8, 8), Counts(4, 5, 1), Counts(7, 7, 6), Counts(12, 11, 9)]
    theirs = [Counts(10, 10, 6), Counts(4, 4, 4), Counts(7, 5, 3), Counts(12, 12, 8)]
    exact = np.array(
        [
            scores(ours[i] for i in draw)["lf"] - scores(theirs[i] for i in draw)["lf"]
            for draw in itertools.product(range(4), repeat=4)
        ]
    )
    result = paired_bootstrap(ours, theirs)
    assert result.difference == pytest.approx(scores(ours)["lf"] - scores(theirs)["lf"])
    assert result.p_value == pytest.approx(2 * np.mean(exact <= 0), abs=0.03)
    assert np.quantile(exact, 0.015) <= result.low <= np.quantile(exact, 0.035)
    assert np.quantile(exact, 0.965) <= result.high <= np.quantile(exact, 0.985)
    swapped = paired_bootstrap(theirs, ours)
    assert swapped == pytest.approx((-result.difference, -result.high, -result.low, result.p_value))
