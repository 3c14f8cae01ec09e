"""Minimum Bayes risk: preferring the parse that agrees most with the rest of its list."""

from collections.abc import Sequence, Set

import numpy as np
from jaxtyping import Float

from xccg.metrics.dependency_scores import analyse, labelled
from xccg.pipeline.decoding import Hypothesis
from xccg.pipeline.design import Design

LIST_SIZE = 16


def expected_agreement(
    items: Sequence[Set[object]], scores: Float[np.ndarray, " k"]
) -> Float[np.ndarray, " k"]:
    """Each parse's expected F1, if the truth is drawn from the list by the softmax of the scores."""
    f1 = [[2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0 for b in items] for a in items]
    weights = np.exp(scores - scores.max())
    return np.array(f1) @ weights / weights.sum()


def by_risk(
    design: Design, words: Sequence[str], found: list[Hypothesis], scale: float
) -> list[Hypothesis]:
    """The list with its least risky parse first. `scale` multiplies the scores."""
    if len(found) < 3:  # Of two, the likelier is the safer.
        return found
    derivations = (design.inventory.replay(h.actions, words, words) for h in found)
    items = [labelled(analyse(derivation, design.conventions)) for derivation in derivations]
    gain = expected_agreement(items, scale * np.array([h.score for h in found]))
    return [found[i] for i in np.argsort(-gain, kind="stable")]
