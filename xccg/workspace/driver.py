"""The one driver. A system is a list of stages, and this runs or resumes them in order."""

import contextlib
import dataclasses
import logging
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import jax
from jaxtyping import PRNGKeyArray, PyTree

from xccg.training import loop
from xccg.training.checkpoints import has_checkpoint
from xccg.training.schedule import Schedule
from xccg.workspace import records
from xccg.workspace.locks import lead
from xccg.workspace.models import START
from xccg.workspace.settings import RunSettings, part
from xccg.workspace.workdir import Spec, Workdir

_log = logging.getLogger(__name__)


def random_key(seed: int, name: str) -> PRNGKeyArray:
    return jax.random.fold_in(jax.random.key(seed), zlib.crc32(name.encode()))


class Model(Protocol):
    def save(self, directory: Path) -> None: ...


@dataclasses.dataclass(frozen=True, kw_only=True)
class Stage(Spec):
    train: Callable[["Session"], Model | None]
    """The model that it returns is saved under the stage's name."""
    seed: int = 0
    """Added to the run's."""


@dataclasses.dataclass(frozen=True)
class Session:
    """What a stage trains with."""

    workdir: Workdir
    stage: Stage

    @property
    def directory(self) -> Path:
        return self.workdir.directory(self.stage.name)

    @property
    def seed(self) -> int:
        return self.workdir.config.seed + self.stage.seed

    def key(self, name: str) -> PRNGKeyArray:
        return random_key(self.seed, name)

    @property
    def foreign_start(self) -> Path | None:
        """The model that the stage began with, if other source made it, and so we could not."""
        start = self.directory / START
        return (
            start if start.is_dir() and not self.workdir.has_our_source(self.stage.name) else None
        )

    def fit(
        self, task: loop.Stage, start: Model | None = None, schedule: Schedule | None = None
    ) -> PyTree:
        """The best weights on dev. `start` is a model that has the task's first weights.

        A stage without a schedule of its own may fit several tasks, each under its `schedule`.
        """
        directory = self.directory / task.name if schedule else self.directory
        schedule = part(Schedule, self.workdir.capped(schedule or self.stage.schedule))
        if start:
            lead(start.save, directory / START)
        frozen, keep_all = self.workdir.is_built_on(self.stage), self.workdir.keeps_all
        # A task that prepares for the stage must not change under the stage's own checkpoints.
        frozen |= directory != self.directory and all(
            map(has_checkpoint, [directory, self.directory])
        )
        return loop.fit(task, schedule, directory, self.seed, schedule.epochs, frozen, keep_all)


@contextlib.contextmanager
def _precision(precision: str) -> Iterator[None]:
    """For every thread, which JAX's own context is not."""
    before = jax.default_matmul_precision.value
    jax.config.update("jax_default_matmul_precision", precision)
    try:
        yield
    finally:
        jax.config.update("jax_default_matmul_precision", before)


def run(stages: Sequence[Stage], config: RunSettings, train: Path, dev: Path, root: Path) -> None:
    workdir = Workdir(root, stages, config)
    _log.debug("Settings: %s", config)
    with records.claim(root, config, train, dev), _precision(config.compute.precision):
        for stage in stages:
            if stage.skipped or (stage.schedule and not stage.schedule.epochs):
                continue
            with workdir.open(stage):
                model = stage.train(Session(workdir, stage))
            if model:
                lead(model.save, root / stage.name)
