"""Training and loading whichever system a config or a model directory names."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from xccg.errors import InputError
from xccg.workspace import storage
from xccg.workspace.settings import Setting, apply, bundled_config, read_settings

if TYPE_CHECKING:
    from xccg.ccg.parser import Parser
    from xccg.constituency.parser import CvgParser

# Each system is imported only when it is used: the CVG needs Numba, and training needs Orbax.


def train(
    train: str | Path,
    dev: str | Path,
    workdir: str | Path,
    config: str | Path | None = None,
    overrides: Iterable[str] = (),
) -> None:
    """Trains or resumes in `workdir`, under a config file and `key=value` overrides."""
    settings = read_settings(config, overrides)
    if "init" in settings and settings["init"].value:
        settings = read_settings(bundled_config("configs/joint/adapt.toml")) | settings
    system, source = settings.get("system", Setting("ccg", ""))
    paths = Path(train), Path(dev), Path(workdir)
    if system == "ccg":
        from xccg.ccg.paper import train as ccg
        from xccg.ccg.paper.config import Config

        ccg.train(apply(Config(), settings), *paths)
    elif system == "joint":
        from xccg.ccg.joint import train as joint
        from xccg.ccg.joint.config import JointConfig

        joint.train(apply(JointConfig(), settings), *paths)
    elif system == "cvg":
        from xccg.constituency import train as cvg
        from xccg.constituency.config import Config as CvgConfig

        cvg.train(apply(CvgConfig(), settings), *paths)
    else:
        raise InputError(source, f"'system' must be ccg, joint or cvg, not {system!r}")


def load(model: str | Path | None = None, base: str | Path | None = None) -> Parser | CvgParser:
    """Opens a model directory, a work directory, or a bundled model: `ccg` (default) or `cvg`."""
    directory = storage.find_model(model)
    if storage.read_json(directory / storage.MANIFEST).get("system") == "cvg":
        from xccg.constituency.parser import load as load_cvg

        return load_cvg(directory)
    from xccg.ccg.parser import load as load_ccg

    return load_ccg(directory, base)
