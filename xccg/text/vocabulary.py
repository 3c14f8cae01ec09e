"""Vocabularies, and words as the arrays that the networks read."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.formats.vectors import WordVectors
from xccg.text import forms

PADDING, UNKNOWN = 0, 1
_RESERVED = 2


class Vocabulary:
    """Numbers strings, after the reserved ids `PADDING` and `UNKNOWN`."""

    def __init__(self, items: Iterable[str]) -> None:
        self.items = tuple(items)
        self._ids = {item: i for i, item in enumerate(self.items, _RESERVED)}

    def __len__(self) -> int:
        return len(self.items) + _RESERVED

    def __getitem__(self, item: str) -> int:
        return self._ids.get(item, UNKNOWN)


def by_frequency(counts: Counter[str], min_count: int = 1) -> list[str]:
    kept = (item for item, count in counts.items() if count >= min_count)
    return sorted(kept, key=lambda item: (-counts[item], item))


class Words(NamedTuple):
    """The features of a run of words. All are zero in padding."""

    word: Int[np.ndarray, "*words"]
    suffix: Int[np.ndarray, "*words"]
    capitalisation: Int[np.ndarray, "*words"]
    vector: Float[np.ndarray, "*words dim"]
    """The pretrained vector, which stays fixed; zero for a word that has none."""


class WordEncoder:
    """Turns words into `Words`."""

    def __init__(self, words: Vocabulary, suffixes: Vocabulary, vectors: WordVectors) -> None:
        self.words, self.suffixes, self.vectors = words, suffixes, vectors
        self._rows = {word: row for row, word in enumerate(vectors.words)}
        self._look_up = functools.lru_cache(maxsize=1 << 17)(self.features)

    @functools.cached_property
    def _matrix(self) -> Float[np.ndarray, "rows dim"]:
        return np.pad(self.vectors.matrix, ((0, 1), (0, 0)))

    @classmethod
    def build(
        cls,
        sentences: Iterable[tuple[str, Sequence[str]]],
        vectors: WordVectors,
        min_count: int = 2,
        min_documents: int = 1,
    ) -> "WordEncoder":
        """Collects vocabularies from sentences, each given with the name of its document."""
        words: Counter[str] = Counter()
        suffixes: Counter[str] = Counter()
        documents: dict[str, set[str]] = defaultdict(set)
        for document, sentence in sentences:
            for form in map(forms.normalise, sentence):
                words[form.lower()] += 1
                suffixes[forms.suffix(form)] += 1
                documents[form.lower()].add(document)
        kept = (
            word
            for word in by_frequency(words, min_count)
            if len(documents[word]) >= min_documents and not forms.is_peculiar(word)
        )
        return cls(Vocabulary(kept), Vocabulary(by_frequency(suffixes, min_count)), vectors)

    def features(self, word: str) -> tuple[int, int, int, int]:
        """The ids of the word, its suffix and its capitals, and its vector's row or -1."""
        form = forms.normalise(word)
        has_vector = form in self._rows or form.lower() in self._rows
        if self.words[form.lower()] == UNKNOWN and not has_vector:
            # Treebanks differ in whether they split at hyphens, and the last part is the head.
            form = form.rpartition("-")[2] or form
        return (
            self.words[form.lower()],
            self.suffixes[forms.suffix(form)],
            1 + forms.capitalisation(word),
            self._rows.get(form, self._rows.get(form.lower(), -1)),
        )

    def __call__(self, words: Iterable[str]) -> Words:
        features = np.array([self._look_up(word) for word in words], np.int32).reshape(-1, 4)
        word, suffix, capitalisation, row = features.T
        return Words(word, suffix, capitalisation, self._matrix[row])
