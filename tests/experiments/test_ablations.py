"""Every config loads, and each code path that one of them takes is run on the sample."""

import dataclasses
import json

import jax
import numpy as np
import pytest

from tests.commands import ROOT, training
from xccg.ccg.joint.config import JointConfig
from xccg.ccg.model import load_model
from xccg.ccg.paper.config import Config
from xccg.constituency.config import Config as CvgConfig
from xccg.errors import InputError
from xccg.shift_reduce.network import ParserNetwork, ParserShape
from xccg.shift_reduce.policy import Tokens
from xccg.text.vocabulary import Words
from xccg.training import history
from xccg.training.checkpoints import read_weights
from xccg.treebank.corpora import SAMPLE
from xccg.workspace.settings import apply, flatten, read_settings

ABLATIONS = ROOT / "configs" / "ablations"
CONFIGS = sorted(set((ROOT / "configs").rglob("*.toml")) - {ROOT / "configs/cvg/transfer.toml"})
CONTROLS = {"greedy", "global"}
# Compiling is what takes time, so ablations that do not exclude each other share a run.
GLOBAL_RUNS = [
    ("likelihood", "beam-2"),
    ("margin", "fixed-lists"),
]
GREEDY_RUN = (
    *("by-epoch", "no-jackknife", "no-vectors", "no-recurrence", "gru", "tanh"),
    *("without-children", "paper-optimiser", "rnn-supertagger", "train-beta"),
)


def own_settings(*names):
    """What these ablations state themselves, apart from what they extend."""
    paths = [ABLATIONS / f"{name}.toml" for name in names]
    return {k: v for p in paths for k, (v, source) in read_settings(p).items() if source == str(p)}


def train(command, folder, start_from, settings):
    settings |= {"start_from": str(start_from)}
    flags = (f"--set={key}={json.dumps(value)}" for key, value in settings.items())
    status, _, messages = command("train", *training(folder), *flags)
    assert status == 0, messages
    return messages


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_each_config_loads(path):
    settings = read_settings(path)
    system, _ = settings.get("system", ("ccg", ""))
    defaults = {"ccg": Config(), "cvg": CvgConfig(), "joint": JointConfig()}[system]
    loaded = flatten(dataclasses.asdict(apply(defaults, settings)))
    assert all(loaded[key] == value for key, (value, _) in settings.items())
    assert settings


def test_the_runs_below_set_every_key_that_an_ablation_does():
    every = own_settings(*({path.stem for path in ABLATIONS.glob("*.toml")} - CONTROLS))
    tried = own_settings("short", *GREEDY_RUN, *(n for run in GLOBAL_RUNS for n in run))
    assert set(every) == set(tried)


@pytest.mark.parametrize("names", GLOBAL_RUNS, ids="+".join)
def test_a_rival_objective_learns_from_another_run_s_greedy_model(
    names, workdir, command, tmp_path
):
    messages = train(command, tmp_path, workdir, own_settings(*names) | {"xf1.max_words": 8})
    for stage in ("pos", "supertagger", "jackknife", "greedy"):
        assert f"{stage}: copied from {workdir}" in messages
    first, last = (record["train"] for record in history.read(tmp_path / "checkpoints" / "xf1"))
    assert 0 <= last["loss"] < first["loss"]
    assert 0.2 < last["gold_survived"] <= 1


def test_a_user_s_loss_trains_logs_and_belongs_to_its_stage(
    workdir, command, tmp_path, monkeypatch
):
    (tmp_path / "own_weight.py").write_text("WEIGHT = 1\n")
    (tmp_path / "own_loss.py").write_text(
        "from own_weight import WEIGHT\n"
        "def greedy_again(candidates):\n"
        "    return -WEIGHT * candidates.gold.score, {'two': 2}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"xf1.loss": "own_loss:greedy_again", "xf1.force_gold": True, "xf1.max_words": 8}
    train(command, tmp_path / "run", workdir, settings)
    first, last = (r["train"] for r in history.read(tmp_path / "run/checkpoints/xf1"))
    assert 0 <= last["loss"] < first["loss"]
    assert last["two"] == 2
    assert "own_loss" not in (tmp_path / "run/xf1/model.json").read_text()

    (tmp_path / "own_weight.py").write_text("WEIGHT = 2\n")
    with pytest.raises(AssertionError, match=r"xf1 stage was run with other code for xf1\.loss"):
        train(command, tmp_path / "run", workdir, settings)


def test_a_user_s_network_is_named_in_a_config(workdir, command, tmp_path, monkeypatch):
    (tmp_path / "own_network.py").write_text(
        "import flax.linen as nn\n"
        "from xccg.shift_reduce.network import ParserNetwork\n"
        "class Biased(ParserNetwork):\n"
        "    @nn.compact\n"
        "    def __call__(self, tokens, train=False):\n"
        "        policy = super().__call__(tokens, train)\n"
        "        own = self.param('own', nn.initializers.zeros, policy.bias.shape)\n"
        "        return policy.replace(bias=policy.bias + own)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"parser.network": "own_network:Biased", "greedy.epochs": 1, "xf1.epochs": 0}
    train(command, tmp_path / "run", workdir, settings | {"greedy.max_words": 8})
    assert load_model(tmp_path / "run").params["parser"]["params"]["own"].any()

    manifest = tmp_path / "run/greedy/model.json"
    manifest.write_text(manifest.read_text().replace("own_network:Biased", "builtins:print"))
    with pytest.raises(InputError, match="builtins:print is not a subclass"):
        load_model(tmp_path / "run")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hinge", "must be expected_f1, likelihood, margin or module:function, not 'hinge'"),
        ("no_such_module:f", "cannot import no_such_module:f: No module named"),
        ("math:hinge", "cannot import math:hinge"),
        ("math:pi", "math:pi is not a function"),
    ],
)
def test_a_wrong_loss_is_reported_before_any_training(name, cause, command, tmp_path):
    status, _, messages = command("train", *training(tmp_path / "run"), f"--set=xf1.loss={name}")
    assert (status, messages.count("\n")) == (1, 1)
    assert f"xf1.loss: {cause}" in messages
    assert not (tmp_path / "run").exists()


def test_the_global_stage_can_start_from_an_earlier_greedy_epoch(workdir, command, tmp_path):
    train(command, tmp_path, workdir, {"xf1.greedy_epochs": 1, "xf1.max_words": 8})
    greedy, early = (tmp_path / "checkpoints" / name for name in ("greedy", "xf1/greedy"))
    [again], (first, *later) = history.read(early), history.read(greedy)
    assert later
    assert again["train"] == pytest.approx(first["train"], rel=1e-3)
    start, best = (load_model(tmp_path / name) for name in ("checkpoints/xf1/start", "greedy"))
    ours, theirs = (model.params["parser"]["params"]["W"] for model in (start, best))
    np.testing.assert_array_equal(ours, read_weights(early / "1")["params"]["W"])
    assert not np.allclose(ours, theirs)


@pytest.mark.parametrize("first", [2, 50])
def test_a_greedy_epoch_that_was_kept_is_not_trained_again(workdir, command, tmp_path, first):
    settings = {"keep_checkpoints": "all", "parser_seed": 1, "xf1.greedy_epochs": first}
    train(command, tmp_path, workdir, settings | {"xf1.max_words": 8, "xf1.epochs": 1})
    greedy, xf1 = (tmp_path / "checkpoints" / name for name in ("greedy", "xf1"))
    best = max(history.read(greedy)[:first], key=lambda record: record["dev"]["lf"])["epoch"]
    start, kept = load_model(xf1 / "start").params["parser"], read_weights(greedy / str(best))
    np.testing.assert_array_equal(start["params"]["W"], kept["params"]["W"])
    assert not (xf1 / "greedy").exists()


def test_the_ablations_of_the_earlier_stages_run_together(workdir, command, tmp_path):
    settings = own_settings(*GREEDY_RUN) | {"xf1.epochs": 0, "epochs": 1}
    messages = train(command, tmp_path, workdir, settings)
    assert f"pos: not copied from {workdir}, since it has words.vectors = english" in messages
    [record] = history.read(tmp_path / "checkpoints" / "greedy")
    assert record["dev"]["beam_lf"] > 0
    assert load_model(tmp_path / "greedy").design.shapes.parser.cell == "gru"


@pytest.mark.parametrize(
    ("group", "changed"),
    [
        ("words", {"positions", "queue"}),
        ("pos", {"positions", "queue"}),
        ("categories", {"categories"}),
        ("children", {"positions", "categories"}),
        ("queue", {"queue"}),
        ("shifted", {"queue"}),
    ],
)
def test_a_feature_group_is_removed_from_its_own_terms_only(group, changed):
    ones = np.ones(3, np.int32)
    tokens = Tokens(Words(2 * ones, ones, ones, np.ones((3, 2))), ones, ones[:, None])

    def terms(without):
        network = ParserNetwork(ParserShape(hidden_size=4, without=without), 3, 2, 2, 2, 2)
        policy, _ = network.init_with_output(jax.random.key(0), tokens)
        parts = {"categories": policy.categories, **policy.words._asdict()}
        return {name: [x.tolist() for x in jax.tree.leaves(part)] for name, part in parts.items()}

    full, rest = terms(""), terms(own_settings(f"without-{group}")["parser.without"])
    assert {name for name in full if full[name] != rest[name]} == changed


def test_a_treebank_is_checked_under_a_joint_config(command):
    def categories(*options):
        report = command("check", SAMPLE / "train.auto", "--json", *options)[1]
        return json.loads(report)["lexical_categories"]

    assert 0 < categories("--config=configs/joint/masc.toml") < categories()
