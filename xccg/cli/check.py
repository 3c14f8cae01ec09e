"""Report how much of a CCG treebank the parser can learn from, before you train on it."""

import argparse
import json

from xccg.cli.train import add_config_arguments
from xccg.errors import InputError

_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebank", metavar="FILE", help="an AUTO file, or CCGbank's folder")
    add_config_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(args: argparse.Namespace) -> None:
    from xccg.ccg.check import check_treebank
    from xccg.experiments.training import configure

    if (config := configure(args.config, args.set)).system == "cvg":
        raise InputError(
            args.config or "--set", "configures the CVG, but this command checks only CCG treebanks"
        )
    report = check_treebank(config, args.treebank)
    if args.json:
        print(json.dumps(report))
        return
    unusable, malformed = report.pop("unusable"), report.pop("malformed")
    for name, value in report.items():
        if value is not None:
            shown = f"{value:.2f}%" if isinstance(value, float) else value
            print(f"{name.replace('_', ' '):24}{shown}")
    for cause, trees in unusable.items():
        print(f"{'unusable':24}{trees}: {cause}")
    for error in malformed[:_SHOWN]:
        print(error)
