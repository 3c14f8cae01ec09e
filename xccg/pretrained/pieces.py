"""Word pieces: how a pretrained encoder splits words, and its frozen table of embeddings."""

import functools
import importlib
import re
from pathlib import Path
from types import ModuleType

import numpy as np

from xccg.errors import InputError, XccgError
from xccg.text.forms import plain

MAX_PIECES = 4
_CACHED_WORDS = 2**17
_TOKENIZER = "tokenizer.json"
_TABLE = "pieces.npy"
_ATTACHED = re.compile(r"[.,;:!?%)\]}/-]|n't|'(s|re|ve|ll|d|m)?", re.IGNORECASE)
"""Tokens that running text writes with no space before them."""


def require(library: str) -> ModuleType:
    """Imports a library of the optional extra `pretrained`."""
    try:
        return importlib.import_module(library)
    except ImportError as error:
        advice = "pip install 'xccg[pretrained]'"
        raise XccgError(f"a pretrained encoder needs {library}: {advice}") from error


class Pieces:
    """`table` has a row for each piece; the pieces `start` and `end` enclose a sentence."""

    def __init__(self, tokenizer_file: str | Path, table: np.ndarray) -> None:
        tokenizers = require("tokenizers")
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file))
        except Exception as error:  # The library raises nothing more specific.
            raise InputError(tokenizer_file, f"cannot be read as a tokenizer: {error}") from error
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # So that the word "[SEP]" is split like any other.
        tokenizer.encode_special_tokens = True

        # RoBERTa's pieces are runs of bytes, and the first of a word has the space before it.
        self._spaced = isinstance(tokenizer.pre_tokenizer, tokenizers.pre_tokenizers.ByteLevel)
        if self._spaced:
            tokenizer.pre_tokenizer.add_prefix_space = False

        def special(token: str) -> int:
            if (piece := tokenizer.token_to_id(token)) is None:
                cause = f"is not a tokenizer of BERT's kind or RoBERTa's: it has no {token}"
                raise InputError(tokenizer_file, cause)
            return piece

        self.table = table
        bert = tokenizer.token_to_id("[CLS]") is not None
        specials = ("[CLS]", "[SEP]", "[UNK]") if bert else ("<s>", "</s>", "<unk>")
        self.start, self.end, self._unknown = map(special, specials)
        self._tokenizer = tokenizer
        self.split = functools.lru_cache(_CACHED_WORDS)(self._split)
        if (size := tokenizer.get_vocab_size()) > len(table):
            raise InputError(tokenizer_file, f"has {size} pieces, but {len(table)} have embeddings")

    def _split(self, word: str) -> tuple[int, ...]:
        """One to four pieces. A longer word keeps its last, which holds the inflection."""
        # The tokenizer refuses lone surrogates, and drops control characters.
        text = word.encode(errors="ignore").decode()
        if self._spaced and (text := plain(text)):
            text = text if _ATTACHED.fullmatch(text) else f" {text}"
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        # Piece 0 stands for padding. It is a special one in BERT and RoBERTa alike.
        pieces = [piece for piece in ids if piece] or [self._unknown]
        return (*pieces[:-1][: MAX_PIECES - 1], pieces[-1])

    @property
    def vocabulary(self) -> list[tuple[str, int]]:
        return sorted(self._tokenizer.get_vocab().items())

    def save(self, directory: str | Path) -> None:
        directory = Path(directory)
        directory.mkdir(parents=True, exist_ok=True)
        (directory / _TOKENIZER).write_text(self._tokenizer.to_str(), encoding="utf-8")
        np.save(directory / _TABLE, self.table)

    @classmethod
    def load(cls, directory: str | Path) -> "Pieces":
        path = Path(directory) / _TABLE
        try:
            table = np.load(path)
        except (OSError, EOFError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(path, f"cannot be read: {cause}") from error
        return cls(Path(directory) / _TOKENIZER, table)
