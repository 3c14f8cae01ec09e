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
    """For each step and each slot of the beam, how the slot's state was reached.

    Attributes:
        parent: The slot of the previous beam that it came from.
        option: Which option of the parent's `Choice` was taken.
        action: The id of that option's action.
        score: The log probability of the sequence so far.
        finished: Whether the action ended the sequence.

    Examples:
        >>> print(jnp.exp(lattice.edges.score))
        [[0.6  0.4 ]
         [0.54 0.36]]
    """

    parent: Int[Array, "*steps beam"]
    option: Int[Array, "*steps beam"]
    action: Int[Array, "*steps beam"]
    score: Float[Array, "*steps beam"]
    finished: Bool[Array, "*steps beam"]


class Lattice(NamedTuple):
    """The record of a search, which is a tree of action sequences that share their prefixes.

    Every array has a row for each step, and a column for each slot of the beam.

    Attributes:
        states: The states before each step. One more row holds the states after the last step.
        choices: What those states offered at each step.
        edges: The actions that were taken, which lead from `states[t]` to `states[t + 1]`.

    Examples:
        >>> print(lattice.states)
        [[1 1]
         [3 2]
         [7 5]]
    """

    states: Any
    choices: Choice
    edges: Edges


class KBest(NamedTuple):
    """A k-best list, given as the places in a lattice where its sequences end.

    Attributes:
        step: The step at which each sequence ends.
        slot: The slot of the beam in which it ends.
        found: Which entries hold a sequence. Mask the others.

    Examples:
        >>> print(best.step[best.found], best.slot[best.found])
        [1 1] [0 1]
    """

    step: Int[Array, " k"]
    slot: Int[Array, " k"]
    found: Bool[Array, " k"]

    def of(self, values: Shaped[Array, "steps beam *rest"]) -> Shaped[Array, "k *rest"]:
        """Picks out a value for each sequence of the list.

        Args:
            values: A value for each edge of the lattice.

        Returns:
            The value at the last edge of each sequence.

        Examples:
            >>> print(best.of(lattice.edges.action)[best.found])
            [1 1]
        """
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
    """Finds the most probable finished sequences of a lattice.

    Args:
        edges: The lattice's edges.
        k: How many sequences to list.
        wanted: The edges with which a listed sequence may end. By default, it may end with any.

    Returns:
        The places in the lattice where those sequences end, best first.

    Examples:
        >>> best = k_best(lattice.edges, 3)
        >>> print(best.found)  # A beam of 2 finished only two sequences.
        [ True  True False]
    """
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
    """Sums values along the action sequences of a lattice.

    Args:
        edges: The lattice's edges.
        values: A value for each edge.

    Returns:
        For each edge, the sum of the values along the sequence that ends with that edge.

    Examples:
        >>> ones = accumulate(lattice.edges, lattice.edges.action)
        >>> print(best.of(ones)[best.found])  # The sequences are 1 1 and 0 1.
        [2 1]
    """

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
    """Scores every action of a lattice again, so that the scores can be differentiated.

    A prefix that several sequences share is computed once, so the gradient is the paper's
    backpropagation through structure.

    Args:
        policy: The network that scores the actions.
        lattice: The record of a search.
        bptt: Gradients are cut after every `bptt` steps. With 0, they are never cut.

    Returns:
        The log probability of each edge's action. `accumulate` sums them into the scores of
            sequences.

    Examples:
        >>> print(jnp.exp(rescore(Biased(), lattice)))
        [[0.6 0.4]
         [0.9 0.9]]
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
