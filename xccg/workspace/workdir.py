"""A work directory: which stages it holds, whether a run may resume them, and sharing them."""

import contextlib
import dataclasses
import json
import logging
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from xccg.checksums import short
from xccg.errors import InputError
from xccg.training import history
from xccg.training.checkpoints import has_checkpoint, saved_epochs
from xccg.training.schedule import Schedule
from xccg.version import VERSION
from xccg.workspace import records, storage
from xccg.workspace.identity import matches
from xccg.workspace.locks import lead, locked
from xccg.workspace.settings import RunSettings, Setting, flatten

FORMAT = 1
_RECORD = "settings.json"
_MAY_CHANGE = (".epochs", ".patience")
_ADDED = {
    "xf1.whole": False,
    "xf1.pool": "beam",
    "xf1.imitation_weight": 0.0,
    "xf1.whole_weight": 0.0,
}
"""What the parser's stages did before a key existed, where that is not the key's default."""
_REMOVED = {
    "greedy.pretrain_tags": False,
    "xf1.recall_weight": 1.0,
    "xf1.reward": "labelled",
    "xf1.violation": "max",
}
"""Keys that stored runs may hold, and what training now always does."""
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
    """A stage whose schedule has no epochs is skipped too."""
    source: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The checksums of those of xccg's own modules that can change its result."""


def _started(directory: Path) -> bool:
    """Whether a stage has left anything to resume from. A failed first epoch has not."""
    parts = directory, *directory.glob("*/")
    return any(directory.glob("*.npz")) or any(map(has_checkpoint, parts))


def _read_record(directory: Path) -> dict[str, Any]:
    """A stage's record. Its `sources` lists each version of the code that has trained it."""
    with storage.reading(path := directory / _RECORD):
        record = storage.read_json(path, FORMAT)
        record.setdefault("sources", [{"version": "", "modules": None}])  # An older record.
        added = _ADDED if directory.name in ("greedy", "xf1") else {}
        return record | {"settings": added | record["settings"]}


def recorded_settings(
    root: Path, config: RunSettings, given: Collection[str]
) -> dict[str, Setting]:
    """The settings under which another version of xccg began a run, where they are not ours.

    Defaults may change between versions. Within one, any difference is the user's doing.

    Args:
        root: The work directory.
        config: The settings of this start.
        given: The keys that the user has set, which are left out.
    """
    fixed = set[str]()
    for directory in filter(_started, root.glob("checkpoints/[!.]*/")):
        if (record := _read_record(directory))["sources"][0]["version"] != VERSION:
            fixed |= {*record["settings"], *(directory.name + key for key in _MAY_CHANGE)}
    last = records.starts(root)[-1:] if fixed else []
    recorded = _ADDED | (flatten(last[0].get("config", {})) if last else {})
    # A stage that it planned, but had not reached, counts too.
    fixed |= {key for key in recorded if recorded.get(f"{key.partition('.')[0]}.epochs")}
    found = {
        key: Setting(recorded[key], str(root / records.RECORD))
        for key, value in flatten(dataclasses.asdict(config)).items()
        if key in fixed - {"system", *given} and recorded.get(key, value) != value
    }
    for key, (value, _) in found.items():
        _log.warning("%s: keeping %s = %s, the value with which the run began", root, key, value)
    return found


class Workdir:
    """Keeps each stage in `checkpoints/<stage>`, with a record of the settings that it depends on.

    A stage resumes only under the same ones, except that it may be given more epochs until
    another is built on it. The record also says which source of xccg trained the stage. Other
    source under the same version is an edit, which is refused. Under another version it is an
    upgrade, and the stage resumes. A stage is copied only if our source alone has trained it.
    """

    def __init__(self, root: Path, stages: Sequence[Spec], config: RunSettings) -> None:
        self.root, self.config, self.keeps_all = root, config, config.keep_checkpoints == "all"
        # For a record that is older than a key.
        self._defaults = flatten(dataclasses.asdict(type(config)()))
        self._source = Path(config.start_from) if config.start_from else None
        self._stages = {stage.name: stage for stage in stages}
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
        started = list(filter(self._started, self._stages))
        if foreign := [name for name in started if not self.has_our_source(name)]:
            message = "%s: resuming, though another version of xccg's source began these stages: %s"
            _log.warning(message, root, ", ".join(foreign))
        if not started and self._source and not self._source.is_dir() and not self._has_siblings():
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
        directory = self.directory(stage.name)
        source = {"version": VERSION, "modules": stage.source}
        if self._started(stage.name):
            record = _read_record(directory)
            is_over = self.is_built_on(stage) or self._is_finished(stage, directory)
            if not is_over and record["sources"][-1]["modules"] != stage.source:
                record["sources"].append(source)
                storage.write_json(directory / _RECORD, record)
        elif not self._copy(stage):
            epochs = stage.schedule and self.capped(stage.schedule).epochs
            record = {"format": FORMAT, "epochs": epochs, "settings": self._settings[stage.name]}
            storage.write_json(directory / _RECORD, record | {"sources": [source]})

    def _started(self, stage: str) -> bool:
        return _started(self.directory(stage))

    def has_our_source(self, stage: str, root: Path | None = None) -> bool:
        """Whether no other source has trained any of this stage."""
        directory = self.directory(stage, root)
        sources = _read_record(directory)["sources"] if _started(directory) else []
        return all(source["modules"] == self._stages[stage].source for source in sources)

    def _difference(self, stage: str, root: Path) -> str | None:
        """The first setting in which the stage of the run in `root` differs from ours."""
        ours = self._settings[stage]
        stored = self._defaults | _read_record(self.directory(stage, root))["settings"]
        for key in ours | stored:
            if ".options." in key:  # These have no defaults, so either side may lack one.
                theirs, value = stored.get(key, "its default"), ours.get(key, "its default")
            elif key in ours:
                theirs, value = stored.get(key, ours[key]), ours[key]
            else:
                continue
            if not matches(theirs, value):
                if key.endswith("_code"):
                    return f"other code for {key.removesuffix('_code')}"
                return f"{key} = {theirs}, not {value}"
        return None

    def _check(self, stage: Spec) -> None:
        name, directory = stage.name, self.directory(stage.name)
        if self._started(name):
            advice = f"use another work directory, or remove {directory} and the later stages"
            if difference := self._difference(name, self.root):
                raise InputError(self.root, f"its {name} stage was run with {difference}; {advice}")
            record = _read_record(directory)
            last = record["sources"][-1]
            if last["version"] == VERSION and not self.config.ignore_edits:
                changed = set(last["modules"].items()) ^ set(stage.source.items())
                if edited := ", ".join(sorted(dict(changed))[:3]):
                    cause = f"its {name} stage was run with other code for {edited}; {advice}"
                    raise InputError(self.root, f"{cause}, or go on with --set ignore_edits=true")
            for key, value in _REMOVED.items():
                if key.startswith(f"{name}.") and record["settings"].get(key, value) != value:
                    _log.warning(
                        "%s: the key %s no longer exists, and training behaves as if it were %s",
                        name,
                        key,
                        value,
                    )
        elif stage.schedule and (self.root / name / storage.MANIFEST).exists():
            cause = (
                "this model has no checkpoints, so training would replace it; move it, or use "
                "another work directory"
            )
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
        for name in (stage.name, *sorted(self._ancestors[stage.name])):
            if not (self.has_our_source(name, run) and self.has_our_source(name)):
                return f"another version of xccg's source trained the {name} stage"
        for earlier in sorted(self._ancestors[stage.name]):
            ours, theirs = (saved_epochs(self.directory(earlier, r))[-1:] for r in (None, run))
            if ours != theirs:
                return f"its {earlier} stage ran for another number of epochs"
        is_finished = self._is_finished(stage, self.directory(stage.name, run))
        return None if is_finished else "it stopped at another epoch, or kept fewer checkpoints"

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
