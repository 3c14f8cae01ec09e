"""Fits the confidences of a trained CCG model afresh, and stores them in its directory.

    python launch/calibrate.py --model runs/mine/greedy --dev data/mine/dev.auto

Training does this by itself. Use it for an older model, or for text of another kind.
"""

from collections.abc import Sequence

from absl import flags

from xccg.ccg.calibration import recalibrate
from xccg.cli.scripts import run_script
from xccg.workspace import runtime

MODEL = flags.DEFINE_string("model", None, "A model or a run.", required=True)
DEV = flags.DEFINE_string("dev", None, "Trees or dependencies it has not learnt.", required=True)
BASE = flags.DEFINE_string("base", None, "A folder with the model's pretrained encoder.")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    recalibrate(MODEL.value, DEV.value, BASE.value)


if __name__ == "__main__":
    run_script(main)
