"""What every parser offers: any source of sentences in, and a list of parses for each out."""

import abc
import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, Self, TypeVar, overload

from xccg.errors import BadType, BadValue, XccgError
from xccg.formats.writers import Format
from xccg.streaming import processes
from xccg.streaming.chunks import NBest, pausing
from xccg.streaming.sources import Sentences, is_document, read_source
from xccg.text.inputs import InputSentence, Mode, with_spans
from xccg.workspace.models import Source
from xccg.workspace.settings import Setting

P = TypeVar("P")


class StreamingParser(abc.ABC, Generic[P]):
    """Turns sentences into n-best lists, lazily and in order."""

    formats: Mapping[str, Format]
    """Those that it writes. The first is the default for a file."""
    chunk_words: int
    """How much input is read, and sorted by length, at a time."""
    dtype = "float32"
    """The type in which its encoder multiplies matrices."""
    is_light = True
    """Whether a copy for each core is small enough, and faster than one that shares them all."""

    def __init__(self, source: Source | None, load: Callable[..., Any], *options: Any) -> None:
        """`load(source, *options)` opens it again, in a process that it is sent to."""
        self.source, self._load, self._options = source, load, options
        processes.in_use.set()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.source is None:
            raise XccgError("only a parser that xccg.load returned can be pickled")
        name = self._load, self.source.checksum(), self.source.name, *self._options
        state = {key: value for key, value in vars(self).items() if key == "decoding"}
        return processes.reopen, name, state

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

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
        self, source: Sentences, nbest: int = 1, batch_size: int | None = None, **options: Any
    ) -> Iterator[NBest[P]]: ...
    def parse(  # type: ignore[misc]
        self,
        source: Sentences,
        nbest: int = 1,
        batch_size: int | None = None,
        *,
        root: Iterable[str] | None = None,
        mode: Mode | None = None,
        spans: Iterable[Sequence[Sequence[Any]] | None] | None = None,
        beam: int | None = None,
        beta: float | None = None,
        spans_field: str | None = None,
    ) -> Iterable[NBest[P]]:
        r"""Parses text or tokenised sentences.

        A constituency parser does not take `spans`, `spans_field`, `beam` or `beta`.

        Args:
            source: A string or an open file of text, a spaCy `Doc`, or an iterable with a list of
                tokens for each sentence. With a `mode`, it may be any iterable of strings.
            nbest: The largest number of parses to give for each sentence.
            batch_size: The largest number of sentences to read ahead. With 1, each sentence is
                answered before the next is read.
            root: The categories that a sentence may have at its root. A bare `S` matches any
                feature. If no parse has such a root, the best other parse is given, and its
                `complete` is false.
            mode: How text is laid out, as in `xccg parse --input`. The default, `text`, is running
                text. Others include `lines`, `tokens`, `tagged` and `jsonl`.
            spans: For each sentence, a list of the spans that must be constituents. A span is
                `(start, end)` or `(start, end, category)`. Tokens count from 0, and the token at
                `end` is not included.
            beam: The width of the beam. The default is the model's.
            beta: A supertag is tried if its probability is at least `beta` times that of the word's
                best supertag. The default is the model's.
            spans_field: With `mode="jsonl"`, the field of each record that holds its spans.

        Returns:
            A list of parses for each sentence, best first. These lists come in a list if `source`
                is a string or a `Doc`, and otherwise from an iterator. A sentence that cannot be
                parsed gets an empty list, whose `error` gives the reason.

        Raises:
            XccgError: An argument is wrong, or the source cannot be read.

        Examples:
            >>> for parses in parser.parse("Owls hunt mice. Mice hide."):
            ...     print(parses[0].tokens)
            ['Owls', 'hunt', 'mice', '.']
            ['Mice', 'hide', '.']

            This call requires *the loaf with seeds* to be a noun phrase:

            >>> words = "The chef sliced the loaf with seeds .".split()
            >>> [[best]] = parser.parse([words], spans=[[(3, 7, "NP")]])
            >>> best.supertags[5]
            (NP\NP)/NP
        """
        for name, count in (("nbest", nbest), ("batch_size", batch_size)):
            if count is not None and not isinstance(count, numbers.Integral):
                raise BadType(name, f"must be a whole number, not {count!r:.60}")
            if count is not None and count < 1:
                raise BadValue(name, f"must be at least 1, not {count}")
        for name, value in (("root", root), ("spans", spans)):
            if not isinstance(value, Iterable | None):
                raise BadType(name, f"must be a list, not {value!r:.60}")
        if spans_field is not None and not (mode == "jsonl" and isinstance(spans_field, str)):
            raise BadValue("spans_field", 'must be the name of a field, and needs mode="jsonl"')
        roots = root if isinstance(root, str) else " ".join(map(str, root or ()))
        given = {"nbest": nbest and int(nbest), "root": roots or None, "beam": beam, "beta": beta}
        search = self.search_with({k: Setting(v, k) for k, v in given.items() if v is not None})
        processes.refuse_fork()
        read = read_source(source, mode, spans_field)
        read = read if spans is None else _steered(read, iter(spans))
        chunks = self.parse_chunks(pausing(read, batch_size) if batch_size else read, search)
        lists = itertools.chain.from_iterable(chunks)
        return list(lists) if isinstance(source, str) or is_document(source) else lists


def _steered(sentences: Iterable[InputSentence], spans: Iterator[Any]) -> Iterator[InputSentence]:
    end = object()
    for sentence in sentences:
        if (own := next(spans, end)) is end:
            raise BadValue("spans", f"has no list for sentence {sentence.id}")
        yield with_spans(sentence, own)
    if next(spans, end) is not end:
        raise BadValue("spans", "has more lists than there are sentences")


def search_flags(flags: Mapping[str, Any]) -> dict[str, Setting]:
    """The settings of a search that a command line gives."""
    given = {key: flags.get(key) for key in ("beam", "beta", "nbest")}
    given["root"] = " ".join(flags.get("root") or ()) or None
    settings = {
        key: Setting(value, f"--{key}") for key, value in given.items() if value is not None
    }
    return settings | ({"whole": Setting(False, "--plain")} if flags.get("plain") else {})
