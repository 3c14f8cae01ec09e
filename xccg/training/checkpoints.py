"""A stage's latest and best checkpoints, and one within an epoch. All use of Orbax is here."""

import atexit
import contextlib
import errno
import functools
import glob
import json
import logging
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Self

import jax
import orbax.checkpoint as ocp
from jaxtyping import PyTree
from orbax.checkpoint import checkpoint_managers

from xccg.errors import InputError
from xccg.training.history import PARTIAL
from xccg.training.sharding import barrier, is_leader, poll
from xccg.training.weights import check_weights

SCORE = "score"
_OUT_OF_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)))
_ORBAX = threading.RLock()
"""Orbax numbers its operations for the whole process, so threads take turns with it."""
_log = logging.getLogger(__name__)


class Progress(NamedTuple):
    """How far an epoch has come."""

    batches: int = 0
    seconds: float = 0.0
    decisions: float = 0.0
    sums: Mapping[str, float] = {}
    """Of the loss and its statistics."""


def _score(metrics: dict[str, float]) -> float:
    return metrics[SCORE]


def has_checkpoint(directory: Path) -> bool:
    paths = *directory.glob("*"), *directory.glob(f"{PARTIAL}*/*")
    return any(path.name.isdigit() for path in paths)


def saved_epochs(directory: Path) -> list[int]:
    return sorted(int(path.name) for path in directory.glob("*") if path.name.isdigit())


def read_weights(checkpoint: Path) -> PyTree:
    """The averaged weights, which are those that dev scores. Nothing is written or locked."""
    item = checkpoint / ("state" if checkpoint.parent.name.startswith(PARTIAL) else "default")
    with (
        _reading(checkpoint),
        ocp.StandardCheckpointer(multiprocessing_options=_alone()) as checkpointer,
    ):
        return checkpointer.restore(_alias(item.resolve()))["averaged"]


def discard_damaged(directory: Path) -> None:
    """Sets the latest checkpoints aside if they cannot be read and an older one can."""
    saved = [directory / str(epoch) for epoch in saved_epochs(directory)]
    damaged: list[tuple[Path, InputError]] = []
    for path in reversed([*saved, *sorted(directory.glob(f"{PARTIAL}*/[0-9]*"))]):
        if not path.name.isdigit():
            continue
        try:
            read_weights(path)
            with _reading(path):
                _ = path in saved and json.loads((path / "metrics" / "metrics").read_bytes())[SCORE]
        except InputError as error:
            damaged.append((path, error))
            continue
        for lost, fault in damaged if is_leader() else ():
            _log.warning("%s; going back to %s", fault, path)
            shutil.rmtree(aside := lost.with_name(f".damaged-{lost.name}"), ignore_errors=True)
            lost.rename(aside)
        return


@functools.cache
def _alias(directory: Path) -> Path:
    """Orbax takes its paths for glob patterns, so one such as `lr[0.1]` needs another name."""
    if glob.escape(str(directory)) == str(directory):
        return directory
    links = Path(tempfile.mkdtemp(prefix="xccg-"))
    atexit.register(shutil.rmtree, links, ignore_errors=True)
    (links / directory.name).symlink_to(directory, target_is_directory=True)
    return links / directory.name


def _detail(error: Exception) -> str:
    return (str(error) or type(error).__name__).splitlines()[0][:200]


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with _ORBAX:
            yield
    except Exception as error:  # Orbax and TensorStore raise many kinds for a damaged file.
        raise InputError(path, f"damaged checkpoint: {_detail(error)}") from error


@contextlib.contextmanager
def _writing(directory: Path) -> Iterator[None]:
    try:
        with _ORBAX:
            yield
    except Exception as error:
        cause = next((each for each in _OUT_OF_ROOM if each in str(error)), _detail(error))
        advice = "earlier checkpoints are intact, and the same command resumes from the last"
        raise InputError(directory, f"cannot save a checkpoint: {cause}; {advice}") from error


def _alone() -> ocp.options.MultiprocessingOptions:
    """Only the leader writes, and Orbax waits for no other process, which may have another disk."""
    own = jax.process_index()
    alone = {"primary_host": own, "active_processes": {own}} if jax.process_count() > 1 else {}
    return ocp.options.MultiprocessingOptions(**alone)


def _open(directory: Path, **options: Any) -> ocp.CheckpointManager:
    options |= {"cleanup_tmp_directories": is_leader(), "enable_async_checkpointing": False}
    with _writing(directory):
        directory.mkdir(parents=True, exist_ok=True)
    with _reading(directory):
        settings = ocp.CheckpointManagerOptions(
            create=False, multiprocessing_options=_alone(), **options
        )
        return ocp.CheckpointManager(_alias(directory), options=settings)


class Checkpoints:
    """Checkpoints numbered by epoch. A save is atomic, so a kill leaves the last one whole.

    They hold host arrays, which restore on any kind and number of devices. Every process of a run
    makes the same calls.
    """

    def __init__(self, directory: Path, keep_all: bool = False) -> None:
        self.directory = directory.resolve()
        latest = checkpoint_managers.LatestN(None if keep_all else 1)
        best = checkpoint_managers.BestN(get_metric_fn=_score, n=1)
        keep = checkpoint_managers.AnyPreservationPolicy([latest, best])
        self._manager = _open(self.directory, preservation_policy=keep, best_fn=_score)
        with _reading(self.directory):
            if self.latest is not None and self._manager.best_step() is None:
                raise ValueError("its dev scores are missing")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        with _writing(self.directory) if error is None else contextlib.suppress(Exception):
            self._manager.close()

    @property
    def latest(self) -> int | None:
        return self._manager.latest_step()

    def best(self, start: float) -> int:
        """The epoch that scored best, or 0 if none beat the score of the `start`."""
        best = self._manager.best_step()
        return best if best and self._manager.metrics(best)[SCORE] > start else 0

    def save(self, epoch: int, state: PyTree, score: float) -> None:
        score = poll(score)[0]  # Processes that differed by a rounding could stop at other epochs.
        args = ocp.args.StandardSave(jax.device_get(state))
        barrier("scored")
        if is_leader():
            with _writing(self.directory):
                # Orbax would count a tie as a new best, and a run on a plateau would never stop.
                self._manager.save(epoch, args=args, metrics={SCORE: score - 1e-9 * epoch})
            for partial in self.directory.glob(f"{PARTIAL}*"):
                shutil.rmtree(partial, ignore_errors=True)
        barrier("saved")
        if not is_leader():
            self._manager.reload()

    def restore(self, epoch: int, like: PyTree) -> PyTree:
        check_weights(read_weights(path := self.directory / str(epoch)), like.averaged, path)
        with _reading(path):
            args = ocp.args.StandardRestore(jax.device_get(like))
            return jax.device_put(self._manager.restore(epoch, args=args))

    def save_partial(self, epoch: int, state: PyTree, progress: Progress) -> None:
        """Saves within an epoch. It has no dev score, and is removed when the epoch is saved."""
        args = ocp.args.Composite(
            state=ocp.args.StandardSave(jax.device_get(state)),
            progress=ocp.args.JsonSave(progress._asdict()),
        )
        if is_leader():
            manager = _open(self.directory / f"{PARTIAL}{epoch}", max_to_keep=1)
            with _writing(self.directory):
                manager.save(progress.batches, args=args)
                manager.close()
        barrier("part saved")

    def restore_partial(self, epoch: int, state: PyTree) -> tuple[PyTree, Progress]:
        """Where this epoch was broken off, or else its start, which is `state`."""
        directory = self.directory / f"{PARTIAL}{epoch}"
        if not has_checkpoint(directory):
            return state, Progress()
        path = directory / str(saved_epochs(directory)[-1])
        check_weights(read_weights(path), state.averaged, path)
        args = ocp.args.Composite(
            state=ocp.args.StandardRestore(jax.device_get(state)), progress=ocp.args.JsonRestore()
        )
        with _open(directory) as manager, _reading(directory):
            saved = manager.restore(manager.latest_step(), args=args)
            return jax.device_put(saved["state"]), Progress(**saved["progress"])
