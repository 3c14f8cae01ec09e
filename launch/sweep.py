"""Trains a run for each point in a grid of configs, settings and seeds.

    python launch/sweep.py --train FILE --dev FILE --workdir runs/beams \\
        --grid xf1.beam=2,4,8 --grid parser_seed=0,1,2 [--jobs 3 --index 0]

A stage that several runs have in common is trained only once. If the sweep is interrupted, the same
command resumes. Any number of jobs may work in one folder, each with a different --index.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from absl import app, flags

from xccg.cli.scripts import run_script
from xccg.experiments import sweep
from xccg.workspace import runtime

TRAIN = flags.DEFINE_string("train", None, "The training treebank.", required=True)
DEV = flags.DEFINE_string(
    "dev", None, "The held-out treebank, on which the best epoch is chosen.", required=True
)
WORKDIR = flags.DEFINE_string("workdir", None, "The folder that holds the runs.", required=True)
CONFIG = flags.DEFINE_multi_string(
    "config", [], "A TOML file of settings. Each file is run at every point of the grid."
)
GRID = flags.DEFINE_multi_string(
    "grid", [], 'A key and the values to try, as key=value,value or key=["a,b", "c"].'
)
SET = flags.DEFINE_multi_string("set", [], "A setting for every run, as key=value.")
JOBS = flags.DEFINE_integer(
    "jobs", 1, "The number of jobs that the runs are divided among.", lower_bound=1
)
INDEX = flags.DEFINE_integer(
    "index", 0, "Which of those jobs this is, counting from 0.", lower_bound=0
)
LIST = flags.DEFINE_bool("list", False, "Print this job's runs, and train nothing.")


def main(_: Sequence[str]) -> None:
    if INDEX.value >= JOBS.value:
        raise app.UsageError(f"--index must be below --jobs, which is {JOBS.value}")
    runs = sweep.plan(CONFIG.value, GRID.value, SET.value)[INDEX.value :: JOBS.value]
    if LIST.value:
        sys.stdout.writelines(f"{each.name}\n" for each in runs)
        return
    runtime.prepare(training=True)
    sweep.sweep(runs, Path(TRAIN.value), Path(DEV.value), Path(WORKDIR.value))


if __name__ == "__main__":
    run_script(main)
