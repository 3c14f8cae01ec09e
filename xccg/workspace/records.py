"""Claiming a work directory for one run, and recording what that run was made of."""

import contextlib
import dataclasses
import datetime
import importlib.metadata
import logging
import platform
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax

from xccg.errors import InputError
from xccg.training.sharding import is_leader
from xccg.version import VERSION
from xccg.workspace import storage
from xccg.workspace.identity import Checksum
from xccg.workspace.locks import locked

FORMAT = 1
RECORD = "run.json"
_PACKAGES = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy", "numba")
_CHECKOUT = Path(__file__).parents[2]
_LAST_STAGES = {"xf1": "xf1", "guide": "guided"}
"""The stages that may follow a run's first model, and the models that they leave."""
_log = logging.getLogger(__name__)


def _commit() -> str | None:
    """Of the code that is running, if it lies in a checkout; `-dirty` if that has been edited."""
    if not (_CHECKOUT / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return (
            subprocess.check_output(command, cwd=_CHECKOUT, stderr=subprocess.DEVNULL)
            .decode()
            .strip()
        )
    except (OSError, subprocess.CalledProcessError):
        return None


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "xccg": VERSION}
    for package in _PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return versions


def _read(root: Path) -> dict[str, Any]:
    """No model or checkpoint depends on the record, so a damaged one counts as empty."""
    try:
        with storage.reading(path := root / RECORD):
            record = storage.read_json(path) if path.exists() else {"starts": []}
            return record | {"starts": [dict(start) for start in record["starts"]]}
    except InputError as error:
        _log.warning("%s; going on without it", error)
        return {"starts": []}


def starts(root: Path) -> list[dict[str, Any]]:
    """What a run recorded each time it was started or resumed, oldest first."""
    return _read(root)["starts"]


def is_unfinished(root: Path) -> bool:
    record = _read(root)
    if "finished" in record:
        return not record["finished"]
    # An older record does not say, but a stage that was planned or begun has then left no model.
    config = record["starts"][-1].get("config", {}) if record["starts"] else {}
    return any(
        (config.get(stage, {}).get("epochs") or (root / "checkpoints" / stage).exists())
        and not (root / model / storage.MANIFEST).exists()
        for stage, model in _LAST_STAGES.items()
    )


def _describe(config: Any, train: Path, dev: Path) -> dict[str, Any]:
    data = {"train": train, "dev": dev}
    return {
        "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "versions": _versions(),
        "devices": [device.device_kind for device in jax.devices()],
        "data": {name: {"path": str(p), "checksum": Checksum.of(p)} for name, p in data.items()},
        "config": dataclasses.asdict(config),
    }


@contextlib.contextmanager
def claim(root: Path, config: Any, train: Path, dev: Path) -> Iterator[None]:
    """Keeps other runs out of `root`, and records this start and whether it reaches its end."""
    with locked(root / ".lock", root, "another run is using this work directory"):
        record = {"format": FORMAT, "starts": [*starts(root), _describe(config, train, dev)]}
        if is_leader():
            storage.write_json(root / RECORD, record | {"finished": False})
        yield
        if is_leader():
            storage.write_json(root / RECORD, record | {"finished": True})
