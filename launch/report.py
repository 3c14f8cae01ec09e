"""Turns work directories into tables and plots.

    python launch/report.py --data data/ud2ccg-en [--sections ablation,...] [--out DIR] RUN...

Each RUN is DIR or NAME=DIR. Runs with the same name count as different seeds of one row, and each
row is compared with the first. docs/experiments.md lists the sections.
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.scripts import run_script
from xccg.experiments.report.output import read_report, write_report
from xccg.workspace import runtime

DATA = flags.DEFINE_string(
    "data",
    None,
    "A folder with train, dev and test files, or that of CCGbank or the Penn Treebank.",
    required=True,
)
SECTIONS = flags.DEFINE_list("sections", ["ablation"], "The sections of the report.")
SPLITS = flags.DEFINE_list("splits", ["dev"], "The splits to score.")
FORMAT = flags.DEFINE_enum(
    "format", "md", ["md", "csv", "tex"], "The format of the printed tables."
)
OUT = flags.DEFINE_string(
    "out", None, "A folder in which to write the plots, and the tables in every format."
)
PUBLISHED = flags.DEFINE_bool(
    "published", True, "Add the figures that the papers report, which come from other data."
)
BEAM = flags.DEFINE_string(
    "beam",
    None,
    "In the section ablation, the beam width for all models. The default is each model's.",
)
BEAMS = flags.DEFINE_list(
    "beams",
    ["1", "2", "4", "6", "8", "16"],
    "In the sections beams and final, the beam widths to try.",
)
BETAS = flags.DEFINE_list(
    "betas",
    ["0.09", "0.08", "0.07", "0.06"],
    "In the sections beams and final, the values of beta to try.",
)
PLAIN = flags.DEFINE_bool(
    "plain", False, "Use plain decoding, whichever decoding chose the models' best epochs."
)
WHOLE = flags.DEFINE_bool(
    "whole", False, "In the sections ablation and final, also give results under default decoding."
)
PARSED_ONLY = flags.DEFINE_bool("parsed_only", False, "Leave out unparsed sentences, as C&C does.")
PEER = flags.DEFINE_multi_string(
    "peer",
    [],
    "Another parser's output to compare with, as NAME=FILE. {} in FILE stands for the split.",
)
K = flags.DEFINE_list(
    "k",
    [],
    "In the section reranking, also score the reranker and the oracle on the first k trees.",
)
SET = flags.DEFINE_multi_string("set", [], "In the section transfer, a setting as key=value.")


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
