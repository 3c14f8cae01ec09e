"""Runs the slides' transfer experiment, and prints each attachment and the rates.

python -m launch.transfer_cvg --model runs/cvg/xf1
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.constituency.model import load_model
from xccg.constituency.transfer import read_experiment, run
from xccg.workspace import runtime

MODEL = flags.DEFINE_string("model", None, "A CVG model without a guide.", required=True)
CONFIG = flags.DEFINE_string("config", "configs/cvg/transfer.toml", "The pairs and the settings.")
SET = flags.DEFINE_multi_string("set", [], "Overrides a setting, as key=value.")
COLUMNS = ("pcfg_before", "pcfg_after", "cvg_before", "cvg_after")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    settings, pairs = read_experiment(CONFIG.value, SET.value)
    outcomes = list(run(load_model(MODEL.value), settings, pairs))
    print("sentence", "gold", *COLUMNS, sep="\t")
    for each in outcomes:
        if not each.is_training:
            print(each.sentence, each.gold, *(each.attachments[c] for c in COLUMNS), sep="\t")
    for name, is_training in (("training", True), ("test", False)):
        chosen = [each for each in outcomes if each.is_training == is_training]
        wrong = [[e.pair for e in chosen if e.attachments[c] != e.gold] for c in COLUMNS]
        print(
            f"{name} sentences right", len(chosen), *(len(chosen) - len(w) for w in wrong), sep="\t"
        )
        print(
            f"{name} pairs right", len(pairs), *(len(pairs) - len(set(w)) for w in wrong), sep="\t"
        )


if __name__ == "__main__":
    run_script(main)
