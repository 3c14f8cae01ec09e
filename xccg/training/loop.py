"""The one training loop, which every stage of every model runs."""

import logging
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import PyTree
from tqdm import tqdm

from xccg.errors import InputError, XccgError
from xccg.search.objective import Loss
from xccg.training import history
from xccg.training.checkpoints import Checkpoints, Progress, discard_damaged, has_checkpoint
from xccg.training.online import BLOCK, blocks, is_online, update_block
from xccg.training.optimiser import (
    Objective,
    Schedule,
    TrainState,
    differentiate_in_threads,
    rates,
    start,
    update,
)
from xccg.training.sharding import barrier, distribute, fitting, is_leader, localise, replicate
from xccg.training.termination import Termination

_POLLED = 16
"""Hosts ask each other about SIGTERM once in so many batches, since all wait for the answer."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """One stage of training, with its weights, its loss and its data. `fit` trains it.

    Attributes:
        name: The stage's name in the log.
        params: The weights to start from.
        objective: A JAX function from the weights, a batch and a random key to a `Loss`.
        plan: A function from a NumPy random generator to the batches of one epoch. It returns a
            cheap description of each batch, such as the indices of its examples.
        batch: A function that builds a batch's arrays from its description alone. A resumed epoch
            does not call it for the batches that are already done.
        evaluate: A function from weights to a dictionary of dev scores. The epoch in which the
            first score is highest is the best.
        from_scratch: Whether the starting weights are random. If so, they are not scored, and `fit`
            never returns them as the best.
        words: A function from a batch to the ids that it looks up in the `WordEmbedding` named
            `word`. It is optional, and only makes online SGD faster.

    Examples:
        This stage learns the mean of some numbers:

        >>> numbers = np.array([1.0, 2.0, 3.0, 6.0])
        >>> stage = Stage(
        ...     name="mean",
        ...     params={"mean": jnp.zeros(())},
        ...     objective=squared_error,
        ...     plan=lambda rng: [rng.permutation(4)],
        ...     batch=lambda rows: numbers[rows],
        ...     evaluate=lambda params: {"closeness": -abs(float(params["mean"]) - 3)},
        ... )
    """

    name: str
    params: PyTree
    objective: Objective
    plan: Callable[[np.random.Generator], Sequence[Any]]
    batch: Callable[[Any], PyTree]
    evaluate: Callable[[PyTree], dict[str, float]]
    from_scratch: bool = False
    words: Callable[[PyTree], Any] | None = None


def fit(
    stage: Stage,
    schedule: Schedule,
    directory: str | Path,
    seed: int = 0,
    epochs: int | None = None,
    frozen: bool = False,
    keep_all: bool = False,
) -> PyTree:
    """Trains a stage, or resumes it from its checkpoints.

    An epoch depends only on the seed and on the checkpoint before it. A run that is killed and
    resumed therefore ends with the same weights as an unbroken run. Training uses every device, and
    all processes evaluate together.

    Args:
        stage: What to train.
        schedule: The number of epochs and the optimiser's settings.
        directory: Where to keep the checkpoints and the log. They hold no record of your code or
            data, so give a new directory when those change.
        seed: Fixes the batches and the objective's random keys.
        epochs: The epoch after which to stop. The default is the schedule's last.
        frozen: Whether to load the stored result without training further, because later stages
            were built on it.
        keep_all: Whether to keep the checkpoint of every epoch. By default, only the best and the
            latest are kept.

    Returns:
        The weights that score best on dev. They are the starting weights if no epoch beat those.

    Raises:
        XccgError: The loss is not finite, or a checkpoint cannot be read or saved.
        SystemExit: The process received SIGTERM. Its progress within the epoch has been saved.

    Examples:
        >>> print(f"{fit(stage, schedule, 'runs/mean')['mean']:.1f}")
        3.0
    """
    directory, epochs = Path(directory), schedule.epochs if epochs is None else epochs
    state = start(schedule, stage.params)
    if not frozen:
        discard_damaged(directory)
        barrier("checkpoints read")
    with Termination() as termination, Checkpoints(directory, keep_all) as checkpoints:
        done = checkpoints.latest or 0
        if epochs and not frozen and not has_checkpoint(directory):
            _score_start(stage, directory)
        first = history.start_score(directory)

        def converged() -> bool:
            return 0 < schedule.patience <= (checkpoints.latest or 0) - checkpoints.best(first)

        if frozen and not done:
            raise InputError(
                directory, "is empty, but later stages were built on it; remove those stages"
            )
        if done >= epochs or converged():
            _log.info("%s: already finished", stage.name)
        elif frozen:
            message = "%s: stays at %d of %d epochs, since later stages were built on it"
            _log.warning(message, stage.name, done, epochs)
        else:
            history.rewind(directory, done)
            if done:
                _log.info("%s: resuming after epoch %d", stage.name, done)
                state = checkpoints.restore(done, state)

        while done < epochs and not converged() and not frozen:
            done += 1
            state, progress = checkpoints.restore_partial(done, state)
            with fitting(f"{stage.name.rpartition('-')[2]}.batch_words"):
                state, progress, steady = _epoch(
                    stage, schedule, state, progress, seed, done, termination.requested
                )
            if steady is None:
                checkpoints.save_partial(done, state, progress)
                message = "%s: stopped in epoch %d and saved after batch %d; run again to resume"
                _log.warning(message, stage.name, done, progress.batches)
                break
            began, scores = time.monotonic(), stage.evaluate(state.averaged)
            seconds = progress.seconds + time.monotonic() - began
            means = {key: x / max(progress.decisions, 1) for key, x in progress.sums.items()}
            record = {"epoch": done, "seconds": seconds, "train": means, "dev": scores}
            history.append(directory, record)
            checkpoints.save(done, state, next(iter(scores.values())))
            _log.info(
                "%s: epoch %d/%d, %s; dev %s; %s, about %s left",
                *(stage.name, done, epochs, _figures(means, 3), _figures(scores, 2)),
                *(tqdm.format_interval(s) for s in (seconds, steady * (epochs - done))),
            )
            if termination.requested():
                break
        else:  # A stopped stage has no result yet, and exits as it leaves the block.
            if best := checkpoints.best(first):
                _log.info("%s: epoch %d is best on dev", stage.name, best)
                return checkpoints.restore(best, state).averaged
            if checkpoints.latest:
                message = "%s: no epoch beat the starting weights on dev, so those are kept"
                _log.warning(message, stage.name)
        return stage.params


def _score_start(stage: Stage, directory: Path) -> None:
    scores = None if stage.from_scratch else stage.evaluate(stage.params)
    if scores:
        _log.info("%s: start, dev %s", stage.name, _figures(scores, 2))
    history.write_start(directory, scores)
    barrier("start scored")


class _Outcome(NamedTuple):
    state: TrainState
    progress: Progress
    steady: float | None
    """The seconds that the epoch would take without compiling, or None if it was broken off."""


def _epoch(
    stage: Stage,
    schedule: Schedule,
    state: TrainState,
    before: Progress,
    seed: int,
    epoch: int,
    must_stop: Callable[[], bool],
) -> _Outcome:
    """Runs the batches that `before` has not."""
    clock = [time.monotonic()]
    rng = np.random.default_rng([seed, zlib.crc32(stage.name.encode()), epoch])
    key = jax.random.key(rng.integers(2**31))
    if not (plans := list(stage.plan(rng))):
        raise XccgError(
            f"{stage.name}: no training sentence is short enough; raise the stage's max_words"
        )
    if before.batches:
        _log.info("%s: resuming epoch %d after batch %d", stage.name, epoch, before.batches)
    state, rate = replicate(state), rates(schedule, epoch - 1 + np.arange(len(plans)) / len(plans))
    is_plain = jax.tree_util.all_leaves([stage.objective])
    objective = replicate(jax.tree_util.Partial(stage.objective) if is_plain else stage.objective)
    block = stage.words and is_online(schedule) and blocks(plans, stage.batch, stage.words)
    stride, done = BLOCK if block else 1, before.batches
    losses: list[Loss] = []
    finite: dict[int, jax.Array] = {}

    def check(index: int) -> None:
        if not np.all(each := finite.pop(index, True)):
            kept = f"epoch {epoch - 1} is kept" if epoch > 1 else "there is no checkpoint yet"
            place = f"{stage.name}: epoch {epoch}, batch {index + np.argmin(each) + 1}"
            raise XccgError(f"{place}: the loss is not finite; {kept}")

    title, hidden = f"{stage.name} epoch {epoch}", None if is_leader() else True
    with tqdm(None, title, len(plans), leave=False, disable=hidden, initial=done) as bar:
        for index in range(done, len(plans), stride):
            batch = block(index, rate) if block else distribute(stage.batch(plans[index]))
            if (jax.process_count() == 1 or index % _POLLED == 0) and must_stop():
                break
            if block:
                state, loss, finite[index] = update_block(schedule, objective, state, batch, key)
            else:
                step_key = jax.random.fold_in(key, index)
                gradient, loss = differentiate_in_threads(
                    objective, state.params, batch, step_key, schedule.threads
                )
                state, finite[index] = update(schedule, state, gradient, loss, rate[index])
            losses.append(loss)
            done = min(index + stride, len(plans))
            _log.debug("%s: epoch %d, batch %d of %d", stage.name, epoch, done, len(plans))
            check(index - stride)  # One step behind, so that the device never waits for the host.
            clock.append(time.monotonic())
            bar.update(done - index)
    for index in list(finite):
        check(index)

    progress = _advance(before, done, jax.device_get(losses), time.monotonic() - clock[0])
    steady = float(np.median(np.diff(clock))) * len(plans) / stride if losses else progress.seconds
    # Scoring dev can take longer than a scheduler waits, so a finished epoch is saved unscored.
    return _Outcome(localise(state), progress, None if must_stop() else steady)


def _advance(progress: Progress, batches: int, losses: Sequence[Loss], seconds: float) -> Progress:
    decisions, sums = progress.decisions, dict(progress.sums)
    for loss in losses:
        decisions += float(loss.decisions)
        for name, value in {"loss": loss.total, **loss.statistics}.items():
            sums[name] = sums.get(name, 0.0) + float(value)
    return Progress(batches, progress.seconds + seconds, decisions, sums)


def _figures(figures: dict[str, float], digits: int) -> str:
    return ", ".join(f"{name} {value:.{digits}f}" for name, value in figures.items())
