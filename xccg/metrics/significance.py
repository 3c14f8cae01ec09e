"""Whether one system's F1 really differs from another's: a test over sentences and seeds.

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


def compare(
    system: Sequence[Sequence[Matches]],
    baseline: Sequence[Sequence[Matches]],
    samples: int = 10_000,
    seed: int = 0,
) -> Comparison:
    """The difference in mean F1, with the doubt that both the sentences and the seeds leave.

    Each draw resamples the sentences, the same ones for every run, and adds the standard error
    over seeds times a draw from Student's t, as in the Behrens-Fisher test. Resampling the seeds
    instead would find any two or three that happen to agree in sign certain.

    Args:
        system: For each of its runs, the counts of each sentence.
        baseline: Likewise. With as many runs as `system`, the two are paired in order. A side
            with one run is taken as a fixed parser, which has no variance over seeds.
        samples: The number of draws.
        seed: Of the draws.
    """
    import numpy as np

    sentences = list(zip(*system, *baseline, strict=True))
    if not sentences:
        return Comparison(0.0, 0.0, 0.0, 1.0)
    correct = np.array([[run.correct for run in runs] for runs in sentences], float)
    total = np.array([[run.gold + run.predicted for run in runs] for runs in sentences], float)

    def f1(weights: np.ndarray) -> np.ndarray:
        return 200 * (weights @ correct) / np.maximum(weights @ total, 1)

    rng, size = np.random.default_rng(seed), len(sentences)
    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(samples))
    ours, theirs = np.hsplit(np.array([f1(weights) for weights in draws]), [len(system)])
    differences = ours.mean(axis=1) - theirs.mean(axis=1)

    ours, theirs = np.split(f1(np.ones(size)), [len(system)])
    for scores in [ours - theirs] if len(ours) == len(theirs) else [ours, theirs]:
        if (runs := len(scores)) > 1:
            differences += scores.std(ddof=1) / np.sqrt(runs) * rng.standard_t(runs - 1, samples)

    low, high = np.percentile(differences, [2.5, 97.5])
    tail = min(np.sum(differences <= 0), np.sum(differences >= 0))
    p_value = min(1.0, 2 * (int(tail) + 1) / (samples + 1))
    return Comparison(float(ours.mean() - theirs.mean()), float(low), float(high), p_value)


def paired_bootstrap(
    system: Sequence[Matches], baseline: Sequence[Matches], samples: int = 10_000, seed: int = 0
) -> Comparison:
    """`compare` for one run of each system, where only the sentences are in doubt."""
    return compare([system], [baseline], samples, seed)
