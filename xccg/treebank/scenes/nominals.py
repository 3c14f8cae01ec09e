"""Noun phrases, and the prepositional phrases that hold them."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xccg.grammar.category import Category, Functor
from xccg.grammar.derivation import Derivation, Leaf, Node
from xccg.treebank.scenes import trees
from xccg.treebank.scenes.lexicon import Kind, Lexicon, Pattern
from xccg.treebank.scenes.trees import ADNOMINAL, ATTRIBUTIVE, COMMA, DETERMINER, NP, N

_ARTICLES: dict[str, dict[str, float]] = {
    "count": {"a": 66, "the": 30, "one": 2, "another": 1.5, "this": 0.5, "every": 0.3},
    "mass": {"": 55, "some": 25, "the": 20},
    "plural": {"": 70, "some": 12, "the": 18},
    "counted": {"NUMBER": 42, "": 20, "the": 16, "some": 10, "several": 4, "many": 3, "a few": 3},
    "unique": {"the": 1},
    "bare": {"": 1},
}
_SUBJECTS = {"his": "he", "her": "she", "its": "it", "their": "they", "your": "you", "our": "we"}
_OBJECTS = {"his": "him", "her": "her", "its": "it", "their": "them", "your": "you", "our": "us"}


class Referent(NamedTuple):
    phrase: Derivation
    kind: Kind
    plural: bool
    possessive: str


class Context(NamedTuple):
    owner: str = "his"
    """The possessive for a part of the body."""
    room: float = 1.0
    """Scales the chance of each further modifier, so that recursion ends."""
    final: bool = True
    """Whether the phrase may end in a clause, which would capture any adjunct after it."""

    def within(self, referent: Referent) -> "Context":
        return Context(referent.possessive, self.room * 0.45, self.final)


class Nominals:
    """Draws noun phrases. `relative` adds a relative clause to one."""

    def __init__(
        self,
        lexicon: Lexicon,
        rng: random.Random,
        relative: Callable[[Referent, Context], Derivation],
    ) -> None:
        self._lexicon, self._rng, self._relative = lexicon, rng, relative

    def chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def common(self, words: Sequence[str]) -> str:
        """Any of the words, and the earlier ones more often."""
        return words[int(len(words) * self._rng.random() ** 1.7)]

    def either(self, alternatives: str) -> str:
        return self._rng.choice(alternatives.split("/"))

    def kind(self, names: str) -> Kind:
        name = self.either(names)
        while name in self._lexicon.groups:
            name = self._rng.choice(self._lexicon.groups[name])
        return self._lexicon.kinds[name]

    def pattern(self, patterns: Sequence[Pattern]) -> Pattern:
        pattern = self._rng.choice(patterns)
        named = self._lexicon.phrases.get(pattern[0])
        return self.pattern(named) if named else pattern

    def modifier(self, name: str, category: Category) -> Derivation:
        """A word of the class, several colours, or an adjective with its degree."""
        tag, words = self._lexicon.modifiers[name]
        if name in ("Colour", "Fur") and self.chance(0.2):
            colours = self._rng.sample(words[:9], self._rng.choice([2, 2, 2, 2, 2, 3]))
            return trees.coordinate([Leaf(category, colour, tag) for colour in colours])
        word = Leaf(category, self.common(words), tag)
        if tag == "JJ" and self.chance(0.02 if category == ATTRIBUTIVE else 0.15):
            return trees.head(self.common(self._lexicon.degree), "RB", category, word)
        return word

    def _compound(self, noun: str, tag: str) -> Derivation:
        *front, last = noun.split("_")
        phrase: Derivation = Leaf(N, last, tag)
        for word in reversed(front):
            tag = "JJ" if word in self._lexicon.adjectives else "NN"
            phrase = trees.head(word, tag, N, phrase)
        return phrase

    def _counted(self, noun: str, plural: bool) -> Derivation:
        front, link, last = noun.rpartition("_")
        spelt = front + link + self._lexicon.plural(last) if plural else noun
        return self._compound(spelt, "NNS" if plural else "NN")

    def _modified(self, kind: Kind, noun: Derivation) -> Derivation:
        count = min(self._rng.choices(range(4), (64, 29, 6, 1))[0], len(kind.modifiers))
        drawn = [self._rng.choice(kind.modifiers) for _ in range(count)]
        chosen = [name for name in dict.fromkeys(kind.modifiers) if name in drawn]
        for index, name in enumerate(reversed(chosen)):
            if name == "Doing" and self.chance(0.7):
                continue
            if index and "Doing" not in chosen and self.chance(0.12):
                noun = trees.before(COMMA, noun)
            noun = trees.before(self.modifier(name, ATTRIBUTIVE), noun)
        return noun

    def noun(self, kind: Kind, plural: bool) -> Derivation:
        """A count noun with its adjectives."""
        return self._modified(kind, self._counted(self.common(kind.nouns["count"]), plural))

    def _determined(self, article: str, noun: Derivation) -> Derivation:
        if article in ("NUMBER", "one", "several", "many", "a few"):
            word = (
                self.common(self._lexicon.numbers) if article == "NUMBER" else article.split()[-1]
            )
            noun = trees.head(word, "CD" if article in ("NUMBER", "one") else "JJ", N, noun)
            definite = article == "NUMBER" and self.chance(0.08)
            article = "a" if article == "a few" else "the" * definite
        return trees.determine(article, noun) if article else trees.retype(NP, noun)

    def _article(self, use: str, existential: bool) -> str:
        if existential and use != "unique" and self.chance(0.7):
            return "no"
        article = self._rng.choices(list(_ARTICLES[use]), list(_ARTICLES[use].values()))[0]
        if existential and use != "unique" and article in ("the", "this", "every"):
            return "a" if use == "count" else "some"
        return article

    def simple(self, kind: Kind, context: Context, existential: bool = False) -> Referent:
        """A noun phrase up to its head noun, or a measure of one."""
        use = self._rng.choices(list(kind.nouns), [len(n) for n in kind.nouns.values()])[0]
        word, possessive = self.common(kind.nouns[use]), self._rng.choice(kind.possessives)
        if use == "pronoun":
            return Referent(Leaf(NP, word, "NN"), kind, False, possessive)
        measured = bool(kind.measures) and use != "bare" and self.chance(0.05)
        if use == "count" and (
            measured or self.chance(0.24 if kind.is_human else 0.13 if kind.measures else 0.05)
        ):
            use, noun = "counted", self._counted(word, plural=True)
            plural = True
        else:
            plural = use in ("plural", "pairs") or bool(use != "count" and _looks_plural(word))
            noun = self._compound(word, "NNS" if plural else "NN")
        if use != "bare":
            noun = self._modified(kind, noun)
        if use in ("owned", "pairs"):
            phrase = trees.determine(context.owner, noun, "PRP$")
        elif measured:
            measure = self._counted(self.common(kind.measures), plural := False)
            if self.chance(0.2):
                measure = trees.head(self.either("large/small/big"), "JJ", N, measure)
            whole = trees.preposition("of", ADNOMINAL, trees.retype(NP, noun))
            phrase = trees.after(
                self._determined(self._article("count", existential), measure), whole
            )
        elif kind.name in self._lexicon.members("Wear/Item/Mount") and self.chance(0.07):
            phrase = self._possessed(noun, context)
        else:
            article = self._article(use, existential)
            # Two children may be anywhere, but hardly in two kitchens.
            if article == "NUMBER" and not kind.measures and self.chance(0.7):
                article = ""
            phrase = self._determined(article, noun)
        return Referent(phrase, kind, plural, "their" if plural else possessive)

    def _possessed(self, noun: Derivation, context: Context) -> Derivation:
        if self.chance(0.7):
            return trees.determine(context.owner, noun, "PRP$")
        owner = trees.determine(self.either("a/the"), self.noun(self.kind("Human"), plural=False))
        genitive = Node(DETERMINER, (owner, Leaf(Functor(DETERMINER, "\\", NP), "'s", "POS")))
        return Node(NP, (genitive, noun))

    def pronoun(self, referent: Referent, subject: bool) -> Referent:
        word = (_SUBJECTS if subject else _OBJECTS)[referent.possessive]
        return referent._replace(phrase=Leaf(NP, word, "PRP"))

    def described(self, referent: Referent, context: Context, attribute: float) -> Referent:
        """The phrase with, by chance, a prepositional phrase and a relative clause."""
        inner, patterns = context.within(referent), referent.kind.attributes
        if isinstance(referent.phrase, Leaf):
            return referent
        clause = context.final and self.chance(0.11 * context.room)
        if patterns and self.chance(attribute * context.room):
            place = inner._replace(final=context.final and not clause)
            phrase = self.prepositional(self.pattern(patterns), ADNOMINAL, place)
            referent = referent._replace(phrase=trees.after(referent.phrase, phrase))
        return referent._replace(phrase=self._relative(referent, inner)) if clause else referent

    def argument(self, pattern: Pattern, context: Context) -> Referent:
        """The object of a verb or of a preposition."""
        names, *attribute = pattern
        referent = self.simple(self.kind(names), context)
        kind = referent.kind
        if attribute:
            phrase = self.prepositional(tuple(attribute), ADNOMINAL, context)
            return referent._replace(phrase=trees.after(referent.phrase, phrase))
        if kind.measures and self.chance(0.03):
            return self.pronoun(referent, subject=False)
        worn = kind.name in self._lexicon.members("Wear/Feature")
        if self.chance(0.25 if worn else 0.05 * bool(kind.measures)):
            names = "Wear" if worn else names
            count = self._rng.choice([1, 1, 1, 1, 2])
            others = [self.simple(self.kind(names), context).phrase for _ in range(count)]
            phrase = trees.coordinate(
                [referent.phrase, *others], self.common(["and"] * 12 + ["or"])
            )
            return Referent(phrase, kind, True, "their")
        return self.described(referent, context, 0.4 if kind.is_human else 0.05 if worn else 0.13)

    def prepositional(self, pattern: Pattern, result: Category, context: Context) -> Derivation:
        """The phrase of a pattern that starts with a preposition, or is only an adverb."""
        word = self.either(pattern[0])
        if len(pattern) == 1:
            return Leaf(result, word, "RB")
        return trees.preposition(word, result, self.argument(pattern[1:], context).phrase)


def _looks_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "is", "ics"))
