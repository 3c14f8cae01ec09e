"""Parse text."""

from __future__ import annotations

import argparse
import itertools
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from xccg.cli.decoding import add_decoding_arguments, decoding_from, refuse_decoding
from xccg.errors import InputError
from xccg.formats.penn import format_penn
from xccg.formats.textfile import STDIN, place, read_lines
from xccg.formats.writers import WRITERS
from xccg.text.inputs import MODES, InputSentence, read_sentences

if TYPE_CHECKING:
    from xccg.pipeline.cvg.parser import CvgParser
    from xccg.pipeline.parser import Parser

TREE_FORMATS = ("penn", "json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input")
    add("--model", metavar="DIR", help="a model or work directory, or ccg (default) or cvg")
    add("--input", choices=MODES, default="text", help="default: text")
    add("--format", choices=[*WRITERS, "penn"], help="default: auto, or penn for a CVG")
    add("--nbest", type=int, default=1, metavar="K", help="print up to K parses of each sentence")
    add_decoding_arguments(parser)


def _derivations(
    parser: Parser, sentences: Iterator[InputSentence], args: argparse.Namespace
) -> Iterator[str]:
    if (write := WRITERS.get(args.format or "auto")) is None:
        raise InputError(f"--format {args.format}", f"a CCG model prints {', '.join(WRITERS)}")
    for parses in parser.parse_input(sentences, decoding_from(args, parser)):
        yield from (write(parse, parser.conventions) for parse in parses)


def _trees(
    parser: CvgParser, sentences: Iterator[InputSentence], args: argparse.Namespace
) -> Iterator[str]:
    refuse_decoding(args, "a CVG")
    if args.format not in (None, *TREE_FORMATS):
        raise InputError(f"--format {args.format}", f"a CVG prints {', '.join(TREE_FORMATS)}")
    if args.nbest < 1:
        raise InputError("--nbest", f"must be at least 1, not {args.nbest}")
    sentences, ahead = itertools.tee(sentences)
    lists = parser.parse(([token.word for token in s.tokens] for s in ahead), args.nbest)
    for parses, (name, tokens) in zip(lists, sentences, strict=True):
        for tree, score, complete in parses:
            text = format_penn(tree)
            if args.format == "json":
                words = [{"word": t.word, "start": t.start, "end": t.end} for t in tokens]
                fields = {"id": name, "score": score, "complete": complete, "tokens": words}
                text = json.dumps(fields | {"tree": text}, ensure_ascii=False)
            yield text + "\n"
        if args.nbest > 1 and args.format != "json":
            yield "\n"


def run(args: argparse.Namespace) -> None:
    from xccg.pipeline import runtime, systems
    from xccg.pipeline.parser import Parser

    runtime.prepare()
    parser = systems.load(args.model)
    sentences = (
        sentence
        for path in args.files or [STDIN]
        for sentence in read_sentences(read_lines(path), args.input, place(path))
    )
    if isinstance(parser, Parser):
        sys.stdout.writelines(_derivations(parser, sentences, args))
    else:
        sys.stdout.writelines(_trees(parser, sentences, args))
