"""How sure the parser is of a dependency: the weight of the k-best entries that have it."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from xccg.grammar.coindexation import Dependency

SHARPNESS = 0.3
"""Multiplies the scores before they are renormalised, since the parser is too sure of itself."""
Support = Mapping[tuple, float]


class RatedDependency(Dependency):
    support: Callable[[], Support]
    """Called only when a confidence is asked for, since it needs every entry's dependencies."""

    @property
    def confidence(self) -> float:
        return min(self.support()[self[:4]], 1.0)


def _support(lists: Iterable[Iterable[Dependency]], scores: Sequence[float]) -> Support:
    weights = np.exp(SHARPNESS * (np.array(scores) - max(scores)))
    totals: dict[tuple, float] = Counter()  # type: ignore[assignment]
    for dependencies, weight in zip(lists, (weights / weights.sum()).tolist(), strict=True):
        for dependency in {each[:4] for each in dependencies}:
            totals[dependency] += weight
    return totals


class Rater:
    def __init__(
        self, lists: Callable[[], Iterable[Iterable[Dependency]]], scores: Sequence[float]
    ) -> None:
        self._lists, self._scores = lists, scores

    @functools.cached_property
    def _totals(self) -> Support:
        return _support(self._lists(), self._scores)

    def support(self) -> Support:
        return self._totals

    def rate(self, dependency: Dependency) -> RatedDependency:
        rated = RatedDependency(*dependency)
        rated.support = self.support
        return rated
