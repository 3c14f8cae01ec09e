"""Parse text, and print its derivations or trees."""

from __future__ import annotations

import argparse
import contextlib
import functools
import itertools
import logging
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from xccg import machine
from xccg.bounds import MAX_LINE_LENGTH
from xccg.cli.decoding import add_base_argument, add_decoding_arguments
from xccg.errors import InputError, PartlyParsed
from xccg.formats.drawing.text import terminal_width
from xccg.formats.textfile import STDIN, place, read_lines
from xccg.formats.writers import FORMATS
from xccg.text.inputs import MODES, Fields, InputSentence, Reader, Shard

if TYPE_CHECKING:
    from xccg.streaming.output import Progress
    from xccg.streaming.parser import StreamingParser
    from xccg.streaming.printer import Printer
    from xccg.streaming.workers import Workers

_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/\d+")
_TELLING = 256
"""Two texts that share so many first bytes are taken to be one."""
MAX_JOBS, _DEFAULT_JOBS = 256, 16
_WORKER_BYTES = 650e6
_PATIENCE_SECONDS = 4.0
"""By default, workers start only when the command has used so much processor time."""
_log = logging.getLogger(__name__)


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "the files to read (default: standard input)"
    add("files", nargs="*", default=[STDIN], metavar="FILE", help=about)
    about = (
        "how the input is laid out: running text (the default); one sentence on each line, which "
        "is raw (lines), tokenised (tokens) or word|POS (tagged); JSON records; or CoNLL-U"
    )
    add("--input", choices=MODES, default="text", help=about)
    about = "with --input jsonl, the field of each record that holds its text (default: text)"
    add("--field", default="text", metavar="NAME", help=about)


def read_input(
    args: argparse.Namespace,
    waiting: bool = True,
    spans_field: str | None = None,
    workers: Workers[Any] | None = None,
    **options: Any,
) -> Iterator[InputSentence]:
    """The sentences of a command's files. `options` are those of `read_sentences`."""
    from xccg.streaming.blocks import read_in_blocks

    for path in args.files:
        reader = Reader(args.input, place(path), Fields(args.field, spans_field), **options)
        lines = reader.prepared(read_lines(path, MAX_LINE_LENGTH, waiting))
        yield from read_in_blocks(reader, lines, workers) if workers else reader(lines)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_input_arguments(parser)
    about = "with --input jsonl, the field that lists the spans that must be constituents"
    add("--spans-field", metavar="NAME", help=about)
    about = "ccg (the default), large, xlarge, cvg, cvg-large, or a model, run or checkpoint folder"
    add("--model", metavar="DIR", help=about)
    add_base_argument(parser)
    about = (
        "the precision of the encoder's matrix products (default: bfloat16 for a large model on a "
        "CPU that supports it, and otherwise float32)"
    )
    add("--dtype", choices=["auto", "float32", "bfloat16"], default="auto", help=about)
    formats = "the output format (default: text on a terminal, otherwise auto; penn for a CVG)"
    add("--format", choices=[*FORMATS, "penn"], help=formats)
    add("--nbest", type=int, default=1, metavar="K", help="print up to K parses of each sentence")
    about = "read all the input, and print the sentences in order of rising confidence"
    add("--least-certain-first", action="store_true", help=about)
    add_decoding_arguments(parser)
    about = "write to this file, which appears only when the output is complete"
    add("--output", type=Path, metavar="FILE", help=about)
    add("--resume", action="store_true", help="continue the --output of an interrupted run")
    about = "parse only part I of N, from 0 to N-1; a part is every Nth line or sentence"
    add("--shard", default="0/1", metavar="I/N", help=about)
    about = "the number of processes that parse (default: one for each core, where that is faster)"
    add("--jobs", type=int, metavar="N", help=about)


def _printer(parser: StreamingParser[Any], args: argparse.Namespace) -> Printer:
    from xccg.streaming.parser import search_flags
    from xccg.streaming.printer import Printer

    drawn = "text" in parser.formats and args.output is None and sys.stdout.isatty()
    name = args.format or ("text" if drawn else next(iter(parser.formats)))
    if name not in parser.formats:
        raise InputError(f"--format {name}", f"this model prints only {', '.join(parser.formats)}")
    if args.least_certain_first and parser.formats is not FORMATS:
        raise InputError("--least-certain-first", "needs confidences, which only a CCG model has")
    search = parser.search_with(search_flags(vars(args)))
    return Printer(parser, search, name, args.least_certain_first)


def _shard(text: str) -> Shard:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"--shard {text}", "expected I/N, with I from 0 to N-1, such as 0/4")
    return Shard(int(match[1]), int(match[2]))


def _is_same_file(path: Path, other: str | IO[str] | None) -> bool:
    """Whether both are one regular file, by whatever names and links."""
    with contextlib.suppress(OSError, ValueError):
        if other and path.is_file():
            status = Path(other).stat() if isinstance(other, str) else os.fstat(other.fileno())
            return os.path.samestat(path.stat(), status)
    return False


def _is_piped_from(path: Path) -> bool:
    """Whether standard input starts as the file does, as it would in `cat FILE | xccg parse`."""
    pipe: Any = sys.stdin.buffer
    if not path.is_file() or pipe.isatty() or pipe.seekable():
        return False
    with path.open("rb") as file:
        own = file.read(_TELLING)
    return bool(own.strip()) and pipe.peek(_TELLING).startswith(own)


def _check_output(args: argparse.Namespace) -> None:
    from xccg.streaming.output import side_files

    if args.output is None or str(args.output) == STDIN:
        args.output = None
        if args.resume:
            raise InputError("--resume", "needs the --output of the interrupted run")
        return
    if args.output.is_dir():
        raise InputError(args.output, "is a folder, and --output needs a file")
    for path, name in itertools.product([args.output, *side_files(args.output)], args.files):
        is_piped = (path, name) == (args.output, STDIN) and _is_piped_from(path)
        if is_piped or _is_same_file(path, sys.stdin if name == STDIN else name):
            raise InputError(path, "is an input file, which --output would replace")


def _workers(printer: Printer, jobs: int | None) -> Workers[Printer] | None:
    """Those that `--jobs` asks for, or by default those that would pay."""
    import jax

    from xccg.streaming.workers import Workers

    if jobs is None:
        pays = printer.parser.is_light and jax.default_backend() == "cpu"
        count = min(machine.room_for(_WORKER_BYTES), _DEFAULT_JOBS) if pays else 1
        return Workers(printer, count, _PATIENCE_SECONDS) if count > 1 else None
    if jobs > 1 and jax.default_backend() == "tpu":
        raise InputError("--jobs", "must be 1 on a TPU, which only one process can use")
    return Workers(printer, jobs, 0) if jobs > 1 else None


def _print(
    printer: Printer, args: argparse.Namespace, shard: Shard, workers: Workers[Printer] | None
) -> Progress:
    from xccg.streaming.output import OutputFile, Receipt, write_stream

    path, form, parse = (
        args.output,
        printer.form,
        functools.partial(printer.chunks, workers=workers),
    )
    # Shards and resumed runs must cut the input alike, whenever it happens to arrive.
    waiting = path is None and shard.parts == 1
    sentences = read_input(
        args, waiting, args.spans_field, workers, shard=shard, keep_blanks=not form.has_ids
    )
    if path is None:
        return write_stream(sys.stdout, form, parse(sentences))
    # A device or a named pipe must not be replaced, nor a log that /dev/stdout leads to.
    if _DESCRIPTOR.fullmatch(str(path)) or (path.exists() and not path.is_file()):
        with path.open("a", encoding="utf-8") as stream:
            return write_stream(stream, form, parse(sentences))
    job, receipt = _job(printer, args), None
    # A pipe cannot be read once to compare it and again to parse it.
    rereadable = all(name != STDIN and Path(name).is_file() for name in args.files)
    if (args.resume or shard.parts > 1) and rereadable:
        receipt = Receipt(path, job, map(Path, args.files))
        if args.resume and (progress := receipt.read()):
            _log.info("%s: already finished", path)
            return progress
    progress = OutputFile(path, job, form).write(sentences, parse, args.resume)
    if receipt:
        receipt.write(progress)
    return progress


def _job(printer: Printer, args: argparse.Namespace) -> dict[str, Any]:
    """All that decides the output but the input, by the names that a refusal to resume gives."""
    assert printer.parser.source
    return {
        "--format": printer.name,
        "search": repr(printer.search),
        "--input": args.input,
        "--field": args.field,
        "--spans-field": args.spans_field,
        "--model": printer.parser.source.checksum(),
        "version of the model's networks": printer.parser.source.network_checksums(),
        "--shard": args.shard,
        "--least-certain-first": args.least_certain_first,
        "--dtype": printer.parser.dtype,
        "--engine": args.engine,
        "width of the terminal": printer.name == "text" and terminal_width(),
    }


def run(args: argparse.Namespace) -> None:
    shard = _shard(args.shard)
    if args.spans_field is not None and args.input != "jsonl":
        raise InputError("--spans-field", "needs --input jsonl")
    if args.least_certain_first and args.resume:
        raise InputError(
            "--resume", "cannot be used with --least-certain-first, which writes only at the end"
        )
    if args.jobs is not None and not 1 <= args.jobs <= MAX_JOBS:
        raise InputError("--jobs", f"must be from 1 to {MAX_JOBS}, not {args.jobs}")
    _check_output(args)
    if (args.jobs or 1) > 1:  # Or the first process would take most of a GPU's memory.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

    from xccg import api
    from xccg.workspace import runtime

    runtime.prepare()
    parser = api.load(args.model, args.base, args.dtype, args.engine)
    workers = _workers(printer := _printer(parser, args), args.jobs)
    with workers.running() if workers else contextlib.nullcontext():
        progress = _print(printer, args, shard, workers)
    if progress.unparsed:
        raise PartlyParsed(f"{progress.unparsed} of {progress.sentences} sentences were not parsed")
