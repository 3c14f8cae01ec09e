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
from xccg.workspace.settings import Setting, bundled_config, read_settings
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


def _defaults_for(train: str | Path, given: Mapping[str, Setting]) -> dict[str, Setting]:
    """The settings for adapting a model to a file that has no trees, or none for a treebank."""
    from xccg.ccg.corpus import annotation_of

    if (annotation := annotation_of(train)) == "trees":
        return {}
    if not ("init" in given and given["init"].value):
        raise InputError(train, f"has no trees; to learn from {annotation}, name a model in --init")
    if "greedy.epochs" in given:  # The user has laid out the stages.
        return {}
    return read_settings(bundled_config(f"configs/joint/{annotation}.toml"))


def train(
    train: str | Path,
    dev: str | Path | None,
    workdir: str | Path,
    config: str | Path | None = None,
    overrides: Iterable[str] = (),
    **named: str | None,
) -> None:
    """Trains a model, or resumes its training.

    Args:
        train: A treebank. Under `init`, it may be a file of dependencies or of corrections.
        dev: The sentences that choose the epochs. Under `init`, None lets `train` choose them.
        workdir: Where the run is kept.
        config: A TOML file of settings.
        overrides: Further settings, each as `key=value`.
        **named: Settings that have flags of their own, such as `init`.
    """
    given = _read(config, overrides, named)
    settings = _checked((defaults := _defaults_for(train, given)) | given)
    if dev is None and not getattr(settings, "init", ""):
        raise InputError("--dev", "is needed to choose the best epoch, unless --init names a model")
    with working_in(workdir) as root:
        if earlier := recorded_settings(root, settings, given):
            settings = _checked(defaults | earlier | given)
        paths = Path(train), Path(dev or train), root
        driver.run(_system(settings.system).stages(settings, *paths), settings, *paths)
    model = shlex.quote(str(url_of(workdir) or workdir))
    _log.info("Finished. Parse with: xccg parse --model %s", model)
