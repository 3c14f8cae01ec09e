"""The counts on the device against the plain extractor, on gold and on searched sequences."""

import tarfile

import jax
import numpy as np
import pytest

from tests.shift_reduce.world import World, sample_world
from xccg.ccg.corpus import oracles
from xccg.metrics.dependency_scores import analyse, count
from xccg.search.beam import beam_search, follow
from xccg.search.lattice import NO_STEP, backtrack, k_best
from xccg.shift_reduce.counts import count_dependencies
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.tables import padded
from xccg.shift_reduce.whole import BATCH
from xccg.training.batching import Plan

WIDTH = 16


@jax.jit
def device_counts(loss, params, batch, gold_actions):
    def sentence(system, policy, extras):
        reference, actions = extras
        results = []
        for lattice in (follow(system, actions), beam_search(system, policy, 8, BATCH)):
            pool = k_best(lattice.edges, 32)
            counts = count_dependencies(system, loss.links, *reference, lattice)
            results.append((backtrack(lattice.edges, pool), pool.found, *map(pool.of, counts)))
        return jax.tree.map(lambda *x: jax.numpy.concatenate(x), *results)

    return loss.parser.each(sentence, params, batch.tokens, (batch.reference, gold_actions))


def check(world):
    gold_actions, _ = oracles(world.inventory, world.examples)
    chosen = [i for i in gold_actions if world.tokens.lengths[i] <= WIDTH]
    stage, conventions = world.expected_f1, world.design.conventions
    actions = padded([gold_actions[i] for i in chosen], NO_STEP, max_steps(WIDTH))
    batch = stage.batch(Plan(np.array(chosen), len(chosen), WIDTH))
    results = jax.device_get(device_counts(stage.objective, world.params, batch, actions))

    partly_right = 0
    for index, items in zip(chosen, zip(*results, strict=True), strict=True):
        gold = world.examples[index].gold(conventions)
        assert items[1][0]
        assert items[2][0] == len(gold.dependencies)
        for actions, found, correct, predicted in zip(*items, strict=True):
            if found:
                plain = count(gold, analyse(world.derivation(index, actions), conventions))
                assert (correct, predicted) == (plain.correct, plain.predicted)
                partly_right += 0 < correct < predicted
    assert partly_right > 100


@pytest.mark.parametrize("conventions", ["ccgbank", "shape"])
def test_counts_equal_the_extractor_s_on_the_sample(conventions):
    check(sample_world(conventions))


def test_counts_equal_the_extractor_s_on_ud2ccg(shared, tmp_path):
    with tarfile.open(shared / "ud2ccg" / "UD_English-EWT.tar.gz") as archive:
        text = archive.extractfile("UD_English-EWT/en_ewt-ud-dev.auto").read()
    (tmp_path / "dev.auto").write_bytes(text)
    check(World(tmp_path / "dev.auto", "shape", sentences=400))
