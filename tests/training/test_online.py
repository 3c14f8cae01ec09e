"""Online SGD in blocks, against one dense update at a time."""

import dataclasses

import jax
import numpy as np
import pytest

from tests.shift_reduce.world import CONFIG, sample_world
from xccg.ccg.stages import gold_tags, greedy_stage
from xccg.errors import XccgError
from xccg.training import history, online
from xccg.training.batching import plan_batches
from xccg.training.loop import fit
from xccg.training.schedule import Schedule

SGD = Schedule(batch_words=1, optimiser="sgd", learning_rate=0.05, clip=2.0, average=0.0)


@pytest.fixture(scope="module")
def stage():
    """A block and a part of one, with sentences of two widths."""
    world = sample_world()
    oracles = {i: world.inventory.oracle(e.derivation) for i, e in enumerate(world.examples[:80])}
    gold = gold_tags(world.design, "supertagger", world.examples)
    arguments = world.params, world.tagged, gold, oracles, lambda params: {"score": 0.0}
    widths = np.select([world.tagged.lengths <= 6, world.tagged.lengths <= 16], [6, 16])
    assert {6, 16} <= set(widths[:80]) and np.count_nonzero(widths[:80]) > online.BLOCK
    return dataclasses.replace(
        greedy_stage(world.design, CONFIG.greedy, *arguments),
        plan=lambda rng: plan_batches(widths, 1, oracles, rng),
        words=lambda batch: batch.tokens.words.word,
    )


def test_the_updates_are_the_same(stage, tmp_path):
    fast = fit(stage, SGD, tmp_path / "fast", 0, 1)
    slow = fit(dataclasses.replace(stage, words=None), SGD, tmp_path / "slow", 0, 1)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-4), fast, slow)
    before, after = (each["params"]["word"]["embedding"] for each in (stage.params, fast))
    assert (np.abs(before - after).max(axis=1) > 1e-3)[[0, 2, 3]].all()
    losses = [history.read(tmp_path / name)[0]["train"]["loss"] for name in ("fast", "slow")]
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)


def test_a_loss_that_is_not_finite_names_its_sentence(stage, tmp_path):
    def batch(plan):
        own = stage.batch(plan)
        own.tokens.words.vector[...] *= np.nan if plan is plans[66] else 1
        return own

    plans = stage.plan(np.random.default_rng(0))
    with pytest.raises(XccgError, match="epoch 1, batch 67: the loss is not finite"):
        fit(dataclasses.replace(stage, batch=batch, plan=lambda rng: plans), SGD, tmp_path, 0, 1)
