"""Score a model or a file of parses against gold dependencies or Penn-style trees."""

import argparse
import sys

from xccg.cli.decoding import add_base_argument, add_decoding_arguments
from xccg.experiments.evaluation import evaluate
from xccg.grammar.conventions import CONVENTIONS
from xccg.metrics.evaluation import BREAKDOWNS
from xccg.treebank.ccgbank import SECTIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--gold",
        required=True,
        metavar="FILE",
        help=(
            "the gold data: a file of AUTO derivations, PARG or C&C dependencies, or Penn-style "
            "trees; or the folder of CCGbank or of the Penn Treebank"
        ),
    )
    about = "the split to score if --gold is a folder (default: dev)"
    add("--split", choices=SECTIONS, default="dev", help=about)
    about = "a file of gold word|POS|category lines, if --gold has only dependencies"
    add("--supertags", metavar="FILE", help=about)
    system = parser.add_mutually_exclusive_group()
    about = "the model to score, which parses the gold sentences (default: ccg, or cvg for trees)"
    system.add_argument("--model", metavar="DIR", help=about)
    about = "a file of parses to score instead of a model, in any format that --gold takes"
    system.add_argument("--predicted", metavar="FILE", help=about)
    add_base_argument(parser)
    add_decoding_arguments(parser)
    add("--baseline", metavar="FILE", help="other parses to compare with, by a paired bootstrap")
    add("--parsed-only", action="store_true", help="leave out unparsed sentences, as C&C does")
    about = "also give scores by relation, sentence length or dependency distance; may be repeated"
    add("--by", choices=BREAKDOWNS, action="append", default=[], help=about)
    about = (
        "the rules that turn a derivation into dependencies (default: the model's, or else "
        "detected in the gold data)"
    )
    add("--conventions", choices=CONVENTIONS, help=about)
    about = "for Penn-style trees, a file of EVALB parameters (default: those of COLLINS.prm)"
    add("--prm", metavar="FILE", help=about)
    add("--errors", action="store_true", help="for Penn-style trees, count bracket errors by type")
    add("--json", action="store_true", help="print the scores as JSON")


def run(args: argparse.Namespace) -> None:
    sys.stdout.write(evaluate(args))
