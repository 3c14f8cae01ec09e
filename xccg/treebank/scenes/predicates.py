"""Verb phrases, and the relative clauses made of them."""

import random
from collections.abc import Sequence

from xccg.grammar.category import Category, parse_category
from xccg.grammar.derivation import Derivation, Leaf, Node
from xccg.treebank.scenes import trees
from xccg.treebank.scenes.lexicon import Frame, Kind, Lexicon, Pattern
from xccg.treebank.scenes.nominals import Context, Nominals, Referent
from xccg.treebank.scenes.trees import ADNOMINAL, ADVERBIAL, COMMA, NP, PP, PREVERBAL, verbal

_FORMS = {"VBG": "ng", "VB": "b", "VBN": "pt", "VBZ": "dcl", "VBP": "dcl", "VBD": "dcl"}
FINITE, ADJECTIVAL, PASSIVE = verbal("dcl"), verbal("adj"), verbal("pss")


def present(subject: Referent) -> str:
    return "VBP" if subject.plural else "VBZ"


def be(subject: Referent, past: bool = False) -> tuple[str, str]:
    """The word and its tag."""
    if past:
        return "were" if subject.plural else "was", "VBD"
    return "are" if subject.plural else "is", present(subject)


def _is_particle(pattern: Pattern) -> bool:
    return len(pattern) == 1 and pattern[0].islower()


class Predicates:
    def __init__(self, lexicon: Lexicon, rng: random.Random) -> None:
        self._lexicon, self._rng = lexicon, rng
        self.nominals = Nominals(lexicon, rng, self._relative)
        self._chance = self.nominals.chance
        frames = lexicon.frames["poses"] + lexicon.frames["actions"]
        self.transitive = [frame for frame in frames if self.object_of(frame)]

    def object_of(self, frame: Frame) -> Pattern | None:
        for pattern in frame.complements:
            if len(pattern) == 1 and self._lexicon.members(pattern[0]):
                return pattern
        return None

    def draw(self, frames: Sequence[Frame]) -> Frame:
        return self._rng.choices(frames, [frame.weight for frame in frames])[0]

    def frame(self, kind: Kind, *tables: str) -> Frame | None:
        """A frame for such a subject, from the first table that has any."""
        for table in tables:
            frames = self._lexicon.frames[table]
            if fitting := [f for f in frames if kind.name in self._lexicon.members(f.subject)]:
                return self.draw(fitting)
        return None

    def _another(self, kind: Kind) -> Frame | None:
        tables = ("poses", "actions") if self._chance(0.6) else ("actions", "poses")
        return self.frame(kind, *tables)

    def infinitive(self, kind: Kind, context: Context) -> Derivation:
        return trees.head("to", "TO", verbal("to"), self._embedded(kind, "VB", context))

    def _embedded(self, kind: Kind, tag: str, context: Context) -> Derivation:
        frame = self.frame(kind, "actions")
        assert frame, f"a verb phrase is said of {kind.name}, which does nothing"
        return self.active(frame, tag, kind, context._replace(room=context.room * 0.6))

    def _complements(
        self, patterns: Sequence[Pattern], kind: Kind, context: Context
    ) -> list[Derivation]:
        found = []
        for pattern in patterns:
            place = context._replace(final=context.final and pattern is patterns[-1])
            if pattern == ("TO",):
                found.append(self.infinitive(kind, place))
            elif pattern in (("ING",), ("BARE",)):
                found.append(self._embedded(kind, "VBG" if pattern == ("ING",) else "VB", place))
            elif pattern[0] in self._lexicon.modifiers:
                found.append(self.nominals.modifier(pattern[0], ADJECTIVAL))
            elif pattern[0].islower():
                found.append(self.nominals.prepositional(pattern, PP, place))
            else:
                referent = self.nominals.argument(pattern, place)
                found.append(referent.phrase)
                kind = referent.kind
        return found

    def _adjuncts(self, frame: Frame, context: Context, needed: bool) -> list[Derivation]:
        if not frame.adjuncts:
            return []
        count = self._chance(0.9 if needed else 0.48 * context.room)
        drawn = [self.nominals.pattern(frame.adjuncts) for _ in range(count)]
        if count and self._chance((0.3 if needed else 0.1) * context.room):
            drawn.append(self.nominals.pattern(frame.adjuncts))
        patterns = list({pattern[0]: pattern for pattern in drawn}.values())
        inner = context._replace(final=False)
        return [
            self.nominals.prepositional(p, ADVERBIAL, context if p is patterns[-1] else inner)
            for p in patterns
        ]

    def _phrase(
        self, frame: Frame, words: Sequence[str], tag: str, form: str, kind: Kind, context: Context
    ) -> Derivation:
        """One or more verbs, with the particle, the complements and the adjuncts of a frame."""
        patterns = [p for p in frame.complements if not _is_particle(p)]
        adjuncts = self._adjuncts(frame, context, needed=not patterns and form != "pss")
        inner = context._replace(final=context.final and not adjuncts)
        arguments = self._complements(patterns, kind, inner)
        category = trees.seeking(verbal(form), *(argument.category for argument in arguments))
        verb = trees.coordinate([Leaf(category, word, tag) for word in words])
        for pattern in filter(_is_particle, frame.complements):
            particle = Leaf(ADVERBIAL, self.nominals.either(pattern[0]), "RP")
            if arguments and (isinstance(arguments[0], Leaf) or self._chance(0.15)):
                adjuncts.insert(0, particle)
            else:
                verb = trees.after(verb, particle)
        if kind.measures and frame.adjuncts and self._chance(0.04):
            adjuncts.insert(0, self.manner(ADVERBIAL))
        return trees.after(trees.apply(verb, *arguments), *adjuncts)

    def manner(self, category: Category) -> Leaf:
        return Leaf(category, self.nominals.common(self._lexicon.manner), "RB")

    def verb(self, frame: Frame, tag: str) -> str:
        return self._lexicon.inflect(self.nominals.common(frame.verbs), tag)

    def active(self, frame: Frame, tag: str, kind: Kind, context: Context) -> Derivation:
        shared = frame.complements == [self.object_of(frame)] and self._chance(0.04)
        words = dict.fromkeys(self.verb(frame, tag) for _ in range(1 + shared))
        phrase = self._phrase(frame, list(words), tag, _FORMS[tag], kind, context)
        if kind.measures and self._chance(0.02):
            return trees.before(self.manner(PREVERBAL), phrase)
        return phrase

    def passive(self, frame: Frame, kind: Kind, context: Context) -> Derivation:
        """What is done to the object of a transitive frame."""
        rest = [p for p in frame.complements if p is not self.object_of(frame)]
        agent = self._chance(0.8)
        frame = frame._replace(complements=rest)
        inner = context._replace(room=context.room * 0.5, final=False) if agent else context
        phrase = self._phrase(frame, [self.verb(frame, "VBN")], "VBN", "pss", kind, inner)
        if not agent:
            return phrase
        by = self.nominals.prepositional(("by", frame.subject), ADVERBIAL, context)
        return trees.after(phrase, by)

    def being(self, frame: Frame, kind: Kind, context: Context) -> Derivation:
        return trees.head("being", "VBG", verbal("ng"), self.passive(frame, kind, context))

    def gapped(self, frame: Frame, tag: str) -> Derivation:
        """A verb whose object, or whose preposition's object, is missing."""
        result, (pattern,) = verbal(_FORMS[tag]), frame.complements
        if not pattern[0].islower():
            return Leaf(trees.seeking(result, NP), self.verb(frame, tag), tag)
        word = self.nominals.either(pattern[0]).split("_")[0]
        stranded = Leaf(trees.seeking(PP, NP), word, "TO" if word == "to" else "IN")
        return trees.compose(Leaf(trees.seeking(result, PP), self.verb(frame, tag), tag), stranded)

    def series(self, frame: Frame, tag: str, kind: Kind, context: Context) -> Derivation:
        """An action, perhaps with others beside it, with its purpose or with its occasion."""
        phrase = self.active(frame, tag, kind, context)
        other, inner = self._another(kind), context._replace(room=context.room * 0.6)
        if other is None or other is frame or not self._chance(0.17 * context.room):
            return phrase
        way = self._rng.choices(("and", "while", "to", "comma", "ing"), (70, 10, 7, 5, 8))[0]
        if way == "and":
            frames = [other, *filter(None, [self._another(kind) if self._chance(0.1) else None])]
            return trees.coordinate([phrase, *(self.active(f, tag, kind, inner) for f in frames)])
        if way == "to":
            return trees.after(phrase, trees.retype(ADVERBIAL, self.infinitive(kind, inner)))
        gerund = self.active(other, "VBG", kind, inner)
        if way == "while":
            word = self.nominals.common(("while", "while", "after", "before", "without"))
            return trees.after(phrase, trees.head(word, "IN", ADVERBIAL, gerund))
        pause = [COMMA] if way == "comma" or frame.complements else []
        return trees.after(phrase, *pause, trees.retype(ADVERBIAL, gerund))

    def auxiliary(self, word: str, tag: str, complement: Derivation, negated: bool) -> Derivation:
        verb: Derivation = Leaf(trees.seeking(FINITE, complement.category), word, tag)
        if negated:
            verb = trees.after(verb, Leaf(ADVERBIAL, self.nominals.either("not/not/n't"), "RB"))
        elif complement.category == verbal("ng") and self._chance(0.05):
            verb = trees.after(verb, self.manner(ADVERBIAL))
        elif self._chance(0.015):
            verb = trees.after(verb, Leaf(ADVERBIAL, self._rng.choice(self._lexicon.aspect), "RB"))
        return trees.apply(verb, complement)

    def copula(self, subject: Referent, complement: Derivation, past: bool = False) -> Derivation:
        return self.auxiliary(*be(subject, past), complement, negated=self._chance(0.07))

    def adjective(self, kind: Kind) -> Derivation | None:
        names = [n for n in dict.fromkeys(kind.modifiers) if self._lexicon.modifiers[n][0] == "JJ"]
        chosen = self._rng.sample(names, min(len(names), 1 + self._chance(0.2)))
        parts = [self.nominals.modifier(name, ADJECTIVAL) for name in chosen]
        return trees.coordinate(parts) if parts else None

    def state(self, kind: Kind, context: Context) -> Derivation | None:
        """A participle or an adjective with what it selects: *made of wood*, *full of water*."""
        table = "qualities" if self._chance(0.2) else "states"
        if (frame := self.frame(kind, table)) is None:
            return None
        tag, form = ("JJ", "adj") if table == "qualities" else ("VBN", "pss")
        phrase = self._phrase(
            frame._replace(adjuncts=[]), [self._rng.choice(frame.verbs)], tag, form, kind, context
        )
        places = [self.nominals.pattern(frame.adjuncts)] if frame.adjuncts else []
        return trees.after(
            phrase, *(self.nominals.prepositional(p, ADVERBIAL, context) for p in places)
        )

    def whereabouts(self, context: Context) -> Derivation:
        """What says after *is* where something is."""
        if self._chance(0.07):
            return Leaf(ADJECTIVAL, self.nominals.either("outside/outdoors/indoors/inside"), "RB")
        pattern = self.nominals.pattern([("Whereabouts",)])
        category = ADJECTIVAL if pattern[0] in ("next_to", "close_to") else PP
        return self.nominals.prepositional(pattern, category, context)

    def description(self, subject: Referent, context: Context) -> Derivation:
        """A finite verb phrase that says what the subject is like, has or is doing."""
        kind = subject.kind
        way = self._rng.choices(("adjective", "state", "has", "does", "place"), (30, 17, 9, 36, 8))[
            0
        ]
        if way == "has" and (frame := self.frame(kind, "attitudes")):
            return self.active(frame, present(subject), kind, context)
        if way == "does" and (frame := self._another(kind)):
            return self.copula(subject, self.active(frame, "VBG", kind, context))
        found = self.state(kind, context) if way == "state" else None
        if way != "place":
            found = found or self.adjective(kind)
        return self.copula(subject, found or self.whereabouts(context))

    def _done_to(self, kind: Kind) -> Frame | None:
        members = self._lexicon.members
        frames = [f for f in self.transitive if kind.name in members(f.complements[0][0])]
        return self.draw(frames) if frames else None

    def _object_relative(self, frame: Frame, context: Context) -> Derivation:
        agent = self.nominals.simple(self.nominals.kind(frame.subject), context)
        verb = Leaf(trees.seeking(FINITE, verbal("ng")), *be(agent))
        predicate = trees.compose(verb, self.gapped(frame, "VBG"))
        raised = trees.retype(parse_category(r"S/(S\NP)"), agent.phrase)
        clause = Node(trees.seeking(trees.CLAUSE, NP), (raised, predicate))
        if self._chance(0.3):
            return trees.retype(ADNOMINAL, clause)
        return trees.head("that", "WDT", ADNOMINAL, clause)

    def _reduced(self, kind: Kind, context: Context) -> Derivation | None:
        if self._chance(0.7 if kind.is_human else 0.3) and (frame := self._another(kind)):
            return self.active(frame, "VBG", kind, context)
        if self._chance(0.15) and (frame := self._done_to(kind)):
            return (self.being if self._chance(0.5) else self.passive)(frame, kind, context)
        return self.state(kind, context)

    def _relative(self, referent: Referent, context: Context) -> Derivation:
        phrase, kind = referent.phrase, referent.kind
        if not kind.modifiers:
            return phrase
        if self._chance(0.62) and (reduced := self._reduced(kind, context)):
            return trees.after(phrase, trees.retype(ADNOMINAL, reduced))
        if self._chance(0.06) and (frame := self._done_to(kind)) and len(frame.complements) == 1:
            return trees.after(phrase, self._object_relative(frame, context))
        word = "that" if self._chance(0.25) else "who" if kind.is_human else "which"
        predicate = self.description(referent, context)
        clause = trees.head(word, "WP" if word == "who" else "WDT", ADNOMINAL, predicate)
        if word != "that" and self._chance(0.45):
            return trees.after(phrase, COMMA, clause, COMMA)
        return trees.after(phrase, clause)
