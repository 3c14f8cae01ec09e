import jax
import numpy as np
import pytest

from xccg.search.losses import diagnose, expected_f1, f1_score

SCORES = np.log([0.3, 0.1, 0.6])
F1 = np.array([1.0, 0.5, 0.0])
FOUND = np.array([True, True, False])


def test_f1_from_counts_is_one_when_both_sets_are_empty():
    np.testing.assert_allclose(f1_score(np.array([2, 0]), np.array([3, 0]), np.array(5)), [0.5, 0])
    assert f1_score(np.array(0), np.array(0), np.array(0)) == 1


def test_f_beta_weighs_recall_beta_times_as_much():
    precision, recall = 2 / 3, 2 / 5
    f2 = f1_score(np.array(2), np.array(3), np.array(5), beta=2.0)
    assert f2 == pytest.approx(5 * precision * recall / (4 * precision + recall))
    assert f1_score(np.array([2, 0]), np.array([4, 0]), np.array(5), 0.0).tolist() == [0.5, 0]


def test_expected_f1_renormalises_over_what_was_found():
    value, gradient = jax.value_and_grad(expected_f1)(SCORES, F1, FOUND)
    assert value == pytest.approx(0.875)
    np.testing.assert_allclose(gradient, [0.75 * 0.125, 0.25 * -0.375, 0], atol=1e-6)


def test_diagnostics_ignore_empty_entries():
    entropy = -(0.75 * np.log(0.75) + 0.25 * np.log(0.25))
    expected = {"oracle_f1": 1, "entropy": entropy, "varied": 1, "list_size": 2}
    assert jax.tree.map(float, diagnose(SCORES, F1, FOUND)) == pytest.approx(expected, abs=1e-5)
    assert not diagnose(SCORES, np.array([0.5, 0.5, 1.0]), FOUND)["varied"]
