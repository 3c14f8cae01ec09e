"""Fixed-width beam search, sampling, and following given sequences.

Each function is for one input. Batch it with `vmap`.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from xccg.search.lattice import (
    NO_STEP,
    Edges,
    Lattice,
    extend_trail,
    log_probabilities,
    recall_from,
    start_trail,
    take,
)
from xccg.search.system import IMPOSSIBLE, Choice, Mergeable, Policy, System

Bonus = Callable[[Choice], Float[Array, " options"]]
Mask = Callable[[PyTree, Choice, Callable], Float[Array, " options"]]


class Beam(NamedTuple):
    states: PyTree
    memory: PyTree
    score: Float[Array, " beam"]
    """`IMPOSSIBLE` in a slot that is empty or has finished."""
    handicap: Float[Array, " beam"]
    """Counts against its successors when they compete, but is no part of their scores."""


def _merge(
    system: Mergeable, states: PyTree, score: Float[Array, " beam"]
) -> tuple[Float[Array, " beam"], Float[Array, " beam"]]:
    """The scores without those of repeats, and the handicaps."""
    future, past = jax.vmap(system.future)(states), jax.vmap(system.past)(states)
    ahead = (score > score[:, None]) | (
        (score == score[:, None]) & jnp.tri(len(score), k=-1, dtype=bool)
    )
    rivals = ahead & (future == future[:, None])
    is_repeat = (rivals & (past == past[:, None])).any(axis=1)
    return jnp.where(is_repeat, IMPOSSIBLE, score), system.crowding * (rivals & ~is_repeat).sum(
        axis=1
    )


def _unroll(
    system: System,
    policy: Policy,
    first_scores: Float[Array, " beam"],
    select: Callable[[Array, Beam, Choice, Array], tuple[Array, Array, Array]],
    batch_axis: str | None,
    bonus: Bonus | None = None,
    mask: Mask | None = None,
    merge: bool = False,
) -> Lattice:
    """Runs every step, from the initial state in each slot.

    `select` is given the step, the beam, its choices and the score of every successor. It returns
    the parent, the option and the score of those that make the next beam.
    """
    width = len(first_scores)

    def advance(beam: Beam, trail: PyTree, step: Array) -> tuple[Beam, Choice, Edges]:
        recall = recall_from(trail)
        choices = jax.vmap(lambda state: system.choice(state, recall))(beam.states)
        memory = jax.vmap(policy.recur)(beam.memory, jax.vmap(policy.encode)(choices))
        options = jax.vmap(lambda m, c: log_probabilities(policy, m, c))(memory, choices)
        if bonus is not None:
            options += jax.vmap(bonus)(choices)
        if mask is not None:
            options += jax.vmap(lambda state, c: mask(state, c, recall))(beam.states, choices)

        successors = jnp.maximum(beam.score[:, None] + options, IMPOSSIBLE)
        parent, option, score = select(step, beam, choices, successors)
        action, handicap = choices.actions[parent, option], beam.handicap

        states = jax.vmap(functools.partial(system.step, recall=recall))(
            take(beam.states, parent), step * width + parent, action
        )
        if merge and isinstance(system, Mergeable) and width > 1:
            score, handicap = _merge(system, states, score)
        finished = jax.vmap(system.is_final)(states) & (score > IMPOSSIBLE)
        beam = Beam(states, take(memory, parent), jnp.where(finished, IMPOSSIBLE, score), handicap)
        return beam, choices, Edges(parent, option, action, score, finished)

    def skip(beam: Beam, trail: PyTree, step: Array) -> tuple[Beam, Choice, Edges]:
        _, choices, edges = jax.tree.map(jnp.zeros_like, jax.eval_shape(advance, beam, trail, step))
        return beam, choices, edges

    def scan_step(carry: tuple[Beam, PyTree], step: Array) -> tuple[tuple, tuple[Choice, Edges]]:
        beam, trail = carry
        best = beam.score.max()
        if batch_axis is not None:
            best = jax.lax.pmax(best, batch_axis)
        beam, choices, edges = jax.lax.cond(best > IMPOSSIBLE, advance, skip, beam, trail, step)
        return (beam, extend_trail(trail, step, beam.states)), (choices, edges)

    trail = start_trail(system.initial(), system.max_steps, width)
    first = Beam(
        states=take(trail, 0),
        memory=take(start_trail(policy.initial(), 0, width), 0),
        score=first_scores,
        handicap=jnp.zeros(width),
    )
    (_, trail), recorded = jax.lax.scan(scan_step, (first, trail), jnp.arange(system.max_steps))
    return Lattice(trail, *recorded)


def beam_search(
    system: System,
    policy: Policy,
    width: int,
    batch_axis: str | None = None,
    bonus: Bonus | None = None,
    mask: Mask | None = None,
    merge: bool = True,
) -> Lattice:
    """Runs a beam search over one input. Use `jax.vmap` to search a batch.

    Each step keeps the best successors of the states in the beam. A sequence that finishes takes a
    place in the beam like any other, and then leaves its slot empty.

    Args:
        system: The transition system for the input.
        policy: The network that scores the actions.
        width: How many successors to keep at each step.
        batch_axis: The `axis_name` of an enclosing `vmap`. If it is given, the search skips the
            steps after every input of the batch has finished.
        bonus: A function from a `Choice` to a number for each option, which is added to the
            option's log probability.
        mask: A function like `bonus`, but with the arguments `(state, choice, recall)`.
        merge: Whether to merge the equivalent states of a `Mergeable` system.

    Returns:
        The record of the search. `k_best` finds the best finished sequences in it.

    Examples:
        >>> lattice = beam_search(Bits(), Biased(), width=2)
        >>> print(lattice.edges.action)  # A row for each step, and a column for each slot.
        [[1 0]
         [1 1]]
    """

    def best(step: Array, beam: Beam, choices: Choice, successors: Array) -> tuple:
        _, index = jax.lax.top_k((successors - beam.handicap[:, None]).ravel(), width)
        return *jnp.divmod(index, successors.shape[1]), successors.ravel()[index]

    first_scores = jnp.where(jnp.arange(width) == 0, 0.0, IMPOSSIBLE)
    return _unroll(system, policy, first_scores, best, batch_axis, bonus, mask, merge)


def sample(
    system: System,
    policy: Policy,
    count: int,
    key: PRNGKeyArray,
    batch_axis: str | None = None,
    temperature: float = 1.0,
) -> Lattice:
    """Draws action sequences from a policy, independently and one action at a time.

    Args:
        system: The transition system for the input.
        policy: The network that scores the actions.
        count: How many sequences to draw. Some may be the same.
        key: The JAX random key that decides the draws.
        batch_axis: As for `beam_search`.
        temperature: Divides the log probabilities for drawing. The lattice keeps the true scores.

    Returns:
        A lattice in which each sequence has one slot to itself.

    Examples:
        >>> drawn = sample(Bits(), Biased(), count=5, key=jax.random.key(0))
        >>> drawn.edges.action.shape
        (2, 5)
    """
    slots = jnp.arange(count)

    def draw(step: Array, beam: Beam, choices: Choice, successors: Array) -> tuple:
        option = jax.random.categorical(jax.random.fold_in(key, step), successors / temperature)
        return slots, option, successors[slots, option]

    return _unroll(system, policy, jnp.zeros(count), draw, batch_axis)


def retrace(
    system: System,
    policy: Policy,
    actions: Int[Array, "k steps"],
    batch_axis: str | None = None,
    mask: Mask | None = None,
) -> Lattice:
    """Scores given action sequences, such as those from `best_paths`.

    Args:
        system: The transition system for the input.
        policy: The network that scores the actions.
        actions: The sequences, padded with -1 (`NO_STEP`) to the system's `max_steps`.
        batch_axis: As for `beam_search`.
        mask: As for `beam_search`.

    Returns:
        A lattice in which each sequence has one slot to itself. A sequence that the system does not
            allow never finishes.

    Examples:
        >>> scored = retrace(Bits(), Biased(), paths.actions)
        >>> print(jnp.exp(scored.edges.score[-1]))
        [0.54 0.36]
    """
    slots = jnp.arange(len(actions))

    def given(step: Array, beam: Beam, choices: Choice, successors: Array) -> tuple:
        matches = choices.feasible & (choices.actions == actions[:, step, None])
        return slots, matches.argmax(axis=1), successors.max(1, where=matches, initial=IMPOSSIBLE)

    return _unroll(system, policy, jnp.zeros(len(actions)), given, batch_axis, mask=mask)


def follow(system: System, actions: Int[Array, " steps"]) -> Lattice:
    """The lattice, of width 1, that holds just these actions, padded with `NO_STEP`.

    An edge scores 0, or `IMPOSSIBLE` if its action was not on offer.
    """

    def scan_step(trail: PyTree, inputs: tuple[Array, Array]) -> tuple[PyTree, PyTree]:
        step, action = inputs
        recall = recall_from(trail)
        state = recall(step)
        choice = system.choice(state, recall)
        matches = choice.feasible & (choice.actions == action)
        state = system.step(state, step, action, recall)
        edge = Edges(
            parent=jnp.zeros_like(action),
            option=matches.argmax(),
            action=action,
            score=jnp.where(matches.any() | (action == NO_STEP), 0.0, IMPOSSIBLE),
            finished=system.is_final(state) & (action != NO_STEP),
        )
        return extend_trail(trail, step, take(state, None)), take((choice, edge), None)

    trail = start_trail(system.initial(), len(actions), 1)
    trail, recorded = jax.lax.scan(scan_step, trail, (jnp.arange(len(actions)), actions))
    return Lattice(trail, *recorded)
