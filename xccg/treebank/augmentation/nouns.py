"""What a noun phrase is made of, and what it denotes."""

import re
from typing import NamedTuple

from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.grammar.lemmas import lemma
from xccg.treebank.augmentation.building import ADNOMINAL, NP, THE, VERB_PHRASES, N, cat


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


PERSONAL = wordset("i me you he him she her we us")
PERIODS = wordset("second minute hour day week month year decade century")
_TIMES = PERIODS | wordset(
    "time date morning afternoon evening night today yesterday tomorrow tonight moment period era "
    "season spring summer autumn winter weekend ago january february march april may june july "
    "august september october november december monday tuesday wednesday thursday friday "
    "saturday sunday"
)
_PLURAL = wordset("we us you they them these those both many few several")
_QUANTIFYING = wordset(
    "many much few little several more most less other same own such only various certain "
    "numerous whole entire next last following latter enough additional further"
)
_UNCOUNTED = wordset("lot couple bit number kind sort type rest one part matter percent % none")
YEAR = re.compile(r"(1\d|20)\d\d")


class Nominal(NamedTuple):
    determiner: Derivation | None
    noun: Derivation
    modifiers: tuple[Derivation, ...]
    """Those that follow the noun."""

    @property
    def article(self) -> str:
        """The determiner's last word."""
        return leaves(self.determiner)[-1].word.lower() if self.determiner else ""


def nominal(phrase: Derivation) -> Nominal | None:
    """The parts of a noun phrase, unless it is a pronoun, a coordination or a clause."""
    modifiers: tuple[Derivation, ...] = ()
    while isinstance(phrase, Node):
        categories = phrase.child_categories
        if categories in ((N,), (THE.category, N)):
            *determiner, noun = phrase.children
            return Nominal(determiner[0] if determiner else None, noun, modifiers)
        if categories != (NP, ADNOMINAL):
            break
        modifiers = (phrase.children[1], *modifiers)
        phrase = phrase.children[0]
    return None


def head(phrase: Derivation) -> Leaf:
    while isinstance(phrase, Node):
        first = phrase.children[0]
        phrase = first if first.category.text in ("NP", "N") else phrase.children[-1]
    return phrase


def key(phrase: Derivation) -> str:
    """The lemma of a phrase's head."""
    leaf = head(phrase)
    return lemma(leaf.word, leaf.pos).lower()


def is_name(phrase: Derivation) -> bool:
    return head(phrase).pos.startswith("NNP")


def is_plural(phrase: Derivation) -> bool:
    if isinstance(phrase, Node) and phrase.children[0].category in VERB_PHRASES:
        return False  # A gerund or an infinitive.
    leaf, parts = head(phrase), nominal(phrase)
    if leaf.pos in ("NNS", "NNPS") or leaf.word.lower() in _PLURAL:
        return True
    return any(part.word == "and" for part in leaves(parts.noun if parts else phrase))


def is_time(phrase: Derivation) -> bool:
    parts = nominal(phrase)
    words = leaves(parts.noun if parts else phrase)
    return any(YEAR.fullmatch(w.word) or lemma(w.word, w.pos).lower() in _TIMES for w in words)


def is_referential(phrase: Derivation) -> bool:
    """Whether it is more than a pronoun, or than the bare noun of an idiom like *take place*."""
    parts = nominal(phrase)
    if not parts or key(phrase) in _UNCOUNTED:
        return False
    return bool(parts.determiner) or head(phrase).pos in ("NNS", "NNP", "NNPS")


def plain_noun(phrase: Derivation) -> Derivation | None:
    """The common noun of a noun phrase, without the words that count it or pick it out."""
    parts, leaf = nominal(phrase), head(phrase)
    if not parts or leaf.pos not in ("NN", "NNS") or key(phrase) in _UNCOUNTED:
        return None
    if len(leaf.word) < 3 or not leaf.word.isalpha():
        return None
    words = leaves(parts.noun)
    if words[-1] is not leaf or re.fullmatch(r"(some|any|every|no)(thing|one|body)", leaf.word):
        return None
    if any(w.pos in ("HYPH", "CC") for w in words[-3:]):
        return None
    noun: Derivation = Leaf(N, leaf.word, leaf.pos)
    for before in reversed(words[-3:-1]):
        describes = before.pos in ("JJ", "NN", "NNP") and before.word.lower() not in _QUANTIFYING
        if not describes or before.category != cat("N/N"):
            break
        noun = Node(N, (before, noun))
    return noun
