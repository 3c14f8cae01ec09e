"""The features that a derivation's categories take once every rule has unified its parts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from xccg.grammar.category import Atom, Category, map_atoms, positions, spine
from xccg.grammar.coindexation import link_composition
from xccg.grammar.combinators import LEFT, RIGHT, classify
from xccg.grammar.derivation import Derivation, spanned
from xccg.grammar.unification import VARIABLE, with_variables

_PARENT = 2
_Place = tuple[int, int]
"""A node, and a position in its category."""


def _equations(parent: Category, children: Sequence[Category]) -> Iterator[tuple[_Place, _Place]]:
    """The positions that the rule makes one. The nodes are `LEFT`, `RIGHT` and `_PARENT`."""

    def same(a: _Place, b: _Place, size: int) -> Iterator[tuple[_Place, _Place]]:
        return (((a[0], a[1] + i), (b[0], b[1] + i)) for i in range(size))

    rule = classify(parent, *children)
    if rule.functor is not None:
        link = link_composition(rule.functor, rule.degree, children)
        yield from (((LEFT, left), (RIGHT, right)) for left, right in link.pairs)
        yield from (((_PARENT, i), source) for i, source in enumerate(link.sources))
    elif rule.name == "tr":
        size = spine(parent)[0].result.size
        yield from same((_PARENT, 1), (_PARENT, size + 2), size)
        yield from same((_PARENT, 2 * size + 2), (LEFT, 0), children[LEFT].size)
    elif rule.name in ("conj", "lp", "rp", "coord"):
        size = children[LEFT if rule.name == "rp" else RIGHT].size
        for side in {"rp": [LEFT], "coord": [LEFT, RIGHT]}.get(rule.name, [RIGHT]):
            for start in (0,) if parent.size == size else (1, 1 + size):
                yield from same((_PARENT, start), (side, 0), size)


def _value(members: Sequence[Atom], number: int) -> str | None:
    """The feature of atoms that are one. If a loose treebank gives S two, the first wins."""
    features = dict.fromkeys(atom.feature for atom in members)
    if members[0].name != "S":
        return members[0].feature if len(features) == 1 else None
    if list(features) == [VARIABLE.feature]:
        return f"{VARIABLE.feature}{number}"
    return next((f for f in features if f not in (None, VARIABLE.feature)), None)


def resolve(derivation: Derivation, view: Callable[[Category], Category]) -> list[Category]:
    """Each node's category in postorder, such that the parts that a rule matches are equal.

    An `S[X]` that meets no feature is numbered, as `S[X7]`. Any other atom keeps its feature only
    if all that it is matched with have it too. `view` spells a category without `[conj]`.
    """
    categories: list[Category] = []
    atoms: dict[_Place, Atom] = {}
    merged: dict[_Place, _Place] = {}

    def find(place: _Place) -> _Place:
        while (above := merged.get(place, place)) != place:
            merged[place] = place = merged.get(above, above)
        return place

    def unite(a: _Place, b: _Place) -> None:
        if a in atoms and b in atoms and atoms[a].name == atoms[b].name:
            merged[find(a)] = find(b)

    for index, (node, _, _, children) in enumerate(spanned(derivation)):
        categories.append(category := view(node.category))
        variables = []
        for at, part in enumerate(positions(with_variables(category))):
            if isinstance(part, Atom):
                atoms[index, at] = part
                variables += [(index, at)] * (part == VARIABLE)
        for variable in variables[1:]:
            unite(variable, variables[0])
        if children:
            nodes = children[0], children[-1], index
            for (a, i), (b, j) in _equations(category, [categories[c] for c in children]):
                unite((nodes[a], i), (nodes[b], j))

    classes: dict[_Place, list[Atom]] = defaultdict(list)
    for place, atom in atoms.items():
        classes[find(place)].append(atom)
    values = {root: _value(members, n) for n, (root, members) in enumerate(classes.items(), 1)}
    features = (values[find(place)] for place in atoms)
    return [map_atoms(c, lambda atom: Atom(atom.name, next(features))) for c in categories]
