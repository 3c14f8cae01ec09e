"""Whether one system's F1 really differs from another's: the paired bootstrap.

NumPy is imported only when a test is run, so that `xccg --help` and plain scoring start without it.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Matches(Protocol):
    """A sentence's counts of dependencies or of brackets."""

    @property
    def gold(self) -> float: ...
    @property
    def predicted(self) -> float: ...
    @property
    def correct(self) -> float: ...


class Tally(NamedTuple):
    gold: float
    predicted: float
    correct: float


def pooled(seeds: Sequence[Sequence[Matches]]) -> list[Tally]:
    """Each sentence's mean counts over several runs, so that a bootstrap resamples it whole."""
    import numpy as np

    counts = np.array([[(c.gold, c.predicted, c.correct) for c in run] for run in seeds])
    return [Tally(*row) for row in counts.mean(axis=0).tolist()]


class Comparison(NamedTuple):
    """A system's F1 less its baseline's, in points."""

    difference: float
    low: float
    high: float
    """With `low`, the 95% percentile interval of the difference."""
    p_value: float
    """Two-sided, so that it falls under 0.05 as the interval leaves zero."""


INTERVAL = "95% interval {low:+.2f} to {high:+.2f}, p = {p_value:.4f}"
"""How reports print a `Comparison`, after its difference."""


def paired_bootstrap(
    system: Sequence[Matches], baseline: Sequence[Matches], samples: int = 10_000, seed: int = 0
) -> Comparison:
    """Resamples sentences with replacement, the same ones for both systems."""
    import numpy as np

    pairs = list(zip(system, baseline, strict=True))
    if not pairs:
        return Comparison(0.0, 0.0, 0.0, 1.0)
    correct = np.array([[side.correct for side in pair] for pair in pairs], float)
    total = np.array([[side.gold + side.predicted for side in pair] for pair in pairs], float)

    def difference(weights: np.ndarray) -> float:
        ours, theirs = 200 * (weights @ correct) / np.maximum(weights @ total, 1)
        return float(ours - theirs)

    rng, size = np.random.default_rng(seed), len(pairs)
    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(samples))
    differences = np.array([difference(weights) for weights in draws])
    low, high = np.percentile(differences, [2.5, 97.5])
    tail = min(np.sum(differences <= 0), np.sum(differences >= 0))
    p_value = min(1.0, 2 * (int(tail) + 1) / (samples + 1))
    return Comparison(difference(np.ones(size)), float(low), float(high), p_value)
