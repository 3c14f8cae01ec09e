"""Trains a grid of configs, settings and seeds, which share the stages they have in common.

    python launch/sweep.py --train FILE --dev FILE --workdir runs/beams \\
        --grid xf1.beam=2,4,8 --grid parser_seed=0,1,2 [--jobs 3 --index 0]

The same command resumes. Any number of jobs may work in one folder, each with its own --index.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from absl import app, flags

from xccg.cli.scripts import run_script
from xccg.experiments import sweep
from xccg.workspace import runtime

TRAIN = flags.DEFINE_string("train", None, "The training treebank.", required=True)
DEV = flags.DEFINE_string("dev", None, "The treebank that chooses epochs.", required=True)
WORKDIR = flags.DEFINE_string("workdir", None, "The folder that holds the runs.", required=True)
CONFIG = flags.DEFINE_multi_string("config", [], "A TOML file; each is run over the whole grid.")
GRID = flags.DEFINE_multi_string("grid", [], 'One axis, as key=value,value or key=["a,b", "c"].')
SET = flags.DEFINE_multi_string("set", [], "One setting of every run, as key=value.")
JOBS = flags.DEFINE_integer("jobs", 1, "How many jobs share the runs.", lower_bound=1)
INDEX = flags.DEFINE_integer("index", 0, "Which of them this is, from 0.", lower_bound=0)
LIST = flags.DEFINE_bool("list", False, "Print this job's runs, and train nothing.")


def main(_: Sequence[str]) -> None:
    if INDEX.value >= JOBS.value:
        raise app.UsageError(f"--index must be below --jobs, which is {JOBS.value}")
    runs = sweep.plan(CONFIG.value, GRID.value, SET.value)[INDEX.value :: JOBS.value]
    if LIST.value:
        sys.stdout.writelines(f"{each.name}\n" for each in runs)
        return
    runtime.prepare()
    sweep.sweep(runs, Path(TRAIN.value), Path(DEV.value), Path(WORKDIR.value))


if __name__ == "__main__":
    run_script(main)
