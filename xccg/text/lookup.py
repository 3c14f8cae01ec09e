"""Fitting a sentence to the vocabulary of the model that will parse it."""

import logging
import unicodedata
from collections.abc import Sequence

from xccg.text.forms import normalise
from xccg.text.inputs import InputSentence
from xccg.text.vocabulary import UNKNOWN, Vocabulary

_ENGLISH = frozenset({"the", "and", "that", "this", "with", "you", "they"})
_COMMONEST = 50
"""A model is taken for English if so many of its commonest words have one of those."""
_NOT_ENGLISH = (
    "the model does not seem to be English, but raw text is split by the rules of English; "
    "use your own tokeniser, with --input tokens or, in Python, with lists of tokens"
)
# Latin ligatures, vertical, small and full-width forms, wide currency signs, and doubled marks.
_COMPATIBLE = (
    *range(0xFB00, 0xFB07),
    *range(0xFE10, 0xFE1A),
    *range(0xFE50, 0xFE6C),
    *range(0xFF01, 0xFF65),
    *range(0xFFE0, 0xFFE7),
    *map(ord, "‼⁇⁈⁉"),
)
_OTHER_SCRIPTS = str.maketrans("。、「」『』〝〞《》〈〉【】〔〕〜،؛؟", '.,""""""""""[][]~,;?')
_NARROW = _OTHER_SCRIPTS | {
    code: unicodedata.normalize("NFKC", chr(code)).translate(_OTHER_SCRIPTS) for code in _COMPATIBLE
}
_CLITICS = {"nt": "n't"} | {ending: f"'{ending}" for ending in ("s", "re", "ve", "ll", "d", "m")}
_BARE = frozenset(_CLITICS)
_log = logging.getLogger(__name__)


def _with_apostrophes(words: Sequence[str], offsets: Sequence[tuple[int, int]]) -> list[str]:
    """The endings that the tokeniser cut from words such as *shes*, as treebanks spell them."""
    respelt = list(words)
    for at in range(1, len(words)):
        if words[at - 1].isalpha() and offsets[at - 1][1] == offsets[at][0]:
            respelt[at] = _CLITICS.get(words[at], words[at])
    return respelt


class Lookup:
    """Gives the words to look up for a sentence. It warns once of raw text of another language.

    Args:
        vocabulary: The model's words, the commonest first.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        commonest = vocabulary.items[:_COMMONEST]
        self._must_warn = len(commonest) == _COMMONEST and _ENGLISH.isdisjoint(commonest)

    def __call__(self, sentence: InputSentence) -> Sequence[str]:
        if self._must_warn and sentence.is_raw:
            self._must_warn = False
            _log.warning(_NOT_ENGLISH)
        words = sentence.words
        if sentence.is_raw and not _BARE.isdisjoint(words):
            words = _with_apostrophes(words, sentence.offsets or ())
        return words if "".join(words).isascii() else list(map(self._narrow, words))

    def _narrow(self, word: str) -> str:
        """A full-width mark is looked up as its ASCII twin, unless the model has learnt it."""
        if word.isascii() or self._vocabulary[normalise(word).lower()] != UNKNOWN:
            return word
        return word.translate(_NARROW)
