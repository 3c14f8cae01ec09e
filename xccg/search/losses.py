"""Objectives over one k-best list. `found` marks the entries that hold a parse."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Real


def f1_score(
    correct: Real[Array, "*k"], predicted: Real[Array, "*k"], gold: Real[Array, ""]
) -> Float[Array, "*k"]:
    """F1 from counts. It is 1 when both sets are empty."""
    total = predicted + gold
    return jnp.where(total > 0, 2 * correct / jnp.maximum(total, 1), 1.0)


def expected_f1(
    scores: Float[Array, " k"], f1: Float[Array, " k"], found: Bool[Array, " k"]
) -> Float[Array, ""]:
    """Mean F1 of a k-best list under its renormalised model distribution (eq. 1 and 2)."""
    return jax.nn.softmax(scores, where=found) @ f1


def diagnose(
    scores: Float[Array, " k"], f1: Float[Array, " k"], found: Bool[Array, " k"]
) -> dict[str, Float[Array, ""]]:
    """How much a list has to teach: eq. 4 vanishes if it is one-hot or all alike in F1."""
    best, worst = f1.max(where=found, initial=0.0), f1.min(where=found, initial=1.0)
    return {
        "oracle_f1": best,
        "entropy": jax.scipy.special.entr(jax.nn.softmax(scores, where=found)).sum(),
        "varied": jnp.float32(best > worst),
        "list_size": jnp.float32(found.sum()),
    }
