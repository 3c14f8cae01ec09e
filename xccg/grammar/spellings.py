"""How CCGbank spells the lexical categories that other parsers spell otherwise."""

from collections.abc import Callable

from xccg.grammar.category import Atom, Category, Functor, parse_category

PARTICLE = Atom("PR")
_ADVERB = parse_category(r"(S\NP)\(S\NP)")
_DETERMINER, _MARKED = parse_category("NP/N"), parse_category("NP[nb]/N")


def _respelt(category: Category) -> Category:
    if category == _DETERMINER:
        return _MARKED
    if not isinstance(category, Functor):
        return category
    result = _respelt(category.result)
    if category.argument == PARTICLE:
        return result
    return Functor(result, category.slash, _respelt(category.argument))


def known_spelling(category: Category, is_known: Callable[[Category], bool]) -> Category:
    """The category as it is, unless only CCGbank's spelling of it is known.

    There a determiner has `[nb]`, and a particle modifies its verb, which does not ask for it.
    """
    if is_known(category):
        return category
    other = _ADVERB if category == PARTICLE else _respelt(category)
    return other if is_known(other) else category
