"""xccg as a component of a spaCy pipeline: `nlp.add_pipe("xccg")`, and then `sentence._.ccg`."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import xccg
from xccg.text.documents import sentences_in

Span.set_extension("ccg", default=None, force=True)


class Component:
    """Gives each sentence its best parse, or None if it has none."""

    def __init__(self, model: str | None) -> None:
        self.parser: Any = xccg.load(model)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            sentences = list(itertools.chain.from_iterable(map(sentences_in, batch)))
            for sentence, parses in zip(sentences, self.parser.parse(sentences), strict=True):
                sentence._.ccg = parses[0] if parses else None
            yield from batch


@Language.factory("xccg", default_config={"model": None}, assigns=["span._.ccg"])
def make_component(nlp: Language, name: str, model: str | None) -> Component:
    return Component(model)
