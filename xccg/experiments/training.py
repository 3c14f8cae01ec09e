"""Training whichever system a config names."""

import importlib
import logging
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from xccg.errors import InputError
from xccg.workspace import driver
from xccg.workspace.bucket import url_of, working_in
from xccg.workspace.settings import Setting, read_settings
from xccg.workspace.workdir import recorded_settings

# Each has `configure` and `stages`, and is imported only when used: the CVG needs Numba.
SYSTEMS = {
    "ccg": "xccg.ccg.paper.train",
    "joint": "xccg.ccg.joint.train",
    "cvg": "xccg.constituency.train",
}
_log = logging.getLogger(__name__)


def _system(name: str) -> ModuleType:
    return importlib.import_module(SYSTEMS[name])


def _read(
    config: str | Path | None, overrides: Iterable[str], named: Mapping[str, str | None]
) -> dict[str, Setting]:
    flags = {key: Setting(value, f"--{key}") for key, value in named.items() if value}
    return read_settings(config, overrides) | flags


def configure(config: str | Path | None, overrides: Iterable[str] = (), **named: str | None) -> Any:
    """The checked settings of a config file, under `key=value` overrides and flags."""
    return _checked(_read(config, overrides, named))


def _checked(settings: Mapping[str, Setting]) -> Any:
    adapting = "init" in settings and settings["init"].value
    system, source = settings.get("system", Setting("joint" if adapting else "ccg", ""))
    if not isinstance(system, str) or system not in SYSTEMS:
        raise InputError(source, f"'system' must be ccg, joint or cvg, not {system!r}")
    return _system(system).configure(settings)


def train(
    train: str | Path,
    dev: str | Path,
    workdir: str | Path,
    config: str | Path | None = None,
    overrides: Iterable[str] = (),
    **named: str | None,
) -> None:
    """Trains or resumes in `workdir`."""
    settings = _checked(given := _read(config, overrides, named))
    with working_in(workdir) as root:
        if earlier := recorded_settings(root, settings, given):
            settings = _checked(earlier | given)
        paths = Path(train), Path(dev), root
        driver.run(_system(settings.system).stages(settings, *paths), settings, *paths)
    model = shlex.quote(str(url_of(workdir) or workdir))
    _log.info("Finished. Parse with: xccg parse --model %s", model)
