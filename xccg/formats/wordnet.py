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

COMMON = 3
"""A sense is likely if it is attested and among so many, or in the same field as the first.

With every sense, a cat would be a man, and a dog a sausage.
"""
_LEXICOGRAPHER_FILES = 45


class _Reader(WordNetCorpusReader):
    """Debian's folder lacks `lexnames` and `index.sense`, and no relation needs them."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{i} {i} 0\n" for i in range(_LEXICOGRAPHER_FILES)))
        if file.startswith("index."):  # NLTK's own stream takes twice as long over these.
            return Path(self.root, file).open(encoding="utf-8")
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
        self._senses = functools.lru_cache(maxsize=1 << 16)(self._look_up)

    def _look_up(self, word: str, part: str) -> tuple[set[Any], set[Any], set[str]]:
        """A word's likely senses, all that those imply, and the antonyms of the first."""
        lemmas = self._reader.lemmas(word, part)
        field = lemmas and lemmas[0].synset().lexname()
        likely = {
            lemma.synset()
            for rank, lemma in enumerate(lemmas)
            if lemma.synset().lexname() == field or (rank < COMMON and lemma.count())
        }
        implied = {above for sense in likely for path in sense.hypernym_paths() for above in path}
        implied.update(*(sense.similar_tos() for sense in likely if sense.pos() == "s"))
        antonyms = {other.name().lower() for lemma in lemmas[:1] for other in lemma.antonyms()}
        return likely, implied, antonyms

    def relation(self, word: str, other: str, part: str) -> str | None:
        """Whether the first word `implies` the other, `excludes` it, or does neither."""
        _, implied, antonyms = self._senses(word, part)
        if other in antonyms:
            return "excludes"
        return None if implied.isdisjoint(self._senses(other, part)[0]) else "implies"
