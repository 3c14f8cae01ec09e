"""Score a model or a file of parses against gold dependencies or Penn-style trees."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xccg.cli.decoding import (
    add_base_argument,
    add_decoding_arguments,
    decoding_from,
    refuse_decoding,
)
from xccg.constituency import evaluation as tree_evaluation
from xccg.errors import InputError
from xccg.formats.penn import is_penn
from xccg.formats.textfile import peek
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.tree import Tree
from xccg.metrics import bracket_report
from xccg.metrics.alignment import read_gold, read_predicted
from xccg.metrics.evaluation import BREAKDOWNS, evaluate, format_report, parse_gold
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


def _dependencies(args: argparse.Namespace, path: str) -> str:
    if args.prm or args.errors:
        raise InputError(
            path, "--prm and --errors are for Penn-style trees, which it does not hold"
        )
    gold = read_gold(path, args.split, args.supertags)
    baseline = read_predicted(args.baseline, gold, args.split) if args.baseline else None
    conventions = CONVENTIONS.get(args.conventions)
    if args.predicted is None:
        from xccg.ccg.parser import load

        parser = load(args.model, args.base)
        decoding, conventions = decoding_from(args, parser), conventions or parser.conventions
        predicted = parse_gold(gold, lambda sentences: parser.parse_tokens(sentences, decoding))
    else:
        predicted = read_predicted(args.predicted, gold, args.split)
    report = evaluate(
        gold, predicted, conventions, parsed_only=args.parsed_only, by=args.by, baseline=baseline
    )
    return json.dumps(report) + "\n" if args.json else format_report(report)


def _brackets(args: argparse.Namespace, path: str) -> str:
    refuse_decoding(args, "Penn-style trees")
    if args.by or args.parsed_only or args.conventions or args.supertags:
        flags = "--by, --parsed-only, --conventions and --supertags"
        raise InputError(path, f"holds Penn-style trees, and {flags} are for dependencies")
    predicted = args.predicted
    if predicted is None:
        from xccg.constituency.parser import load
        from xccg.workspace.storage import BUNDLED_MODELS

        parser = load(args.model or BUNDLED_MODELS / "cvg")

        def predicted(sentences: Iterable[Sequence[str]]) -> Iterator[Tree]:
            for parses in parser.parse(sentences):
                if parses.error:
                    raise InputError(path, f"tree {parses.id} cannot be parsed: {parses.error}")
                yield parses[0].tree

    report = tree_evaluation.evaluate(
        path, predicted, args.prm, split=args.split, errors=args.errors, baseline=args.baseline
    )
    return json.dumps(report) + "\n" if args.json else bracket_report.format_report(report)


def run(args: argparse.Namespace) -> None:
    if args.predicted is None:
        from xccg.workspace import runtime

        runtime.prepare()
    else:
        refuse_decoding(args, "--predicted")
    if (folder := Path(args.gold)).is_dir():
        path, trees = args.gold, any(folder.rglob("*.mrg")) and not any(folder.rglob("*.auto"))
    else:
        path = peek(args.gold)
        trees = is_penn(path.first)
    sys.stdout.write(_brackets(args, path) if trees else _dependencies(args, path))
