import itertools

import numpy as np
import pytest

from xccg.metrics.dependency_scores import Counts, scores
from xccg.metrics.significance import compare, paired_bootstrap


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


def alike(*correct):
    """A run for each number, in which every sentence scores the same."""
    return [system([each] * 3, size=100) for each in correct]


def test_where_only_seeds_differ_it_is_student_s_paired_test():
    result = compare(alike(61, 74, 83, 96), alike(60, 70, 80, 90))
    error = np.std([1, 4, 3, 6], ddof=1) / 2
    reach = 3.182 * error  # The 97.5% point of t with three degrees of freedom.
    assert result[:3] == pytest.approx((3.5, 3.5 - reach, 3.5 + reach), abs=0.25)
    assert result.p_value == pytest.approx(0.044, abs=0.01)


def test_the_seeds_of_either_side_count_if_they_cannot_be_paired():
    reach = 4.303 * 2 / np.sqrt(3)  # The 97.5% point with two degrees, times the standard error.
    several, fixed = alike(58, 60, 62), alike(57)
    assert compare(several, fixed)[:3] == pytest.approx((3, 3 - reach, 3 + reach), abs=0.4)
    assert compare(fixed, several)[:3] == pytest.approx((-3, -3 - reach, -3 + reach), abs=0.4)


@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (3, 2)])
@pytest.mark.parametrize(("by_seed", "by_sentence"), [(4, 1), (0.1, 10)])
def test_equal_systems_seldom_differ_and_the_interval_agrees(seeds, by_seed, by_sentence):
    rng = np.random.default_rng(0)

    def runs(count):
        noise = rng.normal(0, by_seed, (count, 1)) + rng.normal(0, 1, (count, 30))
        return [system(row, size=100) for row in 50 + rng.normal(0, by_sentence, 30) + noise]

    results = [compare(*map(runs, seeds), samples=199, seed=trial) for trial in range(100)]
    assert sum(each.p_value < 0.05 for each in results) <= 10
    clear = (each for each in results if abs(each.p_value - 0.05) > 0.015)
    assert all((each.p_value < 0.05) == (each.low * each.high > 0) for each in clear)
