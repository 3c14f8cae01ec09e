"""The sentences that the joint design learns from, and which of them each epoch draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.joint.config import JointSettings
from xccg.grammar.derivation import Derivation, leaves
from xccg.treebank.augmentation import constructions, join_hyphens, questions
from xccg.treebank.variations import variations

_POOL = 5
"""Questions and constructions are drawn from so many times as many, so that few are repeated."""


class Mixture(NamedTuple):
    """An epoch draws a number from 0 to 1 for each sentence, which picks one form of it or none."""

    examples: list[Example]
    sentence: Int[np.ndarray, " examples"]
    interval: Float[np.ndarray, "examples 2"]
    """The numbers that pick each example."""
    basis: list[Example]
    """Those that give the vocabulary and the grammar: all but variations and silver trees."""

    def draw(self, rng: np.random.Generator) -> Int[np.ndarray, " drawn"]:
        low, high = self.interval.T
        if (high - low == 1).all():  # A run that draws nothing keeps its order of batches.
            return np.arange(len(self.examples))
        numbers = rng.random(self.sentence.max() + 1)[self.sentence]
        return np.flatnonzero((low <= numbers) & (numbers < high))


def _example(derivation: Derivation, name: str = "") -> Example:
    return Example(name, derivation, leaves(derivation), None)


def varied(treebank: Sequence[Example], settings: JointSettings, seed: int) -> list[Example]:
    trees = (example.derivation for example in treebank)
    return list(map(_example, variations(trees, settings.variations, seed)))


def mix(treebank: Sequence[Example], settings: JointSettings, seed: int) -> Mixture:
    extra = read_examples(settings.extra, "train") if settings.extra else []
    has_trees = settings.silver and not settings.has_labels
    silver = read_examples(settings.silver, "train") if has_trees else []
    trees = [example.derivation for example in treebank]
    makers = (questions, settings.questions), (constructions, settings.constructions)
    pool = [made for make, count in makers if count for made in make(trees, _POOL * count, seed)]
    sources = [
        *((example, 1.0) for example in treebank),
        *((example, settings.extra_share) for example in extra),
        *((_example(tree), 1 / _POOL) for tree in pool),
    ]
    in_basis = len(sources)
    sources += [(example, 1.0) for example in (*varied(treebank, settings, seed), *silver)]
    forms: list[tuple[Example, int, tuple[float, float]]] = []
    for number, (example, share) in enumerate(sources):
        joined = join_hyphens(example.derivation) if settings.joined_hyphens else example.derivation
        cut = 0.0 if joined is example.derivation else share * settings.joined_hyphens
        forms.append((example, number, (cut, share)))
        if cut:
            forms.append((_example(joined, example.id), number, (0.0, cut)))
    examples, numbers, intervals = zip(*forms, strict=True)
    sentence = np.array(numbers)
    basis = list(examples[: np.searchsorted(sentence, in_basis)])
    return Mixture(list(examples), sentence, np.array(intervals), basis)
