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
        unit = first.word if is_sum else words[-1].word
        if (is_count or is_sum) and unit in _UNITS and isinstance(noun, Node):
            self.amounts[unit].append(noun)
        elif (is_count or first.word == "a") and len(words) == 2 and key(phrase) in PERIODS:
            self.periods.append(phrase)
        elif (
            len(words) <= 6 and head(phrase).word in changing and head(phrase).pos in ("NN", "NNS")
        ):
            self.quantities.append(phrase)


_figures = functools.lru_cache(maxsize=1)(_Figures)


def _adjunct(preposition: str, complement: Derivation, modifier: str = r"VP\VP") -> Derivation:
    pos = "TO" if preposition == "to" else "IN"
    return forward(word(f"({modifier})/({complement.category})", preposition, pos), complement)


def _amounts(stock: Stock, count: int) -> list[Node]:
    """Amounts in one unit. A unit is drawn by the root of its frequency, so rare ones occur too."""
    pools = list(_figures(stock).amounts.values())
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


def _month_and_year(stock: Stock, modifier: str = r"VP\VP") -> Derivation | None:
    figures = _figures(stock)
    if not (figures.months and figures.years):
        return None
    month = word("N", stock.rng.choice(figures.months), "NNP")
    date = modified(month, word(r"N\N", stock.rng.choice(figures.years), "CD"))
    [preposition] = stock.rng.choices(("in", "since", "by", "until", "after"), (8, 1, 1, 1, 1))
    return _adjunct(preposition, determined(None, date), modifier)


def _company(stock: Stock) -> Derivation:
    """A firm that is named after people. Every word before the last is `N/N`."""
    first, second = (leaves(name)[-1] for name in stock.rng.choices(stock.people, k=2))
    words = [first, word("N", "&", "CC"), second] if stock.chance(0.65) else [first]
    if len(words) == 1 or stock.chance(0.2):
        words.append(word("N", "'s", "POS"))
    if stock.chance(0.5):
        words.append(word("N", stock.rng.choice(("Co.", "Corp.", "Inc.", "Ltd.")), "NNP"))
    noun: Derivation = Leaf(N, words[-1].word, words[-1].pos)
    for leaf in reversed(words[:-1]):
        noun = forward(word("N/N", leaf.word, leaf.pos), noun)
    return determined(None, noun)


def _change(stock: Stock, *adjuncts: Derivation) -> Derivation:
    """A clause in which something rises or falls. Its verb is intransitive."""
    named = stock.people and stock.chance(0.1)
    subject = _company(stock) if named else stock.rng.choice(_figures(stock).quantities)
    base = stock.rng.choice(_CHANGES)
    past = (Verb(inflection(base, "VBD"), "VBD", "dcl"),)
    perfect = Verb("has", "VBZ", "dcl"), Verb(inflection(base, "VBN"), "VBN", "pt")
    future = Verb(stock.rng.choice(("will", "could")), "MD", "dcl"), Verb(base, "VB", "b")
    [verbs] = stock.rng.choices((past, perfect, future), (6, 1, 1))
    return Clause(subject, verbs, (), adjuncts).statement()


def amount_of_change(stock: Stock) -> Derivation | None:
    """*The rate fell 12 % to 80 cents from two years ago.*"""
    figures = _figures(stock)
    if not (figures.amounts and figures.quantities):
        return None
    adjuncts = [_extent(*_amounts(stock, 1))]
    new, old = (determined(None, amount) for amount in _amounts(stock, 2))
    if stock.chance(0.35):
        adjuncts += [_adjunct("to", new), _adjunct("from", old)][: stock.rng.randint(1, 2)]
    elif figures.periods and stock.chance(0.25):
        adverb = word(r"VP[adj]\NP", *stock.rng.choice((("earlier", "RBR"), ("ago", "RB"))))
        earlier = Node(cat("VP[adj]"), (stock.rng.choice(figures.periods), adverb))
        adjuncts.append(_adjunct("from", earlier))
    elif stock.times and stock.chance(0.7):
        date = _month_and_year(stock) if stock.chance(0.25) else None
        adjuncts.append(date or stock.rng.choice(stock.times))
    return _change(stock, *adjuncts)


def amount_range(stock: Stock) -> Derivation | None:
    """*The rate was 10 % to 20 %*, or *a fee of $ 5 to $ 8* in a gold clause."""
    figures = _figures(stock)
    if not (figures.amounts and figures.quantities):
        return None
    low, high = _amounts(stock, 2)
    if not _value(low) < _value(high):
        return None
    amounts = determined(None, modified(low, _adjunct("to", high, r"N\N")))
    if stock.chance(0.25):
        return Clause(stock.rng.choice(figures.quantities), (WAS,), (amounts,)).statement()
    clause = stock.varied(stock.clause(), 0.3)
    if clause.frame != "NP" or clause.copular or not (parts := nominal(clause.complements[0])):
        return None
    thing = clause.complements[0]
    if parts.modifiers or (parts.article != "a" and head(thing).pos != "NNS"):
        return None
    whole, part = (thing, amounts) if parts.article == "a" else (amounts, thing)
    return replace(
        clause, complements=(modified(whole, _adjunct("of", part, r"NP\NP")),)
    ).statement()


def dated(stock: Stock) -> Derivation | None:
    """*Kim sold the firm in March 2003*, or with the date first."""
    clause, fronted = replace(stock.varied(stock.clause(), 0.5), adjuncts=()), stock.chance(0.3)
    date = _month_and_year(stock, "S/S" if fronted else r"VP\VP")
    if not date or clause.verbs[0].pos != "VBD":
        return None
    if fronted:
        return forward(date, Node(CLAUSE, (COMMA, clause.statement())))
    return replace(clause, adjuncts=(date,)).statement()


def company(stock: Stock) -> Derivation | None:
    """*Kim & Lee 's Inc. sold the firm.*"""
    clause = stock.varied(stock.clause(), 0)
    if not stock.people or key(clause.subject) not in PERSONAL | {"they"}:
        return None
    return replace(clause, subject=_company(stock)).statement()


def interrupted(stock: Stock) -> Derivation | None:
    """*The firm , Kim believes , has grown.*"""
    if not stock.reports:
        return None
    clause, report = stock.varied(stock.clause(), 0.5), stock.rng.choice(stock.reports)
    if not nominal(clause.subject) or len(leaves(report.subject)) > 4:
        return None
    report = replace(stock.varied(report, 0.4), complements=(clause.statement(),))
    gap = next(gaps(report.statement(), CLAUSE), None)
    if gap is None:
        return None
    verb = report.verbs[0]
    aside = gap.rest
    if verb.base == "say" and isinstance(report.subject, Node):
        inverted = word("(S[dcl]/S[dcl])/NP", *verb.agreeing(report.subject)[:2])
        aside = forward(inverted, report.subject) if stock.chance(0.3) else aside
    predicate = forward(Node(cat("VP/VP"), (aside, COMMA)), clause.agreeing().predicate())
    return Node(CLAUSE, (clause.subject, Node(predicate.category, (COMMA, predicate))))


NEWS = {amount_of_change: 14, amount_range: 3, dated: 4, company: 3, interrupted: 3}
"""Each kind, with its weight among the other constructions."""
