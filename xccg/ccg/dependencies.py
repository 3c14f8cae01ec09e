"""The dependencies of a parser's actions, by the compiled form of `grammar.dependencies`."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from xccg.grammar.category import Category
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import Filled, encode, extract_from_steps, fill_slots
from xccg.grammar.steps import Step
from xccg.kernels import Brief
from xccg.shift_reduce.inventory import Inventory

_compiled = Brief(fill_slots)


def _fill(code: bytes) -> Filled:
    return _compiled(np.frombuffer(code, np.int64))


def dependencies_of(
    inventory: Inventory, actions: Sequence[int], words: Sequence[str], conventions: Conventions
) -> list[Dependency]:
    """Those of the derivation that an `inventory`'s `actions` build over the `words`."""
    return extract_from_steps(inventory.steps(actions), words, conventions, _fill)


def comparer(
    words: Sequence[str], supertags: Sequence[Category], conventions: Conventions
) -> Callable[[Sequence[Step]], frozenset[tuple[int, ...]]]:
    """Makes a function that tells apart derivations of these `words` with these `supertags`.

    Given a derivation's steps, it returns the predicate, slot and argument of each dependency that
    is scored, and an empty tuple. Most are shared between derivations, so each is checked once.
    """

    @functools.cache
    def scored(filled: tuple[int, int, int, int]) -> tuple[int, ...]:
        word, slot, argument, rule = filled
        dependency = Dependency(word, supertags[word], slot, argument, rule)
        return filled[:3] if conventions.is_scored(dependency, words) else ()

    typical = list(map(conventions.typical, words))
    return lambda steps: frozenset(
        [(), *map(scored, _fill(encode(steps, iter(typical), conventions)))]
    )
