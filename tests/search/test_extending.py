"""The examples of docs/extending.md, run as they stand there."""

import dataclasses
import re
import sys
from types import SimpleNamespace

import jax
import numpy as np
import pytest

from tests.commands import ROOT
from tests.shift_reduce.world import sample_world
from xccg.ccg.expected_f1 import expected_f1_stage
from xccg.ccg.model import load_model
from xccg.errors import InputError
from xccg.experiments.training import configure, train
from xccg.formats.auto import format_derivation
from xccg.search.candidates import Candidates, Counts, GoldPath
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.greedy import GreedyExample, GreedyLoss
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.tables import padded
from xccg.training import history
from xccg.training.batching import Plan
from xccg.training.optimiser import differentiate

BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)


@pytest.fixture(scope="module")
def page():
    names = {"__name__": __name__}
    for block in BLOCKS:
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


def test_a_loss_takes_its_options_and_a_key_for_each_sentence(page, monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", page)
    page.probe = lambda candidates, key, shift: (
        page.sampled(candidates, key),
        {"noise": shift + jax.random.uniform(key)},
    )
    world, loss = sample_world(), "xf1.loss=mine:probe"
    settings = configure(
        None, [loss, "xf1.options.shift=-3", "xf1.beam=2", "xf1.dropout=false"]
    ).xf1
    stage = expected_f1_stage(
        world.design, settings, world.params, world.tagged, world.examples, None
    )
    batch, call = stage.batch(Plan(np.arange(2), 2, 16)), jax.jit(type(stage.objective).__call__)
    losses = [call(stage.objective, world.params, batch, jax.random.key(seed)) for seed in (0, 1)]
    noise = np.concatenate([each.statistics["noise"] for each in losses])
    assert len(set(noise)) == 4 and ((noise >= -3) & (noise < -2)).all()
    assert np.isfinite(losses[0].total).all()
    with pytest.raises(InputError, match=r"xf1\.options: .*'sample'"):
        configure(None, ["xf1.loss=mine:sampled", "xf1.options.sample=2"])


def test_the_new_template_learns_and_the_new_cell_steps(page):
    class Both(page.LeakyCell, page.PaperWithFirstCase):
        pass

    world = sample_world()
    plain = world.parser.network
    fields = (f.name for f in dataclasses.fields(plain) if f.name not in ("parent", "name"))
    network = Both(**{name: getattr(plain, name) for name in fields})
    table = np.ones((1 + page.CAPITALISATIONS, plain.shape.hidden_size), np.float32)
    params = {"params": world.params["params"] | {"first_case": table}}

    tokens = world.tokens.pad(Plan(np.array([0]), 1, 16))
    actions = padded([world.inventory.oracle(world.examples[0].derivation)], NO_STEP, max_steps(16))
    objective = GreedyLoss(world.parser.replace(network=network))
    example = GreedyExample(tokens, actions)
    gradient, _ = differentiate(objective, params, example, jax.random.key(0))
    read = np.flatnonzero(np.any(gradient["params"]["first_case"], axis=1))
    assert tokens.words.capitalisation[0, 0] in read
    assert set(read) <= set(tokens.words.capitalisation[0])

    @jax.jit
    def step(params, memory):
        leaky, elman = network.apply(params, tokens), plain.apply(params, tokens)
        return leaky.recur(memory, memory), (memory + elman.recur(memory, memory)) / 2

    np.testing.assert_allclose(*step(params, table[0]), rtol=1e-6)


@pytest.mark.parametrize(
    ("network", "more"),
    [
        ("JointWithFirstCase", ["xf1.loss=mine:anchored", "xf1.force_gold=true"]),
        (
            "JointWithLeakyCell",
            [
                "xf1.loss=mine:sampled",
                "xf1.options.samples=2",
                "xf1.encoder=true",
                "parser.bracket_size=4",
            ],
        ),
    ],
)
def test_the_examples_train_in_the_joint_design(page, network, more, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("\n".join(BLOCKS))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    (trees := tmp_path / "short.auto").write_text(
        "".join(
            f"{format_derivation(e.derivation)}\n"
            for e in sample_world().examples
            if len(e.words) <= 6
        )
    )
    settings = f"parser.network=mine:{network}", "epochs=1", "greedy.variations=0", *more
    train(trees, trees, run := tmp_path / "run", ROOT / "tests/ccg/joint/tiny.toml", settings)

    last = load_model(run / "checkpoints/xf1/1")
    assert type(last.design.parser.network).__name__ == network
    assert last.params["parser"]["params"]["critic"].any()
    stored = page.checkpoint_weights(run, "xf1", 1)
    expected = last.params if "xf1.encoder=true" in more else last.params["parser"]
    jax.tree.map(np.testing.assert_array_equal, stored, expected)
    whole = page.ocp.StandardCheckpointer().restore(run / "checkpoints/greedy/1/default")
    assert set(whole) == {"params", "averaged", "optimiser", "updates"}
    assert set(whole["params"]) == {"tagger", "parser"}


def test_the_segmenter_learns_to_cut_at_vowels_and_resumes(page, tmp_path):
    def strings(seed):
        letters = np.random.default_rng(seed).integers(26, size=(256, 6))
        cuts = np.isin(letters, [0, 4, 8, 14, 20])
        cuts[:, -1] = True
        return letters, np.int32(cuts)

    first, again = (page.learn(strings(0), strings(1), str(tmp_path)) for _ in range(2))
    start, *epochs = history.scores(tmp_path)
    assert start < 0.8 < 0.95 < epochs[-1]
    assert len(epochs) == 4
    np.testing.assert_array_equal(first.weights, again.weights)
