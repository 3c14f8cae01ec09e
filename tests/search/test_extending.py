"""The examples of docs/extending.md, run as they stand there."""

import dataclasses
import re
from types import SimpleNamespace

import jax
import numpy as np
import pytest

from tests.commands import ROOT
from tests.shift_reduce.world import sample_world
from xccg.search.candidates import Candidates, Counts, GoldPath
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.objectives import GreedyExample, GreedyLoss
from xccg.shift_reduce.tables import padded
from xccg.training.batching import Plan
from xccg.training.optimiser import differentiate


@pytest.fixture(scope="module")
def page():
    names = {"__name__": __name__}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S):
        exec(block, names)
    return SimpleNamespace(**names)


def test_the_two_losses(page):
    candidates = Candidates(
        found=np.array([True, True, False]),
        scores=np.log([0.3, 0.1, 0.6]),
        log_probabilities=None,
        counts=Counts(np.array([2, 1, 2]), np.array([2, 2, 2]), np.array(2)),
        reward=np.array([1, 0.5, 1]),
        gold=GoldPath(True, -2.0, False, None),
    )
    assert page.anchored(candidates) == pytest.approx(-0.875 + 0.2)
    assert page.exact_match_bonus(candidates) == pytest.approx(-(0.75 * 1.5 + 0.25 * 0.5))


def test_the_new_template_learns_and_the_new_cell_steps(page):
    class Both(page.WithLeakyCell, page.WithFirstTag):
        pass

    world = sample_world()
    plain = world.parser.network
    fields = (f.name for f in dataclasses.fields(plain) if f.name not in ("parent", "name"))
    network = Both(**{name: getattr(plain, name) for name in fields})
    table = np.ones((1 + plain.tags, plain.shape.hidden_size), np.float32)
    params = {"params": world.params["params"] | {"first_tag": {"embedding": table}}}

    tokens = world.tokens.pad(Plan(np.array([0]), 1, 16))
    actions = padded([world.inventory.oracle(world.examples[0].derivation)], NO_STEP, max_steps(16))
    objective = GreedyLoss(world.parser.replace(network=network))
    example = GreedyExample(tokens, actions)
    gradient, _ = differentiate(objective, params, example, jax.random.key(0))
    read = np.flatnonzero(np.any(gradient["params"]["first_tag"]["embedding"], axis=1))
    assert tokens.pos[0, 0] in read
    assert set(read) <= set(tokens.pos[0])

    @jax.jit
    def step(params, memory):
        leaky, elman = network.apply(params, tokens), plain.apply(params, tokens)
        return leaky.recur(memory, memory), (memory + elman.recur(memory, memory)) / 2

    np.testing.assert_allclose(*step(params, table[0]), rtol=1e-6)


def test_the_segmenter_learns_to_cut_at_vowels(page):
    letters = np.random.default_rng(0).integers(26, size=(64, 6))
    cuts = np.isin(letters, [0, 4, 8, 14, 20])
    cuts[:, -1] = True
    _, rewards = page.learn(letters, np.int32(cuts))
    assert rewards[0] < 0.8 < 0.95 < rewards[-1]
