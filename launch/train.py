"""Trains a parser, as `xccg train` does, with absl flags and flag files.

python launch/train.py --train FILE --dev FILE --workdir DIR [--config FILE] [--set key=value]...
"""

from collections.abc import Sequence

from absl import app, flags

from xccg.cli.main import main as xccg

TRAIN = flags.DEFINE_string("train", None, "The training treebank.", required=True)
DEV = flags.DEFINE_string("dev", None, "The treebank that chooses epochs.", required=True)
WORKDIR = flags.DEFINE_string("workdir", None, "Where the run is kept.", required=True)
INIT = flags.DEFINE_string("init", None, "A joint model to adapt, such as ccg.")
CONFIG = flags.DEFINE_string("config", None, "A TOML file of settings.")
SET = flags.DEFINE_multi_string("set", [], "One setting, as key=value.")


def main(argv: Sequence[str]) -> int:
    if len(argv) > 1:
        raise app.UsageError(f"unexpected argument {argv[1]!r}")
    given = (flag for flag in (TRAIN, DEV, WORKDIR, INIT, CONFIG) if flag.value is not None)
    options = [f"--{flag.name}={flag.value}" for flag in given]
    return xccg(["train", *options, *(f"--set={setting}" for setting in SET.value)])


if __name__ == "__main__":
    app.run(main)
