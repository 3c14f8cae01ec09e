"""What a treebank shows about its words: which name people, are uncountable, or have degrees."""

import itertools
from collections import Counter
from collections.abc import Sequence

from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import ADNOMINAL, CLAUSE, NP
from xccg.treebank.augmentation.clauses import inflection
from xccg.treebank.augmentation.nouns import PERSONAL, head, key, nominal, wordset

_SPEAKING = wordset("said says told tells asked asks wrote writes thought smiled died replied")
_DEGREES = wordset("very too how extremely fairly relatively")
_UNGRADED = wordset("first last few many much same own next least best")
_TITLES = wordset("Mr. Mrs. Ms. Dr. Sen. Prof. President Minister Secretary Senator Professor")


def _first(phrase: Derivation) -> Leaf:
    while isinstance(phrase, Node):
        phrase = phrase.children[0]
    return phrase


class Lexicon:
    def __init__(self) -> None:
        self.gradable: set[str] = set()
        self.tagged: Counter[tuple[str, str]] = Counter()
        """How often each word has each tag, other than at the start of a sentence."""
        self._heads: Counter[str] = Counter()
        self._persons: Counter[str] = Counter()

    def read_words(self, words: Sequence[Leaf]) -> None:
        for before, leaf in itertools.pairwise(words):
            self.tagged[leaf.word, leaf.pos] += before.word[-1:].isalnum()
            if before.word in _DEGREES and leaf.word not in _UNGRADED:
                self.gradable.add(leaf.word)

    def read_node(self, node: Node) -> None:
        left, right = node.children[0], node.children[-1]
        if node.category == NP:
            if left.category != NP:
                self._heads[key(node)] += 1
            elif right.category == ADNOMINAL and _first(right).word in ("who", "whom"):
                self._persons[key(left)] += 1
        elif node.category == CLAUSE and left.category == NP and _first(right).word in _SPEAKING:
            self._persons[key(left)] += 1

    def read_names(self, names: Sequence[Derivation]) -> None:
        """What starts one person's name, be it a title or a first name, starts others' too."""
        firsts = {_first(name).word for name in names if self.is_person(name)}
        for name in names:
            first = _first(name).word
            common = self.tagged[key(name), "NN"] or self.tagged[first.lower(), "JJ"]
            if first in firsts and not common:
                self._persons[key(name)] += 1

    def is_person(self, phrase: Derivation) -> bool:
        """Whether it has a title, or its head often speaks or has *who* after it."""
        pos, noun = head(phrase).pos, key(phrase)
        if pos == "PRP":
            return noun in PERSONAL
        often = self._persons[noun] * 25 > self._heads[noun]
        if not pos.startswith("NNP"):
            return often and self._persons[noun] > 1
        return often or any(leaf.word in _TITLES for leaf in leaves(phrase))

    def is_mass(self, noun: Leaf) -> bool:
        """Whether it is singular, and seldom has a plural."""
        if noun.pos != "NN":
            return False
        plurals = self.tagged[inflection(noun.word.lower(), "NNS"), "NNS"]
        return plurals * 10 <= self.tagged[noun.word, "NN"]

    def is_idiomatic(self, phrase: Derivation) -> bool:
        """Whether it is a count noun without a determiner, as in *take place* or *go to bed*."""
        parts, noun = nominal(phrase), head(phrase)
        return bool(parts and not parts.determiner and noun.pos == "NN" and not self.is_mass(noun))
