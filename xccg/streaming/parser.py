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
from xccg.streaming.sources import Mode, Sentences, read_source, steered
from xccg.text.documents import is_document
from xccg.text.inputs import (
    InputSentence,
)
from xccg.workspace.models import Source
from xccg.workspace.settings import Setting

P = TypeVar("P")


class StreamingParser(abc.ABC, Generic[P]):
    """Turns sentences into n-best lists, lazily and in order."""

    formats: Mapping[str, Format]
    """Those that it writes. The first is the default for a file."""

    def __init__(self, source: Source | None, load: Callable[..., Any], *options: Any) -> None:
        """`load(source, *options)` opens it again, in a process that it is sent to."""
        self.source, self._load, self._options = source, load, options
        processes.in_use.set()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.source is None:
            raise XccgError("only a parser that was loaded can be pickled")
        name = self._load, self.source.checksum(), self.source.name, *self._options
        return (
            processes.reopen,
            name,
            {key: value for key, value in vars(self).items() if key == "decoding"},
        )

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
            if count is not None and not isinstance(count, numbers.Integral):
                raise BadType(name, f"must be a whole number, not {count!r:.60}")
            if count is not None and count < 1:
                raise BadValue(name, f"must be at least 1, not {count}")
        for name, value in (("root", root), ("spans", spans)):
            if not isinstance(value, Iterable | None):
                raise BadType(name, f"must be a list, not {value!r:.60}")
        roots = root if isinstance(root, str) else " ".join(map(str, root or ()))
        given = {"nbest": nbest and int(nbest), "root": roots or None, "beam": beam, "beta": beta}
        search = self.search_with({k: Setting(v, k) for k, v in given.items() if v is not None})
        processes.refuse_fork()
        read = read_source(source := source if sentences is None else sentences, mode)
        read = read if spans is None else steered(read, iter(spans))
        chunks = self.parse_chunks(pausing(read, batch_size) if batch_size else read, search)
        lists = itertools.chain.from_iterable(chunks)
        return list(lists) if isinstance(source, str) or is_document(source) else lists


def search_flags(flags: Mapping[str, Any]) -> dict[str, Setting]:
    """The settings of a search that a command line gives."""
    given = {key: flags.get(key) for key in ("beam", "beta", "nbest")}
    given["root"] = " ".join(flags.get("root") or ()) or None
    settings = {
        key: Setting(value, f"--{key}") for key, value in given.items() if value is not None
    }
    return settings | ({"whole": Setting(False, "--plain")} if flags.get("plain") else {})
