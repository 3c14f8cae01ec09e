"""Claiming a work directory for one run, and recording what that run was made of."""

import contextlib
import dataclasses
import datetime
import importlib.metadata
import platform
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import jax

from xccg.errors import InputError
from xccg.training.sharding import is_leader
from xccg.workspace import storage
from xccg.workspace.workdir import checksum

FORMAT = 1
RECORD = "run.json"
_PACKAGES = ("xccg", "jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy", "numba")
_CHECKOUT = Path(__file__).parents[2]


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
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return versions


def starts(root: Path) -> list[dict[str, Any]]:
    """What a run recorded each time it was started or resumed, oldest first."""
    if not (path := root / RECORD).exists():
        return []
    with storage.reading(path):
        return list(storage.read_json(path, FORMAT)["starts"])


def _describe(config: Any, train: Path, dev: Path) -> dict[str, Any]:
    data = {"train": train, "dev": dev}
    return {
        "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "versions": _versions(),
        "devices": [device.device_kind for device in jax.devices()],
        "data": {name: {"path": str(p), "checksum": checksum(p)} for name, p in data.items()},
        "config": dataclasses.asdict(config),
    }


@contextlib.contextmanager
def claim(root: Path, config: Any, train: Path, dev: Path) -> Iterator[None]:
    """Keeps other runs out of `root`, and adds this start, with its resolved config, to the record.

    The lock is the system's, so a run that is killed leaves none behind.
    """
    with contextlib.ExitStack() as stack:
        if is_leader():
            root.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(filelock.FileLock(root / ".lock", timeout=0))
            except filelock.Timeout:
                raise InputError(root, "another run is using this work directory") from None
            record = [*starts(root), _describe(config, train, dev)]
            storage.write_json(root / RECORD, {"format": FORMAT, "starts": record})
        yield
