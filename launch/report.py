"""Turns work directories into tables and plots.

    python launch/report.py --data data/ud2ccg-en [--sections ablation,...] [--out DIR] RUN...

A RUN is DIR or NAME=DIR. Runs of one name are seeds of one row, and the first row is the control.
docs/experiments.md lists the sections.
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.scripts import run_script
from xccg.experiments.report.output import read_report, write_report
from xccg.workspace import runtime

DATA = flags.DEFINE_string("data", None, "A folder of splits, or a corpus's own.", required=True)
SECTIONS = flags.DEFINE_list("sections", ["ablation"], "What to report.")
SPLITS = flags.DEFINE_list("splits", ["dev"], "The splits to score.")
FORMAT = flags.DEFINE_enum("format", "md", ["md", "csv", "tex"], "Of the tables that are printed.")
OUT = flags.DEFINE_string("out", None, "A folder for the plots, and the tables in every format.")
PUBLISHED = flags.DEFINE_bool("published", True, "Add the papers' figures, from their own data.")
BEAM = flags.DEFINE_string("beam", None, "ablation: one beam for all, not each model's own.")
BEAMS = flags.DEFINE_list("beams", ["1", "2", "4", "6", "8", "16"], "beams, final: those to try.")
BETAS = flags.DEFINE_list("betas", ["0.09", "0.08", "0.07", "0.06"], "beams, final: likewise.")
PLAIN = flags.DEFINE_bool("plain", False, "Decode plainly, whatever chose the models' epochs.")
WHOLE = flags.DEFINE_bool("whole", False, "ablation, final: also decode for whole derivations.")
PARSED_ONLY = flags.DEFINE_bool("parsed_only", False, "Leave out unparsed sentences, as C&C does.")
PEER = flags.DEFINE_multi_string("peer", [], "NAME=FILE of other parses, with {} for the split.")
K = flags.DEFINE_list(
    "k", [], "reranking: also rerank only the first k trees, and give their oracle."
)
SET = flags.DEFINE_multi_string("set", [], "transfer: a setting, as key=value.")


def main(argv: Sequence[str]) -> None:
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
        plain=PLAIN.value,
        parsed_only=PARSED_ONLY.value,
        published=PUBLISHED.value,
        ks=K.value,
        overrides=SET.value,
    )
    write_report(report, SECTIONS.value, FORMAT.value, OUT.value)


if __name__ == "__main__":
    run_script(main, takes_arguments=True)
