"""The sentences of whatever a Python caller passes."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, Literal

from xccg.bounds import MAX_LINE_LENGTH
from xccg.errors import BadType, BadValue
from xccg.formats.textfile import BLOCK, split_lines
from xccg.text.documents import is_document, sentences_in, tokens_in
from xccg.text.inputs import (
    LINE_END,
    InputSentence,
    from_strings,
    read_sentences,
    with_spans,
)

Mode = Literal["text", "lines", "tokens", "tagged", "jsonl", "conllu"]
Sentences = Iterable[str] | Iterable[Sequence[str]]


def steered(sentences: Iterable[InputSentence], spans: Iterator[Any]) -> Iterator[InputSentence]:
    end = object()
    for sentence in sentences:
        if (own := next(spans, end)) is end:
            raise BadValue("spans", f"has no list for sentence {sentence.id}")
        yield with_spans(sentence, own)
    if next(spans, end) is not end:
        raise BadValue("spans", "has more lists than there are sentences")


def read_source(source: Any, mode: Mode | None) -> Iterator[InputSentence]:
    if isinstance(source, os.PathLike):
        raise BadType("source", "to parse a file, open it and pass the open file")
    is_binary = isinstance(source, bytes | bytearray | io.RawIOBase | io.BufferedIOBase)
    if (
        is_binary
        or isinstance(source, Mapping)
        or not (isinstance(source, Iterable) or is_document(source))
    ):
        kinds = "text, an open text file, token lists or a spaCy Doc"
        raise BadType("source", f"must be {kinds}, not {type(source).__name__}")
    if isinstance(source, str):
        lines: Iterable[tuple[int, str]] = enumerate(LINE_END.split(source), 1)
    elif isinstance(source, io.TextIOBase):
        lines = split_lines(iter(lambda: source.readline(BLOCK), ""), MAX_LINE_LENGTH)
    elif mode is None or is_document(source):
        return _tokenised([source] if is_document(source) else source)
    elif mode in ("lines", "tokens", "tagged"):
        return from_strings(map(_text, source), mode)
    else:
        lines = enumerate((_text(line).removesuffix("\n") for line in source), 1)
    return read_sentences(lines, mode or "text", str(getattr(source, "name", "<text>")))


def _text(item: object) -> str:
    if not isinstance(item, str):
        raise BadType("source", f"under a mode it must yield strings, not {type(item).__name__}")
    return item


def _tokenised(items: Iterable[Any]) -> Iterator[InputSentence]:
    names = map(str, itertools.count(1))
    for item in items:
        if is_document(item):
            for tokens in (list(tokens_in(sentence)) for sentence in sentences_in(item)):
                yield InputSentence(
                    next(names), [word for word, _ in tokens], [at for _, at in tokens]
                )
            continue
        is_list = isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping | Set)
        name, words = next(names), tuple(item) if is_list else ()
        if not (is_list and all(isinstance(word, str) for word in words)):
            raise BadType(
                f"sentence {name}", f"must be a list of tokens that are strings, not {item!r:.60}"
            )
        yield InputSentence(name, words)
