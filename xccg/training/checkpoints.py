"""A stage's latest and best checkpoints. All use of Orbax is here."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Self

import jax
import orbax.checkpoint as ocp
from jaxtyping import PyTree
from orbax.checkpoint import checkpoint_managers

from xccg.errors import InputError

SCORE = "score"


def _score(metrics: dict[str, float]) -> float:
    return metrics[SCORE]


def has_checkpoint(directory: Path) -> bool:
    return any(path.name.isdigit() for path in directory.glob("*"))


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Orbax and TensorStore raise many kinds for a damaged file.
        detail = (str(error) or type(error).__name__).splitlines()[0][:200]
        raise InputError(path, f"damaged checkpoint: {detail}") from error


class Checkpoints:
    """Checkpoints numbered by epoch. A save is atomic, so a kill leaves the last one whole."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        keep = checkpoint_managers.AnyPreservationPolicy(
            [checkpoint_managers.LatestN(1), checkpoint_managers.BestN(get_metric_fn=_score, n=1)]
        )
        options = ocp.CheckpointManagerOptions(
            preservation_policy=keep,
            best_fn=_score,
            cleanup_tmp_directories=True,
            enable_async_checkpointing=False,
        )
        self.directory.mkdir(parents=True, exist_ok=True)
        with _reading(self.directory):
            self._manager = ocp.CheckpointManager(self.directory, options=options)
            if self.latest is not None and self.best is None:
                raise ValueError("its dev scores are missing")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._manager.close()

    @property
    def latest(self) -> int | None:
        return self._manager.latest_step()

    @property
    def best(self) -> int | None:
        return self._manager.best_step()

    def save(self, epoch: int, state: PyTree, score: float) -> None:
        # Host arrays restore on any kind and number of devices.
        args = ocp.args.StandardSave(jax.device_get(state))
        # Orbax would count a tie as a new best, and a run on a plateau would never stop.
        self._manager.save(epoch, args=args, metrics={SCORE: score - 1e-9 * epoch})

    def restore(self, epoch: int, like: PyTree) -> PyTree:
        with _reading(self.directory / str(epoch)):
            args = ocp.args.StandardRestore(jax.device_get(like))
            return jax.device_put(self._manager.restore(epoch, args=args))
