"""What a global loss sees of one search: the k-best list, and how the gold sequence fared."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Real

from xccg.search.lattice import (
    NO_STEP,
    Edges,
    KBest,
    Lattice,
    accumulate,
    backtrack,
    is_live,
    rescore,
)
from xccg.search.system import IMPOSSIBLE, Policy


class Counts(NamedTuple):
    """Of the items that a parse is scored by, such as dependencies."""

    correct: Real[Array, " k"]
    predicted: Real[Array, " k"]
    gold: Real[Array, ""]


class Contest(NamedTuple):
    """The gold sequence against its rivals, at one step of the search or at its end."""

    gold: Float[Array, ""]
    rivals: Float[Array, " rivals"]
    found: Bool[Array, " rivals"]


class GoldPath(NamedTuple):
    """Where `found` is false there is no gold sequence to follow, and it has no rivals."""

    found: Bool[Array, ""]
    score: Float[Array, ""]
    survived: Bool[Array, ""]
    """Whether it stayed in the beam until it finished."""
    violation: Contest


class Candidates(NamedTuple):
    """A k-best list. Every score has a gradient, and only entries that are `found` hold a parse."""

    found: Bool[Array, " k"]
    scores: Float[Array, " k"]
    log_probabilities: Float[Array, "k steps"]
    """Of each action, and 0 after the last."""
    counts: Counts
    reward: Float[Array, " k"]
    gold: GoldPath | None = None


def along(edges: Edges, ends: KBest, values: Float[Array, "steps beam"]) -> Float[Array, "k steps"]:
    """The values on the edges of each sequence, and 0 after its end."""
    places = backtrack(edges._replace(action=jnp.arange(values.size).reshape(values.shape)), ends)
    return jnp.where(places == NO_STEP, 0.0, values.ravel()[places])


def gold_path(
    policy: Policy,
    followed: Lattice,
    edges: Edges,
    scores: Float[Array, "steps beam"],
    pool: KBest,
    scale: float = 1.0,
) -> GoldPath:
    """Compares the gold sequence, as `follow` gives it, with a search whose edges have `scores`.

    If it survives, its rivals are the k-best list. If it falls off, they are the beam at that step,
    a later one or the list, whichever is furthest ahead of it.
    """
    actions = followed.edges.action[:, 0]
    taken = actions != NO_STEP
    found = taken.any() & jnp.all(followed.edges.score > IMPOSSIBLE)
    prefixes = scale * jnp.cumsum(jnp.where(taken & found, rescore(policy, followed)[:, 0], 0.0))

    live = is_live(edges)
    is_gold = live & (accumulate(edges, jnp.int32(edges.action != actions[:, None])) == 0)
    fallen = taken & live.any(axis=1) & ~is_gold.any(axis=1)
    listed = pool.found & ~pool.of(is_gold)

    leads = scores.max(axis=1, where=live, initial=IMPOSSIBLE) - prefixes
    final_lead = pool.of(scores).max(where=listed, initial=IMPOSSIBLE) - prefixes[-1]
    step = jnp.argmax(jnp.where(fallen, leads, IMPOSSIBLE))
    midway = fallen.any() & (leads[step] > final_lead)
    violation = Contest(
        gold=jnp.where(midway, prefixes[step], prefixes[-1]),
        rivals=jnp.concatenate([scores[step], pool.of(scores)]),
        found=found & jnp.concatenate([live[step] & midway, listed & ~midway]),
    )
    return GoldPath(found, prefixes[-1], found & ~fallen.any(), violation)
