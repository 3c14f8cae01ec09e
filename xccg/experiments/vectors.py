"""Builds the bundled English word vectors from the CC0 vectors of spaCy's en_core_web_lg 3.8.0.

Only this needs spaCy, which it uses to match the package's strings to their rows.
"""

import string
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from jaxtyping import Float

from xccg.formats.vectors import WordVectors, write_vectors
from xccg.text.forms import is_peculiar, normalise

SIGNS = frozenset(string.punctuation)


def by_frequency(vocab: Path) -> Iterator[tuple[str, int]]:
    """Each word with its row. The package lists its keys by frequency, but not its rows."""
    import spacy.strings
    import srsly

    strings = spacy.strings.StringStore().from_disk(vocab / "strings.json")
    for key, row in srsly.read_msgpack(vocab / "key2row").items():
        yield strings[key], row


def distinct_forms(entries: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Normal forms, each with the row of its first spelling, so `0000` has a real year's vector.

    A form that shares its row with its lower case gives way to it, as look-up tries that next.
    """
    rows: dict[str, int] = {}
    for word, row in entries:
        form = normalise(word)
        if word.isprintable() and " " not in word and not (is_peculiar(word) or is_peculiar(form)):
            rows.setdefault(form, row)
    return {
        form.lower() if rows.get(form.lower()) == row else form: row for form, row in rows.items()
    }


def reduce(matrix: Float[np.ndarray, "word dim"], width: int) -> Float[np.ndarray, "word width"]:
    """The unit vectors' principal components, largest first, with a deviation of 1 overall."""
    matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    matrix -= matrix.mean(axis=0)
    axes = np.linalg.eigh(matrix.T @ matrix).eigenvectors[:, ::-1][:, :width]
    # An eigenvector's sign depends on the linear algebra library.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(width)])
    components = matrix @ axes
    return components / components.std()


def build_vectors(source: Path, out: str, count: int, width: int) -> None:
    vocab = source / "vocab"
    forms = distinct_forms(by_frequency(vocab))
    # The package ranks &, < and > as rare, so every ASCII sign goes first.
    ranked = sorted(forms.items(), key=lambda entry: entry[0] not in SIGNS)
    words, rows = zip(*ranked[:count], strict=True)
    matrix = np.load(vocab / "vectors", mmap_mode="r")[list(rows)].astype(np.float64)
    write_vectors(out, WordVectors(words, reduce(matrix, width)), compact=True)
