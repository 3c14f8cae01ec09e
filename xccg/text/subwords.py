"""Words as the integers that a shared encoder reads: whole forms, and pieces of them."""

import functools
import re
import zlib
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Float, Int

from xccg.text import forms
from xccg.text.vocabulary import WordEncoder

PIECES = 4
_REPEATS = re.compile(r"(.)\1+")


class Spelling(NamedTuple):
    """The features of a run of words. All are zero in padding."""

    word: Int[np.ndarray, "*words"]
    capitalisation: Int[np.ndarray, "*words"]
    row: Int[np.ndarray, "*words"]
    """Of the pretrained vectors, counting from 1. It is 0 for a word that has none."""
    pieces: Int[np.ndarray, "*words pieces"]
    """A word with fewer than `PIECES` has zeros after them."""


def affixes(word: str, buckets: int) -> tuple[int, ...]:
    """Hashes, from 1 to `buckets`, of a word's first 3 and last 2 and 4 letters, and its shape."""
    form = forms.normalise(word)
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in form[:24])
    form = form.lower()
    parts = form[:3], form[-2:], form[-4:], _REPEATS.sub(r"\1", shape)
    encoded = (part.encode(errors="surrogatepass") for part in parts)
    return tuple(1 + zlib.crc32(part, kind) % buckets for kind, part in enumerate(encoded))


def vector_table(whole: WordEncoder) -> Float[np.ndarray, "row size"]:
    """What `Spelling.row` indexes."""
    return np.pad(whole.vectors.matrix, ((1, 0), (0, 0)))


class Speller:
    """Turns words into `Spelling`, given a way to split one into at most `PIECES` pieces."""

    def __init__(self, whole: WordEncoder, split: Callable[[str], tuple[int, ...]]) -> None:
        self._whole, self._split = whole, split
        self._look_up = functools.lru_cache(maxsize=1 << 17)(self._features)

    @classmethod
    def of_affixes(cls, whole: WordEncoder, buckets: int) -> Self:
        return cls(whole, functools.partial(affixes, buckets=buckets))

    def _features(self, word: str) -> bytes:
        number, _, capitalisation, row = self._whole.features(word)
        features = number, capitalisation, row + 1, *self._split(word), *[0] * PIECES
        return np.array(features[: 3 + PIECES], np.int32).tobytes()

    def __call__(self, words: Iterable[str]) -> Spelling:
        joined = b"".join(map(self._look_up, words))
        features = np.frombuffer(joined, np.int32).reshape(-1, 3 + PIECES)
        return Spelling(features[:, 0], features[:, 1], features[:, 2], features[:, 3:])
