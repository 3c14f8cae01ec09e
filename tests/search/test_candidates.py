"""The gold path's contest with the beam, against a plain search that keeps every beam."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.search.test_beam import JOIN, POLICY, PUSH, STOP, Brackets
from xccg.search.beam import beam_search, follow
from xccg.search.candidates import Candidates, along, gold_path
from xccg.search.lattice import NO_STEP, accumulate, k_best, rescore
from xccg.search.losses import likelihood, margin

WIDTH, STEPS = 2, 12


def successors(items, actions):
    pushed = actions.count(PUSH)
    height = pushed - actions.count(JOIN)
    allowed = [pushed < items, height > 1, pushed == items and height == 1]
    return [] if STOP in actions else [(*actions, a) for a in range(3) if allowed[a]]


def sequences(items, actions=()):
    longer = successors(items, actions)
    return [whole for each in longer for whole in sequences(items, each)] if longer else [actions]


def score(items, actions):
    total, memory = 0.0, np.zeros(3)
    for step, action in enumerate(actions):
        before = actions[:step]
        memory = memory / 2 + POLICY.weights[before.count(PUSH) - before.count(JOIN)]
        allowed = [each[-1] for each in successors(items, before)]
        total += memory[action] - math.log(np.exp(memory[allowed]).sum())
    return total


def plain_contest(items, gold):
    """The gold score, its rivals' scores, and whether it survived."""
    beam, pool, contests = [()], [], []
    for step in range(1, len(gold) + 1):
        beam = [longer for actions in beam for longer in successors(items, actions)]
        beam = sorted(beam, key=lambda actions: -score(items, actions))[:WIDTH]
        pool += [actions for actions in beam if STOP in actions]
        if gold[:step] not in beam:
            contests.append((score(items, gold[:step]), [score(items, each) for each in beam]))
    contests.append((score(items, gold), [score(items, each) for each in pool if each != gold]))
    furthest = max(contests, key=lambda c: max(c[1], default=-math.inf) - c[0])
    return *furthest, gold in pool


@jax.jit
def search(items, actions):
    def one(items, actions):
        system, policy = Brackets(items, STEPS), jax.device_put(POLICY)
        lattice = beam_search(system, policy, WIDTH, "batch")
        edges, each = lattice.edges, rescore(policy, lattice)
        pool, scores = k_best(edges, 4), accumulate(edges, each)
        gold = gold_path(policy, follow(system, actions), edges, scores, pool)
        listed = Candidates(pool.found, pool.of(scores), along(edges, pool, each), None, None, gold)
        return listed, likelihood(listed), margin(listed)

    return jax.vmap(one, axis_name="batch")(items, actions)


CASES = [(items, gold) for items in range(1, 6) for gold in sequences(items)]
UNFOLLOWABLE = [(3, ()), (3, (PUSH, JOIN, STOP))]


def results():
    items, golds = zip(*CASES, *UNFOLLOWABLE, strict=True)
    actions = [[*gold, *[NO_STEP] * (STEPS - len(gold))] for gold in golds]
    return jax.device_get(search(jnp.array(items), jnp.array(actions)))


def test_both_losses_equal_those_of_a_plain_search():
    listed, likelihoods, margins = results()
    for row, (items, actions) in enumerate(CASES):
        gold, rivals, survived = plain_contest(items, actions)
        assert listed.gold.survived[row] == survived
        assert listed.gold.score[row] == pytest.approx(score(items, actions), abs=1e-5)
        assert likelihoods[row] == pytest.approx(np.logaddexp.reduce([gold, *rivals]) - gold, 1e-4)
        assert margins[row] == pytest.approx(max([0, *(1 + r - gold for r in rivals)]), 1e-4)
    assert 0 < listed.gold.survived.sum() < len(CASES)


def test_a_missing_or_infeasible_gold_sequence_costs_nothing():
    listed, *losses = results()
    assert listed.gold.found.tolist() == [True] * len(CASES) + [False, False]
    assert not np.any([loss[len(CASES) :] for loss in losses])


def test_a_sequence_s_score_is_the_sum_of_its_actions():
    listed, *_ = results()
    sums = listed.log_probabilities.sum(axis=-1)
    np.testing.assert_allclose(sums, np.where(listed.found, listed.scores, 0), atol=1e-5)
