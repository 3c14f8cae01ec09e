"""Gold clauses with a phrase extracted: relatives on their own objects, and their kin."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.grammar.lemmas import lemma
from xccg.treebank.augmentation.building import (
    ADNOMINAL,
    CLAUSE,
    COMMA,
    THE,
    Gap,
    cat,
    coordinated,
    determined,
    forward,
    gaps,
    modified,
    prepositional,
    require,
    word,
)
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.coordination import conjunction, paired_gaps, partners, plain
from xccg.treebank.augmentation.nouns import is_name, is_time, key, nominal, plain_noun
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import (
    STRANDED,
    embedded_question,
    object_gap,
    reported,
    some_gap,
)

_TOUGH = ("easy", "easy", "hard", "hard", "difficult", "impossible", "tough", "simple", "harder")


def _definite(stock: Stock, phrase: Derivation) -> Derivation:
    """A name as it is, or a common noun mostly with *the*."""
    parts = require(nominal(phrase))
    if is_name(phrase) and not parts.modifiers:
        require(parts.determiner or stock.lexicon.is_person(phrase) or stock.is_place(phrase))
        return phrase
    noun = require(plain_noun(phrase))
    require(not stock.lexicon.is_idiomatic(phrase))
    require(all(leaves(modifier)[0].word != "of" for modifier in parts.modifiers))
    kept = parts.article in ("", "a", "an") and noun == parts.noun and stock.chance(0.25)
    return determined(parts.determiner if kept else THE, noun)


def _placed(stock: Stock, phrase: Derivation, noun: Derivation) -> Derivation:
    """A sentence with the phrase where a gold clause had this noun, or else a pronoun."""
    role = stock.pick(("subject", "object"))
    pronouns = {"subject": ("he", "she"), "object": ("him", "her")}[role]
    pronoun = stock.pick(pronouns if stock.lexicon.is_person(noun) else ("it", "this"))
    host = plain(stock, stock.pick(stock.index[role, key(noun)] or stock.index[role, pronoun]))
    repeats = any(lemma(w.word, w.pos) == host.verbs[-1].base != "be" for w in leaves(phrase))
    require(not repeats and host.verbs[-1].base not in ("say", "think") and len(host.words()) <= 8)
    # An expletive *it* is followed by a clause or an infinitive.
    require("[to]" not in host.frame or (role == "subject" and not host.copular))
    if role == "object":
        # The stop closes a clause that a comma opened.
        if isinstance(phrase, Node) and phrase.children[-1] is COMMA and host.frame == "NP":
            phrase = phrase.children[0]
        return replace(host, complements=(phrase, *host.complements[1:])).statement()
    return Node(CLAUSE, (phrase, replace(host, subject=noun).agreeing().predicate()))


def _relative(stock: Stock, gap: Gap, bare: float, whom: float = 0.5) -> Derivation:
    noun = _definite(stock, gap.filler)
    person, loose = stock.lexicon.is_person(noun), is_name(noun)
    if stock.chance(bare):
        require(not loose)
        return _attached(stock, noun, Node(ADNOMINAL, (gap.rest,)))
    text = ("whom" if stock.chance(whom) else "who") if person else "which"
    text = "that" if not loose and stock.chance(0.55) else text
    return _attached(stock, noun, relative_clause(text, gap.rest))


def relative_clause(pronoun: str, rest: Derivation) -> Derivation:
    """The `pronoun` before `rest`, which is a clause that lacks its subject or an object."""
    pos = "WP" if pronoun.startswith("who") else "WDT"
    return forward(word(rf"(NP\NP)/({rest.category})", pronoun, pos), rest)


def _attached(stock: Stock, noun: Derivation, clause: Derivation) -> Derivation:
    """Commas set off the clause after a name."""
    parts = (COMMA, clause, COMMA) if is_name(noun) else (clause,)
    return _placed(stock, modified(noun, *parts), noun)


def subject_relative(stock: Stock) -> Derivation:
    clause = stock.varied_clause(0.3)
    require(clause.complements and not clause.copular)
    noun = _definite(stock, clause.subject)
    rest = replace(clause, subject=noun).agreeing().predicate()
    return _relative(stock, Gap(rest, noun), bare=0, whom=0)


def object_relative(stock: Stock) -> Derivation:
    return _relative(stock, require(object_gap(stock, stock.varied_clause(0.3))), bare=0)


def bare_relative(stock: Stock) -> Derivation:
    return _relative(stock, require(object_gap(stock, stock.varied_clause(0.3))), bare=1)


def _free(stock: Stock, gap: Gap) -> Derivation:
    require(not (stock.lexicon.is_person(gap.filler) or is_time(gap.filler)))
    what = word("NP/(S[dcl]/NP)", "what" if stock.chance(0.9) else "whatever", "WP")
    return _placed(stock, forward(what, gap.rest), what)


def free_relative(stock: Stock) -> Derivation:
    return _free(stock, require(object_gap(stock, stock.varied_clause(0.3))))


def embedded_object(stock: Stock) -> Derivation:
    """*the book that she says he wrote*"""
    clause = stock.varied_clause(0.3)
    require(not clause.copular)
    gap = require(object_gap(stock, reported(stock, clause, subject=False)))
    return _free(stock, gap) if stock.chance(0.12) else _relative(stock, gap, bare=0.25)


def embedded_subject(stock: Stock) -> Derivation:
    """*the man who she says wrote it*"""
    clause = stock.varied_clause(0.3)
    clause = replace(clause, subject=_definite(stock, clause.subject))
    report = reported(stock, clause, subject=True)
    return _relative(stock, next(gaps(report.statement())), bare=0.2, whom=0)


def across_the_board(stock: Stock) -> Derivation:
    """*the book that she wrote and he read*, or *that she wrote and sold*"""
    first, second = pair = partners(stock)
    if shared := key(first.subject) == key(second.subject) or stock.chance(0.3):
        phrases = [replace(c, subject=first.subject).agreeing().predicate() for c in pair]
    else:
        phrases = [first.statement(), second.statement()]
    left, right = paired_gaps(stock, *phrases)
    rest = coordinated(left.rest, conjunction(stock), right.rest, False)
    if shared:
        rest = Node(cat("S[dcl]/NP"), (Node(cat("S/VP"), (first.subject,)), rest))
    return _relative(stock, Gap(rest, left.filler), bare=0.15)


def pied_piping(stock: Stock) -> Derivation:
    """*the town in which she lives*. The verb keeps no trace of the phrase."""
    clause = stock.varied_clause(0.3)
    require(not clause.copular and (clause.adjuncts or clause.frame.endswith("PP")))
    preposition, place = require(prepositional((*clause.complements, *clause.adjuncts)[-1]))
    require(preposition.word in STRANDED | {"under", "through"} and not is_time(place))
    if clause.adjuncts:
        clause = replace(clause, adjuncts=clause.adjuncts[:-1])
    else:
        clause = replace(clause, complements=clause.complements[:-1])
    noun = _definite(stock, place)
    text, pos = ("whom", "WP") if stock.lexicon.is_person(noun) else ("which", "WDT")
    preposition = word(r"(NP\NP)/NP", preposition.word, preposition.pos)
    pronoun = word(r"((NP\NP)/S[dcl])\((NP\NP)/NP)", text, pos)
    opening = Node(cat(r"(NP\NP)/S[dcl]"), (preposition, pronoun))
    return _attached(stock, noun, forward(opening, clause.statement()))


def indirect_question(stock: Stock) -> Derivation:
    question, host = embedded_question(stock), plain(stock, stock.pick(stock.inquiries))
    # Few of the verbs that take *what* take *whether* too.
    polar = leaves(question)[0].pos == "IN"
    require(polar == (leaves(host.complements[-1])[0].word in ("if", "whether")))
    return replace(host, complements=(*host.complements[:-1], question)).statement()


def tough_movement(stock: Stock) -> Derivation:
    """*The book is easy to read.*"""
    clause = stock.varied_clause(0.3)
    require(not clause.passive and clause.verbs[-1].base not in STATIVE)
    require(stock.lexicon.is_person(clause.subject) and "[to]" not in clause.frame)
    gap = require(some_gap(stock, replace(clause, adverb=None).untensed("to").predicate()))
    noun, text = _definite(stock, gap.filler), stock.pick(_TOUGH)
    adjective = word("VP[adj]/(VP[to]/NP)", text, "JJR" if text.endswith("er") else "JJ")
    return Clause(noun, (clause.copula(),), (forward(adjective, gap.rest),)).statement()


def topicalisation(stock: Stock) -> Derivation:
    """*That book, she has read.*"""
    clause = stock.varied_clause(0.3)
    require(stock.lexicon.is_person(clause.subject))
    gap = require(object_gap(stock, clause))
    require(require(nominal(gap.filler)).article not in ("a", "an") and not is_time(gap.filler))
    rest = Node(gap.rest.category, (COMMA, gap.rest)) if stock.chance(0.6) else gap.rest
    return Node(CLAUSE, (Node(cat("S/(S/NP)"), (gap.filler,)), rest))
