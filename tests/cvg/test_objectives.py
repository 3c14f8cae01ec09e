import jax
import jax.numpy as jnp
import numpy as np
import pytest

from xccg.cvg.batch import ABSENT
from xccg.cvg.objectives import Candidates, RerankingLoss
from xccg.cvg.scorer import Scorer, ScorerShape

# Two candidates with 2 and 1 wrong brackets, a place of padding, and the gold tree.
TREES = Candidates(
    root=np.array([5, 6, ABSENT, 7]),
    base_score=np.zeros(4),
    correct=np.array([2, 3, 0, 4]),
    predicted=np.array([4, 4, 0, 4]),
)


def loss(kind, scores, trees=TREES, scale=1.0, soft=False):
    objective = RerankingLoss(Scorer(ScorerShape(), 2, 2, 1), kind, 0.0, 1.0, 0.1, scale, soft)
    return objective.list_loss(jnp.asarray(scores), trees)


@pytest.mark.parametrize(
    ("kind", "scores", "expected"),
    [
        ("gold", [1.0, 1.05, 99.0, 0.5], 1.0 + 0.2 - 0.5),
        ("gold", [1.0, 1.05, 99.0, 1.1], 1.0 + 0.2 - 1.1),
        ("gold", [1.0, 1.05, 99.0, 1.3], 0.0),
        ("oracle", [1.0, 1.05, 99.0, 99.0], 1.0 + 0.2 - 1.05),
        ("oracle", [1.0, 1.3, 99.0, 99.0], 0.0),
        ("expected_f1", [0.0, np.log(3), 99.0, 99.0], -(0.25 * 0.5 + 0.75 * 0.75)),
    ],
)
def test_losses_on_a_list_worked_out_on_paper(kind, scores, expected):
    assert loss(kind, scores) == pytest.approx(expected, abs=1e-6)


def test_the_scale_sharpens_the_list_of_expected_f1():
    scores = [0.0, np.log(3) / 2, 99.0, 99.0]
    assert loss("expected_f1", scores, scale=2.0) == pytest.approx(-(0.25 * 0.5 + 0.75 * 0.75))


def test_the_margin_raises_the_gold_tree_and_lowers_its_best_rival():
    gradient = jax.grad(lambda scores: loss("gold", scores))(jnp.array([1.0, 1.05, 99.0, 0.5]))
    assert gradient.tolist() == [1, 0, 0, -1]


@pytest.mark.parametrize("kind", ["gold", "oracle", "expected_f1"])
def test_a_row_of_padding_has_a_finite_gradient(kind):
    empty = Candidates(*np.zeros((4, 4), int))
    assert np.isfinite(jax.grad(lambda scores: loss(kind, scores, empty))(jnp.zeros(4))).all()


def test_the_soft_margin_counts_every_rival_and_no_padding():
    found = loss("oracle", [1.0, 1.05, 99.0, 99.0], soft=True)
    assert found == pytest.approx(np.logaddexp(1.0 + 0.2, 1.05) - 1.05, abs=1e-5)
