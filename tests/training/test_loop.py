import dataclasses
import functools
import itertools
import json
import os
import resource
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from xccg.errors import InputError, XccgError
from xccg.search.objective import Loss
from xccg.training.checkpoints import has_checkpoint
from xccg.training.loop import Stage, fit
from xccg.training.optimiser import Schedule
from xccg.training.termination import Termination, side_by_side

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
        from_scratch=True,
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


@pytest.mark.parametrize(("scores", "best"), [([5, 4, 4], 0), ([5, 5, 4, 4], 1)])
def test_the_start_competes_with_the_epochs(tmp_path, scores, best):
    seen, schedule = [], dataclasses.replace(SCHEDULE, patience=2)
    trained = dataclasses.replace(stage(scores, seen=seen), from_scratch=False)
    for _ in range(2):
        assert fit(trained, schedule, tmp_path, seed=0, epochs=9)["w"][0] == seen[best]
    assert len(set(seen)) == len(scores)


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
    with pytest.raises(XccgError, match="no training sentence is short enough"):
        fit(empty, SCHEDULE, tmp_path, seed=0, epochs=1)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_lost_dev_scores_never_give_untrained_weights(tmp_path, damage):
    fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)
    damage(tmp_path / "1" / "metrics" / "metrics")
    with pytest.raises(InputError, match="damaged checkpoint"):
        fit(stage(), SCHEDULE, tmp_path, seed=0, epochs=1)


def logged(directory):
    records = map(json.loads, (directory / "metrics.jsonl").read_text().splitlines())
    return [(record["epoch"], record["train"], record["dev"]) for record in records]


def terminated(directory, part, call, epochs=2):
    """Runs with SIGTERM arriving in that call of the stage's `batch` or `evaluate`."""
    plain, calls = stage(), itertools.count(1)

    def signalling(argument):
        if next(calls) == call:
            signal.raise_signal(signal.SIGTERM)
        return getattr(plain, part)(argument)

    with pytest.raises(SystemExit, match="143"):
        fit(dataclasses.replace(plain, **{part: signalling}), SCHEDULE, directory, 0, epochs)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize(
    ("stops", "batches_left"),
    [
        ([("batch", 1)], 6),
        ([("batch", 2), ("batch", 1), ("batch", 2)], 4),
        ([("batch", 6)], 1),
        ([("evaluate", 1)], 3),
        ([("evaluate", 2)], 0),
    ],
)
def test_sigterm_saves_and_the_resumed_run_equals_an_unbroken_one(tmp_path, stops, batches_left):
    unbroken = fit(stage(), SCHEDULE, tmp_path / "a", seed=0, epochs=2)
    for stop in stops:
        terminated(tmp_path / "b", *stop)
    assert has_checkpoint(tmp_path / "b")

    built = []
    counting = dataclasses.replace(stage(), batch=lambda x: built.append(x) or stage().batch(x))
    assert fit(counting, SCHEDULE, tmp_path / "b", seed=0, epochs=2)["w"] == unbroken["w"]
    assert len(built) == batches_left
    assert logged(tmp_path / "b") == logged(tmp_path / "a")
    assert not list((tmp_path / "b").glob("part-*"))


def test_a_stopped_stage_names_no_best_epoch(tmp_path, caplog):
    caplog.set_level("INFO", "xccg")
    terminated(tmp_path, "batch", 6)
    assert "stopped in epoch 2" in caplog.records[-1].message


ONE_DEVICE = pytest.mark.skipif(jax.device_count() > 1, reason="several devices take turns")


@ONE_DEVICE
def test_stages_side_by_side_equal_those_in_turn_and_all_save_on_sigterm(tmp_path):
    def jobs(folder, change=lambda stage: stage):
        stages = (change(stage(targets=(1.0, 2.0, last))) for last in (3.0, 5.0, 8.0))
        return [
            functools.partial(fit, each, SCHEDULE, tmp_path / folder / str(i), seed=0, epochs=2)
            for i, each in enumerate(stages)
        ]

    def terminate(target):
        if together.wait() == 0:
            os.kill(os.getpid(), signal.SIGTERM)
        while not Termination().requested():
            time.sleep(0.01)
        return stage().batch(target)

    together = threading.Barrier(3, timeout=60)
    with pytest.raises(SystemExit, match="143"):
        side_by_side(jobs("threads", lambda each: dataclasses.replace(each, batch=terminate)))
    assert all(has_checkpoint(tmp_path / "threads" / str(i)) for i in range(3))
    assert side_by_side(jobs("threads")) == [job() for job in jobs("alone")]


@ONE_DEVICE
def test_a_fault_stops_the_stages_beside_it_and_is_what_is_raised(tmp_path):
    endless = functools.partial(fit, stage(), SCHEDULE, tmp_path, seed=0, epochs=10_000)
    with pytest.raises(ZeroDivisionError):
        side_by_side([endless, lambda: 1 / 0])
    assert not Termination().requested()


# The writes that Orbax had begun may report to its event loop after the failure has closed it.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_save_with_no_room_is_reported_and_the_run_resumes(tmp_path):
    ballast = np.random.default_rng(0).normal(size=200_000).astype(np.float32)
    large = dataclasses.replace(stage(), params=stage().params | {"ballast": ballast})
    unbroken = fit(large, SCHEDULE, tmp_path / "a", seed=0, epochs=2)
    fit(large, SCHEDULE, tmp_path / "b", seed=0, epochs=1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot save a checkpoint: File too large; earlier"):
            fit(large, SCHEDULE, tmp_path / "b", seed=0, epochs=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saved(tmp_path / "b") == [1]
    assert fit(large, SCHEDULE, tmp_path / "b", seed=0, epochs=2)["w"] == unbroken["w"]
    assert logged(tmp_path / "b") == logged(tmp_path / "a")


@pytest.mark.parametrize("lost", ["default", "metrics", "commit_success.txt", "*"])
def test_a_kill_while_an_old_checkpoint_is_removed_does_no_harm(tmp_path, lost):
    unbroken = fit(stage(), SCHEDULE, tmp_path / "a", seed=0, epochs=3)
    fit(stage(), SCHEDULE, tmp_path / "b", seed=0, epochs=1)
    old = shutil.copytree(tmp_path / "b" / "1", tmp_path / "old")
    fit(stage(), SCHEDULE, tmp_path / "b", seed=0, epochs=2)
    for path in list(old.glob(lost)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    old.rename(tmp_path / "b" / "1")
    assert fit(stage(), SCHEDULE, tmp_path / "b", seed=0, epochs=3)["w"] == unbroken["w"]


def test_tensorboard_reads_each_epoch_once_after_a_resume(tmp_path, monkeypatch):
    reader = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "tensorboard", None)
        fit(stage([1]), SCHEDULE, tmp_path, seed=0, epochs=1)
    assert not list(tmp_path.glob("events*"))
    fit(stage([0]), SCHEDULE, tmp_path, seed=0, epochs=2)
    # As if killed after logging the second epoch and before saving it.
    shutil.rmtree(tmp_path / "2")
    with (tmp_path / "metrics.jsonl").open("a") as metrics:
        metrics.write('{"epoch": 3, "sec')
    fit(stage([2, 3]), SCHEDULE, tmp_path, seed=0, epochs=3)

    events = reader.EventAccumulator(str(tmp_path), purge_orphaned_data=False).Reload()
    assert [(e.step, e.value) for e in events.Scalars("dev/score")] == [(1, 1), (2, 2), (3, 3)]
    losses = [train["loss"] for _, train, _ in logged(tmp_path)]
    assert [e.value for e in events.Scalars("train/loss")] == pytest.approx(losses)


@pytest.mark.parametrize("part", ["default", "metrics"])
def test_a_damaged_latest_checkpoint_gives_way_to_an_older_one(tmp_path, part, caplog):
    unbroken = fit(stage([2, 1, 3]), SCHEDULE, tmp_path / "a", seed=0, epochs=3)
    fit(stage([2, 1]), SCHEDULE, tmp_path / "b", seed=0, epochs=2)
    for path in filter(Path.is_file, (tmp_path / "b" / "2" / part).rglob("*")):
        path.write_bytes(b"half")
    assert fit(stage([1, 3]), SCHEDULE, tmp_path / "b", seed=0, epochs=3)["w"] == unbroken["w"]
    assert "going back to" in caplog.text
    assert (tmp_path / "b" / ".damaged-2").is_dir()


@pytest.mark.parametrize("name", ["lr[0.1]", "a*b?"])
def test_a_path_is_not_taken_for_a_pattern(tmp_path, name):
    unbroken = fit(stage(), SCHEDULE, tmp_path / "plain", seed=0, epochs=2)
    terminated(tmp_path / name / "stage", "batch", 5)
    assert fit(stage(), SCHEDULE, tmp_path / name / "stage", seed=0, epochs=2)["w"] == unbroken["w"]


def test_a_checkpoint_with_other_weights_is_not_resumed(tmp_path):
    fit(stage(), SCHEDULE, tmp_path, epochs=1)
    grown = dataclasses.replace(stage(), params=stage().params | {"new": np.zeros(1, "f")})
    with pytest.raises(InputError, match="1: lacks the weight new"):
        fit(grown, SCHEDULE, tmp_path, epochs=2)
