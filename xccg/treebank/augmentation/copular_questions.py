"""Questions with *be*, and requests, about gold noun phrases."""

from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import (
    ADJECTIVAL,
    THE,
    N,
    Unfit,
    as_complement,
    cat,
    determined,
    forward,
    modified,
    prepositional,
    require,
    word,
)
from xccg.treebank.augmentation.clause_questions import OBJECT, how_adjective
from xccg.treebank.augmentation.clauses import IS, WAS
from xccg.treebank.augmentation.nouns import (
    head,
    is_name,
    is_plural,
    is_time,
    key,
    nominal,
    plain_noun,
)
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.wh_phrases import embedded_question, wh_phrase


def _be(stock: Stock, subject: Derivation, lacking: str = "NP", past: float = 0.2) -> Derivation:
    """*Is* and its subject, which still lack the predicate."""
    verb = (WAS if stock.chance(past) else IS).agreeing(subject)
    return forward(word(f"(S[q]/{lacking})/NP", verb.word, verb.pos), subject)


def _identify(stock: Stock, phrase: Derivation) -> Derivation:
    person = stock.lexicon.is_person(phrase)
    rest = _be(stock, phrase, past=0.5 if person else 0.17)
    if leaves(rest)[0].word == "is" and stock.chance(0.06):
        rest = forward(word("(S[q]/NP)/NP", "'s", "VBZ"), phrase)
    return forward(word(OBJECT, "who" if person else "what", "WP"), rest)


def _is_description(stock: Stock, phrase: Derivation) -> bool:
    """Whether it picks out one thing by a superlative, a possessor or a phrase after it."""
    parts = nominal(phrase)
    if not parts or not parts.determiner or head(phrase).pos not in ("NN", "NNS"):
        return False
    words = leaves(phrase)
    if any(leaf.pos in ("PRP", "PRP$") for leaf in words) or key(phrase) in ("rest", "lot", "one"):
        return False
    named = any(leaf.pos.startswith("NNP") for leaf in words)
    if parts.article != "the":
        return named and leaves(parts.determiner)[-1].pos == "POS" and stock.chance(0.4)
    if any(w.pos in ("JJS", "RBS") or w.word == "first" for w in leaves(parts.noun)):
        return bool(parts.modifiers) or stock.chance(0.3)
    return bool(parts.modifiers) and stock.chance(0.7 if named else 0.12)


def description(stock: Stock) -> Derivation:
    """*What is the cause of the delay?*"""
    phrase = stock.pick(stock.phrases)
    require(_is_description(stock, phrase))
    return _identify(stock, phrase)


def definition(stock: Stock) -> Derivation:
    """*What is a ledger?*, *What are enzymes?*"""
    phrase = stock.pick(stock.phrases)
    parts, leaf = require(nominal(phrase)), head(phrase)
    require(parts.article in ("", "a", "an") and not parts.modifiers)
    require(plain_noun(phrase) == parts.noun and not stock.lexicon.is_idiomatic(phrase))
    # People ask what rare words mean.
    require(stock.chance(3 / (1 + stock.lexicon.tagged[leaf.word, leaf.pos])))
    return forward(word(OBJECT, "what", "WP"), _be(stock, phrase, past=0))


def name(stock: Stock) -> Derivation:
    """*Who is Kim Lee?*, *Where is Lyon?*, *What is the Hanseatic League?*"""
    if stock.people and stock.chance(0.1):
        return _identify(stock, stock.pick(stock.people))
    if stock.places and stock.chance(0.1):
        place = stock.pick(stock.places)
        return forward(word(OBJECT, "where", "WRB"), _be(stock, place, past=0.05))
    phrase = stock.pick(stock.phrases)
    require(require(nominal(phrase)).article == "the" and is_name(phrase) and not is_time(phrase))
    wh = stock.pick(("what", "what", "where", "when"))
    rest = _be(stock, phrase, past=0.8 if wh == "when" else 0.1)
    return forward(word(OBJECT, wh, "WP" if wh == "what" else "WRB"), rest)


def predicative(stock: Stock) -> Derivation:
    """Either side of a gold *X is Y*, or of an apposition, asked for by the other."""
    clause = stock.clause()
    require(clause.copular and clause.frame == "NP" and len(clause.verbs) == 1)
    asked, given = clause.subject, clause.complements[0]
    parts = nominal(given)
    if not parts or parts.article != "the" or stock.chance(0.3):
        asked, given = given, asked
    require(nominal(given) and is_plural(asked) == is_plural(given))
    wh = wh_phrase(stock, asked, OBJECT, 0.2)
    return forward(wh, _be(stock, given, past=float(clause.verbs[0].pos == "VBD")))


def attribute(stock: Stock) -> Derivation:
    """*How old is the bridge?*, from *the old bridge*."""
    parts = require(nominal(phrase := stock.pick(stock.phrases)))
    require(parts.article in ("the", "a", "an") and not is_time(phrase))
    match parts.noun:
        case Node(_, (Leaf(word=adjective, pos="JJ"), noun)) if adjective in stock.lexicon.gradable:
            require(noun.category == N and leaves(noun)[0].pos not in ("HYPH", "CC"))
            subject = modified(forward(THE, noun), *parts.modifiers)
            return forward(how_adjective(adjective), _be(stock, subject, f"({ADJECTIVAL})"))
    raise Unfit


def location(stock: Stock) -> Derivation:
    """From *the lakes in the park*: *How many lakes are in the park?*, *What park are they in?*"""
    parts = require(nominal(phrase := stock.pick(stock.phrases)))
    require(len(parts.modifiers) == 1)
    preposition, place = require(prepositional(parts.modifiers[0]))
    require(preposition.word in ("in", "on", "at") and not is_time(place))
    preposition = as_complement(preposition)
    if head(phrase).pos == "NNS" and (noun := plain_noun(phrase)) and stock.chance(0.5):
        how = word("(((S[wq]/PP)/((S[q]/PP)/NP))/N)/(NP/N)", "how", "WRB")
        are: Derivation = word("(S[q]/PP)/NP", "are", "VBP")
        if stock.chance(0.3):
            are = forward(word("((S[q]/PP)/NP)/NP", "are", "VBP"), word("NP", "there", "EX"))
        return forward(how, word("NP/N", "many", "JJ"), noun, are, forward(preposition, place))
    require(is_name(place) and preposition.word != "on")
    if stock.is_place(place):
        noun = word("N", stock.pick(("country", "city", "state", "region", "town")), "NN")
        wh = forward(word(f"({OBJECT})/N", "what", "WDT"), noun)
    else:
        wh = wh_phrase(stock, place, OBJECT, 0)
    require(isinstance(wh, Node) and (parts.article == "the" or is_name(phrase)))
    subject = determined(parts.determiner, parts.noun)
    return forward(wh, Node(cat("S[q]/NP"), (_be(stock, subject, "PP"), preposition)))


def request(stock: Stock) -> Derivation:
    """*Name the author of the book.*, *Tell me what she wrote.*"""
    me = word("NP", "me", "PRP")
    if stock.chance(0.015):
        return forward(word("(VP[b]/S[qem])/NP", "tell", "VB"), me, embedded_question(stock))
    require(_is_description(stock, phrase := stock.pick(stock.phrases)))
    verb = stock.pick(("name", "name", "list", "describe", "find", "give", "show"))
    if verb in ("give", "show"):
        return forward(word("(VP[b]/NP)/NP", verb, "VB"), me, phrase)
    return forward(word("VP[b]/NP", verb, "VB"), phrase)
