"""Coordinations of two gold clauses that share an object, which is said only once."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Node
from xccg.treebank.augmentation.building import (
    CLAUSE,
    COMMA,
    NP,
    Gap,
    coordinated,
    forward,
    modified,
)
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.nouns import is_referential, key
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import some_gap


def plain(stock: Stock, clause: Clause) -> Clause:
    """The clause without adjuncts, and often with a name or a pronoun for a person."""
    return replace(stock.varied(clause, 0.35), adjuncts=())


def _may_share(clause: Clause) -> bool:
    return clause.complements[0].category != NP or is_referential(clause.complements[0])


def partners(stock: Stock) -> tuple[Clause, Clause] | None:
    """Two clauses with different verbs, whose objects have the same head."""
    first = stock.clause()
    if not first.complements or first.copular or not _may_share(first):
        return None
    noun = key(first.complements[0])
    if not (others := stock.index["object" if stock.chance(0.7) else "oblique", noun]):
        return None
    second = stock.rng.choice(others)
    same_tense = (first.verbs[0].pos == "VBD") == (second.verbs[0].pos == "VBD")
    if first.verbs[-1].base == second.verbs[-1].base or not (same_tense or stock.chance(0.15)):
        return None
    if any(clause.verbs[-1].base in STATIVE for clause in (first, second)) and stock.chance(0.8):
        return None
    return (plain(stock, first), plain(stock, second)) if _may_share(second) else None


def paired_gaps(stock: Stock, first: Derivation, second: Derivation) -> tuple[Gap, Gap] | None:
    """A gap in each phrase, for fillers with the same head."""
    left, right = some_gap(stock, first), some_gap(stock, second)
    if not left or not right or key(left.filler) != key(right.filler):
        return None
    return (left, right) if is_referential(left.filler) and is_referential(right.filler) else None


def conjunction(stock: Stock) -> str:
    return stock.rng.choices(("and", "but", "or"), (6, 3, 0.5))[0]


def right_node_raising(stock: Stock) -> Derivation | None:
    """*Kim wrote and Lee will review the paper.*"""
    if not (pair := partners(stock)) or key(pair[0].subject) == key(pair[1].subject):
        return None
    found = paired_gaps(stock, pair[0].statement(), pair[1].statement())
    if not found or not (found[0].final and found[1].final):
        return None
    commas = stock.chance(0.3)
    both = coordinated(found[0].rest, conjunction(stock), found[1].rest, commas)
    return forward(modified(both, COMMA) if commas and stock.chance(0.7) else both, found[1].filler)


def shared_object(stock: Stock) -> Derivation | None:
    """*Kim wrote and will review the paper*, or *Kim will write and review it*."""
    if not (pair := partners(stock)):
        return None
    first, second = pair[0].agreeing(), replace(pair[1], subject=pair[0].subject).agreeing()
    tags = first.verbs[-1][1:], second.verbs[-1][1:]
    nouns = all(c.frame == "NP" and is_referential(c.complements[0]) for c in pair)
    if nouns and tags[0] == tags[1]:
        verbs = coordinated(
            first.verb(), "and" if stock.chance(0.9) else "or", second.verb(), False
        )
        predicate = first.around(forward(verbs, first.complements[0]))
        return Node(CLAUSE, (first.subject, predicate))
    found = paired_gaps(stock, first.predicate(), second.predicate())
    if not found or not (found[0].final and found[1].final) or stock.chance(0.6):
        return None
    verbs = coordinated(found[0].rest, conjunction(stock), found[1].rest, False)
    return Node(CLAUSE, (first.subject, forward(verbs, found[1].filler)))
