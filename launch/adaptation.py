"""Compares trees, dependencies and corrections as ways to adapt a model to a new domain.

    python launch/adaptation.py --model runs/joint --source data/masc --target data/craft \\
        --workdir runs/adaptation
"""

from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.cli.scripts import run_script
from xccg.experiments.adaptation import adaptation
from xccg.workspace import runtime

MODEL = flags.DEFINE_string("model", None, "The joint model to adapt.", required=True)
SOURCE = flags.DEFINE_string(
    "source", None, "The folder of the corpus that the model was trained on.", required=True
)
TARGET = flags.DEFINE_string(
    "target", None, "The folder of the corpus to adapt it to.", required=True
)
WORKDIR = flags.DEFINE_string("workdir", None, "The folder to keep the runs in.", required=True)
SIZE = flags.DEFINE_multi_integer(
    "size", [300, 3000], "A number of training sentences to try.", lower_bound=1
)
SEEDS = flags.DEFINE_integer(
    "seeds", 1, "The number of runs for each method and size.", lower_bound=1
)
SPLIT = flags.DEFINE_enum("split", "dev", ["dev", "test"], "The split on which to score the runs.")


def main(_: Sequence[str]) -> None:
    runtime.prepare(training=True)
    corpora, root = (Path(SOURCE.value), Path(TARGET.value)), Path(WORKDIR.value)
    for row in adaptation(MODEL.value, *corpora, SIZE.value, SEEDS.value, SPLIT.value, root):
        print(*row, sep="\t", flush=True)


if __name__ == "__main__":
    run_script(main)
