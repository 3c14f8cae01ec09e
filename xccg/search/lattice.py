"""The record of a search: a tree of action sequences that share their prefixes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree, Shaped

from xccg.search.system import IMPOSSIBLE, Address, Choice, Critic, Policy

NO_STEP = -1
"""What fills an action sequence after its last action."""


class Edges(NamedTuple):
    """How each slot of the beam was reached from the beam before."""

    parent: Int[Array, "*steps beam"]
    option: Int[Array, "*steps beam"]
    action: Int[Array, "*steps beam"]
    score: Float[Array, "*steps beam"]
    """The log probability of the whole sequence so far."""
    finished: Bool[Array, "*steps beam"]


class Lattice(NamedTuple):
    """Step t makes `choices[t]` in `states[t]`, and follows `edges[t]` to `states[t + 1]`."""

    states: Any
    choices: Choice
    edges: Edges


class KBest(NamedTuple):
    """Where finished sequences end in a lattice, best first."""

    step: Int[Array, " k"]
    slot: Int[Array, " k"]
    found: Bool[Array, " k"]

    def of(self, values: Shaped[Array, "steps beam *rest"]) -> Shaped[Array, "k *rest"]:
        return values[self.step, self.slot]


def take(tree: PyTree, index: Any) -> PyTree:
    return jax.tree.map(lambda leaf: leaf[index], tree)


def start_trail(first: PyTree, steps: int, width: int) -> PyTree:
    """Room for a value at every address of a lattice, filled with the initial one."""
    return jax.tree.map(lambda x: jnp.broadcast_to(x, (steps + 1, width, *x.shape)), first)


def extend_trail(trail: PyTree, step: Int[Array, ""], row: PyTree) -> PyTree:
    """Records the values that `step` led to."""
    put = jax.lax.dynamic_update_index_in_dim
    return jax.tree.map(lambda rows, new: put(rows, new, step + 1, axis=0), trail, row)


def recall_from(trail: PyTree) -> Callable[[Address], PyTree]:
    flat = jax.tree.map(lambda leaf: leaf.reshape(-1, *leaf.shape[2:]), trail)
    return lambda address: take(flat, address)


def is_live(edges: Edges) -> Bool[Array, "steps beam"]:
    """Which edges lead to a state. What was recorded after the last finish means nothing."""
    searched = jnp.cumsum(edges.finished.any(axis=1)[::-1])[::-1] > 0
    return (edges.score > IMPOSSIBLE) & searched[:, None]


def k_best(edges: Edges, k: int, wanted: Bool[Array, "steps beam"] | bool = True) -> KBest:
    """The k most probable finished sequences, among the `wanted` ones."""
    scores = jnp.where(edges.finished & wanted, edges.score, IMPOSSIBLE)
    best, index = jax.lax.top_k(scores.ravel(), min(k, scores.size))
    return KBest(*jnp.divmod(index, scores.shape[1]), found=best > IMPOSSIBLE)


def backtrack(edges: Edges, ends: KBest) -> Int[Array, "k steps"]:
    """The actions of each sequence, padded with `NO_STEP`."""

    def back(slot: Array, inputs: tuple[Array, Edges]) -> tuple[Array, Array]:
        step, row = inputs
        on_path = ends.found & (step <= ends.step)
        return jnp.where(on_path, row.parent[slot], slot), jnp.where(
            on_path, row.action[slot], NO_STEP
        )

    steps = jnp.arange(len(edges.parent))
    return jax.lax.scan(back, ends.slot, (steps, edges), reverse=True)[1].T


def accumulate(
    edges: Edges, values: Shaped[Array, "steps beam *rest"]
) -> Shaped[Array, "steps beam *rest"]:
    """For each edge, the sum of `values` along the sequence that ends with it."""

    def add(sums: Array, inputs: tuple[Array, Array]) -> tuple[Array, Array]:
        parent, row = inputs
        return (sums[parent] + row,) * 2

    return jax.lax.scan(add, jnp.zeros_like(values[0]), (edges.parent, values))[1]


def log_probabilities(policy: Policy, memory: PyTree, choice: Choice) -> Float[Array, " options"]:
    """The softmax over feasible actions only (section 2.3)."""
    logits = jnp.where(choice.feasible, policy.logits(memory, choice), IMPOSSIBLE)
    doubt = policy.doubt(memory, choice) if isinstance(policy, Critic) else 0.0
    return jnp.where(choice.feasible, jax.nn.log_softmax(logits) + doubt, IMPOSSIBLE)


def rescore(policy: Policy, lattice: Lattice, bptt: int = 0) -> Float[Array, "steps beam"]:
    """The log probability of every edge, differentiably.

    A prefix that many sequences share is computed once, which makes the gradient the paper's
    backpropagation through structure. With `bptt`, gradients are cut every so many steps.
    """
    edges = lattice.edges
    steps, width = edges.parent.shape

    def everywhere(function: Callable[..., Any]) -> Callable[..., Any]:
        return jax.vmap(jax.vmap(function))

    def recur(memory: PyTree, inputs: tuple[Array, PyTree, Array]) -> tuple[PyTree, PyTree]:
        step, encoded, parent = inputs
        if bptt:
            cut = step % bptt == 0
            memory = jax.tree.map(lambda m: jnp.where(cut, jax.lax.stop_gradient(m), m), memory)
        memory = jax.vmap(policy.recur)(memory, encoded)
        return (take(memory, parent) if width > 1 else memory), memory

    first = take(start_trail(policy.initial(), 0, width), 0)
    encoded = everywhere(policy.encode)(lattice.choices)
    _, memories = jax.lax.scan(recur, first, (jnp.arange(steps), encoded, edges.parent))
    options = everywhere(lambda m, c: log_probabilities(policy, m, c))(memories, lattice.choices)
    return options[jnp.arange(steps)[:, None], edges.parent, edges.option]
