"""What every parser offers: any source of sentences in, and a list of parses for each out."""

import abc
import io
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, Literal, TypeVar, overload

from xccg.bounds import MAX_LINE_LENGTH
from xccg.errors import BadType, BadValue
from xccg.formats.textfile import BLOCK, split_lines
from xccg.formats.writers import Format
from xccg.streaming.chunks import NBest, pausing
from xccg.text.inputs import (
    LINE_END,
    InputSentence,
    from_strings,
    from_tokens,
    read_sentences,
    with_spans,
)
from xccg.workspace.models import Source
from xccg.workspace.settings import Setting

P = TypeVar("P")
Mode = Literal["text", "lines", "tokens", "tagged", "jsonl"]
Sentences = Iterable[str] | Iterable[Sequence[str]]


class StreamingParser(abc.ABC, Generic[P]):
    """Turns sentences into n-best lists, lazily and in order."""

    formats: Mapping[str, Format]
    """Those that it writes. The first is the default for a file."""
    source: Source | None

    @abc.abstractmethod
    def search_with(self, settings: Mapping[str, Setting]) -> Any:
        """The settings of its search, with these in place of the model's own."""

    @abc.abstractmethod
    def parse_chunks(
        self, sentences: Iterable[InputSentence], search: Any
    ) -> Iterator[list[NBest[P]]]: ...

    @abc.abstractmethod
    def write(self, parses: NBest[P], name: str, search: Any) -> str:
        """The text of a sentence that has parses, in one of the `formats`."""

    @overload
    def parse(
        self, source: str, nbest: int = 1, batch_size: int | None = None, **options: Any
    ) -> list[NBest[P]]: ...
    @overload
    def parse(
        self, source: Sentences = (), nbest: int = 1, batch_size: int | None = None, **options: Any
    ) -> Iterator[NBest[P]]: ...
    def parse(  # type: ignore[misc]
        self,
        source: Sentences = (),
        nbest: int = 1,
        batch_size: int | None = None,
        *,
        root: Iterable[str] | None = None,
        mode: Mode | None = None,
        spans: Iterable[Sequence[Sequence[Any]] | None] | None = None,
        beam: int | None = None,
        beta: float | None = None,
        sentences: Sentences | None = None,
    ) -> Iterable[NBest[P]]:
        """The best parses of each sentence: in a list for a string, and else as they are made.

        `source`, also called `sentences`, is a string or an open file of running text, or any
        iterable of token lists. A `mode` reads text as `xccg parse --input` does, and allows any
        iterable of strings. `root` lists the categories that a whole sentence may have, and `spans`
        has a list for each sentence of `(start, end)` or `(start, end, category)`.
        `batch_size` is the most sentences to read ahead. A sentence that is empty or past a limit
        gets an empty list, with an `error`.
        """
        for name, count in (("nbest", nbest), ("batch_size", batch_size)):
            if count is not None and count < 1:
                raise BadValue(name, f"must be at least 1, not {count}")
        roots = root if isinstance(root, str) else " ".join(map(str, root or ()))
        given = {"nbest": nbest, "root": roots or None, "beam": beam, "beta": beta}
        search = self.search_with({k: Setting(v, k) for k, v in given.items() if v is not None})
        read = _read(source := source if sentences is None else sentences, mode)
        read = read if spans is None else _steered(read, iter(spans))
        chunks = self.parse_chunks(pausing(read, batch_size) if batch_size else read, search)
        lists = itertools.chain.from_iterable(chunks)
        return list(lists) if isinstance(source, str) else lists


def search_flags(flags: Mapping[str, Any]) -> dict[str, Setting]:
    """The settings of a search that a command line gives."""
    given = {key: flags.get(key) for key in ("beam", "beta", "nbest")}
    given["root"] = " ".join(flags.get("root") or ()) or None
    settings = {
        key: Setting(value, f"--{key}") for key, value in given.items() if value is not None
    }
    return settings | ({"whole": Setting(False, "--plain")} if flags.get("plain") else {})


def _steered(sentences: Iterable[InputSentence], spans: Iterator[Any]) -> Iterator[InputSentence]:
    end = object()
    for sentence in sentences:
        if (own := next(spans, end)) is end:
            raise BadValue("spans", f"has no list for sentence {sentence.id}")
        yield with_spans(sentence, own)
    if next(spans, end) is not end:
        raise BadValue("spans", "has more lists than there are sentences")


def _read(source: Any, mode: Mode | None) -> Iterator[InputSentence]:
    if isinstance(source, os.PathLike):
        raise BadType("source", "to parse a file, open it and pass the open file")
    if isinstance(source, str):
        lines: Iterable[tuple[int, str]] = enumerate(LINE_END.split(source), 1)
    elif isinstance(source, io.TextIOBase):
        lines = split_lines(iter(lambda: source.readline(BLOCK), ""), MAX_LINE_LENGTH)
    elif mode is None:
        return from_tokens(source)
    elif mode in ("lines", "tokens", "tagged"):
        return from_strings(source, mode)
    else:
        lines = enumerate((line.removesuffix("\n") for line in source), 1)
    return read_sentences(lines, mode or "text", str(getattr(source, "name", "<text>")))
