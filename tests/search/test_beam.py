"""The search on a system that has nothing to do with CCG: bracketing n items."""

import functools
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from xccg.search.beam import beam_search, follow
from xccg.search.lattice import NO_STEP, accumulate, backtrack, k_best, rescore
from xccg.search.system import IMPOSSIBLE, Choice

PUSH, JOIN, STOP = range(3)


class Brackets(NamedTuple):
    """A state is the number of items pushed, the height of the stack, and whether it stopped."""

    items: int
    max_steps: int = 10

    def initial(self):
        return jnp.zeros(3, jnp.int32)

    def choice(self, state, recall):
        pushed, height, _ = state
        feasible = [pushed < self.items, height > 1, (pushed == self.items) & (height == 1)]
        return Choice(jnp.arange(3), jnp.stack(feasible), height)

    def step(self, state, address, action, recall):
        return state + jnp.array([[1, 1, 0], [0, -1, 0], [0, 0, 1]])[action]

    def is_final(self, state):
        return state[2] > 0


class Decaying(NamedTuple):
    weights: jax.Array

    def initial(self):
        return jnp.zeros(3)

    def encode(self, choice):
        return self.weights[choice.features]

    def recur(self, memory, inputs):
        return memory / 2 + inputs

    def logits(self, memory, choice):
        return memory


POLICY = Decaying(np.random.default_rng(0).normal(size=(6, 3)).astype(np.float32))


@functools.partial(jax.jit, static_argnames="width")
def search(items, policy, width):
    def one(items):
        lattice = beam_search(Brackets(items), policy, width, "batch")
        best = k_best(lattice.edges, 20)
        rescored = accumulate(lattice.edges, rescore(policy, lattice))
        scores = best.of(lattice.edges.score), best.of(rescored)
        return backtrack(lattice.edges, best), *scores, best.found

    return jax.vmap(one, axis_name="batch")(items)


def plain_beam(items, width):
    beam, pool = [(0.0, (), 0, 0, np.zeros(3))], []
    while beam:
        successors = []
        for score, actions, pushed, height, memory in beam:
            memory = memory / 2 + POLICY.weights[height]
            allowed = [pushed < items, height > 1, pushed == items and height == 1]
            total = math.log(np.exp(memory) @ allowed)
            for action in np.flatnonzero(allowed):
                push, join = int(action == PUSH), int(action == JOIN)
                state = pushed + push, height + push - join, memory
                successors.append((score + memory[action] - total, (*actions, action), *state))
        best = sorted(successors, key=lambda item: -item[0])[:width]
        pool += [item[:2] for item in best if item[1][-1] == STOP]
        beam = [item for item in best if item[1][-1] != STOP]
    return sorted(pool, reverse=True)


def test_a_wide_beam_finds_a_catalan_number_of_trees_that_hold_all_the_probability():
    _, scores, _, found = search(np.arange(1, 6), POLICY, 16)
    assert found.sum(axis=1).tolist() == [1, 1, 2, 5, 14]
    np.testing.assert_allclose(np.exp(scores).sum(axis=1, where=np.array(found)), 1, rtol=1e-5)


@pytest.mark.parametrize("width", [1, 3, 16])
def test_it_keeps_what_a_plain_beam_keeps(width):
    results = jax.device_get(search(np.arange(1, 6), POLICY, width))
    for items, (actions, scores, rescored, found) in enumerate(zip(*results, strict=True), 1):
        expected_scores, expected = zip(*plain_beam(items, width), strict=True)
        assert [tuple(row[row != NO_STEP]) for row in actions[found]] == list(expected)
        np.testing.assert_allclose(scores[found], expected_scores, atol=1e-5)
        np.testing.assert_allclose(rescored[found], expected_scores, atol=1e-5)
        assert (actions[~found] == NO_STEP).all()


def test_following_flags_an_action_that_was_not_on_offer():
    edges = follow(Brackets(2), jnp.array([PUSH, JOIN, PUSH, NO_STEP])).edges
    assert (edges.score[:, 0] > IMPOSSIBLE).tolist() == [True, False, True, True]


def test_truncated_bptt_cuts_the_gradient_but_not_the_scores():
    lattice = follow(Brackets(3), jnp.array([PUSH, PUSH, JOIN, PUSH, JOIN, STOP]))

    def third_action(weights, bptt):
        return rescore(Decaying(weights), lattice, bptt)[2, 0]

    differentiate = jax.jit(jax.value_and_grad(third_action), static_argnums=1)
    (whole, gradient), (cut, truncated) = (differentiate(POLICY.weights, n) for n in (0, 2))
    assert whole == cut
    assert np.any(gradient != 0, axis=1)[:3].tolist() == [True, True, True]
    assert np.any(truncated != 0, axis=1)[:3].tolist() == [False, False, True]
