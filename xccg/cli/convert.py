"""Rewrite CCG derivations in another format, or turn Penn-style trees into derivations."""

import argparse
import functools
import itertools
import sys
from collections.abc import Iterator

from xccg.errors import InputError, XccgError
from xccg.formats.penn import is_penn
from xccg.formats.readers import Entry, nbest_lists, read_entries
from xccg.formats.textfile import STDIN, peek, place
from xccg.formats.writers import FORMATS, WITH_LOGIC, Format
from xccg.grammar.conventions import CONVENTIONS, detect_conventions
from xccg.grammar.derivation import Sentence, Unparsed
from xccg.treebank.derivations import read_converted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "the files to convert, whose format is detected (default: standard input)"
    add("files", nargs="*", default=[STDIN], metavar="FILE", help=about)
    add("--to", choices=FORMATS, required=True, help="the format to write")
    about = "the rules that turn a derivation into dependencies (default: detected in each file)"
    add("--conventions", choices=CONVENTIONS, help=about)
    about = "a file of word meanings for formulas, tried before the bundled ones; may be repeated"
    add("--lexicon", action="append", metavar="FILE", help=about)


def _read(path: str) -> Iterator[Entry]:
    file = peek(path)
    if is_penn(file.first):
        return read_converted(file)
    if (entries := read_entries(file)) is None:
        known = "AUTO, XML, Prolog or xccg's JSON"
        cause = f"holds neither derivations ({known}) nor Penn-style trees"
        raise InputError(place(path), f"{cause}: it starts {file.first[:40]!r}")
    return entries


def _rewritten(path: str, to: Format, conventions_name: str) -> Iterator[str]:
    faults: list[InputError] = []

    def sound() -> Iterator[Entry]:
        """Holds a fault back, or reading ahead would lose the trees before it."""
        try:
            yield from _read(path)
        except InputError as fault:
            faults.append(fault)

    entries, sample = itertools.tee(sound())
    conventions = CONVENTIONS.get(conventions_name) or detect_conventions(
        entry.derivation for entry in sample if isinstance(entry, Sentence)
    )
    del sample  # Or the tee would keep every sentence for it.
    for parses in nbest_lists(entries):
        yield (
            to.unparsed(*parses) if isinstance(parses, Unparsed) else to.write(parses, conventions)
        )
    if faults:
        raise faults[0]


def run(args: argparse.Namespace) -> None:
    to = FORMATS[args.to]
    if args.lexicon:
        from xccg.logic.lexicon import Lexicon

        if args.to not in WITH_LOGIC:
            raise InputError("--lexicon", f"applies only to the formats {', '.join(WITH_LOGIC)}")
        write = functools.partial(to.write, lexicon=Lexicon(*args.lexicon))  # type: ignore[call-arg]
        to = to._replace(write=write)
    sentences = (text for path in args.files for text in _rewritten(path, to, args.conventions))
    try:
        sys.stdout.writelines(to.document(sentences))
    except XccgError:
        sys.stdout.write(to.footer)  # Or no consumer would read the sentences before the fault.
        raise
