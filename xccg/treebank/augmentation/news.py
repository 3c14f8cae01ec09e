"""Constructions that are common in business news, and rare in the treebanks that we convert."""

import functools
import math
import re
from collections import defaultdict
from dataclasses import replace

from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import (
    CLAUSE,
    COMMA,
    N,
    cat,
    determined,
    forward,
    gaps,
    modified,
    require,
    word,
)
from xccg.treebank.augmentation.clauses import WAS, Clause, Verb, inflection
from xccg.treebank.augmentation.nouns import PERIODS, PERSONAL, YEAR, head, key, nominal, wordset
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.conversion.phrase import UNITS
from xccg.treebank.conversion.quantities import MONTHS

_CHANGES = sorted(
    wordset(
        "rise fall drop grow increase decrease decline gain jump slip surge soar plunge tumble "
        "advance ease dip shrink"
    )
)
_SCALAR = wordset("increase decrease decline reduce boost double")
"""Verbs whose object, or else subject, is nearly always a quantity."""
_UNITS = UNITS | {"points", "cents"}


class _Figures:
    """The amounts and dates of a stock, and the noun phrases for things that rise and fall."""

    def __init__(self, stock: Stock) -> None:
        self.amounts: dict[str, list[Node]] = defaultdict(list)
        """Nouns such as *12 cents* and *$ 3 million*, by unit."""
        self.periods: list[Derivation] = []
        self.quantities: list[Derivation] = []
        changing = {
            head(clause.complements[0] if clause.complements else clause.subject).word
            for clause in stock.clauses
            if clause.frame in ("", "NP") and clause.verbs[-1].base in _SCALAR
        }
        for phrase in stock.phrases:
            if parts := nominal(phrase):
                self._read(phrase, parts.noun, changing)
        tagged = list(stock.lexicon.tagged)
        self.months = [w for w, pos in tagged if pos == "NNP" and w in MONTHS.title().split()]
        self.years = [w for w, pos in tagged if pos == "CD" and YEAR.fullmatch(w)]

    def _read(self, phrase: Derivation, noun: Derivation, changing: set[str]) -> None:
        first, *others = words = leaves(phrase)
        is_count = len(words) == 2 and first.pos == "CD"
        is_sum = first.category == cat("N/N[num]") and all(w.pos == "CD" for w in others)
        unit, main = first.word if is_sum else words[-1].word, head(phrase)
        if (is_count or is_sum) and unit in _UNITS and isinstance(noun, Node):
            self.amounts[unit].append(noun)
        elif (is_count or first.word == "a") and len(words) == 2 and key(phrase) in PERIODS:
            self.periods.append(phrase)
        elif len(words) <= 6 and main.word in changing and main.pos in ("NN", "NNS"):
            self.quantities.append(phrase)


_figures = functools.lru_cache(maxsize=1)(_Figures)


def _adjunct(preposition: str, complement: Derivation, modifier: str = r"VP\VP") -> Derivation:
    pos = "TO" if preposition == "to" else "IN"
    return forward(word(f"({modifier})/({complement.category})", preposition, pos), complement)


def _amounts(stock: Stock, count: int) -> list[Node]:
    """Amounts in one unit. A unit is drawn by the root of its frequency, so rare ones occur too."""
    pools = require(list(_figures(stock).amounts.values()))
    [pool] = stock.rng.choices(pools, [len(pool) ** 0.5 for pool in pools])
    return stock.rng.choices(pool, k=count)


def _value(amount: Node) -> float:
    """Its number, or NaN if that is not one word in digits."""
    digits = " ".join(leaf.word.replace(",", "") for leaf in leaves(amount) if leaf.pos == "CD")
    return float(digits) if re.fullmatch(r"\d+(\.\d+)?", digits) else math.nan


def _extent(amount: Node) -> Derivation:
    """An amount as an adverbial. Its unit bears the modifier's category."""
    first, last = leaves(amount)[0], leaves(amount)[-1]
    if first.pos != "CD":
        return forward(word(r"(VP\VP)/N[num]", first.word, first.pos), amount.children[1])
    number = word(r"(VP\VP)/(VP\VP)", first.word, first.pos)
    return forward(number, word(r"VP\VP", last.word, last.pos))


def _month_and_year(stock: Stock, modifier: str = r"VP\VP") -> Derivation:
    month = word("N", stock.pick(_figures(stock).months), "NNP")
    date = modified(month, word(r"N\N", stock.pick(_figures(stock).years), "CD"))
    [preposition] = stock.rng.choices(("in", "since", "by", "until", "after"), (8, 1, 1, 1, 1))
    return _adjunct(preposition, determined(None, date), modifier)


def _company(stock: Stock) -> Derivation:
    """A firm that is named after people. Every word before the last is `N/N`."""
    first, second = (leaves(name)[-1] for name in stock.rng.choices(stock.people, k=2))
    words = [first, word("N", "&", "CC"), second] if stock.chance(0.65) else [first]
    if len(words) == 1 or stock.chance(0.2):
        words.append(word("N", "'s", "POS"))
    if stock.chance(0.5):
        words.append(word("N", stock.pick(("Co.", "Corp.", "Inc.", "Ltd.")), "NNP"))
    noun: Derivation = Leaf(N, words[-1].word, words[-1].pos)
    for leaf in reversed(words[:-1]):
        noun = forward(word("N/N", leaf.word, leaf.pos), noun)
    return determined(None, noun)


def _change(stock: Stock, *adjuncts: Derivation) -> Derivation:
    """A clause in which something rises or falls. Its verb is intransitive."""
    named = stock.people and stock.chance(0.1)
    subject = _company(stock) if named else stock.pick(_figures(stock).quantities)
    base = stock.pick(_CHANGES)
    past = (Verb(inflection(base, "VBD"), "VBD", "dcl"),)
    perfect = Verb("has", "VBZ", "dcl"), Verb(inflection(base, "VBN"), "VBN", "pt")
    future = Verb(stock.pick(("will", "could")), "MD", "dcl"), Verb(base, "VB", "b")
    [verbs] = stock.rng.choices((past, perfect, future), (6, 1, 1))
    return Clause(subject, verbs, (), adjuncts).statement()


def amount_of_change(stock: Stock) -> Derivation:
    """*The rate fell 12 % to 80 cents from two years ago.*"""
    periods = _figures(stock).periods
    adjuncts = [_extent(*_amounts(stock, 1))]
    new, old = (determined(None, amount) for amount in _amounts(stock, 2))
    if stock.chance(0.35):
        adjuncts += [_adjunct("to", new), _adjunct("from", old)][: stock.rng.randint(1, 2)]
    elif periods and stock.chance(0.25):
        adverb = word(r"VP[adj]\NP", *stock.pick((("earlier", "RBR"), ("ago", "RB"))))
        earlier = Node(cat("VP[adj]"), (stock.pick(periods), adverb))
        adjuncts.append(_adjunct("from", earlier))
    elif stock.times and stock.chance(0.7):
        adjuncts.append(_month_and_year(stock) if stock.chance(0.25) else stock.pick(stock.times))
    return _change(stock, *adjuncts)


def amount_range(stock: Stock) -> Derivation:
    """*The rate was 10 % to 20 %*, or *a fee of $ 5 to $ 8* in a gold clause."""
    low, high = _amounts(stock, 2)
    require(_value(low) < _value(high))
    amounts = determined(None, modified(low, _adjunct("to", high, r"N\N")))
    if stock.chance(0.25):
        return Clause(stock.pick(_figures(stock).quantities), (WAS,), (amounts,)).statement()
    clause = stock.varied_clause(0.3)
    require(clause.frame == "NP" and not clause.copular)
    parts = require(nominal(thing := clause.complements[0]))
    require(not parts.modifiers and (parts.article == "a" or head(thing).pos == "NNS"))
    whole, part = (thing, amounts) if parts.article == "a" else (amounts, thing)
    phrase = modified(whole, _adjunct("of", part, r"NP\NP"))
    return replace(clause, complements=(phrase,)).statement()


def dated(stock: Stock) -> Derivation:
    """*Kim sold the firm in March 2003*, or with the date first."""
    clause = replace(stock.varied_clause(0.5), adjuncts=())
    require(clause.verbs[0].pos == "VBD")
    if stock.chance(0.3):
        return forward(_month_and_year(stock, "S/S"), Node(CLAUSE, (COMMA, clause.statement())))
    return replace(clause, adjuncts=(_month_and_year(stock),)).statement()


def company(stock: Stock) -> Derivation:
    """*Kim & Lee 's Inc. sold the firm.*"""
    clause = stock.varied_clause(0)
    require(stock.people and key(clause.subject) in PERSONAL | {"they"})
    return replace(clause, subject=_company(stock)).statement()


def interrupted(stock: Stock) -> Derivation:
    """*The firm , Kim believes , has grown.*"""
    clause, report = stock.varied_clause(0.5), stock.pick(stock.reports)
    require(nominal(clause.subject) and len(leaves(report.subject)) <= 4)
    report = replace(stock.varied(report, 0.4), complements=(clause.statement(),))
    aside = require(next(gaps(report.statement(), CLAUSE), None)).rest
    verb = report.verbs[0]
    if verb.base == "say" and isinstance(report.subject, Node):
        inverted = word("(S[dcl]/S[dcl])/NP", *verb.agreeing(report.subject)[:2])
        aside = forward(inverted, report.subject) if stock.chance(0.3) else aside
    predicate = forward(Node(cat("VP/VP"), (aside, COMMA)), clause.agreeing().predicate())
    return Node(CLAUSE, (clause.subject, Node(predicate.category, (COMMA, predicate))))
