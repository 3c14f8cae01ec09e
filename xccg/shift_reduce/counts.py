"""Dependency counts on the device, for every sequence of a lattice at once.

F1 needs only how many dependencies a parse has and how many are gold. So a subtree keeps, for
each head variable, how many words head it and how many dependencies wait on it, and for each gold
dependency, which variables its two ends have reached. `grammar.dependencies` is the definition.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int

from xccg.grammar.coindexation import OWN
from xccg.search.lattice import Lattice, accumulate, extend_trail, recall_from, start_trail, take
from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.links import NOWHERE, Entries, Gold, Links, LinkTables
from xccg.shift_reduce.state import ShiftReduce, State

_HEAD = 1 << 16


class Variables(NamedTuple):
    """The head variables of a subtree. Their ids are below the number of positions."""

    at: Int[Array, " positions"]
    tally: Int[Array, " positions"]
    """`_HEAD` for each word that heads the variable, and 1 for each dependency that waits on it."""
    gold_slot: Int[Array, " gold"]
    """The variable that each gold dependency waits on, or `NOWHERE`."""
    gold_argument: Int[Array, " gold"]
    """The variable that each gold dependency's argument heads, or `NOWHERE`."""


def shift(entry: Entries, word: Array, action: Array, gold: Gold) -> Variables:
    is_predicate = (gold.predicate == word) & (gold.action == action)
    return Variables(
        at=entry.at,
        tally=_HEAD * (jnp.arange(len(entry.at)) == OWN) + entry.waiting,
        gold_slot=jnp.where(is_predicate, entry.slot_variable[gold.slot], NOWHERE),
        gold_argument=jnp.where(gold.argument == word, OWN, NOWHERE),
    )


def reduce(link: Links, left: Variables, right: Variables) -> tuple[Variables, Int[Array, " 2"]]:
    """The parent's variables, and the numbers of correct and of all dependencies filled."""
    size = len(left.at)
    # One space of ids: the left child's, the right child's, and fresh ones.
    at = jnp.concatenate([left.at, right.at + size, jnp.arange(2 * size, 3 * size)])

    def joined(a: Array, b: Array) -> Array:
        return jnp.where(b == NOWHERE, a, b + size)

    def unite(i: Array, ids: list[Array]) -> list[Array]:
        kept, merged = ids[0][i]
        return [jnp.where(own == merged, kept, own) for own in ids]

    # Renaming every id at each union takes less time than looking each up afterwards.
    ends = joined(left.gold_slot, right.gold_slot), joined(left.gold_argument, right.gold_argument)
    ids = [at[link.pairs], jnp.arange(2 * size), at[link.sources], *ends]
    _, own, kept, slot, argument = jax.lax.fori_loop(0, link.pair_count, unite, ids)

    # `NOWHERE` indexes the spare entry at the end of these tables.
    tally = (
        jnp.zeros(3 * size + 1, jnp.int32).at[own].add(jnp.concatenate([left.tally, right.tally]))
    )
    heads, waiting = tally // _HEAD, tally & (_HEAD - 1)
    filled = jnp.stack([jnp.sum((slot == argument) & (slot != NOWHERE)), heads @ waiting])

    # Each group that the parent keeps is named after one of the positions that hold it.
    name = jnp.full_like(tally, NOWHERE).at[kept].max(jnp.arange(size))
    parent = Variables(
        at=name[kept],
        tally=(name[kept] == jnp.arange(size)) * jnp.where(heads, _HEAD * heads, waiting)[kept],
        gold_slot=jnp.where(heads == 0, name, NOWHERE)[slot],
        gold_argument=name[argument],
    )
    return parent, filled


def count_dependencies(
    system: ShiftReduce,
    tables: LinkTables,
    kinds: Int[Array | np.ndarray, " words"],
    gold: Gold,
    lattice: Lattice,
) -> tuple[Int[Array, "steps beam"], Int[Array, "steps beam"]]:
    """The correct and the predicted dependencies of the sequence that ends with each edge."""
    steps, width = lattice.edges.parent.shape
    none, nowhere = jnp.zeros_like(tables.entries.at[0]), jnp.full_like(gold.slot, NOWHERE)
    empty = Variables(none, none, nowhere, nowhere)

    def scan_step(trail: Variables, step: Array) -> tuple[Variables, Array]:
        recall = recall_from(trail)

        def act(parent: Array, action: Array) -> tuple[Variables, Array]:
            state: State = take(lattice.states, (step, parent))
            kind = system.tables.kind[action]
            # The initial state has no variables, so it stands in for a missing child.
            top = step * width + parent
            left = recall(jnp.where(kind == Kind.REDUCE, state.below, top))
            right = recall(jnp.where(kind == Kind.REDUCE, top, 0))
            # Without the barrier, XLA looks each number up again wherever it is used.
            left, right = jax.lax.optimization_barrier((left, right))
            reduced, filled = reduce(take(tables.links, action), left, right)

            entry = tables.rows[jnp.asarray(kinds)[state.queue], action]
            shifted = shift(take(tables.entries, entry), state.queue, action, gold)
            is_shift = kind == Kind.SHIFT
            return jax.tree.map(lambda a, b: jnp.where(is_shift, a, b), shifted, reduced), filled

        row, filled = jax.vmap(act)(lattice.edges.parent[step], lattice.edges.action[step])
        return extend_trail(trail, step, row), filled

    _, filled = jax.lax.scan(scan_step, start_trail(empty, steps, width), jnp.arange(steps))
    totals = accumulate(lattice.edges, filled)
    return totals[..., 0], totals[..., 1]
