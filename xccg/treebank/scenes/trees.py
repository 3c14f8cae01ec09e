"""Ways to put constituents together. A head takes its category from its arguments."""

from collections.abc import Sequence

from xccg.grammar.category import Category, Conjunct, Functor, parse_category
from xccg.grammar.derivation import Derivation, Leaf, Node

N, NP, PP, CLAUSE, QUESTION, WH = map(parse_category, ("N", "NP", "PP", "S[dcl]", "S[q]", "S[wq]"))
DETERMINER, ATTRIBUTIVE, ADNOMINAL = map(parse_category, ("NP[nb]/N", "N/N", r"NP\NP"))
ADVERBIAL, PREVERBAL, FRONTED = map(parse_category, (r"(S\NP)\(S\NP)", r"(S\NP)/(S\NP)", "S/S"))
COMMA = Leaf(parse_category(","), ",", ",")


def verbal(form: str) -> Category:
    return parse_category(rf"S[{form}]\NP")


def seeking(result: Category, *arguments: Category) -> Category:
    """What gives `result` once it has found the arguments to its right, in their order."""
    for argument in reversed(arguments):
        result = Functor(result, "/", argument)
    return result


def apply(functor: Derivation, *arguments: Derivation) -> Derivation:
    for argument in arguments:
        assert isinstance(functor.category, Functor)
        functor = Node(functor.category.result, (functor, argument))
    return functor


def head(word: str, tag: str, result: Category, *arguments: Derivation) -> Derivation:
    return apply(Leaf(seeking(result, *(a.category for a in arguments)), word, tag), *arguments)


def compose(left: Derivation, right: Derivation) -> Derivation:
    """Forward composition, which passes a gap up."""
    assert isinstance(left.category, Functor) and isinstance(right.category, Functor)
    return Node(seeking(left.category.result, right.category.argument), (left, right))


def after(phrase: Derivation, *modifiers: Derivation) -> Derivation:
    for modifier in modifiers:
        phrase = Node(phrase.category, (phrase, modifier))
    return phrase


def before(modifier: Derivation, phrase: Derivation) -> Derivation:
    return Node(phrase.category, (modifier, phrase))


def retype(category: Category, phrase: Derivation) -> Derivation:
    return Node(category, (phrase,))


def determine(word: str, noun: Derivation, tag: str = "DT") -> Derivation:
    return Node(NP, (Leaf(DETERMINER, word, tag), noun))


def coordinate(parts: Sequence[Derivation], word: str = "and") -> Derivation:
    """`a , b and c`, branching to the right."""
    whole, link = parts[-1], Leaf(parse_category("conj"), word, "CC")
    for part in reversed(parts[:-1]):
        whole, link = after(part, Node(Conjunct(whole.category), (link, whole))), COMMA
    return whole


def preposition(words: str, result: Category, argument: Derivation) -> Derivation:
    """A phrase headed by `in`, `next_to`, `in_front_of` or `at_the_edge_of`."""
    first, *rest = words.split("_")
    if len(rest) == 1:
        tag = "IN" if first in ("out", "off") else "RB"
        return head(first, tag, result, preposition(rest[0], PP, argument))
    if rest:
        noun = Leaf(N, rest[-2], "NN")
        part = determine(rest[0], noun) if len(rest) == 3 else retype(NP, noun)
        argument = after(part, preposition(rest[-1], ADNOMINAL, argument))
    return head(first, "TO" if first == "to" else "IN", result, argument)
