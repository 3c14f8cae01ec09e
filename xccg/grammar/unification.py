"""Matching categories up to their features.

Only features on S are compared. `S[X]` is a variable, and so is the bare S of a modifier or a
raised category, which is how CCGbank writes it. Any other bare S matches only itself.
"""

import functools

from xccg.grammar.category import (
    Atom,
    Category,
    Functor,
    is_cluster,
    is_modifier,
    is_raised,
    map_atoms,
    positions,
)

VARIABLE = Atom("S", "X")
_BARE = Atom("S")


@functools.lru_cache(maxsize=1 << 14)
def with_variables(category: Category) -> Category:
    """The category with each S that acts as a variable written `S[X]`."""
    if is_modifier(category) or is_raised(category) or is_cluster(category):
        return map_atoms(category, lambda atom: VARIABLE if atom == _BARE else atom)
    if isinstance(category, Functor):
        result, argument = with_variables(category.result), with_variables(category.argument)
        return Functor(result, category.slash, argument)
    return category


def unify(a: Category, b: Category) -> tuple[Atom, Atom] | None:
    """What the variable of `a` and that of `b` become, or None if the two do not match."""
    if a.size != b.size:
        return None
    in_a = in_b = _BARE
    for x, y in zip(positions(a), positions(b), strict=True):
        if isinstance(x, Functor) and isinstance(y, Functor):
            if x.slash != y.slash and "|" not in (x.slash, y.slash):
                return None
        elif not (isinstance(x, Atom) and isinstance(y, Atom) and x.name == y.name):
            return None
        elif x.name == "S" and x != y:
            if x == VARIABLE:
                in_a = y
            elif y == VARIABLE:
                in_b = x
            else:
                return None
    return in_a, in_b


def bind(category: Category, value: Atom = _BARE) -> Category:
    """The category with `value` in place of its variable."""
    return map_atoms(category, lambda atom: value if atom == VARIABLE else atom)
