"""Fits the confidences of a trained CCG model afresh, and stores them in its directory.

    python launch/calibrate.py --model runs/mine/greedy --dev data/mine/dev.auto

Training already does this. Use this script for an older model, or for text of another kind.
"""

from collections.abc import Sequence

from absl import flags

from xccg.ccg.calibration import recalibrate
from xccg.cli.scripts import run_script
from xccg.workspace import runtime

MODEL = flags.DEFINE_string("model", None, "A model directory or a work directory.", required=True)
DEV = flags.DEFINE_string(
    "dev", None, "Gold trees or dependencies that the model was not trained on.", required=True
)
BASE = flags.DEFINE_string("base", None, "A folder with the model's pretrained encoder.")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    recalibrate(MODEL.value, DEV.value, BASE.value)


if __name__ == "__main__":
    run_script(main)
