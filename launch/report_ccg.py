"""Prints the paper's Tables 3 and 4 for one CCG work directory, in Markdown.

    python launch/report_ccg.py --workdir runs/en --data data/ud2ccg-en [--peer NAME=FILE]

It is `launch/report.py --sections beams,final` with other defaults.
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.experiments.report.output import read_report, write_report
from xccg.workspace import runtime

WORKDIR = flags.DEFINE_string("workdir", None, "A finished run.", required=True)
DATA = flags.DEFINE_string("data", None, "A folder of splits, or CCGbank's.", required=True)
SPLITS = flags.DEFINE_list("splits", ["dev", "test"], "The splits to score.")
BEAMS = flags.DEFINE_list("beams", ["2", "4", "8", "16"], "Beams to try for the greedy model.")
BETAS = flags.DEFINE_list("betas", ["0.09"], "Values of β to try for the greedy model.")
WHOLE = flags.DEFINE_bool("whole", True, "Add rows for the default, whole-derivation decoding.")
PEER = flags.DEFINE_multi_string("peer", [], "NAME=FILE of other parses, with {} for the split.")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    report = read_report(
        DATA.value,
        SPLITS.value,
        [WORKDIR.value],
        beams=BEAMS.value,
        betas=BETAS.value,
        peers=PEER.value,
        whole=WHOLE.value,
        published=False,
    )
    write_report(report, ["beams", "final"])


if __name__ == "__main__":
    run_script(main)
