"""Fetch a corpus, and write it as train, dev and test files."""

import argparse
import logging
from pathlib import Path

from xccg.treebank.corpora import CORPORA, prepare

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"the corpus: {', '.join(CORPORA)}"
    parser.add_argument("name", choices=CORPORA, metavar="NAME", help=about)
    about = "the folder to write the files in"
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=about)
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
