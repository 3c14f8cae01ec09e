"""Trains a parser, or resumes its training.

python launch/train.py --train FILE --dev FILE --workdir DIR [--config FILE] [--set key=value]...
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.experiments.training import train
from xccg.workspace import runtime

TRAIN = flags.DEFINE_string("train", None, "The training treebank.", required=True)
DEV = flags.DEFINE_string("dev", None, "The treebank that chooses epochs.", required=True)
WORKDIR = flags.DEFINE_string("workdir", None, "Where the run is kept.", required=True)
CONFIG = flags.DEFINE_string("config", None, "A TOML file of settings.")
SET = flags.DEFINE_multi_string("set", [], "One setting, as key=value.")
INIT = flags.DEFINE_string("init", None, "A joint model to adapt, such as ccg or large.")
BASE = flags.DEFINE_string("base", None, "A folder with that model's pretrained encoder.")


def main(_: Sequence[str]) -> None:
    runtime.prepare(training=True)
    paths = TRAIN.value, DEV.value, WORKDIR.value
    train(*paths, CONFIG.value, SET.value, init=INIT.value, base=BASE.value)


if __name__ == "__main__":
    run_script(main)
