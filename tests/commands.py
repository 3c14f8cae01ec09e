"""Running `xccg` as a user does."""

import sys
from pathlib import Path

from xccg.treebank.corpora import SAMPLE

ROOT = Path(__file__).parents[1]
XCCG = [sys.executable, "-m", "xccg"]


def training(workdir, train=SAMPLE / "train.auto"):
    """The arguments that train a tiny model on the sample."""
    files = {"train": train, "dev": SAMPLE / "dev.auto", "config": ROOT / "tests" / "tiny.toml"}
    return [f"--{name}={path}" for name, path in {**files, "workdir": workdir}.items()]
