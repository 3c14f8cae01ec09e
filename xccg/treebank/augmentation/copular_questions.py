"""Questions with *be*, and requests, about gold noun phrases."""

from xccg.grammar.derivation import Derivation, Leaf, Node, leaves
from xccg.treebank.augmentation.building import (
    ADJECTIVAL,
    THE,
    as_complement,
    cat,
    determined,
    forward,
    modified,
    prepositional,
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


def description(stock: Stock) -> Derivation | None:
    """*What is the cause of the delay?*"""
    phrase = stock.rng.choice(stock.phrases)
    return _identify(stock, phrase) if _is_description(stock, phrase) else None


def definition(stock: Stock) -> Derivation | None:
    """*What is a ledger?*, *What are enzymes?*"""
    phrase = stock.rng.choice(stock.phrases)
    parts, noun, leaf = nominal(phrase), plain_noun(phrase), head(phrase)
    if not parts or not noun or parts.article not in ("", "a", "an") or parts.modifiers:
        return None
    if not parts.determiner and leaf.pos == "NN" and not stock.lexicon.is_mass(leaf):
        return None
    # People ask what rare words mean.
    if noun != parts.noun or not stock.chance(3 / (1 + stock.lexicon.tagged[leaf.word, leaf.pos])):
        return None
    return forward(word(OBJECT, "what", "WP"), _be(stock, phrase, past=0))


def name(stock: Stock) -> Derivation | None:
    """*Who is Kim Lee?*, *Where is Lyon?*, *What is the Hanseatic League?*"""
    if stock.people and stock.chance(0.1):
        return _identify(stock, stock.rng.choice(stock.people))
    if stock.places and stock.chance(0.1):
        place = stock.rng.choice(stock.places)
        return forward(word(OBJECT, "where", "WRB"), _be(stock, place, past=0.05))
    phrase = stock.rng.choice(stock.phrases)
    parts = nominal(phrase)
    if not parts or parts.article != "the" or not is_name(phrase) or is_time(phrase):
        return None
    wh = stock.rng.choice(("what", "what", "where", "when"))
    rest = _be(stock, phrase, past=0.8 if wh == "when" else 0.1)
    return forward(word(OBJECT, wh, "WP" if wh == "what" else "WRB"), rest)


def predicative(stock: Stock) -> Derivation | None:
    """Either side of a gold *X is Y*, or of an apposition, asked for by the other."""
    clause = stock.clause()
    if not clause.copular or clause.frame != "NP" or len(clause.verbs) > 1:
        return None
    asked, given = clause.subject, clause.complements[0]
    parts = nominal(given)
    if not parts or parts.article != "the" or stock.chance(0.3):
        asked, given = given, asked
    if not nominal(given) or not (wh := wh_phrase(stock, asked, OBJECT, 0.2)):
        return None
    if is_plural(asked) != is_plural(given):
        return None
    return forward(wh, _be(stock, given, past=float(clause.verbs[0].pos == "VBD")))


def attribute(stock: Stock) -> Derivation | None:
    """*How old is the bridge?*, from *the old bridge*."""
    parts = nominal(phrase := stock.rng.choice(stock.phrases))
    if not parts or parts.article not in ("the", "a", "an") or is_time(phrase):
        return None
    match parts.noun:
        case Node(_, (Leaf(pos="JJ") as adjective, noun)) if (
            adjective.word in stock.lexicon.gradable
        ):
            if leaves(noun)[0].pos in ("HYPH", "CC"):
                return None
            subject = modified(forward(THE, noun), *parts.modifiers)
            rest = _be(stock, subject, f"({ADJECTIVAL})")
            return (
                forward(how_adjective(adjective.word), rest) if noun.category == cat("N") else None
            )
    return None


def location(stock: Stock) -> Derivation | None:
    """From *the lakes in the park*: *How many lakes are in the park?*, *What park are they in?*"""
    parts = nominal(phrase := stock.rng.choice(stock.phrases))
    found = parts and len(parts.modifiers) == 1 and prepositional(parts.modifiers[0])
    if not parts or not found or found[0].word not in ("in", "on", "at") or is_time(found[1]):
        return None
    preposition, place = as_complement(found[0]), found[1]
    if head(phrase).pos == "NNS" and (noun := plain_noun(phrase)) and stock.chance(0.5):
        how = word("(((S[wq]/PP)/((S[q]/PP)/NP))/N)/(NP/N)", "how", "WRB")
        are: Derivation = word("(S[q]/PP)/NP", "are", "VBP")
        if stock.chance(0.3):
            are = forward(word("((S[q]/PP)/NP)/NP", "are", "VBP"), word("NP", "there", "EX"))
        return forward(how, word("NP/N", "many", "JJ"), noun, are, forward(preposition, place))
    if stock.is_place(place):
        noun = word("N", stock.rng.choice(("country", "city", "state", "region", "town")), "NN")
        wh: Derivation | None = forward(word(f"({OBJECT})/N", "what", "WDT"), noun)
    else:
        wh = wh_phrase(stock, place, OBJECT, 0) if is_name(place) else None
    definite = parts.article == "the" or is_name(phrase)
    if not isinstance(wh, Node) or not definite or preposition.word == "on":
        return None
    subject = determined(parts.determiner, parts.noun)
    return forward(wh, Node(cat("S[q]/NP"), (_be(stock, subject, "PP"), preposition)))


def request(stock: Stock) -> Derivation | None:
    """*Name the author of the book.*, *Tell me what she wrote.*"""
    if stock.chance(0.015):
        question = embedded_question(stock)
        tell = word("(VP[b]/S[qem])/NP", "tell", "VB")
        return question and forward(tell, word("NP", "me", "PRP"), question)
    if not _is_description(stock, phrase := stock.rng.choice(stock.phrases)):
        return None
    verb = stock.rng.choice(("name", "name", "list", "describe", "find", "give", "show"))
    if verb in ("give", "show"):
        return forward(word("(VP[b]/NP)/NP", verb, "VB"), word("NP", "me", "PRP"), phrase)
    return forward(word("VP[b]/NP", verb, "VB"), phrase)
