"""English lemmas, by which the logic and the consumers of some formats look words up."""

import functools
import unicodedata

_PROPER = frozenset({"NNP", "NNPS", "PROPN"})
_QUANTIFIERS = frozenset({"more", "most", "less", "least", "fewer", "fewest"})
"""They do not mean what *much*, *little* and *few* do, and templates match them by these forms."""
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
"""Soft hyphens and the like, which are no part of a word's spelling."""
_INFLECTED = frozenset({"NNS", "VBD", "VBG", "VBN", "VBP", "VBZ", "JJR", "JJS", "RBR", "RBS"})
_WORD_CLASSES = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_CONTRACTED = {
    ("'s", "VBZ"): "be",
    ("'m", "VBP"): "be",
    ("'re", "VBP"): "be",
    ("'ve", "VBP"): "have",
    ("'ve", "VB"): "have",
    ("'d", "VBD"): "have",
    ("'d", "MD"): "would",
    ("'ll", "MD"): "will",
    ("wo", "MD"): "will",
    ("ca", "MD"): "can",
    ("sha", "MD"): "shall",
    ("n't", "RB"): "not",
}


@functools.lru_cache(maxsize=1 << 16)
def lemma(word: str, pos: str) -> str:
    """Names stay as they are. Other words lose their capitals, and their Penn tag's inflection."""
    word = unicodedata.normalize("NFC", word.translate(_UNSEEN)) or word
    if pos in _PROPER or word == "I":
        return word
    word = word.lower()
    if full := _CONTRACTED.get((word.replace("’", "'"), pos)):
        return full
    if word in _QUANTIFIERS:
        return word
    if pos not in _INFLECTED or not word.isascii() or not word.replace("-", "").isalpha():
        return word
    import lemminflect  # Not above, since it imports NumPy, and spaCy if it can.

    start, hyphen, last = word.rpartition("-")
    found = lemminflect.getLemma(last, _WORD_CLASSES[pos[:2]]) if last else ()
    return start + hyphen + found[0] if found and found[0] else word
