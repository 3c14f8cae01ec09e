"""Categories of phrases with a gap in them, and the raising that carries a gap upwards."""

from xccg.grammar.category import Category, Functor, featureless
from xccg.grammar.derivation import Derivation, Node
from xccg.treebank.conversion.categories import NP
from xccg.treebank.conversion.phrase import ConversionError


def gap_of(derivation: Derivation, goal: Category) -> Category | None:
    """The argument that a derivation still lacks of its goal, if any."""
    category = derivation.category
    if category == goal:
        return None
    if isinstance(category, Functor) and (category.result, category.slash) == (goal, "/"):
        return category.argument
    raise ConversionError("a phrase has two gaps")


def with_gap(goal: Category, gap: Category | None) -> Category:
    return Functor(goal, "/", gap) if gap else goal


def raised(derivation: Derivation, result: Category, slash: str) -> Node:
    r"""`A => T/(T\A)`, or `T\(T/A)`."""
    result, argument = featureless(result), derivation.category
    argument = NP if featureless(argument) == NP else argument
    inner = Functor(result, "\\" if slash == "/" else "/", argument)
    return Node(Functor(result, slash, inner), (derivation,))
