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
        help="an AUTO, PARG, C&C dependency or Penn file, or the folder of CCGbank or of the PTB",
    )
    add("--split", choices=SECTIONS, default="dev", help="of a folder (default: dev)")
    add("--supertags", metavar="FILE", help="gold word|POS|category lines, for a dependency file")
    system = parser.add_mutually_exclusive_group()
    system.add_argument("--model", metavar="DIR", help="parse with it (default: the bundled one)")
    system.add_argument("--predicted", metavar="FILE", help="an AUTO, PARG or C&C dependency file")
    add_base_argument(parser)
    add_decoding_arguments(parser)
    add("--baseline", metavar="FILE", help="other parses, to compare by a paired bootstrap")
    add("--parsed-only", action="store_true", help="leave out unparsed sentences, as C&C does")
    add("--by", choices=BREAKDOWNS, action="append", default=[], help="break the scores down")
    add("--conventions", choices=CONVENTIONS, help="default: the model's, or detected in the gold")
    add("--prm", metavar="FILE", help="for trees: EVALB's parameters (default: Collins's)")
    add("--errors", action="store_true", help="for trees: count bracket errors by type")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    sys.stdout.write(evaluate(args))
