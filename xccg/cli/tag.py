"""Print each word's likeliest supertags, with their probabilities."""

import argparse
import sys

from xccg.bounds import MAX_LINE_LENGTH
from xccg.cli.decoding import add_base_argument
from xccg.errors import PartlyParsed
from xccg.formats.escaping import field
from xccg.formats.textfile import STDIN, place, read_lines
from xccg.text.inputs import MODES, read_sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", default=[STDIN], metavar="FILE", help="default: standard input")
    add("--model", metavar="DIR", help="a model, run or checkpoint, or ccg (default) or large")
    add_base_argument(parser)
    add("--input", choices=MODES, default="text", help="default: text")
    add("--field", default="text", metavar="NAME", help="of a JSONL record (default: text)")
    add("--beta", type=float, metavar="X", help="keep supertags within this factor of the best")


def run(args: argparse.Namespace) -> None:
    from xccg.ccg.parser import load
    from xccg.streaming.parser import search_flags
    from xccg.workspace import runtime

    runtime.prepare()
    parser, faults = load(args.model, args.base), 0
    beta = parser.search_with(search_flags(vars(args))).beta
    for path in args.files:
        lines = read_lines(path, MAX_LINE_LENGTH, waiting=True)
        for chunk in parser.tag_chunks(
            read_sentences(lines, args.input, place(path), args.field), beta
        ):
            for words in chunk:
                faults += bool(words.sentence.fault)
                for word, tags in zip(words.sentence.words, words, strict=False):
                    print(field(word), *(f"{tag}\t{share:.4g}" for tag, share in tags), sep="\t")
                print()
            sys.stdout.flush()
    if faults:
        raise PartlyParsed(f"{faults} sentences were not tagged")
