"""Rewrite AUTO derivations or Penn-style trees as derivations, dependencies or JSON."""

import argparse
import itertools
import sys

from xccg.formats.textfile import STDIN
from xccg.formats.writers import WRITERS
from xccg.grammar.conventions import CONVENTIONS, detect_conventions
from xccg.treebank.derivations import read_derivations


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", default=[STDIN], metavar="FILE", help="default: standard input")
    add("--to", choices=WRITERS, required=True, help="the format to write")
    add("--conventions", choices=CONVENTIONS, help="default: detected in each file")


def run(args: argparse.Namespace) -> None:
    for path in args.files:
        sentences, sample = itertools.tee(read_derivations(path))
        conventions = CONVENTIONS.get(args.conventions) or detect_conventions(
            sentence.derivation for sentence in sample
        )
        del sample  # Or the tee would keep every sentence for it.
        sys.stdout.writelines(WRITERS[args.to](sentence, conventions) for sentence in sentences)
