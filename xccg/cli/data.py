"""Lay out a corpus as train, dev and test files."""

import argparse
import logging
from pathlib import Path

from xccg.treebank.corpora import CORPORA, prepare

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=CORPORA, metavar="NAME", help=", ".join(CORPORA))
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="a local archive or folder to use instead of downloading",
    )


def run(args: argparse.Namespace) -> None:
    corpus = CORPORA[args.name]
    paths = prepare(corpus, args.out, args.source)
    _log.info("Wrote %s in %s", ", ".join(path.name for path in paths), args.out)
    _log.info("Source: %s", corpus.credit)
