"""The sentences that the joint design learns from, and which of them each epoch draws."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.joint.config import JointSettings
from xccg.grammar.derivation import Derivation, leaves
from xccg.treebank.augmentation import (
    Stock,
    constructions,
    join_hyphens,
    questions,
    restyled,
    variations,
)

_POOL = 5
"""An epoch draws its made sentences from so many times as many, so that few are repeated."""


class Mixture(NamedTuple):
    """An epoch draws a number from 0 to 1 for each sentence, which picks one form of it or none."""

    examples: list[Example]
    sentence: Int[np.ndarray, " examples"]
    interval: Float[np.ndarray, "examples 2"]
    """The numbers that pick each example."""
    basis: list[Example]
    """Those that give the vocabulary and the grammar: not restyled, varied or silver trees."""

    def draw(self, rng: np.random.Generator) -> Int[np.ndarray, " drawn"]:
        low, high = self.interval.T
        if (high - low == 1).all():  # A run that draws nothing keeps its order of batches.
            return np.arange(len(self.examples))
        numbers = rng.random(self.sentence.max() + 1)[self.sentence]
        return np.flatnonzero((low <= numbers) & (numbers < high))


def _example(derivation: Derivation, name: str = "") -> Example:
    return Example(name, derivation, leaves(derivation), None)


def varied(treebank: Sequence[Example], settings: JointSettings, seed: int) -> list[Example]:
    """The `settings.variations` sentences that are made from the treebank under this seed."""
    if not settings.variations:
        return []
    stock = Stock((example.derivation for example in treebank), seed)
    return list(map(_example, variations(stock, settings.variations)))


def mix(
    treebank: Sequence[Example],
    settings: JointSettings,
    seed: int,
    taught: Sequence[Derivation] = (),
) -> Mixture:
    """`taught` has a teacher's trees, from which restyled and varied sentences are also made."""
    extra = read_examples(settings.extra, "train") if settings.extra else []
    # A stock takes seconds to gather, and is of no use if nothing is to be made.
    wanted = (
        settings.questions or settings.constructions or settings.restyled or settings.variations
    )
    stock = Stock((example.derivation for example in treebank if wanted), seed)

    def pool(
        make: Callable[[Stock, int], Iterable[Derivation]], count: int, times: int
    ) -> list[tuple[Example, float]]:
        return [(_example(tree), 1 / times) for tree in make(stock, times * count)]

    sources = [
        *((example, 1.0) for example in treebank),
        *((example, settings.extra_share) for example in extra),
        *pool(questions, settings.questions, _POOL),
        *pool(constructions, settings.constructions, _POOL),
    ]
    in_basis = len(sources)
    if taught:
        stock = Stock([*stock.sentences, *taught], seed)
    sources += pool(restyled, settings.restyled, _POOL) + pool(variations, settings.variations, 1)
    if settings.silver and not settings.has_labels:
        sources += [(example, 1.0) for example in read_examples(settings.silver, "train")]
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
