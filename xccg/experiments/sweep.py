"""A grid of runs, side by side in one folder, which share the stages that they have in common."""

import contextlib
import dataclasses
import gc
import itertools
import json
import logging
import re
import time
import tomllib
import traceback
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax

from xccg.checksums import short
from xccg.errors import InputError, XccgError
from xccg.experiments import training
from xccg.text.words import NAMED_VECTORS
from xccg.training.sharding import is_leader
from xccg.workspace.bucket import url_of
from xccg.workspace.plugins import network
from xccg.workspace.settings import flatten, read_settings

FAILURE = "failure.txt"
_PATHS = {
    "words.vectors": NAMED_VECTORS,
    **dict.fromkeys(("greedy.silver", "greedy.extra", "guide.extra", "start_from"), ()),
}
"""The keys that name a file or a folder, and their other values."""
_log = logging.getLogger(__name__)


class Run(NamedTuple):
    name: str
    """That of its work directory, such as `margin+xf1.beam-4+seed-1`."""
    config: str | None
    overrides: list[str]


def _axis(axis: str) -> list[str]:
    """Reads `key=a,b`, or a TOML list, whose values may hold commas or be lists of words."""
    key, _, text = (part.strip() for part in axis.partition("="))
    values = [value.strip() for value in text.split(",")]
    if text.startswith(("[", '"', "'")):
        try:
            items = tomllib.loads(f"items = [{text}]")["items"]
        except ValueError as error:
            raise InputError(f"--grid {axis}", f"malformed TOML: {error}") from None
        items = items[0] if len(items) == 1 and isinstance(items[0], list) else items
        values = [json.dumps(item, ensure_ascii=False, default=str) for item in items]
    if not (key and text and values):
        raise InputError(f"--grid {axis}", "expected key=value,value")
    return [f"{key}={value}" for value in values]


def plan(configs: Sequence[str], grid: Sequence[str], overrides: Sequence[str] = ()) -> list[Run]:
    """Each config under each combination of the grid's axes."""
    runs = []
    for config, *point in itertools.product(configs or [""], *map(_axis, grid)):
        parts = Path(config).stem or "default", *point
        name = "+".join(re.sub(r"[^\w.-]+", "-", part.rstrip('"]')) for part in parts)
        runs.append(Run(name, config or None, [*overrides, *point]))
    [(name, count)] = Counter(run.name for run in runs).most_common(1)
    if count > 1:
        raise InputError(name, f"{count} runs of the sweep would have this name")
    return runs


def _link(source: str, root: Path) -> Path:
    return root / f".from-{short(bytes(Path(source).resolve()))[:8]}"


def _check(run: Run, root: Path) -> None:
    """Also looks for the code and the files that the run names, unless the sweep may make them."""
    settings = flatten(dataclasses.asdict(training.configure(run.config, run.overrides)))
    for key, value in settings.items():
        if key.endswith(".network") and value:
            network(value, key, None)
        elif key in _PATHS and value not in ("", *_PATHS[key]):
            is_kept = Path(value).exists() or _link(value, root).is_symlink()
            if not (is_kept or Path(value).resolve().is_relative_to(root.resolve())):
                raise InputError(value, f"{key} names no such file or folder")


def _train(run: Run, train: Path, dev: Path, root: Path) -> None:
    """A run starts from the sweep's folder, so its own `start_from` is linked into that."""
    source, _ = read_settings(run.config, run.overrides).get("start_from", ("", ""))
    if source and (target := Path(str(source)).resolve()) != root.resolve():
        link = _link(str(source), root)
        if not (target.is_dir() or link.is_symlink()):
            raise InputError(source, "start_from names no such folder")
        with contextlib.suppress(FileExistsError):
            link.symlink_to(target, target_is_directory=True)
    overrides = [*run.overrides, f"start_from={json.dumps(str(root), ensure_ascii=False)}"]
    training.train(train, dev, root / run.name, run.config, overrides)


def sweep(runs: Sequence[Run], train: Path, dev: Path, root: Path) -> None:
    """Trains or resumes each run in turn. One that fails is reported once the rest have ended."""
    if url := url_of(root):
        raise InputError(
            url, "is a bucket, but a sweep needs a folder on a disk, where its runs share stages"
        )
    for run in runs:  # A bad setting should not wait for the runs before it.
        try:
            _check(run, root)
        except InputError as error:
            raise InputError(run.name, f"{error}; no run was started") from None
    root.mkdir(parents=True, exist_ok=True)
    failures = []
    for number, run in enumerate(runs, 1):
        _log.info("Run %d of %d: %s", number, len(runs), run.name)
        note, began = root / run.name / FAILURE, time.process_time()
        try:
            _train(run, train, dev, root)
        except Exception as error:
            cause = str(error) if isinstance(error, XccgError) else repr(error)
            failures.append(f"{run.name}: {cause.partition(chr(10))[0]}")
            _log.error("Failed: %s", failures[-1])
            if is_leader():
                note.parent.mkdir(exist_ok=True)
                note.write_text(traceback.format_exc(), "utf-8")
        else:
            note.unlink(missing_ok=True)
            _log.info("%s took %.1f core-minutes", run.name, (time.process_time() - began) / 60)
        # Compiled code would otherwise pile up over a long sweep.
        jax.clear_caches()
        gc.collect()
    if failures:
        raise XccgError("\n  ".join([f"{len(failures)} of {len(runs)} runs failed:", *failures]))
