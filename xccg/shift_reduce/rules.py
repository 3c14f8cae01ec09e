"""The rules that the chart may use: a model's own, and for given categories those by schema."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from xccg.grammar.category import Category, Conjunct, Functor, featureless, parse_category, spine
from xccg.grammar.combinators import combine
from xccg.shift_reduce.inventory import MAX_ATOMS, Inventory, Production, production

RARITY = 0.12
"""A rule costs this times the log of its rank in the model, which lists the commonest first."""
_BASIC = {"fa", "ba", "fc1", "bc1", "lp", "rp"}
Options = list[tuple[float, Production]]
Partners = Callable[[str], Options | None]
"""The rules of one category with each other."""


def rarities(inventory: Inventory) -> list[float]:
    """The cost of each action. Shifts come first, and have none."""
    ranks = range(2, 2 + inventory.finish - len(inventory.supertags))
    return [0.0] * len(inventory.supertags) + [RARITY * math.log(rank) for rank in ranks]


class Rules(dict[tuple[str, ...], Options]):
    """Maps the text of one or two categories to their rules, each with its cost."""

    def __init__(self, inventory: Inventory) -> None:
        for cost, rule in zip(rarities(inventory), inventory.productions, strict=True):
            if children := tuple(child.text for child in rule.children):
                self.setdefault(children, []).append((cost, rule))
        self._lefts, self._rights = (defaultdict[str, dict[str, Options]](dict) for _ in range(2))
        for children, options in self.items():
            if len(children) == 2:
                left, right = children
                self._lefts[right][left] = self._rights[left][right] = options

    look_up: Any = dict.get

    def partners(self, category: str) -> tuple[Partners, Partners]:
        """On its left and on its right. Most pairs have no rule, and these call no Python."""
        return self._lefts[category].get, self._rights[category].get


def _raisings(categories: Iterable[Category]) -> Iterator[Production]:
    r"""`A => T\(T/A)` for each verb-like `T/A`, as argument clusters need."""
    for functor in (functor for category in categories for functor in spine(category)):
        if functor.slash == "/" and "\\" in (inner.slash for inner in spine(functor.result)):
            result = featureless(functor.result)
            raised = Functor(result, "\\", Functor(result, "/", functor.argument))
            yield production(raised, (functor.argument,))


class Schema(Rules):
    """For one sentence: the model's rules, and the results of the basic combinators and its own."""

    def __init__(self, own: Rules, given: Iterable[Category]) -> None:
        rules = [rule for options in own.values() for _, rule in options]
        self._own, self._cost = own, RARITY * math.log(2 * len(rules) + 2)
        self._units, self._raisings = _BASIC | {rule.unit for rule in rules}, set(_raisings(given))
        self._marks_conjuncts = any(isinstance(rule.parent, Conjunct) for rule in rules)

    def _more(self, *children: Category) -> Iterator[Production]:
        yield from sorted((rule for rule in self._raisings if rule.children == children), key=str)
        for rule, parent in combine(*children) if len(children) == 2 else ():
            if rule.name in ("conj", "coord"):
                marked = isinstance(parent, Conjunct) or isinstance(children[1], Conjunct)
                if marked == self._marks_conjuncts:
                    yield production(parent, children)
            elif (made := production(parent, children)).unit in self._units:
                yield made

    look_up = dict.__getitem__

    def partners(self, category: str) -> tuple[Partners, Partners]:
        return lambda left: self[left, category], lambda right: self[category, right]

    def __missing__(self, texts: tuple[str, ...]) -> Options:
        more = (
            r for r in self._more(*map(parse_category, texts)) if r.parent.atom_count <= MAX_ATOMS
        )
        self[texts] = [*self._own.get(texts, ()), *((self._cost, rule) for rule in more)]
        return self[texts]
