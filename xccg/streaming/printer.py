"""From sentences to the text of their parses, in this process or in workers."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from xccg.formats.writers import Format
from xccg.streaming.chunks import NBest, chunks_of, in_order
from xccg.streaming.output import Chunks, Printed
from xccg.streaming.parser import StreamingParser
from xccg.streaming.workers import Workers
from xccg.text.inputs import InputSentence


class Printer(NamedTuple):
    """A parser with the settings of its search, and the name of a format."""

    parser: StreamingParser[Any]
    search: Any
    name: str
    by_confidence: bool = False

    @property
    def form(self) -> Format:
        return self.parser.formats[self.name]

    def _print(self, parses: NBest[Any]) -> Printed:
        if parses.error:  # It comes last by confidence, since it has nothing to correct.
            text = self.form.unparsed(parses.id, parses.error, parses.sentence.record)
            return Printed(text, bool(parses.sentence.fault), math.inf)
        text = self.parser.write(parses, self.name, self.search)
        return Printed(text, False, parses[0].confidence if self.by_confidence else 0)

    def _alone(self, sentences: Iterable[InputSentence]) -> Iterator[list[Printed]]:
        for chunk in self.parser.parse_chunks(sentences, self.search):
            yield list(map(self._print, chunk))

    def _chunk(self, sentences: list[InputSentence]) -> list[Printed]:
        return list(itertools.chain.from_iterable(self._alone(sentences)))

    def chunks(
        self, sentences: Iterable[InputSentence], workers: "Workers[Printer] | None" = None
    ) -> Chunks:
        """The text of the `sentences`, which is the same with `workers` as without them."""
        chunks = self._alone(sentences)
        if workers:
            chunks = in_order(
                chunks_of(sentences, self.parser.chunk_words),
                lambda chunk: workers.submit(Printer._chunk, chunk),
                lambda: workers.ahead,
                self._chunk,
                hurries=True,
            )
        if not (self.by_confidence or self.form.assemble):
            yield from chunks
        elif whole := list(itertools.chain.from_iterable(chunks)):
            yield sorted(whole, key=lambda printed: self.by_confidence and printed.confidence)
