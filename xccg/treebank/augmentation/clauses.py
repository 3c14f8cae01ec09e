"""A declarative clause as parts that can be changed and put together again."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

from xccg.grammar.category import Functor, spine, target
from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.grammar.lemmas import lemma
from xccg.treebank.augmentation.building import (
    ADJECTIVAL,
    ADVERBIAL,
    CLAUSE,
    NP,
    PP,
    PREDICATE,
    VERB_PHRASES,
    cat,
    forward,
    modified,
)
from xccg.treebank.augmentation.nouns import is_plural, wordset

_COMPLEMENTS = VERB_PHRASES | {NP, PP, CLAUSE, cat("S[em]"), cat("S[qem]")}
_PARTICIPIAL = frozenset(map(cat, ("VP[b]", "VP[ng]", "VP[pss]", "VP[pt]")))
_TAGS = {"dcl": "VBD VBP VBZ MD", "b": "VB", "ng": "VBG", "pss": "VBN", "pt": "VBN"}
_MEDIAL = wordset("first last once ever originally usually often always finally actually mainly")
STATIVE = wordset("be have become seem remain equal mean cost need want lack include involve")
_BE = {"VBD": "were", "VBP": "are", "VBZ": "is"}


@functools.cache
def inflection(base: str, pos: str) -> str:
    import lemminflect  # Not above, since it imports NumPy, and spaCy if it can.

    return base if pos in ("VB", "VBP") else (*lemminflect.getInflection(base, pos), base)[0]


class Verb(NamedTuple):
    word: str
    pos: str
    feature: str

    @property
    def base(self) -> str:
        return lemma(self.word, self.pos)

    def agreeing(self, subject: Derivation) -> Verb:
        """This finite verb in the subject's person and number, and uncontracted."""
        if self.pos == "MD":
            return self._replace(word=self.base)
        speaker, plural = getattr(subject, "word", "") in ("I", "i"), is_plural(subject)
        pos = self.pos if self.pos == "VBD" else "VBP" if plural or speaker else "VBZ"
        if self.base == "be":
            form = "was" if pos == "VBD" and not plural else "am" if speaker else _BE[pos]
        else:
            kept = pos == self.pos and self.word.isalpha()
            form = self.word if kept else inflection(self.base, pos)
        return Verb(form, pos, "dcl")


IS, WAS = Verb("is", "VBZ", "dcl"), Verb("was", "VBD", "dcl")


@dataclass(frozen=True)
class Clause:
    subject: Derivation
    verbs: tuple[Verb, ...]
    """The auxiliaries, then the main verb."""
    complements: tuple[Derivation, ...]
    adjuncts: tuple[Derivation, ...] = ()
    particle: Leaf | None = None
    adverb: Leaf | None = None
    """One that stands before the main verb."""

    @property
    def frame(self) -> str:
        return " ".join(part.category.text for part in self.complements)

    @property
    def copular(self) -> bool:
        return self.verbs[-1].base == "be"

    @property
    def passive(self) -> bool:
        return self.verbs[-1].feature == "pss"

    def verb(self) -> Derivation:
        """The main verb, with its particle unless that must follow a pronoun."""
        main = self.verbs[-1]
        category = cat(f"VP[{main.feature}]")
        for complement in reversed(self.complements):
            category = Functor(category, "/", complement.category)
        verb = Leaf(category, main.word, main.pos)
        return modified(verb, self.particle) if self.particle and not self._shifts() else verb

    def _shifts(self) -> bool:
        return self.frame.startswith("NP") and isinstance(self.complements[0], Leaf)

    def around(self, phrase: Derivation) -> Derivation:
        """The main verb's phrase under the adverb and the auxiliaries."""
        phrase = forward(self.adverb, phrase) if self.adverb else phrase
        for text, pos, feature in reversed(self.verbs[:-1]):
            result = cat(f"VP[{feature}]")
            phrase = Node(result, (Leaf(Functor(result, "/", phrase.category), text, pos), phrase))
        return phrase

    def predicate(self) -> Derivation:
        particle = [self.particle] if self.particle and self._shifts() else []
        core = forward(self.verb(), *self.complements)
        return self.around(modified(core, *particle, *self.adjuncts))

    def agreeing(self) -> Clause:
        return replace(self, verbs=(self.verbs[0].agreeing(self.subject), *self.verbs[1:]))

    def present(self) -> Clause:
        """With its first verb in the present tense."""
        return replace(self, verbs=(Verb(self.verbs[0].base, "VBP", "dcl"), *self.verbs[1:]))

    def untensed(self, feature: str) -> Clause:
        """Without auxiliaries, as a bare verb (`b`), a gerund (`ng`) or an infinitive (`to`)."""
        base = self.verbs[-1].base
        if feature == "ng":
            return replace(self, verbs=(Verb(inflection(base, "VBG"), "VBG", "ng"),))
        main = Verb(base, "VB", "b")
        return replace(self, verbs=(Verb("to", "TO", "to"), main) if feature == "to" else (main,))

    def copula(self) -> Verb:
        """*Is* or *was*, whichever has this clause's tense."""
        return WAS if self.verbs[0].pos == "VBD" else IS

    def statement(self) -> Derivation:
        return Node(CLAUSE, (self.subject, self.agreeing().predicate()))

    def inverted(self) -> Derivation:
        """As an `S[q]`, with *do* if it has no auxiliary."""
        first, *others = self.verbs
        if others:
            rest = replace(self, verbs=tuple(others)).predicate()
        elif self.copular:
            rest = self.complements[0]
            rest = modified(rest, *self.adjuncts) if rest.category == ADJECTIVAL else rest
        else:
            rest = replace(self, verbs=(Verb(first.base, "VB", "b"),)).predicate()
            first = Verb("did", "VBD", "dcl") if first.pos == "VBD" else Verb("do", "VBP", "dcl")
        first = first.agreeing(self.subject)
        category = Functor(Functor(cat("S[q]"), "/", rest.category), "/", NP)
        return forward(Leaf(category, first.word, first.pos), self.subject, rest)

    def words(self) -> list[Leaf]:
        """Those of the subject and the complements."""
        return [leaf for part in (self.subject, *self.complements) for leaf in leaves(part)]


def _verb(leaf: Leaf, complements: list[Derivation]) -> Verb | None:
    feature = target(leaf.category).feature or ""
    taken = [functor.argument for functor in spine(leaf.category)]
    regular = taken == [*(part.category for part in complements), NP]
    if regular and leaf.pos in _TAGS.get(feature, "").split() and set(taken) <= _COMPLEMENTS:
        verb = Verb(leaf.word.lower(), leaf.pos, feature)
        return verb if verb.base.isalpha() and len(verb.base) > 1 else None
    return None


def read_clause(node: Node) -> Clause | None:
    """The parts of a subject and its predicate, if they are of the ordinary kind."""
    if node.child_categories != (NP, PREDICATE):
        return None
    subject, phrase = node.children
    verbs: list[Verb] = []
    complements: list[Derivation] = []
    adjuncts: list[Derivation] = []
    particle = adverb = None
    while True:
        if isinstance(phrase, Leaf):
            if not (verb := _verb(phrase, complements)):
                return None
            verbs.append(verb)
            auxiliary = verb.pos == "MD" or verb.base in ("be", "have", "do")
            participial = len(complements) == 1 and complements[0].category in _PARTICIPIAL
            if not (auxiliary and participial):
                break
            phrase = complements.pop()
            continue
        left, right = phrase.children[0], phrase.children[-1]
        if right.category == ADVERBIAL:
            if isinstance(right, Leaf) and right.pos == "RP":
                particle = right
            elif not complements:
                adjuncts.insert(0, right)
            phrase = left
        elif left.category == cat("VP/VP"):
            adverb = left if isinstance(left, Leaf) and left.word in _MEDIAL else adverb
            phrase = right
        elif phrase.rule.name == "fa":
            complements.insert(0, right)
            phrase = left
        else:
            return None
    clause = Clause(subject, tuple(verbs), tuple(complements), tuple(adjuncts), particle, adverb)
    elided = verb.pos == "MD" or (auxiliary and not complements)
    if verbs[0].base == "do" and len(verbs) > 1:
        return None
    # *Has got* has no other tense, and the lemma of *'s* is *be* even before a perfect.
    perfect = any(v.feature == "pt" for v in verbs)
    if perfect and (verb.word == "got" or verbs[0].base == "be"):
        return None
    if elided or (clause.copular and (len(complements) > 1 or particle)):
        return None
    return replace(clause, adverb=None) if clause.copular else clause
