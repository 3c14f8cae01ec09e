"""Training whichever system a config names."""

from collections.abc import Iterable
from pathlib import Path

from xccg.pipeline import train as ccg
from xccg.pipeline.config import Config
from xccg.pipeline.settings import apply, read_settings


def train(
    train: str | Path,
    dev: str | Path,
    workdir: str | Path,
    config: str | Path | None = None,
    overrides: Iterable[str] = (),
) -> None:
    """Trains or resumes in `workdir`, under a config file and `key=value` overrides."""
    settings = read_settings(config, overrides)
    ccg.train(apply(Config(), settings), Path(train), Path(dev), Path(workdir))
