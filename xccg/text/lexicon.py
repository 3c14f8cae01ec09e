"""Which spellings are English words, by the bundled vectors' list, which is read on first use."""

import functools
import unicodedata

_COMMON = 3500


@functools.cache
def _ranks() -> dict[str, int]:
    import numpy as np  # Not above, so that the command line starts quickly.

    from xccg.formats.vectors import BUNDLED_VECTORS

    with np.load(BUNDLED_VECTORS) as arrays:
        return {word: rank for rank, word in enumerate(arrays["words"].tolist())}


def is_word(word: str) -> bool:
    return unicodedata.normalize("NFKC", word).lower() in _ranks()


def is_common(word: str) -> bool:
    """Whether it, or its singular, is among the most frequent words. Few of those are names."""
    word = word.lower()
    rank = min(_ranks().get(form, _COMMON) for form in (word, word.removesuffix("s")))
    return rank < _COMMON and word in _ranks()
