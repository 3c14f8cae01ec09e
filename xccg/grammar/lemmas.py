"""English lemmas, by which the logic and the consumers of some formats look words up."""

import functools
import unicodedata

from xccg.grammar.category import Category, spine, target
from xccg.grammar.derivation import Leaf

_PROPER = frozenset({"NNP", "NNPS", "PROPN"})
_QUANTIFIERS = frozenset({"more", "most", "less", "least", "fewer", "fewest"})
"""They do not mean what *much*, *little* and *few* do, and templates match them by these forms."""
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
"""Soft hyphens and the like, which are no part of a word's spelling."""
_APOSTROPHES = dict.fromkeys(map(ord, "'’ʼ´＇"))
GRADED = frozenset({"JJR", "JJS", "RBR", "RBS"})
_INFLECTED = frozenset({"NNS", "VBD", "VBG", "VBN", "VBP", "VBZ"}) | GRADED
_WORD_CLASSES = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_CONTRACTED = {
    ("s", "VBZ"): "be",
    ("m", "VBP"): "be",
    ("re", "VBP"): "be",
    ("ve", "VBP"): "have",
    ("ve", "VB"): "have",
    ("d", "VBD"): "have",
    ("d", "MD"): "would",
    ("ll", "MD"): "will",
    ("wo", "MD"): "will",
    ("ca", "MD"): "can",
    ("sha", "MD"): "shall",
    ("nt", "RB"): "not",
    ("s", "PRP"): "us",
    ("ai", "VBP"): "be",
    ("ai", "VBZ"): "be",
    ("gon", "VBG"): "go",
    ("wan", "VBP"): "want",
    ("wan", "VB"): "want",
    ("na", "TO"): "to",
    ("ta", "TO"): "to",
}
"""They are listed without their apostrophes, which people may leave out."""
_AUXILIARIES: dict[str | None, dict[str, str]] = {
    "pt": {"s": "have", "d": "have", "ai": "have"},
    "b": {"s": "do"},
}
"""What an ambiguous contraction stands for, by the feature of the verb phrase that it takes."""


@functools.lru_cache(maxsize=1 << 16)
def lemma(word: str, pos: str) -> str:
    """Names stay as they are. Other words lose their capitals, and their Penn tag's inflection."""
    word = unicodedata.normalize("NFC", word.translate(_UNSEEN)) or word
    if pos in _PROPER or word == "I":
        return word
    word = word.lower()
    if full := _CONTRACTED.get((word.translate(_APOSTROPHES), pos)):
        return full
    if word in _QUANTIFIERS:
        return word
    if pos not in _INFLECTED or not word.isascii() or not word.replace("-", "").isalpha():
        return word
    import lemminflect  # Not above, since it imports NumPy, and spaCy if it can.

    start, hyphen, last = word.rpartition("-")
    found = lemminflect.getLemma(last, _WORD_CLASSES[pos[:2]]) if last else ()
    return start + hyphen + found[0] if found and found[0] else word


def clause_features(category: Category) -> set[str | None]:
    """The features of the clauses and verb phrases that the category takes on its right."""
    arguments = (target(f.argument) for f in spine(category) if f.slash == "/")
    return {atom.feature for atom in arguments if atom.name == "S"}


def leaf_lemma(leaf: Leaf) -> str:
    """Like `lemma`, but the category tells *he 's gone* from *he 's going*."""
    if leaf.pos.startswith(("VB", "MD")) and len(leaf.word) <= 2:
        bare = leaf.word.lower().translate(_APOSTROPHES)
        for feature in clause_features(leaf.category):
            if full := _AUXILIARIES.get(feature, {}).get(bare):
                return full
    return lemma(leaf.word, leaf.pos)


def candc_lemma(leaf: Leaf) -> str:
    """C&C leaves *faster* as it is, or its consumers would prove *fast* from *faster than*."""
    return lemma(leaf.word, "JJ") if leaf.pos in GRADED else leaf_lemma(leaf)
