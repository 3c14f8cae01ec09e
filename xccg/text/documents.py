"""The sentences of spaCy's documents, with their tokens as they are. spaCy is not imported."""

from collections.abc import Iterable, Iterator
from typing import Any


def is_document(source: object) -> bool:
    """Whether it is a `Doc` or a `Span`."""
    kind = type(source)
    return kind.__module__.startswith("spacy.") and kind.__name__ in ("Doc", "Span")


def sentences_in(document: Any) -> Iterable[Any]:
    """A span is one sentence. A document that has no boundaries is cut at its stops."""
    if type(document).__name__ == "Span":
        return [document]
    if document.has_annotation("SENT_START"):
        return document.sents
    from spacy.pipeline import Sentencizer

    starts = [i for i, starts in enumerate(Sentencizer().predict([document])[0]) if starts]
    return (document[a:b] for a, b in zip(starts, [*starts[1:], len(document)], strict=False))


def tokens_in(sentence: Any) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each word and its place in the document's text. White space is no word."""
    return ((t.text, (t.idx, t.idx + len(t))) for t in sentence if not t.is_space)
