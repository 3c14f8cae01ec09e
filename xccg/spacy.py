"""xccg as a component of a spaCy pipeline: `nlp.add_pipe("xccg")`, and then `sentence._.ccg`.

spaCy imports this module for every pipeline, so JAX is imported only once a parse is wanted.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import xccg

if not Span.has_extension("ccg"):
    Span.set_extension("ccg", default=None)
_KEY = "xccg.Parse"


def _encode(item: Any, chain: Callable[[Any], Any] | None = None) -> Any:
    kind: Any = getattr(sys.modules.get("xccg.ccg.result"), "Parse", ())
    if not isinstance(item, kind):
        return chain(item) if chain else item
    state: Any = item.__getstate__()
    return {_KEY: state | {"_conventions": state["_conventions"].name}}


def _decode(item: Any, chain: Callable[[Any], Any] | None = None) -> Any:
    if not (state := item.get(_KEY)):
        return chain(item) if chain else item
    from xccg.ccg.result import Parse
    from xccg.grammar.conventions import CONVENTIONS

    parse = object.__new__(Parse)
    parse.__setstate__(state | {"_conventions": CONVENTIONS[state["_conventions"]]})
    return parse


# spaCy uses msgpack to save a document, and to send it between processes.
srsly.msgpack_encoders.register("xccg", func=_encode)
srsly.msgpack_decoders.register("xccg", func=_decode)


class Component:
    """The spaCy pipeline component that `nlp.add_pipe("xccg")` adds.

    It sets `sentence._.ccg` to each sentence's best parse, or to `None` if there is no parse. It
    keeps spaCy's tokens, and splits a document into sentences if no earlier component has done so.

    Args:
        model: A model, as for `xccg.load`. Give it to `add_pipe` as `config={"model": "large"}`.

    Examples:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("xccg")
        >>> [sentence._.ccg for sentence in nlp("Owls hunt mice.").sents]
        [<Parse 1: S[dcl] 'Owls hunt mice .'>]
    """

    def __init__(self, model: str | None) -> None:
        self.parser: Any = xccg.load(model)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc in batch:
                if not doc.has_annotation("SENT_START"):
                    Sentencizer()(doc)
            sentences = [sentence for doc in batch for sentence in doc.sents]
            for sentence, parses in zip(sentences, self.parser.parse(sentences), strict=True):
                sentence._.ccg = parses[0] if parses else None
            yield from batch


@Language.factory("xccg", default_config={"model": None}, assigns=["span._.ccg"])
def make_component(nlp: Language, name: str, model: str | None) -> Component:
    return Component(model)
