"""The rules that the chart may use: a model's own, and for given categories those by schema."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from xccg.grammar.category import Category, Conjunct, Functor, featureless, spine
from xccg.grammar.combinators import combine
from xccg.shift_reduce.inventory import MAX_ATOMS, Inventory, Production, production
from xccg.shift_reduce.tables import (
    NO_ACTION,
    RARE_CATEGORY,
    Grammar,
    attachment,
    number_categories,
)

RARITY = 0.12
"""A rule costs this times the log of its rank in the model, which lists the commonest first."""
_BASIC = {"fa", "ba", "fc1", "bc1", "lp", "rp"}


@functools.lru_cache(maxsize=4)
def rarities(inventory: Inventory) -> list[float]:
    """The cost of each action. Shifts come first, and have none."""
    ranks = range(2, 2 + inventory.finish - len(inventory.supertags))
    return [0.0] * len(inventory.supertags) + [RARITY * math.log(rank) for rank in ranks]


class Lazy(dict[Any, Any]):
    """A table that calls `make(key)` for each entry that it lacks."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._make(key))


def _raisings(categories: Iterable[Category]) -> Iterator[Production]:
    r"""`A => T\(T/A)` for each verb-like `T/A`, as argument clusters need."""
    for functor in (functor for category in categories for functor in spine(category)):
        if functor.slash == "/" and "\\" in (inner.slash for inner in spine(functor.result)):
            result = featureless(functor.result)
            raised = Functor(result, "\\", Functor(result, "/", functor.argument))
            yield production(raised, (functor.argument,))


class Schema:
    """A model's `Grammar` for one sentence, with the results of the basic combinators and its own.

    New categories and actions are numbered after the model's, as the chart meets them.

    Args:
        inventory: The model's actions.
        own: Their tables.
        given: The categories that came with the sentence.
    """

    def __init__(self, inventory: Inventory, own: Grammar, given: Iterable[Category]) -> None:
        self._own, self._numbers = own, dict(number_categories(inventory))
        rules = inventory.productions[len(inventory.supertags) :]
        self._cost = RARITY * math.log(2 * len(rules) + 2)
        self._units, self._raisings = _BASIC | {rule.unit for rule in rules}, set(_raisings(given))
        self._marks_conjuncts = any(isinstance(rule.parent, Conjunct) for rule in rules)
        self.categories: list[Any] = [None] * (RARE_CATEGORY + 1) + list(self._numbers)
        self.productions, self.rarity = list(inventory.productions), list(rarities(inventory))
        columns = own.kind, own.result, own.head, own.attachment
        self.kind, self.result, self.head, self.attachment = (c[:-1].tolist() for c in columns)
        self.unary, self.pair = Lazy(self._actions), Lazy(self._row)
        self.binary: list[list[int]] = [[]]

    def add(self, rule: Production) -> int:
        """Numbers a new action for `rule`."""
        if rule.parent not in self._numbers:
            self._numbers[rule.parent] = len(self.categories)
            self.categories.append(rule.parent)
        self.productions.append(rule)
        self.result.append(self._numbers[rule.parent])
        self.kind.append(len(rule.children))
        self.head.append(rule.head)
        self.attachment.append(attachment(rule))
        self.rarity.append(self._cost)
        return len(self.productions) - 1

    def _row(self, children: tuple[int, int]) -> int:
        if not (actions := self._actions(*children)):
            return 0
        self.binary.append(actions)
        return len(self.binary) - 1

    def _actions(self, *children: int) -> list[int]:
        own, known = self._own, []
        if max(children) < len(own.unary):
            row = own.binary[own.pair[children]] if len(children) == 2 else own.unary[children]
            known = [action for action in row.tolist() if action != NO_ACTION]
        more = self._more(*(self.categories[child] for child in children))
        return known + [self.add(rule) for rule in more if rule.parent.atom_count <= MAX_ATOMS]

    def _more(self, *children: Category) -> Iterator[Production]:
        yield from sorted((rule for rule in self._raisings if rule.children == children), key=str)
        for rule, parent in combine(*children) if len(children) == 2 else ():
            if rule.name in ("conj", "coord"):
                marked = isinstance(parent, Conjunct) or isinstance(children[1], Conjunct)
                if marked == self._marks_conjuncts:
                    yield production(parent, children)
            elif (made := production(parent, children)).unit in self._units:
                yield made
