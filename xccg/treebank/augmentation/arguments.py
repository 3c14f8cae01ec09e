"""Clauses with an argument of a rare shape: clefts, clauses as subjects, and two full objects."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.treebank.augmentation.building import CLAUSE, IT, NP, forward, require, word
from xccg.treebank.augmentation.clause_questions import ADJUNCT, about_object
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.nouns import (
    head,
    is_name,
    is_referential,
    is_time,
    key,
    wordset,
)
from xccg.treebank.augmentation.relatives import relative_clause
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import object_gap

_INVOLUNTARY = STATIVE | wordset(
    "know like love hate feel see hear think believe understand wish own hope say die lose contain "
    "appreciate receive expect realize suffer miss bear base locate associate relate fail deserve "
    "require influence regret"
)
_FRAMES = ("NP", "PP", "NP PP", "NP NP", r"NP S[adj]\NP", r"NP S[to]\NP")
_DATIVE = wordset(
    "give send hand offer teach bring owe show pay grant award lend sell tell promise"
)
_PREDICATES = {
    "that": wordset(
        "show suggest indicate prove explain reflect illustrate demonstrate confirm raise "
        "surprise worry bother amaze shock impress"
    ),
    "whether": wordset("depend determine affect influence"),
    "why": wordset("puzzle interest concern"),
    "to": wordset(
        "help require reduce increase cause save improve affect involve cost lead change create "
        "allow prevent provide encourage promote protect eliminate result"
    ),
}
"""Verbs whose subject can be a clause that starts with this word. Gerunds go with *to*."""
_EVENTS = ("this", "that", "tion", "sion", "ment", "ance", "ing")
"""The endings of subjects that stand where a gerund could."""


def action(stock: Stock) -> Clause:
    """An active clause whose predicate is something that a person can decide to do."""
    clause = stock.varied_clause(0)
    if clause.passive:
        require(is_referential(clause.subject) and clause.frame in ("", "PP"))
        complements = clause.subject, *clause.complements
        adjuncts = tuple(a for a in clause.adjuncts if leaves(a)[0].word != "by")
        clause = replace(clause, complements=complements, adjuncts=adjuncts)
    else:
        require(stock.lexicon.is_person(clause.subject) or key(clause.subject) == "they")
    base = clause.verbs[-1].base
    require(base not in _INVOLUNTARY and stock.lexicon.tagged[base, "VB"])
    require(clause.frame in _FRAMES and not any(map(is_time, clause.adjuncts)))
    words = [leaf for part in (*clause.complements, *clause.adjuncts) for leaf in leaves(part)]
    require(len(words) <= 8 and all(w.word.lower() != "you" and w.pos != "VBD" for w in words))
    return replace(clause, adverb=None)


def cleft(stock: Stock) -> Derivation:
    """*It was Kim who wrote the book.*, *It was the book that Kim wrote.*"""
    clause = stock.varied_clause(0.4)
    require(clause.complements and not clause.copular)
    gap = object_gap(stock, clause) if stock.chance(0.45) else None
    focus, rest = (gap.filler, gap.rest) if gap else (clause.subject, clause.agreeing().predicate())
    require(is_referential(focus) and len(leaves(focus)) < 6 and not is_time(focus))
    text = "who" if stock.lexicon.is_person(focus) and stock.chance(0.8) else "that"
    tense = clause.copula()
    be = word(r"((S[dcl]\NP[expl])/(NP\NP))/NP", tense.word, tense.pos)
    predicate = forward(be, focus, relative_clause(text, rest))
    return Node(CLAUSE, (word("NP[expl]", "it", "PRP"), predicate))


def wh_cleft(stock: Stock) -> Derivation:
    """*What Kim wrote was the book.*"""
    clause = stock.varied_clause(0.3)
    rest, focus, *_ = require(object_gap(stock, clause))
    require(is_referential(focus) and not (is_name(focus) or stock.lexicon.is_person(focus)))
    subject = forward(word("NP/(S[dcl]/NP)", "what", "WP"), rest)
    return Node(CLAUSE, (subject, Clause(subject, (clause.copula(),), (focus,)).predicate()))


def _comment(stock: Stock, opener: str) -> Clause:
    """A clause whose predicate can be said of a clause that starts with this word."""
    if stock.judgements[opener] and stock.chance(0.15):
        return stock.pick(stock.judgements[opener])
    if opener == "to" and stock.chance(0.7):
        host = stock.varied_clause(0)
        event = head(host.subject).word.lower().endswith(_EVENTS)
        require(event and host.passive and host.complements)
        return host
    clause = stock.with_verb(_PREDICATES[opener])
    require(not stock.lexicon.is_person(clause.subject) and len(clause.words()) <= 10)
    return replace(clause, adjuncts=())


def clausal_subject(stock: Stock) -> Derivation:
    """*That Kim wrote the book is odd.*, *Whether Kim wrote the book is unclear.*"""
    text, pos = stock.rng.choices((("that", "IN"), ("whether", "IN"), ("why", "WRB")), (6, 3, 1))[0]
    comment, fact = _comment(stock, text), stock.varied_clause(0.4)
    require(len(fact.words()) <= 6 and (fact.complements or fact.adjuncts))
    subject = forward(word("NP/S[dcl]", text, pos), fact.statement())
    return Node(CLAUSE, (subject, replace(comment, subject=IT).agreeing().predicate()))


def _about_action(stock: Stock, feature: str) -> Clause:
    comment = _comment(stock, "to")
    return replace(comment, subject=Node(NP, (action(stock).untensed(feature).predicate(),)))


def gerund_subject(stock: Stock) -> Derivation:
    """*Writing books takes time.*, and now and then *To write books takes time.*"""
    return _about_action(stock, "ng" if stock.chance(0.9) else "to").statement()


def gerund_question(stock: Stock) -> Derivation:
    """*Does writing books take time?*, *What does writing books take?*"""
    clause = _about_action(stock, "ng")
    if stock.chance(0.6):
        return about_object(stock, clause, stranded=None)
    question = clause.inverted()
    return forward(word(ADJUNCT, "why", "WRB"), question) if stock.chance(0.3) else question


def ditransitive(stock: Stock) -> Derivation:
    """*Kim gave the mayor a book.* Treebanks have mostly pronouns before a second object."""
    clause = stock.with_verb(_DATIVE)
    require(clause.frame in ("NP NP", "NP PP", "NP") and not clause.particle)
    clause, theme = stock.varied(clause, 0.4), clause.complements[clause.frame == "NP NP"]
    require(is_referential(theme) and not (is_name(theme) or stock.lexicon.is_person(theme)))
    recipient = stock.pick(stock.people if stock.people and stock.chance(0.25) else stock.persons)
    require(key(recipient) != key(clause.subject))
    return replace(clause, complements=(recipient, theme), adjuncts=()).statement()


def verbal_subject(stock: Stock) -> Derivation:
    """*The book that Kim wrote vanished*: a subject that ends in a verb, with any predicate."""
    clause = stock.varied_clause(0)
    require(len(clause.verbs) == 1 and not clause.copular and len(leaves(clause.predicate())) < 6)
    return stock.sentence(replace(clause, subject=stock.pick(stock.verbal)).statement())
