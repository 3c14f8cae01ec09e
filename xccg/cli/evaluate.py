"""Score a model or a file of parses against gold dependencies."""

import argparse
import json
import sys

from xccg.cli.decoding import add_decoding_arguments, decoding_from
from xccg.errors import XccgError
from xccg.grammar.conventions import CONVENTIONS
from xccg.metrics.alignment import read_gold, read_predicted
from xccg.metrics.evaluation import BREAKDOWNS, evaluate, format_report, parse_gold
from xccg.treebank.ccgbank import SECTIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--gold",
        required=True,
        metavar="FILE",
        help="an AUTO, PARG or C&C dependency file, or CCGbank's folder",
    )
    add("--split", choices=SECTIONS, default="dev", help="of a folder (default: dev)")
    add("--supertags", metavar="FILE", help="gold word|POS|category lines, for a dependency file")
    system = parser.add_mutually_exclusive_group()
    system.add_argument("--model", metavar="DIR", help="parse with it (default: the bundled one)")
    system.add_argument("--predicted", metavar="FILE", help="an AUTO, PARG or C&C dependency file")
    add_decoding_arguments(parser)
    add("--baseline", metavar="FILE", help="other parses, to compare by a paired bootstrap")
    add("--parsed-only", action="store_true", help="leave out unparsed sentences, as C&C does")
    add("--by", choices=BREAKDOWNS, action="append", default=[], help="break the scores down")
    add("--conventions", choices=CONVENTIONS, help="default: the model's, or detected in the gold")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    gold = read_gold(args.gold, args.split, args.supertags)
    baseline = read_predicted(args.baseline, gold, args.split) if args.baseline else None
    conventions = CONVENTIONS.get(args.conventions)
    if args.predicted is None:
        from xccg.pipeline.parser import load

        parser = load(args.model)
        decoding, conventions = decoding_from(args, parser), conventions or parser.conventions
        predicted = parse_gold(gold, lambda sentences: parser.parse_tokens(sentences, decoding))
    elif args.beam is not None or args.beta is not None or args.plain:
        raise XccgError("--beam, --beta and --plain steer a model; they do not go with --predicted")
    else:
        predicted = read_predicted(args.predicted, gold, args.split)
    report = evaluate(
        gold, predicted, conventions, parsed_only=args.parsed_only, by=args.by, baseline=baseline
    )
    sys.stdout.write(json.dumps(report) + "\n" if args.json else format_report(report))
