"""Coordinations in which a verb, said only once, has two objects and a phrase after each."""

from dataclasses import replace

from xccg.grammar.category import Functor
from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.treebank.augmentation.building import (
    CLAUSE,
    cat,
    coordinated,
    forward,
    prepositional,
    raised,
    word,
)
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.coordination import plain
from xccg.treebank.augmentation.nouns import is_referential, is_time, key
from xccg.treebank.augmentation.stock import Stock

_VP = cat("VP")


def _cluster(clause: Clause) -> Derivation:
    """An object and the complement or adjunct after it, composed so that they seek the verb."""
    first, second = (*clause.complements, *clause.adjuncts)
    if clause.adjuncts:
        first = raised(first, _VP)
        return Node(first.category, (first, second))
    inner = Functor(_VP, "/", second.category)
    category = Functor(_VP, "\\", Functor(inner, "/", first.category))
    return Node(category, (raised(first, inner), raised(second, _VP)))


def _clustered(stock: Stock, first: Clause, second: Clause) -> Derivation | None:
    parts = [(*clause.complements, *clause.adjuncts) for clause in (first, second)]
    for one, other in zip(*parts, strict=True):
        if key(one) == key(other) or max(len(leaves(one)), len(leaves(other))) > 5:
            return None
    joint = "and" if stock.chance(0.92) else "or"
    clusters = coordinated(_cluster(first), joint, _cluster(second), stock.chance(0.15))
    first = first.agreeing()
    phrase = Node(cat(f"VP[{first.verbs[-1].feature}]"), (first.verb(), clusters))
    return Node(CLAUSE, (first.subject, first.around(phrase)))


def _pair(stock: Stock, frame: str) -> tuple[Clause, Clause] | None:
    """Two active clauses with this frame and one verb. They may be the same."""
    if not (clauses := stock.index["frame", frame]):
        return None
    first = stock.rng.choice(clauses)
    second = stock.rng.choice(stock.index[frame, first.verbs[-1].base])
    unfit = any(c.particle or c.copular or c.verbs[-1].feature == "pss" for c in (first, second))
    return None if unfit else (first, second)


def _renamed(stock: Stock, phrase: Derivation) -> Derivation:
    """Another person for a person, and another place for a place, after any preposition."""
    if parts := prepositional(phrase):
        return forward(parts[0], _renamed(stock, parts[1]))
    if stock.people and stock.lexicon.is_person(phrase):
        return stock.rng.choice(stock.people)
    return stock.rng.choice(stock.places) if stock.is_place(phrase) else phrase


def _parallel(one: Derivation, other: Derivation) -> bool:
    """Whether they have the same preposition, and are both times or both not."""
    first, second = prepositional(one), prepositional(other)
    if not first or not second or first[0].word != second[0].word:
        return False
    nouns = first[1], second[1]
    return is_time(nouns[0]) == is_time(nouns[1]) and all(map(is_referential, nouns))


def double_objects(stock: Stock) -> Derivation | None:
    """*She gave Kim a book and Lee a pen.*"""
    if not (pair := _pair(stock, "NP NP")):
        return None
    clauses = []
    for clause in pair:
        recipient, theme = clause.complements
        if not stock.lexicon.is_person(recipient) or not is_referential(theme):
            return None
        # Treebanks have mostly pronouns before a second object, and clusters contrast names.
        recipient = _renamed(stock, recipient) if stock.chance(0.8) else recipient
        clauses.append(replace(plain(stock, clause), complements=(recipient, theme)))
    return _clustered(stock, *clauses)


def objects_and_obliques(stock: Stock) -> Derivation | None:
    """*She gave a book to Kim and a pen to Lee.*"""
    if not (pair := _pair(stock, "NP PP")):
        return None
    first, second = (
        replace(plain(stock, c), complements=tuple(_renamed(stock, p) for p in c.complements))
        for c in pair
    )
    if not all(is_referential(clause.complements[0]) for clause in (first, second)):
        return None
    parallel = _parallel(first.complements[1], second.complements[1])
    return _clustered(stock, first, second) if parallel else None


def _setting(stock: Stock, time: bool) -> Derivation:
    if time:
        return stock.rng.choice(stock.times)
    return forward(word(r"(VP\VP)/NP", "in", "IN"), stock.rng.choice(stock.places))


def objects_and_adjuncts(stock: Stock) -> Derivation | None:
    """*She saw Kim on Monday and Lee on Friday.*"""
    pair = _pair(stock, "NP")
    if not pair or not all(is_referential(clause.complements[0]) for clause in pair):
        return None
    verbs, time = pair[0].verbs, stock.chance(0.65)
    if pair[0].adjuncts and pair[1].adjuncts and _parallel(*(c.adjuncts[0] for c in pair)):
        adjuncts = [clause.adjuncts[0] for clause in pair]
    elif verbs[0].pos == "VBD" and verbs[-1].base not in STATIVE and stock.times and stock.places:
        adjuncts = [_setting(stock, time) for _ in pair]
    else:
        return None
    first, second = (
        replace(plain(stock, c), adjuncts=(a,)) for c, a in zip(pair, adjuncts, strict=True)
    )
    return _clustered(stock, first, second)
