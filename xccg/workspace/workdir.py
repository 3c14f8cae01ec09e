"""A work directory: which stages it holds, whether a run may resume them, and sharing them."""

import contextlib
import dataclasses
import hashlib
import json
import logging
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import jax
from jaxtyping import PRNGKeyArray, PyTree

from xccg.errors import InputError
from xccg.training import history
from xccg.training.checkpoints import has_checkpoint
from xccg.training.loop import Stage, fit
from xccg.training.optimiser import Schedule
from xccg.training.sharding import barrier, is_leader
from xccg.workspace import storage
from xccg.workspace.settings import flatten, part

FORMAT = 1
_RECORD = "settings.json"
_MAY_CHANGE = (".epochs", ".patience")
_TREEBANK_SUFFIXES = {".auto", ".parg", ".mrg"}
_log = logging.getLogger(__name__)


def checksum(path: str | Path) -> str:
    """Of a file, or of the treebank files in a folder."""
    digest, path = hashlib.sha256(), Path(path)
    inside = (p for p in path.rglob("*") if _TREEBANK_SUFFIXES & {s.lower() for s in p.suffixes})
    for file in sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


def comparable(config: Any, train: Path, dev: Path) -> dict[str, Any]:
    """A config's settings and data, with checksums in place of files, which may be moved."""
    settings = dataclasses.asdict(config)
    if Path(config.words.vectors).is_file():
        settings["words"]["vectors"] = checksum(config.words.vectors)
    return settings | {"data": {"train": checksum(train), "dev": checksum(dev)}}


def lead(write: Callable[..., object], *args: Any, **options: Any) -> None:
    """Writes files on the first host alone, once the others have stopped reading, and waits."""
    barrier("before writing")
    if is_leader():
        write(*args, **options)
    barrier("after writing")


@contextlib.contextmanager
def exclusive(path: Path, name: str) -> Iterator[None]:
    """Waits for the lock on a file. The system frees a lock when its holder dies."""
    with contextlib.ExitStack() as stack:
        if is_leader():
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(path)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                _log.info("%s: waiting for another run", name)
                stack.enter_context(lock)
        yield


def _saved(directory: Path) -> list[int]:
    """The epochs that have checkpoints: the best and the latest."""
    return sorted(int(path.name) for path in directory.glob("*") if path.name.isdigit())


def _stops_there(directory: Path, epochs: int, patience: int) -> bool:
    """Whether a run with these limits would have stopped just where this stage did."""
    if not (saved := _saved(directory)):
        return False
    scores = [next(iter(record["dev"].values())) for record in history.read(directory)]
    for done in range(1, len(scores) + 1):
        if done == epochs or 0 < patience <= done - 1 - scores.index(max(scores[:done])):
            return done == saved[-1]
    return False


class Workdir:
    """Runs the stages of one experiment in order, each in `checkpoints/<stage>`.

    A stage records the settings that it and the stages before it depend on. It resumes only
    under the same ones, except that the last stage to have started may be given more epochs.
    """

    def __init__(
        self,
        root: str | Path,
        stages: Mapping[str, Mapping[str, Any]],
        seed: int,
        epochs: int,
        defaults: Any = None,
        start_from: str | Path = "",
    ) -> None:
        """`stages` gives, in order, the settings that each stage is the first to depend on.

        A record that is older than a key had the value in `defaults`, a config. `start_from` is
        another work directory, or a folder of them, whose finished stages are copied if they fit.
        """
        self.root, self.seed, self.epochs = Path(root), seed, epochs
        self._defaults = flatten(dataclasses.asdict(defaults)) if defaults else {}
        self._source = Path(start_from) if start_from else None
        self._order: Sequence[str] = list(stages)
        self._settings: dict[str, dict[str, Any]] = {}
        so_far: dict[str, Any] = {"seed": seed}
        for name, settings in stages.items():
            flat = flatten(settings).items()
            so_far = so_far | {key: value for key, value in flat if not key.endswith(_MAY_CHANGE)}
            self._settings[name] = so_far
            self._check(name)
        fresh = not any(map(self._started, stages))
        if fresh and self._source and not self._source.is_dir() and not self._has_siblings():
            raise InputError(start_from, "start_from names no such folder")

    def directory(self, stage: str, root: Path | None = None) -> Path:
        return (root or self.root) / "checkpoints" / stage

    def key(self, stage: str) -> PRNGKeyArray:
        return jax.random.fold_in(jax.random.key(self.seed), zlib.crc32(stage.encode()))

    def _started(self, stage: str) -> bool:
        """Whether it has left anything to resume from. A failed first epoch has not."""
        directory = self.directory(stage)
        return any(directory.glob("*.npz")) or any(
            map(has_checkpoint, (directory, *directory.glob("*/")))
        )

    def _difference(self, stage: str, root: Path) -> str | None:
        """The first setting in which the stage of the run in `root` differs from ours."""
        path = self.directory(stage, root) / _RECORD
        with storage.reading(path):
            stored = self._defaults | dict(storage.read_json(path, FORMAT)["settings"])
        for key, value in self._settings[stage].items():
            if stored.get(key, value) != value:
                return f"{key} = {stored[key]}, not {value}"
        return None

    def _check(self, stage: str) -> None:
        if not self._started(stage):
            if (self.root / stage / storage.MANIFEST).exists():
                cause = "this model has no checkpoints; move it, or use another work directory"
                raise InputError(self.root / stage, cause)
        elif difference := self._difference(stage, self.root):
            raise InputError(
                self.root,
                f"its {stage} stage was run with {difference}; "
                f"use another work directory, or remove {self.directory(stage)} and later ones",
            )

    def _has_siblings(self) -> bool:
        """Whether this run lies in the folder that it starts from, as those of a sweep do."""
        return self._source is not None and self._source.resolve() == self.root.resolve().parent

    def _obstacle(self, stage: str, run: Path, finished: Callable[[Path], bool]) -> str | None:
        """Why another run's stage is not the one that this run would train."""
        if difference := self._difference(stage, run):
            return f"it has {difference}"
        for earlier in self._order[: self._order.index(stage)]:
            if _saved(self.directory(earlier, run)) != _saved(self.directory(earlier)):
                return f"its {earlier} stage had other epochs"
        return None if finished(self.directory(stage, run)) else "it stopped at another epoch"

    def _copy(self, stage: str, finished: Callable[[Path], bool]) -> None:
        if self._source is None or not self._source.is_dir() or self._started(stage):
            return
        for run in (self._source, *sorted(self._source.iterdir())):
            theirs = self.directory(stage, run)
            if not (theirs / _RECORD).exists() or run.resolve() == self.root.resolve():
                continue
            if obstacle := self._obstacle(stage, run, finished):
                if run == self._source:
                    _log.info("%s: not copied from %s, since %s", stage, run, obstacle)
                continue
            shutil.rmtree(self.directory(stage), ignore_errors=True)
            with storage.replacing(self.directory(stage)) as draft:
                shutil.copytree(theirs, draft)
            _log.info("%s: copied from %s", stage, run)
            return

    def begin(self, stage: str, epochs: int | None = None) -> Path:
        record = {"format": FORMAT, "epochs": epochs, "settings": self._settings[stage]}
        if not self._started(stage):
            lead(storage.write_json, self.directory(stage) / _RECORD, record)
        return self.directory(stage)

    @contextlib.contextmanager
    def stage(
        self, name: str, finished: Callable[[Path], bool], epochs: int | None = None
    ) -> Iterator[Path]:
        """Opens a stage, as a copy of another run's if that is `finished` and would be alike.

        Of sibling runs that need the same stage, one trains it while the others wait here.
        """
        with contextlib.ExitStack() as stack:
            if self._has_siblings():
                settings = json.dumps([name, self._settings[name]], sort_keys=True)
                digest = hashlib.sha256(settings.encode()).hexdigest()[:16]
                stack.enter_context(exclusive(self.root.parent / ".locks" / digest, name))
            lead(self._copy, name, finished)
            yield self.begin(name, epochs)

    def fit(self, stage: Stage, schedule: Schedule, within: str | None = None) -> PyTree:
        """Trains or resumes a stage, or a part `within` an open one; returns its best weights."""
        later = self._order[self._order.index(within or stage.name) + 1 :]
        built_on = any(map(self._started, later))
        epochs = min(schedule.epochs, self.epochs)

        def train(directory: Path) -> PyTree:
            return fit(stage, part(Schedule, schedule), directory, self.seed, epochs, built_on)

        def finished(directory: Path) -> bool:
            # An annealed rate depends on the epochs that were planned.
            planned = storage.read_json(directory / _RECORD).get("epochs")
            alike = not schedule.anneal or planned == schedule.epochs
            return alike and _stops_there(directory, epochs, schedule.patience)

        if within:
            return train(self.directory(within) / stage.name)
        with self.stage(stage.name, finished, schedule.epochs) as directory:
            return train(directory)
