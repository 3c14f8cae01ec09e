"""Pretrained word vectors: GloVe and word2vec text files, and `.npz` archives."""

import itertools
import re
import tokenize
import unicodedata
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from xccg.errors import InputError
from xccg.formats import drafts
from xccg.formats.textfile import place, read_lines

BUNDLED_VECTORS = Path(__file__).parents[1] / "models" / "cvg" / "vectors.npz"
_LEVELS = 127
# Only ASCII blanks separate fields: published vectors have words with non-breaking spaces.
_BLANKS = re.compile(r"[ \t]+")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?")
DAMAGE = (
    *(OSError, EOFError, ValueError, SyntaxError, NotImplementedError, RecursionError),
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError),
)
"""What NumPy raises on a damaged archive."""


class WordVectors(NamedTuple):
    """Words with their vectors.

    Attributes:
        words: The words.
        matrix: A row for each word, in the same order.

    Examples:
        >>> vectors = WordVectors(("owl", "mouse"), np.eye(2))
    """

    words: tuple[str, ...]
    matrix: Float[np.ndarray, "word dim"]


def is_archive(path: str | Path) -> bool:
    return Path(path).suffix == ".npz" or zipfile.is_zipfile(path)


def read_vectors(path: str | Path) -> WordVectors:
    """Reads word vectors.

    Args:
        path: A text file in the format of GloVe or word2vec, or an `.npz` archive.

    Returns:
        The words in the file's order, and their vectors as float32.

    Raises:
        XccgError: The file cannot be read, or is malformed.

    Examples:
        >>> words, matrix = read_vectors("vectors.npz")
        >>> words, matrix.shape
        (('owl', 'mouse'), (2, 2))
    """
    # A number beyond float32 becomes infinite, and is reported as such.
    with np.errstate(over="ignore", invalid="ignore"):
        return _read_archive(path) if is_archive(path) else _read_text(path)


def write_vectors(path: str | Path, vectors: WordVectors, compact: bool = False) -> None:
    """Writes word vectors as an `.npz` archive.

    Args:
        path: The file to write.
        vectors: The words and their vectors.
        compact: Whether to round the values to 8 bits, with a scale for each word. Vectors that
            were read from a compact archive lose nothing when they are written again.

    Examples:
        >>> write_vectors("vectors.npz", vectors, compact=True)
    """
    matrix = np.asarray(vectors.matrix, np.float32)
    arrays: dict[str, Any] = {"words": np.array(vectors.words, np.str_), "vectors": matrix}
    if compact:
        # A float16 times an int8 is exact in float32, so the same scales come out a second time.
        mantissas, exponents = np.frexp(np.abs(matrix).max(axis=1, initial=0) / _LEVELS)
        scales = np.ldexp(mantissas.astype(np.float16).astype(np.float32), exponents)
        levels = np.rint(matrix / np.where(scales > 0, scales, 1)[:, None])
        arrays |= {"vectors": levels.clip(-_LEVELS, _LEVELS).astype(np.int8), "scales": scales}
    with drafts.replacing(Path(path)) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _read_archive(path: str | Path) -> WordVectors:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if missing := [name for name in ("words", "vectors") if name not in archive]:
                hint = "" if str(path).endswith(".npz") else "; if it is zipped text, unpack it"
                raise InputError(path, f"has no array called '{missing[0]}'{hint}")
            words, matrix, scales = archive["words"], archive["vectors"], archive.get("scales")
        if words.dtype.kind == "S":
            words = np.strings.decode(words, "utf-8")
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(path, f"cannot be read as an .npz archive: {cause}") from error
    if words.ndim != 1 or words.dtype.kind != "U":
        raise InputError(path, "'words' is not a list of strings")
    if matrix.ndim != 2 or matrix.dtype.kind not in "fi" or len(matrix) != len(words):
        raise InputError(path, f"'vectors' is not a row of numbers for each of {len(words)} words")
    matrix = matrix.astype(np.float32)
    if scales is not None:
        if scales.shape != words.shape or scales.dtype.kind != "f":
            raise InputError(path, "'scales' is not one number for each word")
        matrix *= scales[:, None]
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise InputError(path, f"the vector of '{words[finite.argmin()]}' is not finite")
    return WordVectors(tuple(words.tolist()), matrix)


def _read_text(path: str | Path) -> WordVectors:
    stripped = ((number, line.strip(" \t")) for number, line in read_lines(path))
    lines = ((number, _BLANKS.split(line)) for number, line in stripped if line)
    if (first := next((line for line in lines if not _is_comment(line[1])), None)) is None:
        raise InputError(place(path), "holds no word vectors")
    start, fields = first
    has_header = len(fields) == 2 and all(field.isdecimal() and len(field) < 10 for field in fields)
    declared, width = map(int, fields) if has_header else (None, len(fields) - 1)
    if not width:
        raise InputError(place(path, start), "expected a word and numbers, separated by spaces")
    words, rows = [], []
    for number, fields in lines if has_header else itertools.chain([first], lines):
        word, row = _entry(fields, width, place(path, number))
        words.append(word)
        rows.append(row)
    if declared not in (None, len(words)):
        cause = f"the header declares {declared} words, and the file has {len(words)}"
        raise InputError(place(path, start), cause)
    # Words are looked up with their accents composed, so a decomposed one would never be found.
    known = set(words)
    words = [w if (nfc := unicodedata.normalize("NFC", w)) in known else nfc for w in words]
    return WordVectors(tuple(words), np.array(rows, np.float32).reshape(len(words), width))


def _is_comment(fields: list[str]) -> bool:
    """Whether it is a comment rather than the vector of `#` or of a hashtag."""
    is_entry = len(fields) > 1 and all(map(_NUMBER.fullmatch, fields[1:]))
    return fields[0].startswith("#") and not is_entry


def _entry(fields: list[str], width: int, where: str) -> tuple[str, Float[np.ndarray, " dim"]]:
    """A line's word and vector. A few of GloVe's words have spaces in them, as in `. . .`."""
    if any("\0" in field for field in fields):
        raise InputError(where, "this is a binary file; save the vectors as text or .npz")
    word, numbers = fields[:-width], fields[-width:]
    if not word or (len(word) > 1 and _NUMBER.fullmatch(word[-1])):
        raise InputError(where, f"expected a word and {width} numbers, found {len(fields) - 1}")
    try:
        row = np.array(numbers, np.float32)
    except ValueError as error:
        raise InputError(where, f"expected a word and {width} numbers: {error}"[:120]) from None
    if not np.isfinite(row).all():
        raise InputError(where, f"the vector of '{' '.join(word)}' is not finite")
    return " ".join(word), row
