"""The short clauses and noun phrases of a treebank, from which new sentences are made."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from xccg.grammar.category import target
from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import (
    ADJECTIVAL,
    CLAUSE,
    IT,
    NP,
    THE,
    T,
    cat,
    forward,
    modified,
    prepositional,
    require,
    word,
)
from xccg.treebank.augmentation.clauses import IS, WAS, Clause, read_clause
from xccg.treebank.augmentation.lexicon import Lexicon
from xccg.treebank.augmentation.nouns import (
    PERSONAL,
    head,
    is_name,
    is_referential,
    is_time,
    key,
    nominal,
    wordset,
)
from xccg.treebank.augmentation.pruning import UNFIT, Pruned, is_appositive, prune
from xccg.treebank.augmentation.styles import capitalised, respelt

_BRIDGES = wordset("think say believe claim hope suppose suspect report assume expect know feel")
"""Verbs out of whose clauses a phrase can be extracted."""
_EXTRAPOSING = cat(r"S[dcl]\NP[expl]")


def _weight(clause: Clause) -> float:
    """Higher for a clause that makes sense alone: one with names, and without pronouns."""
    words = clause.words()
    weight = 2.0 if any(leaf.pos.startswith("NNP") for leaf in words) else 1.0
    for leaf in words:
        if leaf.pos in ("PRP", "PRP$") or (leaf.pos == "DT" and leaf.category == NP):
            weight *= 0.5 if leaf is clause.subject and leaf.word.lower() in PERSONAL else 0.2
    return weight * (0.4 if clause.verbs[0].pos == "MD" else 1)


class Stock:
    """The clauses and phrases of a treebank, from which synthetic sentences are built.

    Args:
        derivations: Gold derivations with CCGbank's categories.
        seed: Fixes every random choice, so that the same calls give the same sentences.

    Examples:
        >>> from xccg.formats.auto import read_auto
        >>> from xccg.grammar.derivation import leaves
        >>> stock = Stock((s.derivation for s in read_auto("data/sample/train.auto")), seed=6)
        >>> def show(derivation):
        ...     print(*(leaf.word for leaf in leaves(derivation)))
    """

    def __init__(self, derivations: Iterable[Derivation], seed: int) -> None:
        self.rng = random.Random(seed)
        self.clauses: list[Clause] = []
        self.reports: list[Clause] = []
        """Clauses whose verb takes a statement, such as *she said that it works*."""
        self.inquiries: list[Clause] = []
        """Those whose verb takes a question."""
        self.judgements: dict[str, list[Clause]] = defaultdict(list)
        """*It is odd*, from *it is odd that she left*, by the word that followed."""
        self.sentences = list(derivations)
        self.phrases: list[Derivation] = []
        self.places: list[Derivation] = []
        self.lexicon = Lexicon()
        for derivation in self.sentences:
            self.lexicon.read_words(leaves(derivation))
            prune(derivation, self.rng, self._visit)
        self.clauses = _complete(self.clauses)
        self.clauses += self._passives()
        self._weights = list(itertools.accumulate(map(_weight, self.clauses)))
        names = list(dict.fromkeys(filter(_is_bare_name, self.phrases)))
        self.lexicon.read_names(names)
        self.people = list(filter(self.lexicon.is_person, names))
        self.persons = [p for p in self.phrases if _is_common(p) and self.lexicon.is_person(p)]
        """Phrases such as *the mayor*, where `people` has names."""
        self.verbal = list(filter(_ends_in_verb, self.phrases))
        """Phrases such as *the song that he sang*."""
        self.places = [p for p in dict.fromkeys(self.places) if not self.lexicon.is_person(p)]
        self._places = set(self.places)
        adjuncts = (adjunct for clause in self.clauses for adjunct in clause.adjuncts)
        self.times = list(dict.fromkeys(filter(_is_date, adjuncts)))
        """Adjuncts such as *on Monday* and *last year*."""
        self.index: dict[tuple[str, str], list[Clause]] = defaultdict(list)
        """Clauses by a role and the head of its phrase, by frame, by verb, and by both."""
        for clause in self.clauses:
            self.index["subject", key(clause.subject)].append(clause)
            self.index[clause.frame, clause.verbs[-1].base].append(clause)
            self.index["frame", clause.frame].append(clause)
            if clause.complements and not clause.passive:
                self.index["active", clause.verbs[-1].base].append(clause)
            if clause.complements and not clause.copular:
                role = "object" if clause.frame.startswith("NP") else "oblique"
                self.index[role, key(clause.complements[0])].append(clause)

    def _visit(self, node: Node, parts: list[Pruned], pruned: Pruned) -> None:
        phrase = pruned.phrase
        fresh = phrase is not parts[0].phrase and phrase is not parts[-1].phrase
        self.lexicon.read_node(node)
        if node.category == NP:
            if fresh and pruned.width <= 10:
                self.phrases.append(phrase)
            elif is_appositive(node):
                self._apposition(parts[0], parts[1].phrase)
        elif node.category == CLAUSE and fresh and isinstance(phrase, Node):
            if pruned.width < UNFIT and (clause := read_clause(phrase)):
                self._add(clause)
        elif node.category == _EXTRAPOSING and parts[0].width <= 4:
            self._judgement(parts[0].phrase, node.children[-1])
        elif pruned.width <= 5 and (found := prepositional(phrase)):
            place = is_name(found[1]) and not is_time(found[1])
            if place and found[0].word in ("in", "near"):
                self.places.append(found[1])

    def _add(self, clause: Clause) -> None:
        if head(clause.subject).pos[:2] not in ("NN", "PR", "DT"):
            return
        if clause.frame in ("S[dcl]", "S[em]"):
            if clause.verbs[-1].base in _BRIDGES and not clause.passive:
                self.reports.append(replace(clause, adjuncts=()))
        elif clause.frame.endswith("S[qem]"):
            if not clause.copular:
                self.inquiries.append(replace(clause, adjuncts=()))
        elif len(clause.words()) <= 13:
            self.clauses.append(clause)

    def _apposition(self, name: Pruned, conjunct: Derivation) -> None:
        """*Kim, our cook* says that Kim is our cook."""
        description = conjunct.children[-1] if isinstance(conjunct, Node) else conjunct
        parts = nominal(description)
        if not parts or name.width > 4 or not is_name(name.phrase) or head(description).pos != "NN":
            return
        if all(leaf.word.isalpha() for leaf in leaves(description)):
            core = forward(parts.determiner or THE, parts.noun)
            self._add(Clause(name.phrase, (IS,), (modified(core, *parts.modifiers),)))

    def _judgement(self, predicate: Derivation, extraposed: Derivation) -> None:
        match predicate:
            case Node(_, (Leaf(word="is" | "'s" | "was") as be, said)) if (
                said.category == ADJECTIVAL
            ):
                clause = Clause(IT, (WAS if be.word == "was" else IS,), (said,))
                self.judgements[leaves(extraposed)[0].word].append(clause)

    def _passives(self) -> list[Clause]:
        """The passives of simple clauses, for the verbs that the treebank has in the passive."""
        verbs = ((clause.verbs[-1], clause.frame) for clause in self.clauses)
        participles = {(v.base, frame): v for v, frame in verbs if v.feature == "pss"}
        found = []
        for clause in self.clauses:
            if len(clause.verbs) > 1 or not clause.frame.startswith("NP"):
                continue
            verb, (patient, *others) = clause.verbs[0], clause.complements
            participle = participles.get((verb.base, clause.frame[3:]))
            parts = nominal(patient)
            if not (participle and parts and (is_name(patient) or parts.article == "the")):
                continue
            adjuncts = clause.adjuncts
            if isinstance(clause.subject, Node) and self.chance(0.5):
                adjuncts = (forward(word(r"(VP\VP)/NP", "by", "IN"), clause.subject), *adjuncts)
            be = clause.copula()
            if verb.base not in ("have", "do", "get"):
                found.append(
                    Clause(patient, (be, participle), tuple(others), adjuncts, clause.particle)
                )
        return found

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, items: Sequence[T]) -> T:
        """One of the items. It raises `Unfit` if the treebank gave none."""
        return self.rng.choice(require(items))

    def is_place(self, phrase: Derivation) -> bool:
        return phrase in self._places

    def clause(self) -> Clause:
        return self.rng.choices(self.clauses, cum_weights=self._weights)[0]

    def with_verb(self, verbs: frozenset[str]) -> Clause:
        """An active clause with a complement, whose main verb is one of these."""
        clauses = self.index["active", self.pick(sorted(verbs))]
        # The few clauses of a rare verb would be drawn again and again.
        require(self.chance(len(clauses) / 15))
        return self.pick(clauses)

    def varied(self, clause: Clause, naming: float) -> Clause:
        """With at most two short adjuncts, and by the chance `naming` a name for *he* or *we*."""
        kept = [
            adjunct
            for adjunct in clause.adjuncts
            if prepositional(adjunct) or (len(leaves(adjunct)) < 4 and is_time(adjunct))
            if len(leaves(adjunct)) <= 6 and self.chance(0.75)
        ]
        clause = replace(clause, adjuncts=tuple(kept[:2])) if clause.adjuncts else clause
        if self.people and key(clause.subject) in PERSONAL and self.chance(naming):
            return replace(clause, subject=self.pick(self.people))
        return clause

    def varied_clause(self, naming: float) -> Clause:
        return self.varied(self.clause(), naming)

    def sentence(self, phrase: Derivation) -> Derivation:
        """With a capital and a stop, and without the capitals of the sentences it came from."""

        def spell(_: int, leaf: Leaf) -> str:
            text, small = leaf.word, leaf.word.lower()
            seen, seen_small = (self.lexicon.tagged[form, leaf.pos] for form in (text, small))
            proper = leaf.pos.startswith("NNP") or text == "I" or seen > seen_small
            return small if not proper and (text.istitle() or seen_small) else text

        stop = "?" if target(phrase.category).feature in ("q", "wq") else "."
        return modified(capitalised(respelt(phrase, spell)), word(".", stop, "."))


def _complete(clauses: list[Clause]) -> list[Clause]:
    """Without those like *she said*, whose verb mostly has a complement and here has lost it."""
    active = [clause for clause in clauses if not clause.passive]
    uses = Counter(clause.verbs[-1].base for clause in active)
    alone = Counter(clause.verbs[-1].base for clause in active if not clause.complements)
    needy = {base for base in uses if 3 * alone[base] < uses[base]} | _BRIDGES
    return [c for c in clauses if c.complements or c.passive or c.verbs[-1].base not in needy]


def _is_date(adjunct: Derivation) -> bool:
    first, *others = leaves(adjunct)
    if first.word in ("in", "on"):
        return len(others) == 1 and others[0].pos in ("NNP", "CD") and is_time(others[0])
    if first.word in ("last", "this", "that"):
        return len(others) == 1 and is_time(others[0])
    return not others and first.word in ("yesterday", "today")


def _is_common(phrase: Derivation) -> bool:
    """Whether it is a common noun with a determiner, or a plural, and at most one word more."""
    return head(phrase).pos in ("NN", "NNS") and len(leaves(phrase)) <= 3 and is_referential(phrase)


def _ends_in_verb(phrase: Derivation) -> bool:
    if not (parts := nominal(phrase)) or not parts.modifiers:
        return False
    words = leaves(parts.modifiers[-1])
    finite = any(leaf.pos in ("VBD", "VBP", "VBZ", "MD") for leaf in words)
    return finite and words[-1].pos.startswith("VB") and key(words[-1]) != "be"


def _is_bare_name(phrase: Derivation) -> bool:
    words = leaves(phrase)
    return len(words) <= 3 and all(w.pos == "NNP" and w.word.istitle() for w in words)
