"""Labelled dependencies from a derivation, by unifying head variables.

This plain version is the definition; the counts on the device are tested against it.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from xccg.grammar.category import argument_positions
from xccg.grammar.coindexation import FRESH, OWN, Conventions, Dependency
from xccg.grammar.derivation import Derivation, Leaf, Node, fold, leaves

_UNFILLED = -1


@dataclass(eq=False)
class _Variable:
    """The words that head a position, or else the dependencies that wait for them."""

    heads: list[int] = field(default_factory=list)
    waiting: list[Dependency] = field(default_factory=list)
    merged_into: _Variable | None = None

    def find(self) -> _Variable:
        variable = self
        while variable.merged_into:
            variable = variable.merged_into
        return variable

    def unite(self, other: _Variable) -> None:
        kept, merged = self.find(), other.find()
        if kept is not merged:
            kept.heads += merged.heads
            kept.waiting += merged.waiting
            merged.merged_into = kept


def extract(derivation: Derivation, conventions: Conventions) -> list[Dependency]:
    """The derivation's scored dependencies, sorted by predicate, slot and argument."""
    found: list[Dependency] = []

    def shift(index: int, leaf: Leaf) -> list[_Variable]:
        entry = conventions.entry(leaf.word, leaf.category)
        named = {name: _Variable([index] if name == OWN else []) for name in entry.variables}
        variables = [named[name] for name in entry.variables]
        position = argument_positions(leaf.category)
        for slot in entry.slots:
            waiting = Dependency(index, leaf.category, slot, _UNFILLED)
            variables[position[slot - 1]].waiting.append(waiting)
        return variables

    def reduce(node: Node, children: list[list[_Variable]]) -> list[_Variable]:
        link = conventions.link(node.category, *node.child_categories)
        for left, right in link.pairs:
            children[0][left].unite(children[1][right])
        # Fill only after all pairs are united, so that their order cannot matter.
        for left, _ in link.pairs:
            if (variable := children[0][left].find()).heads:
                found.extend(
                    d._replace(argument=h) for d in variable.waiting for h in variable.heads
                )
                variable.waiting = []
        fresh: dict[int, _Variable] = defaultdict(_Variable)
        parent = [
            fresh[i] if side == FRESH else children[side][i].find() for side, i in link.sources
        ]
        if link.rule:
            for variable in parent:
                variable.waiting = [d._replace(rule=link.rule) for d in variable.waiting]
        return parent

    fold(derivation, shift, reduce)
    words = [leaf.word for leaf in leaves(derivation)]
    scored = (d for d in found if conventions.is_scored(d, words))
    return sorted(scored, key=lambda d: (d.predicate, d.slot, d.argument))
