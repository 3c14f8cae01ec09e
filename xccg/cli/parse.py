"""Parse text."""

import argparse
import sys

from xccg.cli.decoding import add_decoding_arguments, decoding_from
from xccg.formats.textfile import STDIN, place, read_lines
from xccg.formats.writers import WRITERS
from xccg.text.inputs import MODES, read_sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input")
    add("--model", metavar="DIR", help="a model or work directory (default: bundled English)")
    add("--input", choices=MODES, default="text", help="default: text")
    add("--format", choices=WRITERS, default="auto", help="default: auto")
    add("--nbest", type=int, metavar="K", help="print up to K parses of each sentence")
    add_decoding_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from xccg.pipeline import runtime
    from xccg.pipeline.parser import load

    runtime.prepare()
    parser = load(args.model)
    sentences = (
        sentence
        for path in args.files or [STDIN]
        for sentence in read_sentences(read_lines(path), args.input, place(path))
    )
    for parses in parser.parse(sentences, decoding_from(args, parser)):
        sys.stdout.writelines(WRITERS[args.format](parse, parser.conventions) for parse in parses)
