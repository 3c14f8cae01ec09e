"""The sentences of whatever a Python caller passes."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from xccg.bounds import MAX_LINE_LENGTH
from xccg.errors import BadType
from xccg.formats.textfile import BLOCK, split_lines
from xccg.text.inputs import LINE_END, Fields, InputSentence, Mode, from_strings, read_sentences

Sentences = Iterable[str] | Iterable[Sequence[str]]


def is_document(source: object) -> bool:
    """Whether it is a `Doc` or a `Span`. spaCy is not imported to tell."""
    kind = type(source)
    return kind.__module__.startswith("spacy.") and kind.__name__ in ("Doc", "Span")


def _sentences_in(document: Any) -> Iterable[Any]:
    """A span is one sentence. A document that has no boundaries is cut at its stops."""
    if type(document).__name__ == "Span":
        return [document]
    if document.has_annotation("SENT_START"):
        return document.sents
    from spacy.pipeline import Sentencizer

    starts = [i for i, starts in enumerate(Sentencizer().predict([document])[0]) if starts]
    return (document[a:b] for a, b in itertools.pairwise([*starts, len(document)]))


def read_source(
    source: Any, mode: Mode | None, spans_field: str | None = None
) -> Iterator[InputSentence]:
    """The sentences of a source. The arguments are those of `StreamingParser.parse`."""
    if isinstance(source, os.PathLike):
        raise BadType("source", "to parse a file, open it and pass the open file")
    is_refused = isinstance(source, bytes | bytearray | io.RawIOBase | io.BufferedIOBase | Mapping)
    if is_refused or not (isinstance(source, Iterable) or is_document(source)):
        kinds = "text, an open text file, token lists or a spaCy Doc"
        raise BadType("source", f"must be {kinds}, not {type(source).__name__}")
    if isinstance(source, str):
        *ended, rest = LINE_END.split(source)
        lines: Iterable[tuple[int, str]] = enumerate([*ended, rest] if rest else ended, 1)
    elif isinstance(source, io.TextIOBase):
        lines = split_lines(iter(lambda: source.readline(BLOCK), ""), MAX_LINE_LENGTH)
    elif mode is None or is_document(source):
        return from_tokens([source] if is_document(source) else source)
    elif mode in ("lines", "tokens", "tagged"):
        return from_strings(map(_text, source), mode)
    else:
        lines = enumerate((_text(line).removesuffix("\n") for line in source), 1)
    name, fields = str(getattr(source, "name", "<text>")), Fields(spans=spans_field)
    return read_sentences(lines, mode or "text", name, fields, keep_blanks=True)


def _text(item: object) -> str:
    if not isinstance(item, str):
        raise BadType(
            "source", f"must yield strings when a mode is given, not {type(item).__name__}"
        )
    return item


def from_tokens(items: Iterable[Any]) -> Iterator[InputSentence]:
    """Numbers lists of tokens, or the sentences of spaCy's documents, from 1."""
    names = map(str, itertools.count(1))
    for item in items:
        if is_document(item):
            for sentence in _sentences_in(item):
                tokens = [token for token in sentence if not token.is_space]
                offsets = [(token.idx, token.idx + len(token)) for token in tokens]
                yield InputSentence(next(names), [token.text for token in tokens], offsets)
            continue
        is_list = isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping | Set)
        name, words = next(names), tuple(item) if is_list else ()
        if not (is_list and all(isinstance(word, str) for word in words)):
            raise BadType(
                f"sentence {name}", f"must be a list of tokens that are strings, not {item!r:.60}"
            )
        yield InputSentence(name, words)
