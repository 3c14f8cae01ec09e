"""Which words WordNet makes synonyms, hypernyms and antonyms, through NLTK's reader."""

import functools
import io
import warnings
from pathlib import Path
from typing import Any

from xccg.errors import InputError, XccgError

try:
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader
except ModuleNotFoundError:
    raise XccgError("WordNet needs NLTK: pip install 'xccg[logic]'") from None

SENSES = {"n": 2, "v": 3, "a": 2, "r": 1}
"""How many of a word's commonest senses count. Rare ones would make every dog a person."""
_LEXICOGRAPHER_FILES = 45


class _Reader(WordNetCorpusReader):
    """Debian's folder lacks `lexnames` and `index.sense`, and no relation needs them."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{i} {i} 0\n" for i in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


class WordNet:
    """The relations between words. A part of speech is `n`, `v`, `a` or `r`.

    Args:
        folder: Holds WordNet's `data.noun`, `index.noun` and the like.
    """

    def __init__(self, folder: str | Path) -> None:
        if not (folder := Path(folder).resolve()).joinpath("data.noun").is_file():
            raise InputError(folder, "is not WordNet's folder: it has no data.noun")
        nltk.data.path.append(str(folder))  # NLTK reads only under the folders that it is told of.
        with warnings.catch_warnings(action="ignore"):  # That no other language is loaded.
            self._reader = _Reader(str(folder), None)
        self.relatives = functools.lru_cache(maxsize=1 << 16)(self._relatives)

    def _relatives(self, word: str, part: str) -> tuple[frozenset[str], frozenset[str]]:
        """The words that a word implies, and those that it excludes."""
        senses = self._reader.lemmas(word, part)[: SENSES[part]]
        above = {sense.synset() for sense in senses}
        for synset in list(above):
            above.update(*synset.hypernym_paths())
            above.update(synset.similar_tos() if synset.pos() == "s" else ())
        implied = {lemma.name().lower() for synset in above for lemma in synset.lemmas()}
        excluded = {other.name().lower() for sense in senses[:1] for other in sense.antonyms()}
        return frozenset(implied - excluded - {word}), frozenset(excluded)
