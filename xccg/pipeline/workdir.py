"""A work directory: which stages it holds, and whether a run may resume them."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
from jaxtyping import PRNGKeyArray, PyTree

from xccg.errors import InputError
from xccg.pipeline import storage
from xccg.pipeline.settings import flatten, part
from xccg.training.checkpoints import has_checkpoint
from xccg.training.loop import Stage, fit
from xccg.training.optimiser import Schedule

FORMAT = 1
_RECORD = "settings.json"
_MAY_CHANGE = (".epochs", ".patience")
_TREEBANK_SUFFIXES = {".auto", ".parg", ".mrg"}


def checksum(path: str | Path) -> str:
    """Of a file, or of the treebank files in a folder."""
    digest, path = hashlib.sha256(), Path(path)
    inside = (p for p in path.rglob("*") if _TREEBANK_SUFFIXES & {s.lower() for s in p.suffixes})
    for file in sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


class Workdir:
    """Runs the stages of one experiment in order, each in `checkpoints/<stage>`.

    A stage records the settings that it and the stages before it depend on. It resumes only
    under the same ones, except that the last stage to have started may be given more epochs.
    """

    def __init__(
        self, root: str | Path, stages: Mapping[str, Mapping[str, Any]], seed: int, epochs: int
    ) -> None:
        """`stages` gives, in order, the settings that each stage is the first to depend on."""
        self.root, self.seed, self.epochs = Path(root), seed, epochs
        self._order: Sequence[str] = list(stages)
        self._settings: dict[str, dict[str, Any]] = {}
        so_far: dict[str, Any] = {"seed": seed}
        for name, settings in stages.items():
            flat = flatten(settings).items()
            so_far = so_far | {key: value for key, value in flat if not key.endswith(_MAY_CHANGE)}
            self._settings[name] = so_far
            self._check(name)

    def directory(self, stage: str) -> Path:
        return self.root / "checkpoints" / stage

    def key(self, stage: str) -> PRNGKeyArray:
        return jax.random.fold_in(jax.random.key(self.seed), zlib.crc32(stage.encode()))

    def _started(self, stage: str) -> bool:
        """Whether it has left anything to resume from. A failed first epoch has not."""
        directory = self.directory(stage)
        return any(directory.glob("*.npz")) or any(
            map(has_checkpoint, (directory, *directory.glob("*/")))
        )

    def _check(self, stage: str) -> None:
        if not self._started(stage):
            if (self.root / stage / storage.MANIFEST).exists():
                cause = "this model has no checkpoints; move it, or use another work directory"
                raise InputError(self.root / stage, cause)
            return
        path = self.directory(stage) / _RECORD
        with storage.reading(path):
            stored = dict(storage.read_json(path, FORMAT)["settings"])
        for key, value in self._settings[stage].items():
            if stored.get(key, value) != value:
                raise InputError(
                    self.root,
                    f"its {stage} stage was run with {key} = {stored[key]}, not {value}; "
                    f"use another work directory, or remove {self.directory(stage)} and later ones",
                )

    def begin(self, stage: str) -> Path:
        record = {"format": FORMAT, "settings": self._settings[stage]}
        if not self._started(stage):
            storage.write_json(self.directory(stage) / _RECORD, record)
        return self.directory(stage)

    def fit(self, stage: Stage, schedule: Schedule, within: str | None = None) -> PyTree:
        """Trains or resumes a stage, or a part `within` one, and returns its best weights."""
        directory = self.begin(within) / stage.name if within else self.begin(stage.name)
        later = self._order[self._order.index(within or stage.name) + 1 :]
        built_on = any(map(self._started, later))
        epochs = min(schedule.epochs, self.epochs)
        return fit(stage, part(Schedule, schedule), directory, self.seed, epochs, frozen=built_on)
