"""Parse text."""

from __future__ import annotations

import argparse
import itertools
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from xccg.bounds import MAX_LINE_LENGTH
from xccg.cli.decoding import (
    add_base_argument,
    add_decoding_arguments,
)
from xccg.errors import InputError, PartlyParsed
from xccg.formats.textfile import STDIN, place, read_lines
from xccg.formats.writers import FORMATS, Format
from xccg.text.inputs import MODES, InputSentence, Shard, read_sentences

if TYPE_CHECKING:
    from xccg.streaming.chunks import NBest
    from xccg.streaming.output import Chunks, Progress
    from xccg.streaming.parser import StreamingParser

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default: standard input")
    add("--model", metavar="DIR", help="a model, run or checkpoint, or ccg (default), large or cvg")
    add_base_argument(parser)
    about = "of the encoder's products; bfloat16 is faster where there are units for it"
    add("--dtype", choices=["float32", "bfloat16"], default="float32", help=about)
    add("--input", choices=MODES, default="text", help="default: text")
    add("--field", default="text", metavar="NAME", help="of a JSONL record (default: text)")
    formats = "default: text on a terminal and else auto, or penn for a CVG"
    add("--format", choices=[*FORMATS, "penn"], help=formats)
    add("--nbest", type=int, default=1, metavar="K", help="print up to K parses of each sentence")
    add_decoding_arguments(parser)
    add("--output", type=Path, metavar="FILE", help="a file to write, which appears once whole")
    add("--resume", action="store_true", help="go on with an interrupted --output")
    add("--shard", default="0/1", metavar="I/N", help="parse every Nth line; I is from 0 to N-1")


class Printer(NamedTuple):
    parser: StreamingParser[Any]
    search: Any
    name: str
    """Of the format."""

    @property
    def form(self) -> Format:
        return self.parser.formats[self.name]

    def write(self, parses: NBest[Any]) -> str:
        if parses.error:
            return self.form.unparsed(parses.id, parses.error, parses.sentence.record)
        return self.parser.write(parses, self.name, self.search)

    def chunks(self, sentences: Iterable[InputSentence]) -> Chunks:
        runs = self.parser.parse_chunks(sentences, self.search)
        chunks = ([(parses.sentence, self.write(parses)) for parses in run] for run in runs)
        if not self.form.assemble:
            yield from chunks
        elif whole := list(itertools.chain.from_iterable(chunks)):
            yield whole


def _printer(parser: StreamingParser[Any], args: argparse.Namespace) -> Printer:
    from xccg.streaming.parser import search_flags

    drawn = "text" in parser.formats and args.output is None and sys.stdout.isatty()
    name = args.format or ("text" if drawn else next(iter(parser.formats)))
    if name not in parser.formats:
        raise InputError(f"--format {name}", f"this model prints {', '.join(parser.formats)}")
    return Printer(parser, parser.search_with(search_flags(vars(args))), name)


def _shard(text: str) -> Shard:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"--shard {text}", "expected I/N, with I from 0 to N-1, such as 0/4")
    return Shard(int(match[1]), int(match[2]))


def _sentences(args: argparse.Namespace, shard: Shard) -> Iterator[InputSentence]:
    # Shards and resumed runs must cut the input alike, whenever it happens to arrive.
    waiting = args.output is None and shard.parts == 1
    for path in args.files or [STDIN]:
        lines = read_lines(path, MAX_LINE_LENGTH, waiting)
        yield from read_sentences(lines, args.input, place(path), args.field, shard)


def _check_output(args: argparse.Namespace) -> None:
    if str(args.output) == STDIN:
        args.output = None
    if args.output is None:
        if args.resume:
            raise InputError("--resume", "needs the --output of the interrupted run")
    elif args.output.is_dir():
        raise InputError(args.output, "is a folder, and --output needs a file")
    elif args.output.resolve() in (Path(path).resolve() for path in args.files):
        raise InputError(args.output, "is an input file, which --output would replace")


def _print(printer: Printer, args: argparse.Namespace, shard: Shard) -> Progress:
    from xccg.streaming.output import OutputFile, Receipt, write_stream

    sentences, path = _sentences(args, shard), args.output
    if path is None:
        return write_stream(sys.stdout, printer.form, printer.chunks(sentences))
    if path.exists() and not path.is_file():  # A device or a named pipe must not be replaced.
        with path.open("w", encoding="utf-8") as stream:
            return write_stream(stream, printer.form, printer.chunks(sentences))
    assert printer.parser.source
    job = {"--format": printer.name, "search": repr(printer.search), "--input": args.input}
    job |= {"--model": printer.parser.source.checksum(), "--shard": args.shard}
    job |= {} if args.dtype == "float32" else {"--dtype": args.dtype}
    inputs, receipt = [Path(name) for name in args.files], None
    # A pipe cannot be read once to compare it and again to parse it.
    if (args.resume or shard.parts > 1) and inputs and all(map(Path.is_file, inputs)):
        receipt = Receipt(path, job | {"--field": args.field}, inputs)
        if args.resume and (progress := receipt.read()):
            _log.info("%s: already finished", path)
            return progress
    output = OutputFile(path, job, args.resume)
    progress = output.write(printer.form, printer.chunks(output.remaining(sentences)))
    if receipt:
        receipt.write(progress)
    return progress


def run(args: argparse.Namespace) -> None:
    shard = _shard(args.shard)
    _check_output(args)

    from xccg import api
    from xccg.workspace import runtime

    runtime.prepare()
    progress = _print(_printer(api.load(args.model, args.base, args.dtype), args), args, shard)
    if progress.unparsed:
        raise PartlyParsed(f"{progress.unparsed} of {progress.sentences} sentences were not parsed")
