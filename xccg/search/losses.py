"""Objectives over one k-best list. `found` marks the entries that hold a parse."""

import inspect
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Real

from xccg.search.candidates import Candidates, Contest

GlobalLoss = Callable[..., Any]
"""Maps one sentence's `Candidates` to its loss, or to that and its metrics."""


def takes_key(loss: GlobalLoss) -> bool:
    """Whether a loss asks for a random key, which it does by an argument named `key`."""
    return "key" in inspect.signature(loss).parameters


def f1_score(
    correct: Real[Array, "*k"],
    predicted: Real[Array, "*k"],
    gold: Real[Array, ""],
    beta: float = 1.0,
) -> Float[Array, "*k"]:
    """Computes F1 from counts of items, such as dependencies.

    Args:
        correct: How many of each parse's items are right.
        predicted: How many items each parse has.
        gold: How many items the gold analysis has.
        beta: How many times as much recall weighs as precision. The default gives F1.

    Returns:
        The F-score of each parse, from 0 to 1. It is 1 if both the parse and the gold analysis have
            no items.

    Examples:
        >>> print(f1_score(*candidates.counts))
        [0.5 1.  0. ]
    """
    total = predicted + beta**2 * gold
    return jnp.where(total > 0, (1 + beta**2) * correct / jnp.where(total > 0, total, 1), gold == 0)


def expected_f1(
    scores: Float[Array, " k"], f1: Float[Array, " k"], found: Bool[Array, " k"]
) -> Float[Array, ""]:
    """Computes the expected F1 of a k-best list (eq. 1 and 2 of Xu, Auli and Clark 2016).

    Args:
        scores: The model's score for each parse. A softmax turns them into probabilities.
        f1: The F1 of each parse, or any other reward.
        found: Which entries hold a parse. The others get no probability.

    Returns:
        The mean of `f1` under those probabilities. Negate it to get a loss.

    Examples:
        >>> print(f"{expected_f1(candidates.scores, candidates.reward, candidates.found):.3f}")
        0.625
    """
    return jax.nn.softmax(scores, where=found) @ f1


def expected_reward(candidates: Candidates) -> Float[Array, ""]:
    """The paper's loss: minus the expected reward, which there is labelled F1."""
    return -expected_f1(candidates.scores, candidates.reward, candidates.found)


def _violation(candidates: Candidates) -> Contest:
    assert candidates.gold is not None, "this loss needs the gold path"
    return candidates.gold.violation


def likelihood(candidates: Candidates) -> Float[Array, ""]:
    """Minus the log probability of the gold sequence, renormalised over itself and its rivals."""
    gold, rivals, found = _violation(candidates)
    return jax.nn.logsumexp(jnp.append(rivals - gold, 0.0), where=jnp.append(found, True))


def margin(candidates: Candidates) -> Float[Array, ""]:
    """By how much the gold sequence fails to lead its best rival by 1."""
    gold, rivals, found = _violation(candidates)
    return (1 + rivals - gold).max(where=found, initial=0.0)


LOSSES: dict[str, GlobalLoss] = {
    "expected_f1": expected_reward,
    "likelihood": likelihood,
    "margin": margin,
}


def dead_end_loss(
    scores: Float[Array, "*k"], finished: Bool[Array, "*k"], whole: Bool[Array, "*k"]
) -> Float[Array, ""]:
    """Minus the log probability that a finished sequence is whole, or 0 if none is."""
    whole &= finished
    among = (mask | ~whole.any() for mask in (finished, whole))
    total, part = (jax.nn.logsumexp(scores, where=mask) for mask in among)
    return total - part


def diagnose(
    scores: Float[Array, " k"], f1: Float[Array, " k"], found: Bool[Array, " k"]
) -> dict[str, Float[Array, ""]]:
    """How much a list has to teach: eq. 4 vanishes if it is one-hot or all alike in F1."""
    best, worst = jnp.max(f1, where=found, initial=0.0), jnp.min(f1, where=found, initial=1.0)
    return {
        "oracle_f1": best,
        "entropy": jax.scipy.special.entr(jax.nn.softmax(scores, where=found)).sum(),
        "varied": jnp.float32(best > worst),
        "list_size": jnp.float32(found.sum()),
    }
