"""Which words a model learns, and which pretrained vectors it keeps."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from xccg.bounds import Positive
from xccg.formats.vectors import BUNDLED_VECTORS, WordVectors, read_vectors
from xccg.text.forms import normalise

_BUNDLED = {
    "english": BUNDLED_VECTORS,
    "english-128": BUNDLED_VECTORS.parents[1] / "ccg" / "vectors.npz",
}
NAMED_VECTORS = ("none", *_BUNDLED)


@dataclass(frozen=True)
class WordSettings:
    vectors: str = "english"
    """`english` for the bundled vectors, `none`, or a GloVe, word2vec or `.npz` file."""
    size: Positive = 50
    """The size of word embeddings when there are no vectors."""
    max_vectors: Positive = 100_000
    """This many words from the start of a vector file are kept. A later word is kept only if it is
    in the training data."""
    min_count: Positive = 2
    min_documents: Positive = 1
    """A word gets an embedding only if it occurs in at least this many documents."""


def choose_vectors(settings: WordSettings, words: Counter[str]) -> WordVectors:
    """The pretrained vectors that a model keeps, scaled to a standard deviation of 1."""
    if settings.vectors == "none":
        return WordVectors((), np.zeros((0, settings.size), np.float32))
    if settings.vectors in _BUNDLED:
        vectors = read_vectors(_BUNDLED[settings.vectors])
    else:
        vectors = read_vectors(settings.vectors)
        vectors = vectors._replace(matrix=vectors.matrix / (vectors.matrix.std() or 1))
    seen = {form for word in words for form in (normalise(word), normalise(word).lower())}
    rows: dict[str, int] = {}
    for row, form in enumerate(map(normalise, vectors.words)):
        if row < settings.max_vectors or form in seen:
            rows.setdefault(form, row)
    return WordVectors(tuple(rows), vectors.matrix[list(rows.values())])
