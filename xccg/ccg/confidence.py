"""The probability that a dependency is right, from a logistic regression that is fitted on dev."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Float

from xccg.ccg.evidence import SIGNS, Evidence
from xccg.grammar.coindexation import Dependency
from xccg.workspace import storage
from xccg.workspace.models import BUNDLED_MODELS

FILE, FORMAT = "confidence.json", 1
_CROSSED = 2
"""So many of the first `SIGNS` also multiply each of the others."""
_PAIRS = [(i, j) for i in range(_CROSSED) for j in range(i, len(SIGNS))]
TERMS = ("constant", *SIGNS, *(f"{SIGNS[i]} * {SIGNS[j]}" for i, j in _PAIRS))
_LEFT, _RIGHT = 1 + np.array([*((-1, i) for i in range(-1, len(SIGNS))), *_PAIRS]).T
"""The two factors of each term, as places among the number 1 and then the signs."""
_FIRMNESS = 20.0
"""How firmly a weight keeps to its default. It matters only if dev is small."""
_NEWTON_STEPS = 50


class RatedDependency(Dependency):
    r"""A dependency of a parse: one word fills an argument slot in another word's category.

    Attributes:
        predicate (int): The position in `tokens` of the word that takes the argument.
        category (Category): The lexical category of that word.
        slot (int): Which argument of the category is filled, counting from 1 at the innermost. In
            `(S\NP)/NP`, the subject is slot 1 and the object is slot 2.
        argument (int): The position in `tokens` of the word that fills the slot.
        confidence: The probability that the dependency is right, with its category and slot.

    Examples:
        >>> for d in parse.dependencies:
        ...     print(parse.tokens[d.predicate], d.category, d.slot, parse.tokens[d.argument])
        Every NP[nb]/N 1 owl
        hunts S[dcl]\NP 1 owl
    """

    rater: "Rater"
    place: int

    @property
    def confidence(self) -> float:
        return self.rater.ratings.dependencies[self.place]


class Ratings(NamedTuple):
    parse: float
    dependencies: Sequence[float]


class Rater:
    """Holds the `Ratings` of one parse for its dependencies, and makes them only once."""

    def __init__(self, rate: Callable[[], Ratings]) -> None:
        self._rate = rate

    @functools.cached_property
    def ratings(self) -> Ratings:
        return self._rate()

    def __getstate__(self) -> dict[str, Ratings]:
        return {"ratings": self.ratings}

    def rated(self, place: int, dependency: Dependency) -> RatedDependency:
        """The `dependency` at this `place` among the parse's."""
        rated = RatedDependency(*dependency)
        rated.rater, rated.place = self, place
        return rated


class Judged(NamedTuple):
    """A parse of a dev sentence."""

    dependencies: Sequence[Dependency]
    signs: Float[np.ndarray, "dependencies signs"]
    cuts: int
    """One less than its number of fragments."""
    gold: set[tuple]
    """The right dependencies, without their rules."""


def _terms(signs: Float[np.ndarray, "n signs"]) -> Float[np.ndarray, "n terms"]:
    factors = np.concatenate([np.ones((len(signs), 1)), signs], axis=1)
    return factors.take(_LEFT, axis=1) * factors.take(_RIGHT, axis=1)


def _sigmoid(logits: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def _slot(dependency: Dependency) -> str:
    return f"{dependency.category.text} {dependency.slot}"


class Calibration(NamedTuple):
    """Turns the signs of a parse's dependencies into confidences."""

    weights: Float[np.ndarray, " terms"]
    slots: Mapping[str, float]
    """What each slot of each category adds to the log odds."""
    missing: Sequence[float]
    """How many more dependencies the right parse has: for each doubted one, and for each cut."""

    def probabilities(
        self, dependencies: Sequence[Dependency], signs: Float[np.ndarray, "dependencies signs"]
    ) -> Float[np.ndarray, " dependencies"]:
        """The probability that each of the `dependencies` is right, given its `signs`."""
        biases = [self.slots.get(_slot(each), 0.0) for each in dependencies]
        return _sigmoid(_terms(signs) @ self.weights + biases)

    def rate(
        self, evidence: Evidence, dependencies: Sequence[Dependency], words: int, cuts: int
    ) -> Ratings:
        """The confidences of a parse.

        Args:
            evidence: What the search knew of it.
            dependencies: All of its dependencies.
            words: The length of the sentence.
            cuts: One less than its number of fragments.
        """
        if not dependencies:  # Its F1 is 1 if the right parse has none either, and else 0.
            return Ratings(0.0 if cuts else float(evidence.probabilities(words).prod()), [])
        probabilities = self.probabilities(dependencies, evidence.signs(dependencies, words))
        predicted, correct = len(probabilities), float(probabilities.sum())
        gold = predicted + self.missing[0] * (predicted - correct) + self.missing[1] * cuts
        return Ratings(2 * correct / (predicted + max(gold, correct)), probabilities.tolist())

    def fitted(self, parses: Iterable[Judged]) -> Self:
        """The calibration that suits these `parses` best, while it keeps close to this one."""
        if not (parses := [parse for parse in parses if parse.dependencies]):
            return self
        dependencies = [each for parse in parses for each in parse.dependencies]
        right = np.array([each[:4] in p.gold for p in parses for each in p.dependencies])
        terms = _terms(signs := np.concatenate([parse.signs for parse in parses]))
        weights, firmness = self.weights, _FIRMNESS * np.eye(len(TERMS))
        for _ in range(_NEWTON_STEPS):
            said = _sigmoid(terms @ weights)
            gradient = terms.T @ (right - said) - firmness @ (weights - self.weights)
            # The floor keeps a step short where the last one was far too sure.
            curvature = terms.T * np.maximum(said * (1 - said), abs(right - said) / 4) @ terms
            weights = weights + np.linalg.solve(curvature + firmness, gradient)

        sums: dict[str, np.ndarray] = defaultdict(lambda: np.array([0, _FIRMNESS]))
        for each, is_right, p in zip(dependencies, right, _sigmoid(terms @ weights), strict=True):
            sums[_slot(each)] += is_right - p, p * (1 - p)
        slots = {
            slot: round(float(error / variance), 3) for slot, (error, variance) in sums.items()
        }
        new = self._replace(weights=weights, slots=slots)

        sizes = np.array([len(parse.dependencies) for parse in parses])
        doubts = np.add.reduceat(1 - new.probabilities(dependencies, signs), sizes.cumsum() - sizes)
        causes = np.array([doubts, [parse.cuts for parse in parses]])
        excess = np.array([len(parse.gold) for parse in parses]) - sizes
        missing = np.linalg.solve(causes @ causes.T + np.eye(2), causes @ excess + self.missing)
        return new._replace(missing=missing.tolist())

    def save(self, directory: Path) -> None:
        """Writes it into a model's `directory`."""
        weights = dict(zip(TERMS, self.weights.tolist(), strict=True))
        record = {"format": FORMAT, **self._asdict(), "weights": weights}
        storage.write_json(directory / FILE, record)


def read_calibration(directory: Path) -> Calibration | None:
    """That of the model in this `directory`, or None if it has none."""
    if not (path := directory / FILE).exists():
        return None
    record = storage.read_json(path, FORMAT)
    with storage.reading(path):
        weights = np.array([record["weights"][term] for term in TERMS], float)
        slots = {slot: float(bias) for slot, bias in record["slots"].items()}
        doubted, cut = map(float, record["missing"])
        return Calibration(weights, slots, [doubted, cut])


@functools.cache
def default_calibration() -> Calibration:
    """For a model that has none of its own: the default model's, less what names its categories."""
    calibration = read_calibration(BUNDLED_MODELS / "ccg")
    assert calibration
    return calibration._replace(slots={})
