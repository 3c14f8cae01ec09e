"""Turns work directories into tables and plots.

    python launch/report.py --data data/ud2ccg-en [--sections ablation,...] [--out DIR] RUN...

A RUN is DIR or NAME=DIR. Runs of one name are seeds of one row, and the first row is the control.
The sections are ablation, supertaggers (the CCG paper's Table 2 and Figure 3a), beams (Table 3),
final (Table 4) and epochs (Figures 3b and 3c).
"""

from collections.abc import Sequence

from absl import app, flags

from xccg.cli.main import run_script

DATA = flags.DEFINE_string("data", None, "A folder of splits, or a corpus's own.", required=True)
SECTIONS = flags.DEFINE_list("sections", ["ablation"], "What to report.")
SPLITS = flags.DEFINE_list("splits", ["dev"], "The splits to score.")
FORMAT = flags.DEFINE_enum("format", "md", ["md", "csv", "tex"], "Of the tables that are printed.")
OUT = flags.DEFINE_string("out", None, "A folder for the plots, and the tables in every format.")
PUBLISHED = flags.DEFINE_bool("published", True, "Add the papers' figures, from their own data.")
BEAM = flags.DEFINE_string("beam", None, "ablation: one beam for all, not each model's own.")
BEAMS = flags.DEFINE_list("beams", ["1", "2", "4", "6", "8", "16"], "beams, final: those to try.")
BETAS = flags.DEFINE_list("betas", ["0.09", "0.08", "0.07", "0.06"], "beams, final: likewise.")
WHOLE = flags.DEFINE_bool("whole", False, "final: add rows for whole-derivation decoding.")
SPEED = flags.DEFINE_bool("speed", False, "final: time the first seed on the last split.")
PEER = flags.DEFINE_multi_string("peer", [], "final: NAME=FILE of parses, with {} for the split.")


def main(argv: Sequence[str]) -> None:
    if len(argv) < 2:
        raise app.UsageError("name at least one work directory")
    from xccg.experiments.report.output import read_report, write_report
    from xccg.workspace import runtime

    runtime.prepare()
    report = read_report(
        DATA.value,
        SPLITS.value,
        argv[1:],
        beams=BEAMS.value,
        betas=BETAS.value,
        beam=BEAM.value,
        peers=PEER.value,
        whole=WHOLE.value,
        speed=SPEED.value,
        published=PUBLISHED.value,
    )
    write_report(report, SECTIONS.value, FORMAT.value, OUT.value)


if __name__ == "__main__":
    run_script(main)
