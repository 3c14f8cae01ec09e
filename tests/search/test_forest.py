"""The packed forest, sampling and retracing, on a system whose sequences can all be listed."""

import functools
import itertools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.search.test_beam import JOIN, POLICY, PUSH, STOP, Brackets, plain_beam
from xccg.search.beam import beam_search, retrace, sample
from xccg.search.forest import best_paths
from xccg.search.lattice import NO_STEP, backtrack, k_best
from xccg.search.system import IMPOSSIBLE, Choice

WORDS, TAGS, PAUSE, END = 5, 3, 3, 4


class Tagging(NamedTuple):
    """Tags each word. Tag 2 is followed by a pause, so that sequences differ in length.

    A state is the words tagged, a number made of the tags, whether a pause is due, and whether it
    has ended. With `alike`, the tags 0 and 1 mean the same.
    """

    alike: bool = False
    max_steps: int = 2 * WORDS + 1
    crowding: float = 0.0

    def initial(self):
        return jnp.zeros(4, jnp.int32)

    def choice(self, state, recall):
        words, _, due, _ = state
        feasible = [*[(due == 0) & (words < WORDS)] * TAGS, due > 0, (due == 0) & (words == WORDS)]
        return Choice(jnp.arange(5), jnp.stack(feasible), words)

    def step(self, state, address, action, recall):
        tag = action // 2 if self.alike else action
        added = jnp.where(action < TAGS, tag * TAGS ** state[0], 0)
        return jnp.int32([state[0] + (action < TAGS), state[1] + added, action == 2, action == END])

    def is_final(self, state):
        return state[3] > 0

    def future(self, state):
        return 4 * state[0] + 2 * state[2] + state[3]

    def past(self, state):
        return state[1]


class Forgetful(NamedTuple):
    """Its scores depend on the word alone, so a forest's estimates are exact."""

    weights: jax.Array

    def initial(self):
        return jnp.zeros(5)

    def encode(self, choice):
        return self.weights[choice.features]

    def recur(self, memory, inputs):
        return inputs

    def logits(self, memory, choice):
        return memory


def every_tagging(weights):
    logs = np.array(jax.nn.log_softmax(weights[:WORDS, :TAGS]))
    listed = itertools.product(range(TAGS), repeat=WORDS)
    return {tags: logs[range(WORDS), tags].sum() for tags in listed}


@functools.partial(jax.jit, static_argnames=("system", "width"))
def forest(system, policy, width):
    lattice = beam_search(system, policy, width)
    paths = best_paths(system, lattice, 12)
    again = retrace(system, policy, paths.actions).edges
    scores = again.score.max(axis=0, where=again.finished, initial=IMPOSSIBLE)
    return *paths, scores, backtrack(lattice.edges, k_best(lattice.edges, 12))


def tags_of(actions):
    return [tuple(row[(row != NO_STEP) & (row < TAGS)].tolist()) for row in np.array(actions)]


@pytest.mark.parametrize("seed", range(5))
def test_the_forest_holds_the_best_sequences_of_a_search_that_kept_every_action(seed):
    weights = jnp.float32(np.random.default_rng(seed).normal(size=(WORDS + 1, 5)))
    actions, estimates, scores, _ = forest(Tagging(), Forgetful(weights), TAGS**WORDS)
    every = every_tagging(weights)
    assert tags_of(actions) == sorted(every, key=every.get, reverse=True)[:12]
    np.testing.assert_allclose(
        [estimates, scores], [list(map(every.get, tags_of(actions)))] * 2, atol=1e-5
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_narrow_beam_gives_more_sequences_than_it_finished(seed):
    weights = jnp.float32(np.random.default_rng(seed).normal(size=(WORDS + 1, 5)))
    actions, estimates, scores, finished = forest(Tagging(), Forgetful(weights), 4)
    listed, own = tags_of(actions), [tags for tags in tags_of(finished) if tags]
    assert listed[0] == own[0]
    assert len(own) < len(set(listed)) == 12
    np.testing.assert_allclose(scores, list(map(every_tagging(weights).get, listed)), atol=1e-5)
    assert np.all(np.diff(estimates) <= 0) and np.all(estimates <= scores + 1e-5)


def test_sequences_that_mean_the_same_are_listed_once():
    weights = jnp.float32(np.random.default_rng(0).normal(size=(WORDS + 1, 5)))
    listed = tags_of(forest(Tagging(alike=True), Forgetful(weights), 16)[0])
    assert len({tuple(tag // 2 for tag in tags) for tags in listed if tags}) == 12


def test_retracing_gives_true_scores_and_does_not_finish_what_is_not_allowed():
    scores, sequences = zip(*plain_beam(4, 16), strict=True)
    rows = [*sequences, (PUSH, JOIN, PUSH, PUSH, PUSH, JOIN, JOIN, STOP), ()]
    actions = jnp.array([[*row, *[NO_STEP] * (10 - len(row))] for row in rows])
    edges = retrace(Brackets(4), jax.device_put(POLICY), actions).edges
    assert edges.finished.sum(axis=0).tolist() == [1] * 5 + [0, 0]
    np.testing.assert_allclose(edges.score.sum(0, where=edges.finished)[:5], scores, rtol=1e-5)


@pytest.mark.parametrize("temperature", [1.0, 1e-3])
def test_samples_come_as_often_as_they_are_probable(temperature):
    edges = sample(
        Brackets(4), jax.device_put(POLICY), 4000, jax.random.key(0), temperature=temperature
    ).edges
    ends = k_best(edges, 4000)
    drawn = [tuple(row[row != NO_STEP]) for row in np.array(backtrack(edges, ends))]
    every = {actions: score for score, actions in plain_beam(4, 16)}
    np.testing.assert_allclose(ends.of(edges.score), list(map(every.get, drawn)), rtol=1e-4)
    if temperature < 1:
        assert set(drawn) == {plain_beam(4, 1)[0][1]}
    else:
        shares = [drawn.count(actions) / len(drawn) for actions in every]
        np.testing.assert_allclose(shares, np.exp(list(every.values())), atol=0.03)
