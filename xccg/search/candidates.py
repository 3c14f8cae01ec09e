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
    """The numbers of dependencies, or of other scored items, from which F1 is computed.

    Attributes:
        correct: How many of each parse's items are in the gold analysis.
        predicted: How many items each parse has.
        gold: How many items the gold analysis has.

    Examples:
        >>> counts = Counts(jnp.array([2, 4]), predicted=jnp.array([4, 4]), gold=jnp.array(4))
        >>> print(counts.correct / counts.gold)  # The recall of each parse.
        [0.5 1. ]
    """

    correct: Real[Array, " k"]
    predicted: Real[Array, " k"]
    gold: Real[Array, ""]


class Contest(NamedTuple):
    """The gold action sequence and its rivals, at one step of the search or at its end.

    Attributes:
        gold: The score of the gold sequence up to that step.
        rivals: The scores of the other sequences.
        found: Which entries of `rivals` hold a sequence.

    Examples:
        >>> contest = Contest(jnp.array(-3.0), jnp.array([-1.0, 0.0]), jnp.array([True, False]))
        >>> print((contest.rivals - contest.gold).max(where=contest.found, initial=0))
        2.0
    """

    gold: Float[Array, ""]
    rivals: Float[Array, " rivals"]
    found: Bool[Array, " rivals"]


class GoldPath(NamedTuple):
    """How the gold derivation fared in the search.

    Attributes:
        found: Whether the rules and the candidate supertags allow the gold derivation. If they do
            not, its score is 0 and it has no rivals.
        score: Its score, whether or not the search found it.
        survived: Whether it stayed in the beam until it finished.
        violation: Its score and its rivals' scores. If it survived, the rivals are the other
            sequences that the beam finished. If it fell off the beam, the scores come from the
            point at which it was furthest behind the best sequence. That point may be any step
            from the fall onwards, or the end of the search.

    Examples:
        >>> gold = GoldPath(jnp.array(True), jnp.array(-4.0), jnp.array(False), contest)
        >>> print(jnp.where(gold.survived, 0, -gold.score))  # A loss for falling off the beam.
        4.0
    """

    found: Bool[Array, ""]
    score: Float[Array, ""]
    survived: Bool[Array, ""]
    violation: Contest


class Candidates(NamedTuple):
    """The k-best list of one sentence, which is what the function in `xf1.loss` receives.

    The arrays have a fixed length k, so a loss must mask the entries that are not `found`.
    Gradients flow through the scores and the log probabilities.

    Attributes:
        found: Which entries hold a parse.
        scores: The score of each parse, multiplied by `xf1.scale`.
        log_probabilities: The log probability of each action of each parse, and 0 after its last
            action.
        counts: The numbers of correct, predicted and gold dependencies.
        reward: The F1 of each parse. For a parse in fragments, it is multiplied by
            `xf1.fragment_weight`.
        gold: How the gold derivation fared in the search. It is `None` for the built-in loss
            `expected_f1`, which does not need it.

    Examples:
        >>> candidates = Candidates(
        ...     found=jnp.array([True, True, False]),
        ...     scores=jnp.log(jnp.array([0.3, 0.1, 1.0])),
        ...     log_probabilities=jnp.log(jnp.array([[0.6, 0.5], [0.4, 0.25], [1.0, 1.0]])),
        ...     counts=Counts(jnp.array([2, 4, 0]), jnp.array([4, 4, 0]), jnp.array(4)),
        ...     reward=jnp.array([0.5, 1.0, 0.0]),
        ... )
    """

    found: Bool[Array, " k"]
    scores: Float[Array, " k"]
    log_probabilities: Float[Array, "k steps"]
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
