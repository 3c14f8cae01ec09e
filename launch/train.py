"""Trains a parser, as `xccg train` does, with absl flags and flag files.

python launch/train.py --train FILE --dev FILE --workdir DIR [--config FILE] [--set key=value]...
"""

import sys
from collections.abc import Sequence

from absl import app, flags

from xccg.cli.main import guarded

TRAIN = flags.DEFINE_string("train", None, "The training treebank.", required=True)
DEV = flags.DEFINE_string("dev", None, "The treebank that chooses epochs.", required=True)
WORKDIR = flags.DEFINE_string("workdir", None, "Where the run is kept.", required=True)
CONFIG = flags.DEFINE_string("config", None, "A TOML file of settings.")
SET = flags.DEFINE_multi_string("set", [], "One setting, as key=value.")


def main(argv: Sequence[str]) -> None:
    if len(argv) > 1:
        raise app.UsageError(f"unexpected argument {argv[1]!r}")
    from xccg.pipeline import runtime, systems

    runtime.prepare()
    paths = TRAIN.value, DEV.value, WORKDIR.value
    sys.exit(guarded(lambda: systems.train(*paths, CONFIG.value, SET.value)))


if __name__ == "__main__":
    app.run(main)
