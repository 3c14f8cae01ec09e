"""Questions about one part of a gold clause."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Leaf, leaves
from xccg.treebank.augmentation.building import (
    ADJECTIVAL,
    PP,
    YOU,
    forward,
    gaps,
    prepositional,
    require,
    word,
)
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.nouns import (
    PERIODS,
    YEAR,
    is_name,
    is_time,
    key,
    nominal,
    wordset,
)
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import (
    STRANDED,
    asked_subject,
    reported,
    some_gap,
    wh_phrase,
)

OBJECT, ADJUNCT = "S[wq]/(S[q]/NP)", "S[wq]/S[q]"
_LOCATIVE = wordset("in at near inside outside throughout across")
_QUANTIFIERS = wordset("some each every all both another such any")


def _addressed(stock: Stock, clause: Clause) -> Clause:
    """The clause with a subject that one might ask about."""
    clause = stock.varied(clause, 0.75)
    require(leaves(clause.subject)[0].word.lower() not in _QUANTIFIERS)
    if key(clause.subject) == "i" and stock.chance(0.7):
        return replace(clause, subject=YOU)
    return clause


def about_object(stock: Stock, clause: Clause, stranded: bool | None) -> Derivation:
    """A question for the object of a preposition, of a verb, or if `stranded` is None of either."""
    gap = require(some_gap(stock, clause.inverted(), stranded))
    require(gap.preposition or not clause.copular)
    require(not stock.lexicon.is_idiomatic(gap.filler))
    wh = wh_phrase(stock, gap.filler, OBJECT, 0.3)
    if isinstance(wh, Leaf) and stock.is_place(gap.filler) and gap.preposition:
        require(gap.preposition == "from")
        wh = word(OBJECT, "where", "WRB")
    elif isinstance(wh, Leaf) and wh.word == "who" and stock.chance(0.2):
        wh = word(OBJECT, "whom", "WP")
    return forward(wh, gap.rest)


def subject(stock: Stock) -> Derivation:
    clause = stock.varied_clause(0)
    require(clause.complements or clause.adjuncts)
    # *Who is the cook?* is an inverted clause, whose subject is *the cook*.
    require(not (clause.copular and clause.frame == "NP"))
    wh = wh_phrase(stock, clause.subject, "S[wq]/VP[dcl]", 0.03)
    require(not (isinstance(wh, Leaf) and stock.chance(0.65)))
    return forward(wh, asked_subject(clause, wh).predicate())


def direct_object(stock: Stock) -> Derivation:
    return about_object(stock, _addressed(stock, stock.clause()), stranded=False)


def passive_object(stock: Stock) -> Derivation:
    """*What is it called?*, *What is it made of?*"""
    clause = stock.clause()
    require(clause.passive and clause.complements)
    return about_object(stock, _addressed(stock, clause), stranded=None)


def stranded(stock: Stock) -> Derivation:
    return about_object(stock, _addressed(stock, stock.clause()), stranded=True)


def pied_piped(stock: Stock) -> Derivation:
    clause = _addressed(stock, stock.clause())
    require(not clause.copular)
    if clause.adjuncts:
        phrase, result = clause.adjuncts[-1], ADJUNCT
        rest = replace(clause, adjuncts=clause.adjuncts[:-1]).inverted()
    else:
        gap = require(next(gaps(clause.inverted(), PP), None))
        phrase, result, rest = gap.filler, "S[wq]/(S[q]/PP)", gap.rest
    preposition, noun = require(prepositional(phrase))
    require(preposition.word in STRANDED | {"during", "under"})
    wh = _period(stock, noun, OBJECT) if is_time(noun) else wh_phrase(stock, noun, OBJECT, 0)
    if isinstance(wh, Leaf):
        wh = word(OBJECT, "whom", "WP") if stock.lexicon.is_person(noun) else None
    opener = word(f"({result})/({OBJECT})", preposition.word, preposition.pos)
    return forward(opener, require(wh), rest)


def _period(stock: Stock, time: Derivation, category: str) -> Derivation | None:
    """*What year* for *1990*, and *which day* for *that day*."""
    noun = "year" if YEAR.fullmatch(leaves(time)[-1].word) else key(time)
    if noun not in ("year", "day", "month", "century", "time", "date", "season"):
        return None
    wh = word(f"({category})/N", "what" if stock.chance(0.85) else "which", "WDT")
    return forward(wh, word("N", noun, "NN"))


def _how(adverb: str) -> Derivation:
    return forward(word(f"({ADJUNCT})/VP[adj]", "how", "WRB"), word("VP[adj]", adverb, "RB"))


def _wh_adverb(stock: Stock, adjunct: Derivation) -> Derivation | None:
    first, parts = leaves(adjunct)[0], prepositional(adjunct)
    opener, noun = first.word.lower(), parts[1] if parts else adjunct
    if isinstance(adjunct, Leaf) and adjunct.pos == "RB" and opener in stock.lexicon.gradable:
        return _how(opener)
    if opener == "for":
        return _how("long") if key(noun) in PERIODS else None
    if opener in ("every", "twice"):
        return _how("often")
    if opener in ("when", "after", "before", "during") or (is_time(noun) and opener != "to"):
        period = _period(stock, noun, ADJUNCT) if stock.chance(0.5) else None
        return period or word(ADJUNCT, "when", "WRB")
    if opener in ("here", "there") or (
        opener in _LOCATIVE and (is_name(noun) or stock.chance(0.2))
    ):
        return word(ADJUNCT, "where", "WRB")
    if opener == "because" or (first.pos == "TO" and not parts and stock.chance(0.4)):
        return word(ADJUNCT, "why", "WRB")
    if opener in ("through", "via", "using") or (opener == "by" and not parts):
        return word(ADJUNCT, "how", "WRB")
    return None


def adverbial(stock: Stock) -> Derivation:
    """*When*, *where*, *why*, *how* or *how often*, for an adjunct that answers it."""
    gold = stock.clause()
    require(gold.adjuncts and not (gold.copular and gold.frame == "NP"))
    index = stock.rng.randrange(len(gold.adjuncts))
    wh = require(_wh_adverb(stock, gold.adjuncts[index]))
    return forward(wh, _addressed(stock, replace(gold, adjuncts=gold.adjuncts[:index])).inverted())


def circumstance(stock: Stock) -> Derivation:
    """Any event has a time, a place, a manner and a cause, though its clause names none."""
    clause = _addressed(stock, stock.clause())
    require(nominal(clause.subject) and not any(map(is_time, clause.adjuncts)))
    event = clause.verbs[0].pos == "VBD" and not clause.copular and is_name(clause.subject)
    require(event or not stock.chance(0.85))
    text = stock.pick(("when", "when", "where", "how", "why") if event else ("why", "how"))
    text = "why" if clause.verbs[-1].base in STATIVE else text
    return forward(word(ADJUNCT, text, "WRB"), clause.inverted())


def degree(stock: Stock) -> Derivation:
    """*How tall is she?*, from *she is tall*."""
    clause = stock.clause()
    require(clause.frame == ADJECTIVAL.text)
    require(clause.verbs[-1].base in ("be", "get", "become", "feel", "look", "seem"))
    adjective = leaves(clause.complements[0])[-1]
    require(adjective.pos == "JJ" and adjective.word in stock.lexicon.gradable)
    asked = replace(_addressed(stock, clause), adjuncts=())
    gap = require(next(gaps(asked.inverted(), ADJECTIVAL), None))
    return forward(how_adjective(adjective.word), gap.rest)


def how_adjective(adjective: str) -> Derivation:
    how = word("(S[wq]/(S[q]/VP[adj]))/VP[adj]", "how", "WRB")
    return forward(how, word("VP[adj]", adjective, "JJ"))


def polar(stock: Stock) -> Derivation:
    return _addressed(stock, stock.clause()).inverted()


def long_distance(stock: Stock) -> Derivation:
    clause = stock.varied_clause(0.3)
    require(clause.complements and not clause.copular)
    if stock.chance(0.8):
        return about_object(stock, _addressed(stock, reported(stock, clause, subject=False)), None)
    wh = wh_phrase(stock, clause.subject, OBJECT, 0.5)
    report = _addressed(stock, reported(stock, asked_subject(clause, wh), subject=True))
    return forward(wh, next(gaps(report.inverted())).rest)
