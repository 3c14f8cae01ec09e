"""Which model a name means."""

import json
import shutil

import jax
import numpy as np
import pytest

import xccg
from tests.commands import ROOT, training
from xccg.ccg.model import load_model
from xccg.errors import InputError
from xccg.training import history
from xccg.treebank.corpora import SAMPLE
from xccg.workspace import storage
from xccg.workspace.models import BUNDLED_MODELS, find_model


@pytest.mark.parametrize("stage", ["supertagger", "greedy"])
def test_a_stage_s_best_checkpoint_has_the_weights_that_it_left(workdir, stage):
    directory = workdir / "checkpoints" / stage
    scores = history.scores(directory)
    best, name = (
        load_model(directory / str(scores.index(max(scores)))),
        stage.replace("greedy", "parser"),
    )
    jax.tree.map(
        np.testing.assert_array_equal,
        best.params[name],
        load_model(workdir / "greedy").params[name],
    )


def test_a_checkpoint_scores_as_it_did_in_training_before_its_stage_has_ended(
    workdir, command, tmp_path
):
    run = shutil.copytree(workdir / "checkpoints", tmp_path / "checkpoints").parent
    with pytest.raises(InputError, match=r"unfinished, and its last checkpoint is .*xf1/2"):
        find_model(run)
    flags = f"--gold={SAMPLE / 'dev.auto'}", f"--model={run}/checkpoints/xf1/2", "--json"
    logged = history.scores(run / "checkpoints" / "xf1")[2]
    assert json.loads(command("evaluate", *flags)[1])["lf"] == pytest.approx(logged, abs=1e-3)


@pytest.mark.parametrize("finished", [{"finished": False}, {}], ids=["new", "released"])
def test_an_unfinished_run_says_so(workdir, command, tmp_path, finished):
    run = shutil.copytree(workdir, tmp_path / "run")
    assert "unfinished" not in command("parse", f"--model={run}", stdin="a dog")[2]
    shutil.rmtree(run / "xf1")
    record = json.loads((run / "run.json").read_text())
    del record["finished"]
    (run / "run.json").write_text(json.dumps(record | finished))
    status, _, messages = command("parse", f"--model={run}", stdin="a dog")
    assert (status, messages) == (0, f"{run}: the run is unfinished, so its greedy model is used\n")


def test_a_last_stage_that_does_harm_leaves_the_weights_that_it_began_with(
    workdir, command, tmp_path
):
    harm = f"--set=start_from={workdir}", "--set=xf1.learning_rate=5", "--set=xf1.epochs=1"
    harm += ("--set=xf1.whole=false",)  # The second step would mend a ruined parser's work.
    assert (
        "xf1: no epoch beat the starting weights" in command("train", *training(tmp_path), *harm)[2]
    )
    jax.tree.map(
        np.testing.assert_array_equal,
        load_model(tmp_path).params,
        load_model(tmp_path / "greedy").params,
    )


def test_a_folder_hides_a_bundled_model_only_if_it_holds_one(workdir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cvg").mkdir()
    assert find_model("cvg").directory == BUNDLED_MODELS / "cvg"
    with pytest.raises(InputError, match="holds no model"):
        find_model("./cvg")
    shutil.copytree(workdir / "xf1", "ccg")
    assert find_model("ccg").directory.resolve() == tmp_path / "ccg"
    assert find_model(None).directory == BUNDLED_MODELS / "ccg"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda own: own.update(extra=np.ones(2)), "holds the weight NAME/params/extra, which"),
        (lambda own: own.popitem(), "lacks the weight NAME/params/"),
        (lambda own: own.update(jax.tree.map(lambda x: x[None], own)), "its weight NAME/params/"),
    ],
    ids=["unread", "missing", "misshapen"],
)
@pytest.mark.parametrize(("model", "network"), [("format-2", "parser"), ("cvg", "scorer")])
def test_weights_must_be_those_that_the_network_declares(model, network, change, cause, tmp_path):
    home = BUNDLED_MODELS if model == "cvg" else ROOT / "tests" / "released"
    path = shutil.copytree(home / model, tmp_path / model) / storage.WEIGHTS
    weights = storage.read_arrays(path)
    change(weights[network]["params"])
    storage.write_arrays(path, weights)
    with pytest.raises(InputError, match=cause.replace("NAME", network)):
        xccg.load(path.parent)
