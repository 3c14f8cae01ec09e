"""Coordinations of two gold clauses that share an object or a verb, which is said only once."""

from dataclasses import replace

from xccg.grammar.category import Functor
from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.treebank.augmentation.building import (
    CLAUSE,
    COMMA,
    NP,
    Gap,
    cat,
    coordinated,
    forward,
    modified,
    prepositional,
    raised,
    require,
    word,
)
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.nouns import is_referential, is_time, key
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import some_gap

_VP = cat("VP")


def plain(stock: Stock, clause: Clause) -> Clause:
    """The clause without adjuncts, and often with a name or a pronoun for a person."""
    return replace(stock.varied(clause, 0.35), adjuncts=())


def _may_share(clause: Clause) -> bool:
    return clause.complements[0].category != NP or is_referential(clause.complements[0])


def partners(stock: Stock) -> tuple[Clause, Clause]:
    """Two clauses with different verbs, whose objects have the same head."""
    first = stock.clause()
    require(first.complements and not first.copular and _may_share(first))
    role = "object" if stock.chance(0.7) else "oblique"
    second = stock.pick(stock.index[role, key(first.complements[0])])
    verbs = {first.verbs[-1].base, second.verbs[-1].base}
    require(len(verbs) == 2 and _may_share(second))
    require((first.verbs[0].pos == "VBD") == (second.verbs[0].pos == "VBD") or stock.chance(0.15))
    require(not (verbs & STATIVE and stock.chance(0.8)))
    return plain(stock, first), plain(stock, second)


def paired_gaps(stock: Stock, first: Derivation, second: Derivation) -> tuple[Gap, Gap]:
    """A gap in each phrase, for fillers with the same head."""
    left, right = require(some_gap(stock, first)), require(some_gap(stock, second))
    require(key(left.filler) == key(right.filler))
    require(is_referential(left.filler) and is_referential(right.filler))
    return left, right


def conjunction(stock: Stock) -> str:
    return stock.rng.choices(("and", "but", "or"), (6, 3, 0.5))[0]


def right_node_raising(stock: Stock) -> Derivation:
    """*Kim wrote and Lee will review the paper.*"""
    first, second = partners(stock)
    require(key(first.subject) != key(second.subject))
    left, right = paired_gaps(stock, first.statement(), second.statement())
    require(left.final and right.final)
    commas = stock.chance(0.3)
    both = coordinated(left.rest, conjunction(stock), right.rest, commas)
    return forward(modified(both, COMMA) if commas and stock.chance(0.7) else both, right.filler)


def shared_object(stock: Stock) -> Derivation:
    """*Kim wrote and will review the paper*, or *Kim will write and review it*."""
    pair = partners(stock)
    first, second = pair[0].agreeing(), replace(pair[1], subject=pair[0].subject).agreeing()
    if first.frame == second.frame == "NP" and first.verbs[-1][1:] == second.verbs[-1][1:]:
        joint = "and" if stock.chance(0.9) else "or"
        verbs = coordinated(first.verb(), joint, second.verb(), False)
        return Node(CLAUSE, (first.subject, first.around(forward(verbs, first.complements[0]))))
    left, right = paired_gaps(stock, first.predicate(), second.predicate())
    require(left.final and right.final and not stock.chance(0.6))
    verbs = coordinated(left.rest, conjunction(stock), right.rest, False)
    return Node(CLAUSE, (first.subject, forward(verbs, right.filler)))


def _cluster(clause: Clause) -> Derivation:
    """An object and the complement or adjunct after it, composed so that they seek the verb."""
    first, second = (*clause.complements, *clause.adjuncts)
    if clause.adjuncts:
        return modified(raised(first, _VP), second)
    inner = Functor(_VP, "/", second.category)
    category = Functor(_VP, "\\", Functor(inner, "/", first.category))
    return Node(category, (raised(first, inner), raised(second, _VP)))


def _clustered(stock: Stock, first: Clause, second: Clause) -> Derivation:
    parts = [(*clause.complements, *clause.adjuncts) for clause in (first, second)]
    for one, other in zip(*parts, strict=True):
        require(key(one) != key(other) and max(len(leaves(one)), len(leaves(other))) <= 5)
    joint = "and" if stock.chance(0.92) else "or"
    clusters = coordinated(_cluster(first), joint, _cluster(second), stock.chance(0.15))
    first = first.agreeing()
    phrase = Node(cat(f"VP[{first.verbs[-1].feature}]"), (first.verb(), clusters))
    return Node(CLAUSE, (first.subject, first.around(phrase)))


def _with_one_verb(stock: Stock, frame: str) -> tuple[Clause, Clause]:
    """Two active clauses with this frame and one verb. They may be the same."""
    first = stock.pick(stock.index["frame", frame])
    second = stock.pick(stock.index[frame, first.verbs[-1].base])
    require(not any(c.particle or c.copular or c.passive for c in (first, second)))
    return first, second


def _renamed(stock: Stock, phrase: Derivation) -> Derivation:
    """Another person for a person, and another place for a place, after any preposition."""
    if parts := prepositional(phrase):
        return forward(parts[0], _renamed(stock, parts[1]))
    if stock.people and stock.lexicon.is_person(phrase):
        return stock.pick(stock.people)
    return stock.pick(stock.places) if stock.is_place(phrase) else phrase


def _parallel(one: Derivation, other: Derivation) -> bool:
    """Whether they have the same preposition, and are both times or both not."""
    first, second = prepositional(one), prepositional(other)
    if not first or not second or first[0].word != second[0].word:
        return False
    nouns = first[1], second[1]
    return is_time(nouns[0]) == is_time(nouns[1]) and all(map(is_referential, nouns))


def double_objects(stock: Stock) -> Derivation:
    """*She gave Kim a book and Lee a pen.*"""
    clauses = []
    for clause in _with_one_verb(stock, "NP NP"):
        recipient, theme = clause.complements
        require(stock.lexicon.is_person(recipient) and is_referential(theme))
        # Treebanks have mostly pronouns before a second object, and clusters contrast names.
        recipient = _renamed(stock, recipient) if stock.chance(0.8) else recipient
        clauses.append(replace(plain(stock, clause), complements=(recipient, theme)))
    return _clustered(stock, *clauses)


def objects_and_obliques(stock: Stock) -> Derivation:
    """*She gave a book to Kim and a pen to Lee.*"""
    first, second = (
        replace(plain(stock, c), complements=tuple(_renamed(stock, p) for p in c.complements))
        for c in _with_one_verb(stock, "NP PP")
    )
    require(all(is_referential(clause.complements[0]) for clause in (first, second)))
    require(_parallel(first.complements[1], second.complements[1]))
    return _clustered(stock, first, second)


def _setting(stock: Stock, time: bool) -> Derivation:
    if time:
        return stock.pick(stock.times)
    return forward(word(r"(VP\VP)/NP", "in", "IN"), stock.pick(stock.places))


def objects_and_adjuncts(stock: Stock) -> Derivation:
    """*She saw Kim on Monday and Lee on Friday.*"""
    pair = _with_one_verb(stock, "NP")
    require(all(is_referential(clause.complements[0]) for clause in pair))
    verbs, time = pair[0].verbs, stock.chance(0.65)
    adjuncts = [clause.adjuncts[0] for clause in pair if clause.adjuncts]
    if len(adjuncts) < 2 or not _parallel(*adjuncts):
        require(verbs[0].pos == "VBD" and verbs[-1].base not in STATIVE)
        adjuncts = [_setting(stock, time) for _ in pair]
    clauses = (replace(plain(stock, c), adjuncts=(a,)) for c, a in zip(pair, adjuncts, strict=True))
    return _clustered(stock, *clauses)
