"""Made-up sentences of plain description, with derivations in CCGbank's grammar."""

# A treebank of edited text has few captions, questions and commands. These are drawn from a typed
# lexicon, so that it is the words that tell where a prepositional phrase belongs.

import itertools
import random
import re
from collections.abc import Iterator

from xccg.grammar.category import parse_category
from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.scenes.clauses import Clauses
from xccg.treebank.scenes.lexicon import read_lexicon
from xccg.treebank.scenes.trees import COMMA, after
from xccg.treebank.variations import respell

_MAX_WORDS = 25
_VOWEL = re.compile("(?!uni|uk|use|one)[aeiou]", re.IGNORECASE)


def _without_last_comma(derivation: Derivation) -> Derivation:
    """A relative clause that ends the sentence has no comma to close it."""
    if isinstance(derivation, Leaf):
        return derivation
    *front, last = derivation.children
    if last == COMMA:
        return _without_last_comma(front[0])
    return Node(derivation.category, (*front, _without_last_comma(last)))


def _spelt(derivation: Derivation) -> Derivation:
    """With *an* before a vowel, and a capital."""
    words = [leaf.word for leaf in leaves(derivation)]

    def spell(index: int, word: str) -> str:
        word = "an" if word == "a" and _VOWEL.match(words[index + 1]) else word
        return word if index else word[0].upper() + word[1:]

    return respell(derivation, spell)


def _sentences(rng: random.Random) -> Iterator[Derivation]:
    clauses = Clauses(read_lexicon(), rng)
    moods = (clauses.statement, "."), (clauses.question, "?"), (clauses.command, ".")
    while True:
        draw, mark = rng.choices(moods, (89, 8, 3))[0]
        sentence = _without_last_comma(draw())
        if rng.random() < (0.9 if mark == "?" else 0.5):
            sentence = after(sentence, Leaf(parse_category("."), mark, "."))
        words = [leaf.word for leaf in leaves(sentence)]
        if 1 < len(words) <= _MAX_WORDS and all(a != b for a, b in itertools.pairwise(words)):
            yield _spelt(sentence)


def scenes(count: int, seed: int) -> Iterator[Derivation]:
    """`count` sentences. A longer run with the same seed starts with those of a shorter one."""
    return itertools.islice(_sentences(random.Random(seed)), count)
