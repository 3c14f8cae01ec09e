"""Gold clauses with a phrase extracted: relatives on their own objects, and their kin."""

from dataclasses import replace

from xccg.formats.lemmas import lemma
from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import (
    ADNOMINAL,
    CLAUSE,
    COMMA,
    PP,
    THE,
    Gap,
    cat,
    coordinated,
    determined,
    forward,
    gaps,
    modified,
    prepositional,
    word,
)
from xccg.treebank.augmentation.clauses import STATIVE, Clause
from xccg.treebank.augmentation.coordination import conjunction, paired_gaps, partners, plain
from xccg.treebank.augmentation.nouns import is_name, is_time, key, nominal, plain_noun
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import STRANDED, embedded_question, reported, some_gap

_TOUGH = ("easy", "easy", "hard", "hard", "difficult", "impossible", "tough", "simple", "harder")


def object_gap(stock: Stock, clause: Clause) -> Gap | None:
    """The clause as a statement without an object of its verb or of a preposition."""
    gap = some_gap(stock, clause.statement())
    return None if gap and clause.copular and not gap.preposition else gap


def _drawn(stock: Stock) -> Clause:
    return stock.varied(stock.clause(), 0.3)


def _definite(stock: Stock, phrase: Derivation) -> Derivation | None:
    """A name as it is, or a common noun mostly with *the*."""
    parts, noun = nominal(phrase), plain_noun(phrase)
    if parts and is_name(phrase) and not parts.modifiers:
        known = parts.determiner or stock.lexicon.is_person(phrase) or stock.is_place(phrase)
        return phrase if known else None
    if stock.lexicon.is_idiomatic(phrase):
        return None
    if not parts or not noun or any(leaves(m)[0].word == "of" for m in parts.modifiers):
        return None
    kept = parts.article in ("", "a", "an") and noun == parts.noun and stock.chance(0.25)
    return determined(parts.determiner if kept else THE, noun)


def _placed(stock: Stock, phrase: Derivation, noun: Derivation) -> Derivation | None:
    """A sentence with the phrase where a gold clause had this noun, or else a pronoun."""
    role = stock.rng.choice(("subject", "object"))
    pronouns = {"subject": ("he", "she"), "object": ("him", "her")}[role]
    pronoun = stock.rng.choice(pronouns if stock.lexicon.is_person(noun) else ("it", "this"))
    if not (hosts := stock.index[role, key(noun)] or stock.index[role, pronoun]):
        return None
    host = plain(stock, stock.rng.choice(hosts))
    repeats = any(lemma(w.word, w.pos) == host.verbs[-1].base != "be" for w in leaves(phrase))
    if repeats or host.verbs[-1].base in ("say", "think") or len(host.words()) > 8:
        return None
    # An expletive *it* is followed by a clause or an infinitive.
    if "[to]" in host.frame and (host.copular or role == "object"):
        return None
    if role == "object":
        # The stop closes a clause that a comma opened.
        if isinstance(phrase, Node) and phrase.children[-1] is COMMA and host.frame == "NP":
            phrase = phrase.children[0]
        return replace(host, complements=(phrase, *host.complements[1:])).statement()
    return Node(CLAUSE, (phrase, replace(host, subject=noun).agreeing().predicate()))


def _relative(stock: Stock, gap: Gap | None, bare: float, whom: float = 0.5) -> Derivation | None:
    if not gap or not (noun := _definite(stock, gap.filler)):
        return None
    person, loose = stock.lexicon.is_person(noun), is_name(noun)
    if stock.chance(bare):
        clause: Derivation = Node(ADNOMINAL, (gap.rest,))
        return None if loose else _placed(stock, modified(noun, clause), noun)
    text = ("whom" if stock.chance(whom) else "who") if person else "which"
    text = "that" if not loose and stock.chance(0.55) else text
    return _attached(stock, noun, forward(relative_pronoun(text, gap.rest), gap.rest))


def relative_pronoun(text: str, rest: Derivation) -> Leaf:
    """The pronoun `text`, before `rest`, which is a clause that lacks its subject or an object."""
    return word(rf"(NP\NP)/({rest.category})", text, "WP" if text.startswith("who") else "WDT")


def _attached(stock: Stock, noun: Derivation, clause: Derivation) -> Derivation | None:
    """Commas set off the clause after a name."""
    parts = (COMMA, clause, COMMA) if is_name(noun) else (clause,)
    return _placed(stock, modified(noun, *parts), noun)


def subject_relative(stock: Stock) -> Derivation | None:
    clause = _drawn(stock)
    if clause.copular or not clause.complements or not (noun := _definite(stock, clause.subject)):
        return None
    rest = replace(clause, subject=noun).agreeing().predicate()
    return _relative(stock, Gap(rest, noun), bare=0, whom=0)


def object_relative(stock: Stock) -> Derivation | None:
    return _relative(stock, object_gap(stock, _drawn(stock)), bare=0)


def bare_relative(stock: Stock) -> Derivation | None:
    return _relative(stock, object_gap(stock, _drawn(stock)), bare=1)


def _free(stock: Stock, gap: Gap | None) -> Derivation | None:
    if not gap or stock.lexicon.is_person(gap.filler) or is_time(gap.filler):
        return None
    what = word("NP/(S[dcl]/NP)", "what" if stock.chance(0.9) else "whatever", "WP")
    return _placed(stock, forward(what, gap.rest), what)


def free_relative(stock: Stock) -> Derivation | None:
    return _free(stock, object_gap(stock, _drawn(stock)))


def embedded_object(stock: Stock) -> Derivation | None:
    """*the book that she says he wrote*"""
    clause = _drawn(stock)
    if clause.copular or not stock.reports:
        return None
    gap = object_gap(stock, reported(stock, clause, subject=False))
    return _free(stock, gap) if stock.chance(0.12) else _relative(stock, gap, bare=0.25)


def embedded_subject(stock: Stock) -> Derivation | None:
    """*the man who she says wrote it*"""
    clause = _drawn(stock)
    if not stock.reports or not (noun := _definite(stock, clause.subject)):
        return None
    report = reported(stock, replace(clause, subject=noun), subject=True)
    return _relative(stock, next(gaps(report.statement())), bare=0.2, whom=0)


def across_the_board(stock: Stock) -> Derivation | None:
    """*the book that she wrote and he read*, or *that she wrote and sold*"""
    if not (pair := partners(stock)):
        return None
    first, second = pair
    if shared := key(first.subject) == key(second.subject) or stock.chance(0.3):
        phrases = [replace(c, subject=first.subject).agreeing().predicate() for c in pair]
    else:
        phrases = [first.statement(), second.statement()]
    if not (found := paired_gaps(stock, *phrases)):
        return None
    rest = coordinated(found[0].rest, conjunction(stock), found[1].rest, False)
    if shared:
        rest = Node(cat("S[dcl]/NP"), (Node(cat("S/VP"), (first.subject,)), rest))
    return _relative(stock, Gap(rest, found[0].filler), bare=0.15)


def pied_piping(stock: Stock) -> Derivation | None:
    """*the town in which she lives*. The verb keeps no trace of the phrase."""
    clause = _drawn(stock)
    if clause.adjuncts:
        phrase, clause = clause.adjuncts[-1], replace(clause, adjuncts=clause.adjuncts[:-1])
    elif clause.frame.endswith(PP.text):
        phrase, clause = (
            clause.complements[-1],
            replace(clause, complements=clause.complements[:-1]),
        )
    else:
        return None
    parts = prepositional(phrase)
    if clause.copular or not parts or parts[0].word not in STRANDED | {"under", "through"}:
        return None
    if is_time(parts[1]) or not (noun := _definite(stock, parts[1])):
        return None
    text, pos = ("whom", "WP") if stock.lexicon.is_person(noun) else ("which", "WDT")
    preposition = Leaf(cat(r"(NP\NP)/NP"), parts[0].word, parts[0].pos)
    pronoun = word(r"((NP\NP)/S[dcl])\((NP\NP)/NP)", text, pos)
    opening = Node(cat(r"(NP\NP)/S[dcl]"), (preposition, pronoun))
    return _attached(stock, noun, forward(opening, clause.statement()))


def indirect_question(stock: Stock) -> Derivation | None:
    if not stock.inquiries or not (question := embedded_question(stock)):
        return None
    host = plain(stock, stock.rng.choice(stock.inquiries))
    # Few of the verbs that take *what* take *whether* too.
    polar = leaves(question)[0].pos == "IN"
    if polar != (leaves(host.complements[-1])[0].word in ("if", "whether")):
        return None
    return replace(host, complements=(*host.complements[:-1], question)).statement()


def tough_movement(stock: Stock) -> Derivation | None:
    """*The book is easy to read.*"""
    clause = _drawn(stock)
    main = clause.verbs[-1]
    if main.feature == "pss" or main.base in STATIVE or "[to]" in clause.frame:
        return None
    gap = some_gap(stock, replace(clause, adverb=None).untensed("to").predicate())
    if (
        not gap
        or not (noun := _definite(stock, gap.filler))
        or not stock.lexicon.is_person(clause.subject)
    ):
        return None
    text = stock.rng.choice(_TOUGH)
    adjective = word("VP[adj]/(VP[to]/NP)", text, "JJR" if text.endswith("er") else "JJ")
    return Clause(noun, (clause.copula(),), (forward(adjective, gap.rest),)).statement()


def topicalisation(stock: Stock) -> Derivation | None:
    """*That book, she has read.*"""
    clause = _drawn(stock)
    gap = object_gap(stock, clause)
    parts = gap and nominal(gap.filler)
    if not gap or not parts or not stock.lexicon.is_person(clause.subject):
        return None
    if parts.article in ("a", "an") or is_time(gap.filler):
        return None
    rest = Node(gap.rest.category, (COMMA, gap.rest)) if stock.chance(0.6) else gap.rest
    return Node(CLAUSE, (Node(cat("S/(S/NP)"), (gap.filler,)), rest))
