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


class Variables(NamedTuple):
    """The head variables of a subtree. Their ids are below the number of positions."""

    at: Int[Array, " positions"]
    heads: Int[Array, " positions"]
    waiting: Int[Array, " positions"]
    gold_slot: Int[Array, " gold"]
    """The variable that each gold dependency waits on, or `NOWHERE`."""
    gold_argument: Int[Array, " gold"]
    """The variable that each gold dependency's argument heads, or `NOWHERE`."""


def shift(entry: Entries, word: Array, action: Array, gold: Gold) -> Variables:
    is_predicate = (gold.predicate == word) & (gold.action == action)
    return Variables(
        at=entry.at,
        heads=jnp.int32(jnp.arange(len(entry.at)) == OWN),
        waiting=entry.waiting,
        gold_slot=jnp.where(is_predicate, entry.slot_variable[gold.slot], NOWHERE),
        gold_argument=jnp.where(gold.argument == word, OWN, NOWHERE),
    )


def reduce(link: Links, left: Variables, right: Variables) -> tuple[Variables, Int[Array, " 2"]]:
    """The parent's variables, and the numbers of correct and of all dependencies filled."""
    size = len(left.at)
    # One space of ids: the left child's, the right child's, fresh ones, and `NOWHERE` at the end.
    at = jnp.concatenate([left.at, right.at + size, jnp.arange(2 * size, 3 * size)])

    def unite(i: Array, group: Array) -> Array:
        kept, merged = group[at[link.pairs[i]]]
        return jnp.where(group == merged, kept, group)

    apart = jnp.append(jnp.arange(3 * size), NOWHERE)
    group = jax.lax.fori_loop(0, link.pair_count, unite, apart)

    def total(a: Array, b: Array) -> Array:
        return jnp.zeros_like(group).at[group[: 2 * size]].add(jnp.concatenate([a, b]))

    def locate(a: Array, b: Array) -> Array:
        return group[jnp.where(b == NOWHERE, a, b + size)]

    heads, waiting = total(left.heads, right.heads), total(left.waiting, right.waiting)
    slot = locate(left.gold_slot, right.gold_slot)
    argument = locate(left.gold_argument, right.gold_argument)
    filled = jnp.stack([jnp.sum((slot == argument) & (slot != NOWHERE)), heads @ waiting])

    # Each group that the parent keeps is named after one of the positions that hold it.
    kept = group[at[link.sources]]
    name = jnp.full_like(group, NOWHERE).at[kept].max(jnp.arange(size))
    is_name = name[kept] == jnp.arange(size)
    parent = Variables(
        at=name[kept],
        heads=is_name * heads[kept],
        waiting=is_name * (heads[kept] == 0) * waiting[kept],
        gold_slot=jnp.where(heads[slot] == 0, name[slot], NOWHERE),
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
    empty = Variables(none, none, none, nowhere, nowhere)

    def scan_step(trail: Variables, step: Array) -> tuple[Variables, Array]:
        recall = recall_from(trail)

        def act(parent: Array, action: Array) -> tuple[Variables, Array]:
            state: State = take(lattice.states, (step, parent))
            kind = system.tables.kind[action]
            # The initial state has no variables, so it stands in for a missing child.
            top = step * width + parent
            left = recall(jnp.where(kind == Kind.REDUCE, state.below, top))
            right = recall(jnp.where(kind == Kind.REDUCE, top, 0))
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
