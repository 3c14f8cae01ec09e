"""Questions about one part of a gold clause. Each gives None if the clause drawn is unfit."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Leaf, leaves
from xccg.treebank.augmentation.building import (
    ADJECTIVAL,
    PP,
    YOU,
    forward,
    gaps,
    prepositional,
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


def _addressed(stock: Stock, clause: Clause) -> Clause | None:
    """The clause with a subject that one might ask about."""
    clause = stock.varied(clause, 0.75)
    if leaves(clause.subject)[0].word.lower() in _QUANTIFIERS:
        return None
    if key(clause.subject) == "i" and stock.chance(0.7):
        return replace(clause, subject=YOU)
    return clause


def about_object(stock: Stock, clause: Clause | None, stranded: bool | None) -> Derivation | None:
    """A question for the object of a preposition, of a verb, or if `stranded` is None of either."""
    gap = clause and some_gap(stock, clause.inverted(), stranded)
    if not gap or (clause and clause.copular and not gap.preposition):
        return None
    if stock.lexicon.is_idiomatic(gap.filler):
        return None
    wh = wh_phrase(stock, gap.filler, OBJECT, 0.3)
    if isinstance(wh, Leaf) and stock.is_place(gap.filler) and gap.preposition:
        return (
            None if gap.preposition != "from" else forward(word(OBJECT, "where", "WRB"), gap.rest)
        )
    if isinstance(wh, Leaf) and wh.word == "who" and stock.chance(0.2):
        wh = word(OBJECT, "whom", "WP")
    return wh and forward(wh, gap.rest)


def subject(stock: Stock) -> Derivation | None:
    clause = stock.varied(stock.clause(), 0)
    # *Who is the cook?* is an inverted clause, whose subject is *the cook*.
    if (clause.copular and clause.frame == "NP") or not (clause.complements or clause.adjuncts):
        return None
    wh = wh_phrase(stock, clause.subject, "S[wq]/VP[dcl]", 0.03)
    if isinstance(wh, Leaf) and stock.chance(0.65):
        return None
    return wh and forward(wh, asked_subject(clause, wh).predicate())


def direct_object(stock: Stock) -> Derivation | None:
    return about_object(stock, _addressed(stock, stock.clause()), stranded=False)


def passive_object(stock: Stock) -> Derivation | None:
    """*What is it called?*, *What is it made of?*"""
    clause = stock.clause()
    passive = clause.verbs[-1].feature == "pss" and clause.complements
    return about_object(stock, _addressed(stock, clause), stranded=None) if passive else None


def stranded(stock: Stock) -> Derivation | None:
    return about_object(stock, _addressed(stock, stock.clause()), stranded=True)


def pied_piped(stock: Stock) -> Derivation | None:
    if not (clause := _addressed(stock, stock.clause())) or clause.copular:
        return None
    if clause.adjuncts:
        phrase, result = clause.adjuncts[-1], ADJUNCT
        rest = replace(clause, adjuncts=clause.adjuncts[:-1]).inverted()
    elif gap := next(gaps(clause.inverted(), PP), None):
        phrase, result, rest = gap.filler, "S[wq]/(S[q]/PP)", gap.rest
    else:
        return None
    if not (parts := prepositional(phrase)) or parts[0].word not in STRANDED | {"during", "under"}:
        return None
    noun = parts[1]
    wh = _period(stock, noun, OBJECT) if is_time(noun) else wh_phrase(stock, noun, OBJECT, 0)
    if isinstance(wh, Leaf):
        wh = word(OBJECT, "whom", "WP") if stock.lexicon.is_person(noun) else None
    return wh and forward(word(f"({result})/({OBJECT})", parts[0].word, parts[0].pos), wh, rest)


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


def adverbial(stock: Stock) -> Derivation | None:
    """*When*, *where*, *why*, *how* or *how often*, for an adjunct that answers it."""
    gold = stock.clause()
    if not gold.adjuncts or (gold.copular and gold.frame == "NP"):
        return None
    index = stock.rng.randrange(len(gold.adjuncts))
    if not (wh := _wh_adverb(stock, gold.adjuncts[index])):
        return None
    clause = _addressed(stock, replace(gold, adjuncts=gold.adjuncts[:index]))
    return forward(wh, clause.inverted()) if clause else None


def circumstance(stock: Stock) -> Derivation | None:
    """Any event has a time, a place, a manner and a cause, though its clause names none."""
    clause = _addressed(stock, stock.clause())
    if not clause or not nominal(clause.subject):
        return None
    event = clause.verbs[0].pos == "VBD" and not clause.copular and is_name(clause.subject)
    if not event and stock.chance(0.85):
        return None
    text = stock.rng.choice(("when", "when", "where", "how", "why") if event else ("why", "how"))
    text = "why" if clause.verbs[-1].base in STATIVE else text
    if any(map(is_time, clause.adjuncts)):
        return None
    return forward(word(ADJUNCT, text, "WRB"), clause.inverted())


def degree(stock: Stock) -> Derivation | None:
    """*How tall is she?*, from *she is tall* or from *the tall woman*."""
    clause = stock.clause()
    if clause.frame != ADJECTIVAL.text or not (asked := _addressed(stock, clause)):
        return None
    adjective = leaves(clause.complements[0])[-1]
    if not (clause.copular or clause.verbs[-1].base in ("get", "become", "feel", "look", "seem")):
        return None
    if adjective.pos != "JJ" or adjective.word not in stock.lexicon.gradable:
        return None
    gap = next(gaps(replace(asked, adjuncts=()).inverted(), ADJECTIVAL), None)
    return gap and forward(how_adjective(adjective.word), gap.rest)


def how_adjective(adjective: str) -> Derivation:
    how = word("(S[wq]/(S[q]/VP[adj]))/VP[adj]", "how", "WRB")
    return forward(how, word("VP[adj]", adjective, "JJ"))


def polar(stock: Stock) -> Derivation | None:
    clause = _addressed(stock, stock.clause())
    return clause.inverted() if clause else None


def long_distance(stock: Stock) -> Derivation | None:
    clause = stock.varied(stock.clause(), 0.3)
    if not stock.reports or clause.copular or not clause.complements:
        return None
    if stock.chance(0.8):
        return about_object(stock, _addressed(stock, reported(stock, clause, subject=False)), None)
    if not (wh := wh_phrase(stock, clause.subject, OBJECT, 0.5)):
        return None
    report = _addressed(stock, reported(stock, asked_subject(clause, wh), subject=True))
    return forward(wh, next(gaps(report.inverted())).rest) if report else None
