"""The one training loop, which every stage of every model runs."""

import json
import logging
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jaxtyping import PyTree
from tqdm import tqdm

from xccg.errors import InputError, XccgError
from xccg.training.checkpoints import Checkpoints
from xccg.training.optimiser import Objective, Schedule, TrainState, differentiate, start, update

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """What a model hands to the loop."""

    name: str
    params: PyTree
    objective: Objective
    plan: Callable[[np.random.Generator], Sequence[Any]]
    """Draws one epoch's batches, as cheap descriptions."""
    batch: Callable[[Any], PyTree]
    """Builds a batch from its description."""
    evaluate: Callable[[PyTree], dict[str, float]]
    """Scores weights on dev. The first figure decides which epoch is best."""


def fit(
    stage: Stage, schedule: Schedule, directory: Path, seed: int, epochs: int, frozen: bool = False
) -> PyTree:
    """Trains up to `epochs`, resuming from `directory`, and returns the best weights on dev.

    An epoch depends only on the seed and on the checkpoint before it, so a run that is killed and
    resumed ends with the same weights as an unbroken one. A `frozen` stage is only loaded.
    """
    state = start(schedule, stage.params)
    with Checkpoints(directory) as checkpoints:
        done = checkpoints.latest or 0

        def converged() -> bool:
            return 0 < schedule.patience <= (checkpoints.latest or 0) - (checkpoints.best or 0)

        if frozen and not done:
            raise InputError(directory, "is empty, but later stages were built on it; remove them")
        if done >= epochs or converged():
            _log.info("%s: already finished", stage.name)
        elif frozen:
            message = "%s: stays at %d of %d epochs, since later stages were built on it"
            _log.warning(message, stage.name, done, epochs)
        elif done:
            _log.info("%s: resuming after epoch %d", stage.name, done)
            state = checkpoints.restore(done, state)

        while done < epochs and not converged() and not frozen:
            done, began = done + 1, time.monotonic()
            state, statistics, steady = _epoch(stage, schedule, state, seed, done)
            scores = stage.evaluate(state.averaged)
            seconds = time.monotonic() - began
            record = {"epoch": done, "seconds": seconds, "train": statistics, "dev": scores}
            with (directory / "metrics.jsonl").open("a") as metrics:
                print(json.dumps(record), file=metrics)
            checkpoints.save(done, state, next(iter(scores.values())))
            _log.info(
                "%s: epoch %d/%d, %s; dev %s; %s, about %s left",
                *(stage.name, done, epochs, _figures(statistics, 3), _figures(scores, 2)),
                *(tqdm.format_interval(s) for s in (seconds, steady * (epochs - done))),
            )
        best = checkpoints.best
        return stage.params if best is None else checkpoints.restore(best, state).averaged


def _epoch(
    stage: Stage, schedule: Schedule, state: TrainState, seed: int, epoch: int
) -> tuple[TrainState, dict[str, float], float]:
    """The new state, mean statistics, and the seconds that it would take without compiling."""
    rng = np.random.default_rng([seed, zlib.crc32(stage.name.encode()), epoch])
    key = jax.random.key(rng.integers(2**31))
    if not (plans := list(stage.plan(rng))):
        raise XccgError(f"{stage.name}: no training sentence is left; raise its max_words")
    losses, clock = [], [time.monotonic()]
    finite: list[jax.Array] = []

    def check(index: int) -> None:
        if not finite[index]:
            kept = f"epoch {epoch - 1} is kept" if epoch > 1 else "there is no checkpoint yet"
            raise XccgError(
                f"{stage.name}: epoch {epoch}, batch {index + 1}: the loss is not finite; {kept}"
            )

    progress = tqdm(plans, f"{stage.name} epoch {epoch}", leave=False, disable=None)
    for index, plan in enumerate(progress):
        rate = schedule.rate(epoch - 1 + index / len(plans))
        step_key = jax.random.fold_in(key, index)
        gradient, loss = differentiate(stage.objective, state.params, stage.batch(plan), step_key)
        state, is_finite = update(schedule, state, gradient, loss, rate)
        losses.append(loss)
        finite.append(is_finite)
        if index:
            check(index - 1)  # One step behind, so that the device never waits for the host.
        clock.append(time.monotonic())
    check(len(losses) - 1)

    total = jax.tree.map(lambda *values: float(np.sum(values)), *jax.device_get(losses))
    sums = {"loss": total.total, **total.statistics}
    means = {name: value / max(total.decisions, 1) for name, value in sums.items()}
    return state, means, float(np.median(np.diff(clock))) * len(plans)


def _figures(figures: dict[str, float], digits: int) -> str:
    return ", ".join(f"{name} {value:.{digits}f}" for name, value in figures.items())
