"""Statements, questions and commands."""

import random

from xccg.grammar.category import Category, parse_category
from xccg.grammar.derivation import Derivation, Leaf, Node
from xccg.treebank.scenes import trees
from xccg.treebank.scenes.lexicon import Frame, Kind, Lexicon
from xccg.treebank.scenes.nominals import Context, Referent
from xccg.treebank.scenes.predicates import ADJECTIVAL, FINITE, Predicates, be, present
from xccg.treebank.scenes.trees import (
    ADNOMINAL,
    ADVERBIAL,
    CLAUSE,
    COMMA,
    FRONTED,
    NP,
    PREVERBAL,
    QUESTION,
    WH,
    N,
    verbal,
)

_THERE, _EXISTS = parse_category("NP[thr]"), parse_category(r"S[dcl]\NP[thr]")


def _do(subject: Referent) -> tuple[str, str]:
    return "do" if subject.plural else "does", present(subject)


class Clauses:
    def __init__(self, lexicon: Lexicon, rng: random.Random) -> None:
        self._lexicon, self._rng = lexicon, rng
        self._predicates = Predicates(lexicon, rng)
        self._nominals = self._predicates.nominals
        self._chance, self._either = self._nominals.chance, self._nominals.either
        self._frames = lexicon.frames["poses"] + lexicon.frames["actions"]
        # Frames that end in their one noun phrase, which a question can leave out.
        self._gappable = [
            frame
            for frame in self._frames
            if len(frame.complements) == 1
            and len(pattern := frame.complements[0]) <= 2
            and lexicon.members(pattern[-1])
            and "_" not in pattern[0]
        ]

    def _event(self) -> tuple[Frame, Kind]:
        frame = self._predicates.draw(self._frames)
        return frame, self._nominals.kind(frame.subject)

    def _undergoer(self) -> tuple[Frame, Kind]:
        frame = self._predicates.draw(self._predicates.transitive)
        pattern = self._predicates.object_of(frame)
        assert pattern
        kind = self._nominals.kind(pattern[0])
        return (frame, kind) if kind.modifiers or kind.measures else self._undergoer()

    def _subject(self, kind: Kind, room: float, personal: float = 0.03) -> tuple[Referent, Context]:
        """A subject, and the context of its predicate."""
        context = Context(room=room)
        subject = self._nominals.simple(kind, context)
        if self._chance(personal):
            if kind.is_human and self._chance(0.4):
                subject = subject._replace(plural=True, possessive=self._either("your/your/our"))
            subject = self._nominals.pronoun(subject, subject=True)
        else:
            subject = self._nominals.described(subject, context, 0.26 if kind.is_human else 0.1)
            if kind.measures and self._chance(0.07):
                company = self._nominals.kind("Human") if kind.is_human else kind
                other = self._nominals.simple(company, context)
                other = self._nominals.described(other, context._replace(final=False), 0.25)
                both = trees.coordinate([subject.phrase, other.phrase])
                subject = Referent(both, kind, True, "their")
        return subject, Context(subject.possessive, room)

    def _progressive(self, room: float) -> Derivation:
        frame, kind = self._event()
        subject, context = self._subject(kind, room)
        action = self._predicates.series(frame, "VBG", kind, context)
        parts = [self._predicates.copula(subject, action, past := self._chance(0.04))]
        if not past and self._chance(0.13 * room):
            context = context._replace(room=room * 0.6)
            if self._chance(0.6) and (other := self._predicates.frame(kind, "poses", "actions")):
                action = self._predicates.active(other, "VBG", kind, context)
                parts.append(self._predicates.copula(subject, action))
            else:
                parts.append(self._predicates.description(subject, context))
            self._rng.shuffle(parts)
        return Node(CLAUSE, (subject.phrase, trees.coordinate(parts)))

    def _tensed(self, room: float) -> Derivation:
        frame, kind = self._event()
        subject, context = self._subject(kind, room, personal=0.08)
        if self._chance(0.2):
            frame = self._predicates.frame(kind, "attitudes") or frame
        have = self._lexicon.inflect("have", present(subject)), present(subject)
        modal = self._either("can/will/could/should/might"), "MD"
        tenses = [(None, present(subject)), (None, "VBD"), (_do(subject), "VB")]
        auxiliary, tag = self._rng.choices(
            [*tenses, (modal, "VB"), (have, "VBN")], (68, 14, 8, 6, 4)
        )[0]
        predicate = self._predicates.series(frame, tag, kind, context)
        if auxiliary:
            predicate = self._predicates.auxiliary(*auxiliary, predicate, auxiliary == _do(subject))
        return Node(CLAUSE, (subject.phrase, predicate))

    def _passive(self, room: float) -> Derivation:
        frame, kind = self._undergoer()
        subject, context = self._subject(kind, room)
        ongoing = self._chance(0.8)
        done = (self._predicates.being if ongoing else self._predicates.passive)(
            frame, kind, context
        )
        predicate = self._predicates.copula(subject, done, past=not ongoing and self._chance(0.4))
        return Node(CLAUSE, (subject.phrase, predicate))

    def _copular(self, room: float) -> Derivation:
        kind = self._nominals.kind("Being/Being/Being/Item/Vehicle/Building/Seat")
        subject, context = self._subject(kind, room)
        if self._chance(0.45):
            predicate = self._predicates.copula(subject, self._predicates.whereabouts(context))
        elif self._chance(0.1):
            noun = self._nominals.noun(kind, subject.plural)
            nominal = trees.retype(NP, noun) if subject.plural else trees.determine("a", noun)
            predicate = self._predicates.copula(subject, nominal)
        else:
            predicate = self._predicates.description(subject, context)
        return Node(CLAUSE, (subject.phrase, predicate))

    def _caption(self, room: float, existential: bool) -> Referent:
        """A noun phrase that tells a whole scene: *a dog running on the beach*."""
        passive = self._chance(0.07)
        frame, kind = self._undergoer() if passive else self._event()
        subject = self._nominals.simple(kind, Context(), existential)
        subject = self._nominals.described(subject, Context(room=room, final=False), 0.25)
        context = Context(subject.possessive, room)
        if passive:
            coda = trees.retype(ADNOMINAL, self._predicates.being(frame, kind, context))
        elif self._chance(0.12):
            place = self._nominals.pattern([("Whereabouts",)])
            coda = self._nominals.prepositional(place, ADNOMINAL, context)
        else:
            coda = trees.retype(ADNOMINAL, self._predicates.series(frame, "VBG", kind, context))
        return subject._replace(phrase=trees.after(subject.phrase, coda))

    def _existential(self, room: float) -> Derivation:
        subject = self._caption(room, existential=True)
        predicate = trees.head(*be(subject), _EXISTS, subject.phrase)
        return Node(CLAUSE, (Leaf(_THERE, "there", "EX"), predicate))

    def _clause(self, room: float) -> Derivation:
        ways = self._progressive, self._existential, self._passive, self._copular, self._tensed
        return self._rng.choices(ways, (58, 12, 8, 9, 13))[0](room)

    def statement(self) -> Derivation:
        way = self._rng.choices(("one", "and", "while", "fronted", "caption"), (88, 6, 2, 2, 2))[0]
        if way == "caption":
            return self._caption(1.0, existential=False).phrase
        if way == "one":
            return self._clause(1.0)
        if way == "fronted":
            place = self._nominals.pattern([("Anywhere",)])
            phrase = self._nominals.prepositional(place, FRONTED, Context(room=0.3, final=False))
            return trees.before(phrase, trees.before(COMMA, self._clause(0.7)))
        second = self._rng.choice([self._progressive] * 3 + [self._copular, self._tensed])(0.4)
        if way == "and":
            return trees.coordinate([self._clause(0.5), second], self._either("and/" * 11 + "but"))
        first = self._rng.choice([self._progressive, self._tensed])(0.5)
        assert isinstance(first, Node)
        subject, predicate = first.children
        occasion = trees.head(self._either("while/while/as/because"), "IN", ADVERBIAL, second)
        return Node(CLAUSE, (subject, trees.after(predicate, occasion)))

    def _inverted(self, subject: Referent, sought: Category) -> Derivation:
        """An auxiliary and its subject."""
        word, tag = be(subject, past=self._chance(0.1))
        if sought == verbal("b"):
            word, tag = self._rng.choice(
                [_do(subject), ("did", "VBD"), (self._either("can/will"), "MD")]
            )
        return trees.head(word, tag, trees.seeking(QUESTION, sought), subject.phrase)

    def _polar(self, verb_only: bool) -> Derivation:
        frame, kind = self._event()
        subject, context = self._subject(kind, 0.5, personal=0.3)
        if verb_only or self._chance(0.7):
            asked = self._predicates.active(frame, self._either("VBG/VB"), kind, context)
        else:
            adjective = self._predicates.adjective(kind) if self._chance(0.5) else None
            asked = adjective or self._predicates.whereabouts(context)
        return trees.apply(self._inverted(subject, asked.category), asked)

    def _wh(self, kind: Kind, body: Derivation, plural: bool = False) -> Derivation:
        """*Who*, *what*, *which dog* or *how many dogs*, and what is asked of it."""
        result = trees.seeking(WH, body.category)
        if "count" in kind.nouns and plural:
            many = Leaf(ADJECTIVAL, "many", "JJ")
            phrase = trees.head("how", "WRB", result, many, self._nominals.noun(kind, plural=True))
        elif "count" in kind.nouns and self._chance(0.3):
            noun = self._nominals.noun(kind, plural=False)
            phrase = trees.head(self._either("which/what"), "WDT", result, noun)
        else:
            phrase = Leaf(result, "who" if kind.is_human else "what", "WP")
        return trees.apply(phrase, body)

    def _subject_question(self) -> Derivation:
        frame, kind = self._event()
        plural = "count" in kind.nouns and self._chance(0.06)
        asked = Referent(Leaf(NP, "who", "WP"), kind, plural, "their")
        tag = self._rng.choice(["VBG", "VBG", "VBD", present(asked)])
        body = self._predicates.active(frame, tag, kind, Context("their", 0.7))
        return self._wh(
            kind, trees.head(*be(asked), FINITE, body) if tag == "VBG" else body, plural
        )

    def _object_question(self) -> Derivation:
        frame = self._predicates.draw(self._gappable)
        subject, _ = self._subject(self._nominals.kind(frame.subject), 0.5, personal=0.3)
        tag = self._either("VBG/VB")
        auxiliary = self._inverted(subject, verbal("ng" if tag == "VBG" else "b"))
        body = trees.compose(auxiliary, self._predicates.gapped(frame, tag))
        return self._wh(self._nominals.kind(frame.complements[0][-1]), body, self._chance(0.04))

    def question(self) -> Derivation:
        ways = "polar", "subject", "object", "why", "where", "colour", "there"
        way = self._rng.choices(ways, (28, 18, 26, 14, 5, 3, 6))[0]
        if way == "polar":
            return self._polar(verb_only=False)
        if way == "subject":
            return self._subject_question()
        if way == "object":
            return self._object_question()
        if way == "why":
            word = self._either("why/where/when/how")
            return trees.head(word, "WRB", WH, self._polar(verb_only=True))
        if way == "there":
            subject = self._caption(0.5, existential=True)
            return trees.head(*be(subject), QUESTION, Leaf(_THERE, "there", "EX"), subject.phrase)
        subject, _ = self._subject(self._nominals.kind("Animal/Item/Garment/Vehicle"), 0.5)
        if way == "where":
            return trees.head("where", "WRB", WH, self._inverted(subject, ADJECTIVAL))
        return trees.head("what", "WDT", WH, Leaf(N, "color", "NN"), self._inverted(subject, NP))

    def command(self) -> Derivation:
        kind = self._lexicon.kinds["Person"]
        frame = self._predicates.frame(kind, "poses" if self._chance(0.2) else "actions")
        assert frame
        phrase = self._predicates.series(frame, "VB", kind, Context("your", 0.9))
        if self._chance(0.15):
            do = Leaf(trees.seeking(verbal("b"), verbal("b")), "do", "VB")
            negation = Leaf(ADVERBIAL, self._either("not/n't"), "RB")
            phrase = trees.apply(trees.after(do, negation), phrase)
        return (
            trees.before(Leaf(PREVERBAL, "please", "UH"), phrase) if self._chance(0.12) else phrase
        )
