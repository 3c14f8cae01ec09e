"""Print each word's likeliest supertags, with their probabilities."""

import argparse
import sys

from xccg.cli.decoding import add_base_argument, add_beta_argument, add_engine_argument
from xccg.cli.parse import add_input_arguments, read_input
from xccg.errors import PartlyParsed
from xccg.formats.escaping import field


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    about = "ccg (the default), large, xlarge, or the folder of a model, run or checkpoint"
    parser.add_argument("--model", metavar="DIR", help=about)
    add_base_argument(parser)
    add_engine_argument(parser)
    add_beta_argument(parser)


def run(args: argparse.Namespace) -> None:
    from xccg.ccg.parser import load
    from xccg.streaming.parser import search_flags
    from xccg.workspace import runtime

    runtime.prepare()
    parser, faults = load(args.model, args.base, engine=args.engine), 0
    beta = parser.search_with(search_flags(vars(args))).beta
    for chunk in parser.tag_chunks(read_input(args, keep_blanks=True), beta):
        for words in chunk:
            faults += bool(words.sentence.fault)
            for word, tags in zip(words.sentence.words, words, strict=False):
                print(field(word), *(f"{tag}\t{share:.4g}" for tag, share in tags), sep="\t")
            print()
        sys.stdout.flush()
    if faults:
        raise PartlyParsed(f"{faults} sentences were not tagged")
