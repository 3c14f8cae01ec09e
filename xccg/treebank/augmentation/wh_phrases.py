"""The wh-phrase that asks for a noun phrase, and the gaps that it can fill."""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import (
    NP,
    Gap,
    N,
    forward,
    gaps,
    modified,
    prepositional,
    require,
    word,
)
from xccg.treebank.augmentation.clauses import Clause
from xccg.treebank.augmentation.nouns import (
    head,
    is_name,
    is_time,
    key,
    nominal,
    plain_noun,
    wordset,
)
from xccg.treebank.augmentation.stock import Stock

STRANDED = wordset("about against at by for from in into of on to with")
_MANY = wordset("many several few numerous some")


def _noun(stock: Stock, phrase: Derivation) -> Derivation | None:
    """The noun that says what kind of thing a phrase is, as *river* does for *the Ohio River*."""
    common = head(phrase).word.lower()
    if is_name(phrase) and len(leaves(phrase)) > 1 and not stock.lexicon.is_person(phrase):
        return Leaf(N, common, "NN") if stock.lexicon.tagged[common, "NN"] > 4 else None
    noun, parts = plain_noun(phrase), nominal(phrase)
    if noun and parts and parts.modifiers and (found := prepositional(parts.modifiers[0])):
        preposition, complement = found
        if preposition.word == "of" or (is_name(complement) and stock.chance(0.5)):
            return modified(noun, forward(word(r"(N\N)/NP", preposition.word, "IN"), complement))
    return noun


def wh_phrase(stock: Stock, phrase: Derivation, category: str, bare: float) -> Derivation:
    """A phrase of this category that asks for `phrase`: one word by the chance `bare`."""
    parts, noun = nominal(phrase), _noun(stock, phrase)
    tags = [leaf.pos for leaf in leaves(parts.noun)] if parts else []
    direct = category.startswith("S[wq]")
    if direct and ("$" in tags or key(phrase) in ("dollar", "cent", "money")):
        return forward(word(f"({category})/NP", "how", "WRB"), word("NP", "much", "JJ"))
    if not (noun and parts) or stock.chance(bare):
        require(head(phrase).pos[:2] in ("NN", "PR", "DT") and not is_time(phrase))
        unknown = is_name(phrase) and not (parts and parts.determiner) and stock.chance(0.5)
        return word(category, "who" if unknown or stock.lexicon.is_person(phrase) else "what", "WP")
    plural = head(phrase).pos == "NNS"
    counted = "CD" in tags or leaves(phrase)[0].word.lower() in _MANY
    mass = not parts.determiner and stock.lexicon.is_mass(head(phrase))
    if direct and stock.chance((0.8 if counted else 0.12) if plural else 0.3 * mass):
        how = word(f"(({category})/N)/(NP/N)", "how", "WRB")
        return forward(how, word("NP/N", "many" if plural else "much", "JJ"), noun)
    if parts.determiner and leaves(parts.determiner)[-1].pos in ("POS", "PRP$"):
        require(stock.chance(0.4))
        return forward(word(f"({category})/N", "whose", "WP$"), noun)
    if parts.article in ("", "a", "an") and not parts.modifiers and stock.chance(0.15):
        of = forward(word(r"(N\N)/NP", "of", "IN"), Node(NP, (noun,)))
        noun = modified(word("N", stock.pick(("kind", "kind", "type", "sort")), "NN"), of)
        return forward(word(f"({category})/N", "what", "WDT"), noun)
    return forward(word(f"({category})/N", "what" if stock.chance(0.65) else "which", "WDT"), noun)


def asked_subject(clause: Clause, wh: Derivation) -> Clause:
    """The clause in agreement with a wh-phrase, whose head stands in for its subject."""
    return replace(clause, subject=word("NP", head(wh).word, head(wh).pos)).agreeing()


def some_gap(stock: Stock, phrase: Derivation, stranded: bool | None = None) -> Gap | None:
    """A gap after a verb or a preposition that can be stranded, or after the one asked for."""
    found = [
        gap
        for gap in gaps(phrase)
        if stranded in (None, bool(gap.preposition))
        if not gap.preposition or (gap.preposition in STRANDED and not is_time(gap.filler))
    ]
    return stock.pick(found) if found else None


def object_gap(stock: Stock, clause: Clause) -> Gap | None:
    """The clause as a statement without an object of its verb or of a preposition."""
    gap = some_gap(stock, clause.statement())
    return None if gap and clause.copular and not gap.preposition else gap


def reported(stock: Stock, clause: Clause, subject: bool) -> Clause:
    """*She says that* the clause, with only its subject left to extract if that is asked for."""
    report = stock.varied(stock.pick(stock.reports), 0.4)
    if subject:
        # The verb takes the predicate and then its subject: `(VP/NP)/VP[dcl]`.
        return replace(report, complements=(clause.agreeing().predicate(), clause.subject))
    statement = clause.statement()
    if stock.chance(0.4):
        statement = forward(word("S[em]/S[dcl]", "that", "IN"), statement)
    return replace(report, complements=(statement,))


def embedded_question(stock: Stock) -> Derivation:
    clause = stock.varied_clause(0.3)
    if stock.chance(0.15):
        require(not clause.copular)
        text = stock.pick(("whether", "if", "why", "how", "when", "where"))
        wh = word("S[qem]/S[dcl]", text, "IN" if text in ("whether", "if") else "WRB")
        return forward(wh, clause.statement())
    if stock.chance(0.2):
        who = wh_phrase(stock, clause.subject, "S[qem]/VP[dcl]", 0.5)
        return forward(who, asked_subject(clause, who).predicate())
    gap = require(object_gap(stock, clause))
    return forward(wh_phrase(stock, gap.filler, "S[qem]/(S[dcl]/NP)", 0.4), gap.rest)
