"""A work directory: which stages it holds, whether a run may resume them, and sharing them."""

import contextlib
import dataclasses
import json
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from xccg.checksums import short
from xccg.errors import InputError
from xccg.training import history
from xccg.training.checkpoints import has_checkpoint, saved_epochs
from xccg.training.schedule import Schedule
from xccg.workspace import storage
from xccg.workspace.identity import matches
from xccg.workspace.locks import lead, locked
from xccg.workspace.settings import RunSettings, Setting, flatten

FORMAT = 1
_RECORD = "settings.json"
_MAY_CHANGE = (".epochs", ".patience")
_EARLIER = {"xf1.whole": False}
"""What runs did before a key existed, where that is not the key's default."""
_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Spec:
    """What tells a stage from another."""

    name: str
    settings: Mapping[str, Any]
    """Those that it depends on, beyond the settings of the stages that it needs."""
    needs: Sequence[str] = ()
    schedule: Schedule | None = None
    files: Sequence[str] = ()
    """What it leaves when it is finished, if it has no schedule. With neither, it keeps nothing."""
    skipped: bool = False


def earlier_settings(root: Path, config: RunSettings) -> dict[str, Setting]:
    """The defaults for resuming a run whose parser began before these keys existed."""
    known, found = flatten(dataclasses.asdict(config)), dict[str, Setting]()
    for directory in (root / "checkpoints" / stage for stage in ("greedy", "xf1")):
        if has_checkpoint(directory):
            with storage.reading(path := directory / _RECORD):
                missing = known.keys() - storage.read_json(path, FORMAT)["settings"].keys()
            found |= {key: Setting(_EARLIER[key], str(path)) for key in _EARLIER.keys() & missing}
    return found


class Workdir:
    """Keeps each stage in `checkpoints/<stage>`, with a record of the settings that it depends on.

    A stage resumes only under the same ones, except that it may be given more epochs until
    another is built on it.
    """

    def __init__(self, root: Path, stages: Sequence[Spec], config: RunSettings) -> None:
        self.root, self.config, self.keeps_all = root, config, config.keep_checkpoints == "all"
        # For a record that is older than a key.
        self._defaults = flatten(dataclasses.asdict(type(config)())) | _EARLIER
        self._source = Path(config.start_from) if config.start_from else None
        self._settings: dict[str, dict[str, Any]] = {}
        self._ancestors: dict[str, set[str]] = {}
        for stage in stages:
            settings = self._settings[stage.name] = {"seed": config.seed}
            for own in (*(self._settings[name] for name in stage.needs), flatten(stage.settings)):
                settings |= {k: value for k, value in own.items() if not k.endswith(_MAY_CHANGE)}
            self._ancestors[stage.name] = set(stage.needs).union(
                *(self._ancestors[name] for name in stage.needs)
            )
            self._check(stage)
        fresh = not any(map(self._started, self._settings))
        if fresh and self._source and not self._source.is_dir() and not self._has_siblings():
            raise InputError(self._source, "start_from names no such folder")

    def directory(self, stage: str, root: Path | None = None) -> Path:
        return (root or self.root) / "checkpoints" / stage

    def capped(self, schedule: Schedule | None) -> Schedule:
        assert schedule
        return dataclasses.replace(schedule, epochs=min(schedule.epochs, self.config.epochs))

    def is_built_on(self, stage: Spec) -> bool:
        return any(
            stage.name in before and self._started(n) for n, before in self._ancestors.items()
        )

    @contextlib.contextmanager
    def open(self, stage: Spec) -> Iterator[None]:
        """Opens a stage, as a copy of another run's if that is finished and would be alike.

        Of sibling runs that need the same stage, one trains it while the others wait here.
        """
        with contextlib.ExitStack() as stack:
            if stage.schedule or stage.files:
                if self._has_siblings():
                    name = short(
                        json.dumps([stage.name, self._settings[stage.name]], sort_keys=True)
                    )
                    stack.enter_context(locked(self.root.parent / ".locks" / name, stage.name))
                lead(self._begin, stage)
            yield

    def _begin(self, stage: Spec) -> None:
        if not (self._started(stage.name) or self._copy(stage)):
            epochs = stage.schedule and self.capped(stage.schedule).epochs
            record = {"format": FORMAT, "epochs": epochs, "settings": self._settings[stage.name]}
            storage.write_json(self.directory(stage.name) / _RECORD, record)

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
            if not matches(stored.get(key, value), value):
                if key.endswith("_code"):
                    return f"other code for {key.removesuffix('_code')}"
                return f"{key} = {stored[key]}, not {value}"
        return None

    def _check(self, stage: Spec) -> None:
        name = stage.name
        if self._started(name):
            if difference := self._difference(name, self.root):
                raise InputError(
                    self.root,
                    f"its {name} stage was run with {difference}; "
                    f"use another work directory, or remove {self.directory(name)} and later ones",
                )
        elif stage.schedule and (self.root / name / storage.MANIFEST).exists():
            cause = "this model has no checkpoints; move it, or use another work directory"
            raise InputError(self.root / name, cause)

    def _has_siblings(self) -> bool:
        """Whether this run lies in the folder that it starts from, as those of a sweep do."""
        return self._source is not None and self._source.resolve() == self.root.resolve().parent

    def _is_finished(self, stage: Spec, directory: Path) -> bool:
        """Whether this run would have stopped just where that stage did, and kept as much."""
        if not stage.schedule:
            return all((directory / name).exists() for name in stage.files)
        schedule, saved = self.capped(stage.schedule), saved_epochs(directory)
        planned = storage.read_json(directory / _RECORD).get("epochs")
        if not saved or (schedule.anneal and planned != schedule.epochs):
            return False
        stop = history.last_epoch(directory, schedule.epochs, schedule.patience)
        return stop == saved[-1] and (len(saved) == stop or not self.keeps_all)

    def _obstacle(self, stage: Spec, run: Path) -> str | None:
        """Why another run's stage is not the one that this run would train."""
        if difference := self._difference(stage.name, run):
            return f"it has {difference}"
        for earlier in sorted(self._ancestors[stage.name]):
            ours, theirs = (saved_epochs(self.directory(earlier, r))[-1:] for r in (None, run))
            if ours != theirs:
                return f"its {earlier} stage had other epochs"
        is_finished = self._is_finished(stage, self.directory(stage.name, run))
        return None if is_finished else "it stopped at another epoch, or kept fewer"

    def _copy(self, stage: Spec) -> bool:
        if self._source is None or not self._source.is_dir():
            return False
        for run in (self._source, *sorted(self._source.iterdir())):
            ours, theirs = self.directory(stage.name), self.directory(stage.name, run)
            if not (theirs / _RECORD).exists() or run.resolve() == self.root.resolve():
                continue
            if obstacle := self._obstacle(stage, run):
                if run == self._source:
                    _log.info("%s: not copied from %s, since %s", stage.name, run, obstacle)
                continue
            shutil.rmtree(ours, ignore_errors=True)
            with storage.replacing(ours) as draft:
                shutil.copytree(theirs, draft)
            _log.info("%s: copied from %s", stage.name, run)
            return True
        return False
