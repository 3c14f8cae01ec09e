import dataclasses
import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from xccg.errors import InputError, XccgError
from xccg.search.objective import Loss
from xccg.training.loop import Stage, fit
from xccg.training.optimiser import Schedule

SCHEDULE = Schedule(learning_rate=0.1, patience=0, average=0.5)


def squared_error(params, batch, key):
    noisy = batch + 0.1 * jax.random.normal(key)
    return Loss((params["w"][0] - noisy) ** 2, jnp.ones_like(batch), {})


def stage(scores=None, targets=(1.0, 2.0, 3.0), seen=None):
    """Fits a mean. Dev scores are the weight itself, or else taken in turn from `scores`."""
    scores = scores and iter(scores)

    def evaluate(params):
        if seen is not None:
            seen.append(float(params["w"][0]))
        return {"score": next(scores) if scores else float(params["w"][0])}

    return Stage(
        name="mean",
        params={"w": np.zeros(1, np.float32)},
        objective=jax.tree_util.Partial(squared_error),
        plan=lambda rng: rng.permutation(targets),
        batch=lambda target: np.full(2, target, np.float32),
        evaluate=evaluate,
    )


def saved(directory):
    return sorted(int(path.name) for path in directory.iterdir() if path.name.isdigit())


def test_it_keeps_the_latest_and_the_best_and_returns_the_best(tmp_path):
    seen = []
    params = fit(stage([1, 5, 2, 3], seen=seen), SCHEDULE, tmp_path, seed=0, epochs=4)
    assert saved(tmp_path) == [2, 4]
    assert params["w"][0] == seen[1] != seen[3]
    records = map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines())
    assert [record["dev"]["score"] for record in records] == [1, 5, 2, 3]


def test_a_resumed_run_equals_an_unbroken_one_and_a_finished_one_is_not_redone(tmp_path):
    unbroken = fit(stage(), SCHEDULE, tmp_path / "a", seed=0, epochs=3)
    assert fit(stage(), SCHEDULE, tmp_path / "b", seed=0, epochs=1)["w"] != unbroken["w"]
    assert fit(stage(), SCHEDULE, tmp_path / "b", seed=0, epochs=3)["w"] == unbroken["w"]
    assert fit(stage(), SCHEDULE, tmp_path / "c", seed=1, epochs=3)["w"] != unbroken["w"]
    seen = []
    assert fit(stage(seen=seen), SCHEDULE, tmp_path / "b", seed=0, epochs=3)["w"] == unbroken["w"]
    assert not seen


def test_patience_stops_a_run_for_good(tmp_path):
    schedule = dataclasses.replace(SCHEDULE, patience=2)
    for _ in range(2):
        fit(stage([3, 3, 2, 9, 9]), schedule, tmp_path, seed=0, epochs=5)
        assert saved(tmp_path) == [1, 3]


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_checkpoint(tmp_path):
    good = fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)
    with pytest.raises(
        XccgError, match=r"epoch 2, batch 1: the loss is not finite; epoch 1 is kept"
    ):
        fit(stage(targets=[np.nan]), SCHEDULE, tmp_path, seed=0, epochs=2)
    assert fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)["w"] == good["w"]


def test_a_damaged_checkpoint_is_named(tmp_path):
    fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)
    for path in (tmp_path / "1" / "default").rglob("*"):
        if path.is_file():
            path.write_bytes(b"half")
    with pytest.raises(InputError, match="1: damaged checkpoint"):
        fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=2)


def test_online_sgd_steps_by_the_summed_gradient(tmp_path):
    online = Schedule(batch_words=1, optimiser="sgd", learning_rate=0.01, clip=0, average=0)
    params = fit(stage(targets=[1000.0]), online, tmp_path, seed=0, epochs=1)
    assert params["w"][0] == pytest.approx(0.01 * 2 * 2 * 1000, rel=1e-3)


def test_a_frozen_stage_takes_no_more_epochs(tmp_path):
    first = fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)
    assert fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=3, frozen=True)["w"] == first["w"]
    assert saved(tmp_path) == [1]


def test_an_epoch_without_batches_is_an_error(tmp_path):
    empty = dataclasses.replace(stage(), plan=lambda rng: [])
    with pytest.raises(XccgError, match="no training sentence is left"):
        fit(empty, SCHEDULE, tmp_path, seed=0, epochs=1)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_lost_dev_scores_never_give_untrained_weights(tmp_path, damage):
    fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)
    damage(tmp_path / "1" / "metrics" / "metrics")
    with pytest.raises(InputError, match="damaged checkpoint"):
        fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)
