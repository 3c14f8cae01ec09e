"""Derivations from a file in any format that holds them, recognised by how it starts."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.auto import is_auto, is_failure, read_auto
from xccg.formats.candc_xml import read_ccg
from xccg.formats.dialect import Malformed
from xccg.formats.jigg import read_sentence
from xccg.formats.jsonl import read_json
from xccg.formats.prolog_reader import is_prolog, read_prolog
from xccg.formats.textfile import Peeked
from xccg.formats.xmlfile import read_elements
from xccg.grammar.category import CategoryError
from xccg.grammar.derivation import Sentence, Unparsed, leaves

Entry = Sentence | Unparsed


def read_xml(path: str | Path) -> Iterator[Entry]:
    """Reads C&C's XML or Jigg's."""
    elements = read_elements(path, ("candc", "root"), ("ccg", "failed", "error", "sentence"))
    for number, (where, element) in enumerate(elements, 1):
        try:
            if element.tag == "sentence":
                yield from read_sentence(element, number)
            else:
                yield read_ccg(element, number)
        except (Malformed, CategoryError) as error:
            raise InputError(where, f"malformed tree: {error}") from None


def read_entries(file: Peeked) -> Iterator[Entry] | None:
    """None if the file is in no format that is read here."""
    entries: Iterator[Entry]
    if is_auto(file.first) or not file.first:
        entries = read_auto(file)
    elif file.first.startswith(("<?xml", "<!--", "<candc", "<root")):
        entries = read_xml(file)
    elif is_prolog(file.first):
        entries = read_prolog(file)
    elif file.first.startswith("{") and '"derivation"' in file.first:
        entries = read_json(file)
    else:
        return None
    return (
        Unparsed(e.id, record=e.record) if isinstance(e, Sentence) and is_failure(e) else e
        for e in entries
    )


def nbest_lists(entries: Iterable[Entry]) -> Iterator[list[Sentence] | Unparsed]:
    """Gathers the neighbours that have one id and the same words."""

    def key(entry: Entry) -> object:
        if isinstance(entry, Unparsed):
            return object()
        return entry.id, entry.record, [leaf.word for leaf in leaves(entry.derivation)]

    for _, (first, *rest) in itertools.groupby(entries, key):
        if isinstance(first, Unparsed):
            yield first
        else:
            yield [first, *(parse for parse in rest if isinstance(parse, Sentence))]
