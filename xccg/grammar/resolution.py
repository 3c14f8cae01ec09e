"""The features that a derivation's categories take once every rule has unified its parts."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from xccg.grammar.category import Atom, Category, map_atoms, positions, spine
from xccg.grammar.coindexation import link_composition
from xccg.grammar.combinators import LEFT, RIGHT, classify
from xccg.grammar.steps import Step, for_each_step
from xccg.grammar.unification import VARIABLE, with_variables

View = Callable[[Category], Category]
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


class _Atoms(NamedTuple):
    """The atoms of a step's category, and which of them and of its children's are one."""

    names: list[str]
    features: list[str | None]
    equal: list[tuple[int, int, int, int]]
    """Two atoms, each as a node and a number among that node's atoms."""


@for_each_step
def _atoms(step: Step, view: View) -> _Atoms:
    parent, *children = map(view, (step.category, *step.children))
    nodes = {_PARENT: parent} | ({LEFT: children[0], RIGHT: children[-1]} if children else {})
    atoms: dict[_Place, tuple[int, Atom]] = {}
    for node, category in nodes.items():
        parts = enumerate(positions(with_variables(category)))
        found = [(at, part) for at, part in parts if isinstance(part, Atom)]
        atoms |= {(node, at): (number, atom) for number, (at, atom) in enumerate(found)}
    own = {place: atom for place, (_, atom) in atoms.items() if place[0] == _PARENT}
    variables = [place for place, atom in own.items() if atom == VARIABLE]
    pairs = [*itertools.pairwise(variables), *(_equations(parent, children) if children else ())]
    equal = [
        (a[0], atoms[a][0], b[0], atoms[b][0])
        for a, b in pairs
        if a in atoms and b in atoms and atoms[a][1].name == atoms[b][1].name
    ]
    return _Atoms([a.name for a in own.values()], [a.feature for a in own.values()], equal)


@for_each_step
def _with_features(step: Step, view: View, *features: str | None) -> Category:
    each = iter(features)
    return map_atoms(view(step.category), lambda atom: Atom(atom.name, next(each)))


def resolve(steps: Sequence[Step], view: View) -> list[Category]:
    """The category of each step, such that the parts that a rule matches are equal.

    An `S[X]` that meets no feature is numbered, as `S[X7]`. If a loose treebank gives an `S` two
    features, the first wins. Any other atom keeps its feature only if all that it is matched with
    have it too.

    Args:
        steps: Those of the derivation, in postorder.
        view: Spells a category without `[conj]`.
    """
    names: list[str] = []
    features: list[str | None] = []
    merged: dict[int, int] = {}  # Each atom points to an earlier one that it equals.
    starts, stack = [0], list[int]()
    for step in steps:
        atoms, start = _atoms(step, view), starts[-1]
        names += atoms.names
        features += atoms.features
        starts.append(len(names))
        right = stack.pop() if step.arity else start
        nodes = stack.pop() if step.arity == 2 else right, right, start
        stack.append(start)
        for node, i, other, j in atoms.equal:
            a, b = nodes[node] + i, nodes[other] + j
            while a in merged:
                a = merged[a]
            while b in merged:
                b = merged[b]
            if a != b:
                merged[max(a, b)] = min(a, b)

    roots, numbers = list(range(len(names))), dict[int, int]()
    for atom, feature in enumerate(features):
        if atom not in merged:
            numbers[atom] = len(numbers) + 1
        elif (value := features[root := roots[merged[atom]]]) != feature:
            is_open = names[root] == "S" and value in (None, VARIABLE.feature)
            if is_open and feature != VARIABLE.feature:
                features[root] = feature
            elif names[root] != "S":
                features[root] = None
        roots[atom] = roots[merged.get(atom, atom)]
    for root, number in numbers.items():
        if features[root] == VARIABLE.feature and names[root] == "S":
            features[root] = f"{VARIABLE.feature}{number}"
    values = [features[root] for root in roots]
    bounds = zip(steps, starts, starts[1:], strict=False)
    return [_with_features(step, view, *values[start:end]) for step, start, end in bounds]
