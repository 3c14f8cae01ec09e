import dataclasses

import jax
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree

from tests.shift_reduce.test_search import parse
from tests.shift_reduce.twin import Twin
from tests.shift_reduce.world import CONFIG, sample_world
from xccg.ccg.expected_f1 import expected_f1_stage
from xccg.grammar.derivation import is_complete
from xccg.metrics.dependency_scores import analyse, count
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.greedy import GreedyExample, GreedyLoss
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.objectives import Imitation
from xccg.shift_reduce.tables import padded
from xccg.shift_reduce.whole import Search
from xccg.training.batching import Plan
from xccg.training.optimiser import differentiate

WIDTH, SENTENCES = 16, [0, 1, 2]


def flat(tree):
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(tree)])


def forced(world, index, actions):
    """Minus the log probability of one sequence, and its gradient, through the greedy loss."""
    tokens = world.tokens.pad(Plan(np.array([index]), 2, WIDTH))
    example = GreedyExample(tokens, padded([actions, []], NO_STEP, max_steps(WIDTH)))
    gradient, loss = differentiate(GreedyLoss(world.parser), world.params, example, None)
    return loss, flat(gradient)


@pytest.fixture(scope="module")
def step():
    stage = sample_world().expected_f1
    batch = stage.batch(Plan(np.array(SENTENCES), len(SENTENCES) + 1, WIDTH))
    return stage.objective, batch, *differentiate(stage.objective, stage.params, batch, None)


@pytest.fixture(scope="module")
def lists():
    """For each sentence, the actions, scores and F1 of its k-best list."""
    world, result = sample_world(), []
    conventions = world.design.conventions
    for index, found in zip(SENTENCES, parse(world, SENTENCES, WIDTH, beam=4, k=16), strict=True):
        actions, scores, _ = zip(*found, strict=True)
        gold = world.examples[index].gold(conventions)
        counts = [count(gold, analyse(world.derivation(index, a), conventions)) for a in actions]
        f1 = np.array([2 * c.correct / (c.gold + c.predicted) for c in counts])
        result.append((index, actions, np.array(scores), f1))
    return result


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def test_the_greedy_loss_is_minus_the_log_probability_of_the_gold_actions():
    world = sample_world()
    for index in range(20):
        actions = world.inventory.oracle(world.examples[index].derivation)
        loss, _ = forced(world, index, actions)
        twin = Twin(world.design, world.params, world.sentence(index))
        assert loss.total == pytest.approx(-twin.score(actions), rel=1e-4)
        assert loss.decisions == len(actions)


def test_an_infeasible_gold_action_makes_the_loss_non_finite():
    world = sample_world()
    assert np.isnan(forced(world, 0, [world.inventory.finish])[0].total)


def test_the_loss_is_equation_1_and_a_padding_row_adds_nothing(step, lists):
    *_, loss = step
    assert loss.decisions == len(SENTENCES)
    assert loss.total == pytest.approx(-sum(softmax(s) @ f1 for _, _, s, f1 in lists), abs=1e-5)


def test_a_parse_in_fragments_gets_its_share_of_the_reward(step, lists):
    objective, batch, _, whole = step
    world, expected = sample_world(), 0
    for index, sequences, scores, f1 in lists:
        complete = [is_complete(world.derivation(index, actions)) for actions in sequences]
        expected -= softmax(scores) @ (f1 * np.where(complete, 1, 0.25))
    _, loss = differentiate(objective.replace(fragment_weight=0.25), world.params, batch, None)
    assert loss.total == pytest.approx(expected, abs=1e-5)
    assert loss.total > whole.total


def test_whole_weight_charges_for_the_probability_of_fragments(step):
    objective, *_ = step
    world, expected = sample_world(), []
    chosen = np.flatnonzero(world.tokens.lengths <= 6)[:12]
    for index, found in zip(chosen, parse(world, chosen, WIDTH, beam=4, k=64), strict=True):
        actions, scores, _ = zip(*found, strict=True)
        complete = [is_complete(world.derivation(index, each)) for each in actions]
        expected.append(-np.log(softmax(scores) @ complete) if any(complete) else 0)
    batch = world.expected_f1.batch(Plan(chosen, len(chosen) + 1, WIDTH))
    (_, without), (gradient, loss) = (
        differentiate(objective.replace(whole_weight=weight), world.params, batch, None)
        for weight in (0.0, 0.5)
    )
    assert sum(expected) > 0.1 and np.isfinite(flat(gradient)).all()
    assert loss.total - without.total == pytest.approx(0.5 * sum(expected), rel=1e-3)


def test_the_whole_search_gives_the_loss_the_lists_that_it_gives_parsing():
    world, expected = sample_world(), []
    stage, conventions = world.expected_f1, world.design.conventions
    chosen = np.flatnonzero(world.tokens.lengths <= 6)[:12]
    whole, plain = (parse(world, chosen, WIDTH, 4, 16, each) for each in (True, False))
    assert [len(found) for found in whole] != [len(found) for found in plain]
    for index, found in zip(chosen, whole, strict=True):
        actions, scores, _ = zip(*found, strict=True)
        gold = world.examples[index].gold(conventions)
        counts = [count(gold, analyse(world.derivation(index, a), conventions)) for a in actions]
        expected.append(-softmax(scores) @ [2 * c.correct / (c.gold + c.predicted) for c in counts])
    objective = stage.objective.replace(search=Search(4, whole=True), pool="forest")
    batch = stage.batch(Plan(chosen, len(chosen), WIDTH))
    loss = jax.jit(type(objective).__call__)(objective, world.params, batch, None)
    np.testing.assert_allclose(loss.total, expected, atol=1e-5)


def test_the_gradient_is_equation_4(step, lists):
    expected = 0
    for index, sequences, scores, f1 in lists:
        p = softmax(scores)
        # Summed over a sequence, (1/s) ds/dθ is the gradient of its log probability.
        for actions, delta in zip(sequences, p * (p @ f1 - f1), strict=True):
            expected += delta * -forced(sample_world(), index, actions)[1]
    assert np.abs(expected).max() > 1e-3
    np.testing.assert_allclose(flat(step[2]), expected, atol=2e-6)


def test_the_gradient_equals_finite_differences(step, lists):
    world = sample_world()
    _, unravel = ravel_pytree(world.params)

    def loss(direction, size):
        params = jax.tree.map(
            lambda p, d: p + size * np.float64(d), world.params, unravel(direction)
        )
        total = 0
        for index, sequences, _, f1 in lists:
            twin = Twin(world.design, params, world.sentence(index))
            total -= softmax([twin.score(actions) for actions in sequences]) @ f1
        return total

    gradient = flat(step[2])
    for direction in np.random.default_rng(1).normal(size=(3, gradient.size)).astype(np.float32):
        slope = (loss(direction, 1e-5) - loss(direction, -1e-5)) / 2e-5
        assert gradient @ direction == pytest.approx(slope, rel=1e-3, abs=1e-6)


def test_the_step_makes_no_host_callback(step):
    objective, batch, *_ = step
    program = str(jax.make_jaxpr(differentiate)(objective, sample_world().params, batch, None))
    assert "scan" in program
    assert "callback" not in program


def test_fixed_lists_need_no_derivations(lists):
    """The lists are those of the first weights, and the scores those of the current ones."""
    world = sample_world()
    changes = {"lists": "fixed", "dropout": False}
    settings = dataclasses.replace(CONFIG.xf1, beam=4, whole=False, **changes)
    conventions = world.design.conventions
    examples = [
        example._replace(derivation=None, dependencies=example.gold(conventions).dependencies)
        for example in world.examples
    ]
    stage = expected_f1_stage(world.design, settings, world.params, world.tagged, examples, None)
    moved = jax.tree.map(lambda weights: -weights / 2, world.params)
    batch = stage.batch(Plan(np.array(SENTENCES), len(SENTENCES), WIDTH))
    loss = jax.jit(type(stage.objective).__call__)(stage.objective, moved, batch, None)

    for total, (index, sequences, _, _) in zip(loss.total, lists, strict=True):
        gold, twin = (
            world.examples[index].gold(conventions),
            Twin(world.design, moved, world.sentence(index)),
        )
        counts = [count(gold, analyse(world.derivation(index, a), conventions)) for a in sequences]
        f1 = [2 * c.correct / (c.predicted + c.gold) for c in counts]
        assert total == pytest.approx(-softmax(list(map(twin.score, sequences))) @ f1, abs=1e-5)
    assert loss.total.sum() < -0.1


def test_a_list_from_the_forest_is_the_decoders_and_imitation_adds_its_best_parse(step):
    world, (objective, batch, *_) = sample_world(), step
    conventions, expected, imitated = world.design.conventions, 0, 0
    for index, found in zip(
        SENTENCES, parse(world, SENTENCES, WIDTH, 8, 6, whole=True), strict=True
    ):
        gold, (actions, scores, _) = (
            world.examples[index].gold(conventions),
            zip(*found, strict=True),
        )
        counts = [count(gold, analyse(world.derivation(index, a), conventions)) for a in actions]
        f1 = np.array([2 * c.correct / (c.gold + c.predicted) for c in counts])
        expected += softmax(np.array(scores)) @ f1
        best = [-s / len(gold.words) for s, own in zip(scores, f1, strict=True) if own == f1.max()]
        imitated += np.array([min(best), max(best)])
    objective = objective.replace(
        search=Search(8, whole=True), pool="forest", pool_size=6, imitation=Imitation(0.5, 1e4)
    )
    _, loss = differentiate(objective, world.params, batch, None)
    assert imitated[0] - 1e-3 < loss.statistics["imitation"] < imitated[1] + 1e-3
    assert loss.total == pytest.approx(
        0.5 * float(loss.statistics["imitation"]) - expected, abs=1e-3
    )


def test_a_list_may_be_drawn_from_the_model(step):
    objective, batch, *_ = step
    objective, params = objective.replace(pool="samples", pool_size=12), sample_world().params
    (gradient, first), (_, second) = (
        differentiate(objective, params, batch, jax.random.key(i)) for i in (0, 1)
    )
    assert first.total != second.total and np.abs(flat(gradient)).sum() > 0
    assert len(SENTENCES) < first.statistics["list_size"] <= 12 * len(SENTENCES)
