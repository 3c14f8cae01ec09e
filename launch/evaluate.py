"""Scores a parser, as `xccg evaluate` does. It takes the same flags, and absl's own as well.

python launch/evaluate.py --gold FILE (--model DIR [--beam N] [--beta X] | --predicted FILE)
"""

import argparse
import sys

from absl import app
from absl.flags import argparse_flags

from xccg.cli import evaluate
from xccg.cli.main import guarded


def parse_flags(argv: list[str]) -> argparse.Namespace:
    parser = argparse_flags.ArgumentParser(description=evaluate.__doc__)
    evaluate.add_arguments(parser)
    return parser.parse_args(argv[1:])


def main(args: argparse.Namespace) -> None:
    sys.exit(guarded(lambda: evaluate.run(args)))


if __name__ == "__main__":
    app.run(main, flags_parser=parse_flags)
