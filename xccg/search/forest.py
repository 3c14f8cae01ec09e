"""A lattice read as a packed forest, which holds far more sequences than the beam finished.

If two states have the same future, the actions that followed one may follow the other. So a state
whose successors all fell off the beam still yields a sequence, by borrowing the ending of another.
This is the idea of Huang and Sagae 2010, applied after the search, which it therefore leaves alone.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, UInt32

from xccg.search.lattice import NO_STEP, KBest, Lattice, backtrack, is_live
from xccg.search.system import IMPOSSIBLE, Mergeable


class Paths(NamedTuple):
    """The action sequences that `best_paths` lists, best first.

    Attributes:
        actions: The actions of each sequence, padded with -1 (`NO_STEP`).
        estimate: An estimate of each sequence's score. It assumes that actions borrowed from
            another sequence keep the probabilities that they had there. `retrace` gives the true
            score. An entry that holds no sequence has -1e30 (`IMPOSSIBLE`).

    Examples:
        >>> print(jnp.exp(paths.estimate))
        [0.54 0.36]
    """

    actions: Int[Array, "*k steps"]
    estimate: Float[Array, "*k"]


class _Detours(NamedTuple):
    """For each address, the sequence that starts as that state's does and ends as a listed one."""

    estimate: Float[Array, "*k addresses"]
    identity: UInt32[Array, "*k addresses"]
    """Equal for sequences that mean the same."""
    joins: Int[Array, "*k addresses"]
    """How many actions of the listed sequence it replaces."""


def best_paths(
    system: Mergeable,
    lattice: Lattice,
    k: int,
    wanted: Bool[Array, "steps beam"] | bool = True,
    longest: Int[Array, ""] | int | None = None,
) -> Paths:
    """Lists the best sequences of a lattice's packed forest.

    The forest holds more sequences than the beam search finished, because a state that fell off the
    beam can borrow the ending of another state with the same `future`. The listed sequences all
    differ in their `past`. The list starts with the best sequence that the search itself finished.
    No later entry has a higher estimated score.

    Args:
        system: The transition system, which tells which states are equivalent.
        lattice: The record of a beam search.
        k: How many sequences to list.
        wanted: The finished edges with which a sequence may end. By default, it may end with any.
        longest: The largest number of actions in a sequence. The default is the lattice's number of
            steps.

    Returns:
        The sequences, best first, with estimates of their scores.

    Examples:
        >>> paths = best_paths(MergeableBits(), lattice, k=2)
        >>> print(paths.actions)
        [[1 1]
         [0 1]]
    """
    edges = lattice.edges
    steps, width = edges.parent.shape
    times, addresses = jnp.arange(steps), jnp.arange(steps * width)
    # Here an address is that of an edge, and stands for the state that the edge leads to.
    future, past = (
        jax.vmap(jax.vmap(hashed))(lattice.states)[1:].ravel().astype(jnp.uint32)
        for hashed in (system.future, system.past)
    )
    score, action, finished = edges.score.ravel(), edges.action.ravel(), edges.finished.ravel()
    live = (is_live(edges) & (~edges.finished | wanted)).ravel()
    depth = addresses // width + 1
    nowhere = len(addresses)
    parent = jnp.where(depth > 1, (depth - 2) * width + edges.parent.ravel(), nowhere)
    # States with one future share a group, and so do all finished ones.
    groups = jnp.unique(future, return_inverse=True, size=nowhere)[1]
    group = jnp.where(finished, nowhere, groups)
    numbered = edges._replace(action=addresses.reshape(steps, width))

    def ancestry(address: Array) -> Int[Array, " steps"]:
        step, slot = jnp.divmod(address[None], width)
        return backtrack(numbered, KBest(step, slot, jnp.ones(1, bool)))[0]

    def detours(
        path: Array, actions: Array, estimate: Array, identity: Array, last: Array
    ) -> _Detours:
        """Those that join a sequence within its first `last` actions, which follow `path`."""
        reached = jnp.zeros(nowhere + 1, times.dtype)
        joins = reached.at[group[path]].max(jnp.where(times < last, times + 1, 0))[group]
        joined = path[joins - 1]
        # A state that took the sequence's next action leaves the detour to its successor, whose
        # score is the better guide.
        next_action = jnp.append(jnp.append(actions, NO_STEP)[joins], NO_STEP)
        goes_on = (
            jnp.zeros(nowhere + 1, bool).at[parent].max(live & (action == next_action[parent]))
        )
        fits = depth + jnp.sum(actions != NO_STEP) - joins <= (
            steps if longest is None else longest
        )
        # A start that scored higher must have fared worse later, or it would have won.
        estimates = estimate - jnp.abs(score[joined] - score)
        offered = live & (joins > 0) & ~goes_on[:-1] & fits
        return _Detours(
            jnp.where(offered, estimates, IMPOSSIBLE), identity + past - past[joined], joins
        )

    def take_best(i: Array, carry: tuple[Paths, Array, _Detours]) -> tuple[Paths, Array, _Detours]:
        paths, identities, table = carry
        source, address = at = jnp.divmod(table.estimate.argmax(), nowhere)
        estimate, identity, path = table.estimate[at], table.identity[at], ancestry(address)
        borrowed = jnp.append(paths.actions[source], NO_STEP)
        ending = borrowed[jnp.clip(times - depth[address] + table.joins[at], 0, steps)]
        actions = jnp.where(times < depth[address], action[path], ending)
        actions = jnp.where(estimate > IMPOSSIBLE, actions, NO_STEP)

        own = detours(path, actions, estimate, identity, depth[address] - (i > 0))
        is_listed = (own.identity[:, None] == identities) & (jnp.arange(k) < i)
        own = own._replace(estimate=jnp.where(is_listed.any(axis=1), IMPOSSIBLE, own.estimate))
        table = jax.tree.map(lambda rows, row: rows.at[i].set(row), table, own)
        remaining = jnp.where(table.identity == identity, IMPOSSIBLE, table.estimate)
        paths = jax.tree.map(lambda rows, row: rows.at[i].set(row), paths, Paths(actions, estimate))
        return paths, identities.at[i].set(identity), table._replace(estimate=remaining)

    # The first row offers the finished sequences, until the best one's detours replace them.
    table = _Detours(
        jnp.full((k, nowhere), IMPOSSIBLE).at[0].set(jnp.where(live & finished, score, IMPOSSIBLE)),
        jnp.broadcast_to(past, (k, nowhere)),
        jnp.zeros((k, nowhere), times.dtype),
    )
    paths = Paths(jnp.full((k, steps), NO_STEP, action.dtype), jnp.full(k, IMPOSSIBLE))
    return jax.lax.fori_loop(0, k, take_best, (paths, jnp.zeros(k, jnp.uint32), table))[0]
