"""What a lexical entry may ask about a word's neighbours: its conditions and its slots."""

import functools
import re
from collections.abc import Callable, Sequence

from xccg.grammar.category import Category, spine, target
from xccg.grammar.derivation import Leaf
from xccg.grammar.lemmas import GRADED, lemma
from xccg.logic.templates import Value
from xccg.logic.terms import symbol_name

_PERSONS = {"me": "i", "my": "i", "him": "he", "his": "he", "her": "she", "us": "we", "our": "we"}
_PERSONS |= {"your": "you", "its": "it", "them": "they", "their": "they"}
_AUXILIARIES = ("be", "do", "have")


@functools.lru_cache(maxsize=1 << 16)
def _key(word: str, tag: str) -> str:
    """The lemma, but that a comparative keeps its ending, and a pronoun loses its case."""
    key = word.lower() if tag in GRADED else lemma(word, tag.replace("NNPS", "NNS")).lower()
    if key in ("n't", "n’t"):
        return "not"
    return _PERSONS.get(key, key) if tag.startswith("PRP") else key


def _is_premodifier(category: Category) -> bool:
    return target(category).name == "N" and category.size > 1 and spine(category)[-1].slash == "/"


class Words:
    """A sentence's leaves. Each method takes the index of a word."""

    def __init__(self, leaves: Sequence[Leaf], scene: bool = False) -> None:
        self.leaves, self.scene = leaves, scene
        self.tags = ["HYPH" if leaf.word == "-" else leaf.pos for leaf in leaves]
        self.keys = [_key(leaf.word, leaf.pos) for leaf in leaves]
        self.quantities: set[int] = set()
        """The words of each determiner that has been found."""
        self.comparisons: dict[int, tuple[Value, str]] = {}
        """For each *than* or *as*, how it compares, and on which scale if not by number."""

    def key(self, i: int) -> str:
        return self.keys[i] if 0 <= i < len(self.keys) else ""

    def tag(self, i: int) -> str:
        return self.tags[i] if 0 <= i < len(self.tags) else ""

    def noun(self, i: int) -> int:
        """The noun that a determiner or an adjective belongs to, or else the word itself."""
        for j in range(i, len(self.leaves)):
            category = self.leaves[j].category
            if category.text == "N":
                return j
            if j > i and not _is_premodifier(category) and category.text not in (":", ",", "conj"):
                break
        return i

    def start(self, i: int) -> int:
        """The first of the modifiers before a noun."""
        while i and (_is_premodifier(self.leaves[i - 1].category) or self.tags[i - 1] == "HYPH"):
            i -= 1
        return i

    def determiner(self, i: int) -> str:
        """The determiner of the noun that this word is or modifies. A possessive is `the`."""
        before = self.start(i) - 1
        if before < 0 or not re.match(r"\(?NP(\[nb\])?/N\b", self.leaves[before].category.text):
            return ""
        is_definite = self.keys[before] in ("this", "that", "these", "those")
        return "the" if is_definite or self.tags[before] in ("PRP$", "POS") else self.keys[before]

    def is_proper(self, i: int) -> bool:
        word, tag = self.leaves[i].word, self.tags[i]
        return tag == "NNP" or (tag == "NN" and not word[i == 0 :].islower() and len(word) > 1)

    def is_name(self, i: int) -> bool:
        """Whether it ends a name. With a determiner, as in *every Swede*, it is a common noun."""
        if self.leaves[i].category.text not in ("N", "NP", "N[num]"):
            return False
        is_figure = self.tags[i] == "CD" and self.keys[i][0].isdigit() and self.key(i + 1) != "of"
        return (is_figure or self.is_proper(i)) and self.determiner(i) in ("", "the")

    def name_start(self, i: int) -> int:
        first = self.start(i)
        while i > first and (self.is_proper(i - 1) or "HYPH" in self.tags[i - 1 : i + 1]):
            i -= 1
        return i

    def is_in_name(self, i: int) -> bool:
        noun = self.noun(i)
        return noun > i and self.is_name(noun) and self.name_start(noun) <= i

    def verb_before(self, i: int) -> int:
        """The nearest verb to the left, or -1."""
        return next((j for j in reversed(range(i)) if self.tags[j].startswith("VB")), -1)

    def is_after_passive(self, i: int) -> bool:
        verb = self.verb_before(i)
        return verb >= 0 and target(self.leaves[verb].category).feature == "pss"

    def is_existential(self, i: int) -> bool:
        """Whether it is the *be* of *there is*, or a modifier after that."""
        verb = i if self.keys[i] == "be" and self.tags[i] != "VBG" else self.verb_before(i)
        before = verb - 1
        while self.tag(before).startswith(("RB", "MD", "TO", "VB")) and self.key(before) != "there":
            before -= 1
        return self.key(verb) == "be" and "EX" in (self.tag(before), self.tag(verb + 1))

    def next(self, i: int) -> int:
        """The next word that is not an adverb or a hyphen."""
        later = range(i + 1, len(self.tags))
        return next((j for j in later if self.tags[j] not in ("RB", "HYPH")), i + 1)

    def main_verb(self) -> int:
        """The first finite verb that no relative pronoun has claimed, or -1."""
        claimed = 0
        for j, tag in enumerate(self.tags):
            claimed += tag in ("WP", "WDT", "WP$")
            if tag in ("VBP", "VBZ", "VBD", "MD") and (claimed := claimed - 1) < 0:
                return j
        return -1

    def is_generic(self, i: int) -> bool:
        """Whether it starts a plural subject of the simple present, as in *Owls hunt*."""
        if i or self.tag(self.noun(i)) not in ("NNS", "NNPS"):
            return False
        verb = self.main_verb()
        is_episode = re.search(r"/\(?(S\[(ng|pss|pt)\]|PP)", self.leaves[verb].category.text)
        return self.tag(verb) == "VBP" and not (is_episode and self.key(verb) in ("be", "have"))

    def is_in_scene(self, i: int) -> bool:
        """Whether it starts the subject of *is not doing*, and the reading of a scene is wanted."""
        if not self.scene or (i and self.key(i - 1) not in ("and", "but")):
            return False
        verbs = (j for j in range(i, len(self.keys)) if self.tags[j] in ("VBP", "VBZ"))
        verb = next((j for j in verbs if "WDT" not in self.tags[j - 1 : j]), -1)
        is_denied = (self.key(verb), self.key(verb + 1)) == ("be", "not")
        return is_denied and self.tag(self.next(verb)) == "VBG"

    def is_supposing(self, i: int) -> bool:
        """Whether it is a participle that opens a condition, as in *assuming that it rains*."""
        opens = self.key(i - 1) in ("", ",") and self.keys[i] in ("provide", "assume", "suppose")
        return opens and bool(re.match(r"\(S\[(ng|pss)\]\\NP\)/S", self.leaves[i].category.text))

    def elided(self, i: int) -> str:
        """The auxiliary that ends a clause after *than*, as in *than she is*."""
        start = max((j for j in self.comparisons if j <= i), default=len(self.keys))
        verb = next((j for j in range(start, len(self.keys)) if self.tags[j].startswith("VB")), -1)
        is_bare = verb >= i and self.leaves[verb].category.size == 3
        return self.keys[verb] if is_bare and self.keys[verb] in _AUXILIARIES else ""

    def scale(self, i: int) -> str:
        """What an adjective measures. An adverb's scale includes its verb, as in `run_fast`."""
        adjective = lemma(self.leaves[i].word, self.tags[i])
        is_adverb = self.leaves[i].category.text == r"(S\NP)\(S\NP)"
        before = self.keys[max(self.verb_before(i), 0) : i] if is_adverb else []
        return " ".join([*(key for key in before if key not in ("as", "more", "less")), adjective])

    def is_countable(self, i: int) -> bool:
        """Whether a number here counts, unlike those of *a 1990 law* or *the 1990 elections*."""
        noun, key = self.noun(i), self.keys[i]
        if self.determiner(i) == "the" and re.fullmatch(r"(1[89]|20)\d\d", key):
            return False
        if noun == i:
            return self.key(i + 1) == "of" or not (key[0].isdigit() or self.start(i) < i)
        return self.tags[noun] in ("NNS", "NNPS") or key in ("one", "1") or not self.determiner(i)


CONDITIONS: dict[str, Callable[[Words, int], object]] = {
    "first": lambda w, i: i == 0,
    "name": Words.is_name,
    "in_name": Words.is_in_name,
    "bare": lambda w, i: not w.determiner(i),
    "weak": lambda w, i: w.determiner(i) in ("", "a", "an", "the", "some", "another"),
    "countable": Words.is_countable,
    "qualified": lambda w, i: w.tag(i - 1) in ("RB", "IN", "TO") and w.start(i) < i,
    "generic": Words.is_generic,
    "scene": Words.is_in_scene,
    "supposing": Words.is_supposing,
    "partitive": lambda w, i: i - 1 in w.quantities and w.tag(i + 1) != "PRP",
    "before_plural": lambda w, i: w.tag(w.noun(i + 1)) == "NNS",
    "passive": Words.is_after_passive,
    "existential": Words.is_existential,
    "past": lambda w, i: "VBD" in w.tags,
    "neither": lambda w, i: "neither" in w.keys[:i] and "nor" in w.keys[i:],
    "nor": lambda w, i: "nor" in w.keys[i:],
    "free_choice": lambda w, i: i == 0 or i - 1 in w.comparisons,
    "after_the": lambda w, i: w.determiner(i) == "the" and w.keys[i] != "majority",
    "before_auxiliary": lambda w, i: w.key(i + 1) in _AUXILIARIES or w.tag(i + 1) == "MD",
    "degree": lambda w, i: i in w.comparisons and w.comparisons[i][1],
    "amount": lambda w, i: i in w.comparisons and not w.comparisons[i][1],
    "elided": Words.elided,
    "elided_be": lambda w, i: w.elided(i) == "be",
}
"""What an entry's `when` may name."""
NEIGHBOURS = {"noun": Words.noun, "next": Words.next, "previous": lambda _, i: i - 1}
"""The other words whose lemmas an entry may name."""
SLOTS: dict[str, Callable[[Words, int], str]] = {
    "word": lambda w, i: symbol_name(w.keys[i]),
    "name": lambda w, i: symbol_name(
        " ".join(w.keys[j] for j in range(w.name_start(i), i + 1) if w.tags[j] != "HYPH")
    ),
    "noun": lambda w, i: symbol_name(w.keys[w.noun(i)]),
    "nominal": lambda w, i: symbol_name(" ".join(w.keys[i + 1 : w.noun(i) + 1])),
    "next": lambda w, i: symbol_name(w.key(i + 1 + (w.tag(i + 1) == "HYPH"))),
    "scale": lambda w, i: symbol_name(w.comparisons.get(i, (None, ""))[1]),
}
"""What a template's `{slot}` may name, besides the number `{n}` in its phrase."""
