"""The rules that the chart may use: a model's own, and for given categories those by schema."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from xccg.grammar.category import Category, Conjunct, Functor, featureless, parse_category, spine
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


@functools.lru_cache(maxsize=1 << 12)
def _raisings(category: Category) -> list[Production]:
    r"""`A => T\(T/A)` for each verb-like `T/A` in a `category`, as argument clusters need."""
    found = []
    for functor in spine(category):
        if functor.slash == "/" and "\\" in (inner.slash for inner in spine(functor.result)):
            result = featureless(functor.result)
            raised = Functor(result, "\\", Functor(result, "/", functor.argument))
            found.append(production(raised, (functor.argument,)))
    return [rule for rule in found if rule.parent.atom_count <= MAX_ATOMS]


class _Combinators:
    """The basic combinators and a model's own, which every sentence's `Schema` shares."""

    def __init__(self, inventory: Inventory) -> None:
        rules = inventory.productions[len(inventory.supertags) :]
        self.cost = RARITY * math.log(2 * len(rules) + 2)
        self._units = _BASIC | {rule.unit for rule in rules}
        self._marks_conjuncts = any(isinstance(rule.parent, Conjunct) for rule in rules)
        self.results = functools.lru_cache(1 << 16)(self._results)

    def _results(self, left: str, right: str) -> list[Production]:
        """For two categories, given as text since that is quicker to look up."""
        children, found = (parse_category(left), parse_category(right)), []
        for rule, parent in combine(*children):
            if rule.name in ("conj", "coord"):
                marked = isinstance(parent, Conjunct) or isinstance(children[1], Conjunct)
                if marked == self._marks_conjuncts:
                    found.append(production(parent, children))
            elif (made := production(parent, children)).unit in self._units:
                found.append(made)
        return [rule for rule in found if rule.parent.atom_count <= MAX_ATOMS]


_combinators = functools.lru_cache(maxsize=4)(_Combinators)


class Schema:
    """A model's `Grammar` for one sentence, with the results of the basic combinators and its own.

    New categories and actions are numbered after the model's, as the chart meets them.

    Args:
        inventory: The model's actions.
        own: Their tables.
        given: The categories that came with the sentence.
        sparing: Whether to add rules only where a child is a category that the model lacks.
    """

    def __init__(
        self, inventory: Inventory, own: Grammar, given: Sequence[Category], sparing: bool = False
    ) -> None:
        self._own, self._numbers = own, number_categories(inventory).copy()
        self._combinators = _combinators(inventory)
        self._sparing = sparing
        self._foreign = {c.text for c in given if inventory.shift(c) is None}
        raised = () if sparing else dict.fromkeys(given)
        self._raisings = [rule for category in raised for rule in _raisings(category)]
        self.categories: list[Any] = [None] * (RARE_CATEGORY + 1) + list(self._numbers)
        self.productions, self.rarity = list(inventory.productions), list(rarities(inventory))
        columns = own.kind, own.result, own.head, own.attachment, own.functor
        lists = (column[:-1].tolist() for column in columns)
        self.kind, self.result, self.head, self.attachment, self.functor = lists
        self.unary, self.pair = Lazy(self._unary), Lazy(self._row)
        self.binary: list[list[int]] = [[]]

    def add(self, rule: Production) -> int:
        """Numbers a new action for `rule`."""
        number = self._numbers.setdefault(rule.parent, len(self.categories))
        if number == len(self.categories):
            self.categories.append(rule.parent)
        self.productions.append(rule)
        self.result.append(number)
        self.kind.append(len(rule.children))
        self.head.append(rule.head)
        kind, functor = attachment(rule)
        self.attachment.append(kind)
        self.functor.append(functor)
        self.rarity.append(self._combinators.cost)
        return len(self.productions) - 1

    def _row(self, children: tuple[int, int]) -> int:
        (left, right), own = children, self._own
        texts = self.categories[left].text, self.categories[right].text
        row = (are_own := max(children) < len(own.unary)) and own.pair[children]
        is_spared = self._sparing and are_own and self._foreign.isdisjoint(texts)
        more = [] if is_spared else self._combinators.results(*texts)
        if not (row or more):
            return 0
        self.binary.append(self._actions(own.binary[int(row)].tolist(), more))
        return len(self.binary) - 1

    def _unary(self, child: int) -> list[int]:
        text, own = self.categories[child].text, self._own.unary
        more = sorted({rule for rule in self._raisings if rule.children[0].text == text}, key=str)
        return self._actions(own[child].tolist() if child < len(own) else [], more)

    def _actions(self, known: list[int], more: list[Production]) -> list[int]:
        return [action for action in known if action != NO_ACTION] + list(map(self.add, more))
