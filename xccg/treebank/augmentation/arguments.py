"""Clauses with an argument of a rare shape: clefts, clauses as subjects, and two full objects."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.treebank.augmentation.building import CLAUSE, IT, NP, forward, word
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
from xccg.treebank.augmentation.relatives import object_gap, relative_pronoun
from xccg.treebank.augmentation.stock import Stock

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


def action(stock: Stock) -> Clause | None:
    """An active clause whose predicate is something that a person can decide to do."""
    clause = stock.varied(stock.clause(), 0)
    if clause.verbs[-1].feature == "pss":
        if not is_referential(clause.subject) or clause.frame not in ("", "PP"):
            return None
        adjuncts = tuple(a for a in clause.adjuncts if leaves(a)[0].word != "by")
        clause = replace(
            clause, complements=(clause.subject, *clause.complements), adjuncts=adjuncts
        )
    elif not stock.lexicon.is_person(clause.subject) and key(clause.subject) != "they":
        return None
    base = clause.verbs[-1].base
    if base in _INVOLUNTARY or not stock.lexicon.tagged[base, "VB"] or clause.frame not in _FRAMES:
        return None
    words = [leaf for part in (*clause.complements, *clause.adjuncts) for leaf in leaves(part)]
    unfit = any(leaf.word.lower() == "you" or leaf.pos == "VBD" for leaf in words)
    dated = any(map(is_time, clause.adjuncts))
    return None if unfit or dated or len(words) > 8 else replace(clause, adverb=None)


def _focus(stock: Stock, clause: Clause) -> tuple[Derivation, Derivation] | None:
    """The subject or an object of a clause, and the rest of the clause."""
    gap = object_gap(stock, clause) if stock.chance(0.45) else None
    focus, rest = (gap.filler, gap.rest) if gap else (clause.subject, clause.agreeing().predicate())
    fit = is_referential(focus) and len(leaves(focus)) < 6 and not is_time(focus)
    return (focus, rest) if fit and clause.complements and not clause.copular else None


def cleft(stock: Stock) -> Derivation | None:
    """*It was Kim who wrote the book.*, *It was the book that Kim wrote.*"""
    clause = stock.varied(stock.clause(), 0.4)
    if not (found := _focus(stock, clause)):
        return None
    focus, rest = found
    text = "who" if stock.lexicon.is_person(focus) and stock.chance(0.8) else "that"
    tense = clause.copula()
    be = word(r"((S[dcl]\NP[expl])/(NP\NP))/NP", tense.word, tense.pos)
    predicate = forward(be, focus, forward(relative_pronoun(text, rest), rest))
    return Node(CLAUSE, (word("NP[expl]", "it", "PRP"), predicate))


def wh_cleft(stock: Stock) -> Derivation | None:
    """*What Kim wrote was the book.*"""
    clause = stock.varied(stock.clause(), 0.3)
    gap = object_gap(stock, clause)
    if (
        not gap
        or not is_referential(gap.filler)
        or is_name(gap.filler)
        or stock.lexicon.is_person(gap.filler)
    ):
        return None
    subject = forward(word("NP/(S[dcl]/NP)", "what", "WP"), gap.rest)
    return Node(CLAUSE, (subject, Clause(subject, (clause.copula(),), (gap.filler,)).predicate()))


def _comment(stock: Stock, opener: str) -> Clause | None:
    """A clause whose predicate can be said of a clause that starts with this word."""
    if stock.judgements[opener] and stock.chance(0.15):
        return stock.rng.choice(stock.judgements[opener])
    if opener == "to" and stock.chance(0.7):
        host = stock.varied(stock.clause(), 0)
        event = head(host.subject).word.lower().endswith(_EVENTS)
        return host if event and host.verbs[-1].feature == "pss" and host.complements else None
    clause = stock.with_verb(_PREDICATES[opener])
    if not clause or stock.lexicon.is_person(clause.subject) or len(clause.words()) > 10:
        return None
    return replace(clause, adjuncts=())


def clausal_subject(stock: Stock) -> Derivation | None:
    """*That Kim wrote the book is odd.*, *Whether Kim wrote the book is unclear.*"""
    text, pos = stock.rng.choices((("that", "IN"), ("whether", "IN"), ("why", "WRB")), (6, 3, 1))[0]
    comment, fact = _comment(stock, text), stock.varied(stock.clause(), 0.4)
    if not comment or len(fact.words()) > 6 or not (fact.complements or fact.adjuncts):
        return None
    subject = forward(word("NP/S[dcl]", text, pos), fact.statement())
    return Node(CLAUSE, (subject, replace(comment, subject=IT).agreeing().predicate()))


def _about_action(stock: Stock, feature: str) -> Clause | None:
    if not (comment := _comment(stock, "to")) or not (deed := action(stock)):
        return None
    return replace(comment, subject=Node(NP, (deed.untensed(feature).predicate(),)))


def gerund_subject(stock: Stock) -> Derivation | None:
    """*Writing books takes time.*, and now and then *To write books takes time.*"""
    clause = _about_action(stock, "ng" if stock.chance(0.9) else "to")
    return clause.statement() if clause else None


def gerund_question(stock: Stock) -> Derivation | None:
    """*Does writing books take time?*, *What does writing books take?*"""
    if not (clause := _about_action(stock, "ng")):
        return None
    if stock.chance(0.6):
        return about_object(stock, clause, stranded=None)
    question = clause.inverted()
    return forward(word(ADJUNCT, "why", "WRB"), question) if stock.chance(0.3) else question


def ditransitive(stock: Stock) -> Derivation | None:
    """*Kim gave the mayor a book.* Treebanks have mostly pronouns before a second object."""
    clause = stock.with_verb(_DATIVE)
    if not clause or clause.frame not in ("NP NP", "NP PP", "NP") or not stock.persons:
        return None
    clause, theme = stock.varied(clause, 0.4), clause.complements[clause.frame == "NP NP"]
    if clause.particle or not is_referential(theme):
        return None
    recipient = stock.rng.choice(
        stock.people if stock.people and stock.chance(0.25) else stock.persons
    )
    if stock.lexicon.is_person(theme) or is_name(theme) or key(recipient) == key(clause.subject):
        return None
    return replace(clause, complements=(recipient, theme), adjuncts=()).statement()


def verbal_subject(stock: Stock) -> Derivation | None:
    """*The book that Kim wrote vanished*: a subject that ends in a verb, with any predicate."""
    clause = stock.varied(stock.clause(), 0)
    if not stock.verbal or len(clause.verbs) > 1 or clause.copular:
        return None
    clause = replace(clause, subject=stock.rng.choice(stock.verbal))
    return stock.sentence(clause.statement()) if len(leaves(clause.predicate())) < 6 else None
