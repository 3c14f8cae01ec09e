import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.commands import ROOT, XCCG, training
from xccg.ccg.design import Tagged
from xccg.ccg.model import load_model
from xccg.ccg.stages import with_gold
from xccg.tagger.tagging import Ranking, force_gold
from xccg.treebank.corpora import SAMPLE

STAGES = ("pos", "supertagger", "greedy", "xf1")


def history(workdir, stage):
    lines = (workdir / "checkpoints" / stage / "metrics.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def test_every_stage_learns(workdir):
    for stage in STAGES:
        first, *_, last = history(workdir, stage)
        assert last["train"]["loss"] < first["train"]["loss"]
    assert history(workdir, "xf1")[-1]["dev"]["lf"] > 85
    assert [len(history(workdir, stage)) for stage in STAGES] == [3, 3, 3, 2]


def test_a_run_killed_and_resumed_ends_with_the_weights_of_an_unbroken_one(workdir, tmp_path):
    with subprocess.Popen([*XCCG, "train", *training(tmp_path)], stderr=subprocess.PIPE) as run:
        assert any(line.startswith(b"greedy: epoch 1") for line in run.stderr)
        run.kill()
    assert not (tmp_path / "xf1").exists()

    # The absl script is another way in to the same run.
    script = [sys.executable, ROOT / "launch" / "train.py", *training(tmp_path)]
    messages = subprocess.run(script, capture_output=True, text=True, check=True).stderr
    assert "supertagger: already finished" in messages
    assert "fold-2: already finished" in messages
    assert "greedy: epoch 1/" not in messages
    for stage in ("greedy", "xf1"):
        unbroken, resumed = (np.load(root / stage / "weights.npz") for root in (workdir, tmp_path))
        assert unbroken.files == resumed.files
        for name in unbroken.files:
            np.testing.assert_array_equal(unbroken[name], resumed[name])


def test_the_jackknife_tags_each_word_once(workdir):
    folds = [np.load(workdir / "checkpoints" / "jackknife" / f"fold-{n}.npz") for n in (1, 2)]
    words = (SAMPLE / "train.auto").read_text().count("<L ")
    assert sum(len(fold["supertagger/tags"]) for fold in folds) == words
    assert all((fold["supertagger/ratio"][:, 0] == 1).all() for fold in folds)


def test_the_gold_supertag_is_forced_in_once():
    candidates = np.array([[3, 5, -1], [3, -1, -1], [1, 2, 3]])
    assert force_gold(candidates, np.array([5, 4, 7])).tolist() == [
        [3, 5, -1],
        [3, -1, 4],
        [1, 2, 7],
    ]


def test_a_forced_supertag_brings_its_own_probability():
    ranking = Ranking(np.array([[3, 5, 4, 6]] * 3), np.array([[1, 0.5, 0.2, 0.1]] * 3))
    tokens = Tagged(np.array([3]), None, np.zeros(3), ranking).tokens(beta=0.3, cap=2)
    forced = with_gold(tokens, ranking, np.array([3, 4, 9])).values
    assert forced.candidates[:, 1].tolist() == [5, 4, 9]
    assert forced.ratio[:, 1].tolist() == [0.5, 0.2, 0.1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("--set=parser.hidden_size=8", "greedy stage was run with parser.hidden_size = 24, not 8"),
        ("--set=seed=1", "pos stage was run with seed = 0, not 1"),
        (f"--train={SAMPLE / 'test.auto'}", "pos stage was run with data.train = "),
    ],
)
def test_resuming_under_other_settings_is_refused(workdir, command, change, message):
    status, _, messages = command("train", *training(workdir), change)
    assert status == 1
    assert message in messages


def test_a_treebank_with_nothing_usable_is_an_error(command, tmp_path):
    treebank = tmp_path / "bad.auto"
    treebank.write_text("(<L NPNP X X a NPNP>)\n(<T S 0 2>\n")
    status, _, messages = command("train", *training(tmp_path / "run", treebank))
    assert status == 1
    assert f"trees; the first is at {treebank}:2: malformed tree" in messages
    assert messages.endswith(f"{treebank}: none of its trees is usable\n")


def test_check_counts_unusable_trees_by_cause(command, tmp_path):
    treebank = shutil.copy(SAMPLE / "train.auto", tmp_path)
    with open(treebank, "a") as file:  # noqa: PTH123
        file.write("(<L NPNP X X a NPNP>)\n(<T S 0 2>\n")
    report = json.loads(command("check", treebank, "--json")[1])
    assert report["unusable"] == {"malformed category": 1, "malformed tree": 1}
    assert report["gold_sequences_allowed"] == pytest.approx(100 * 150 / 152)
    assert report["lf_against_parg"] is None
    assert "1: malformed tree" in command("check", treebank)[1]


def test_check_reads_ccgbank_under_the_paper_s_config(command):
    options = "--config=configs/ccgbank.toml", "--set=grammar.min_category_count=1", "--json"
    report = json.loads(command("check", ROOT / "tests/treebank/miniature", *options)[1])
    assert (report["trees"], report["conventions"]) == (12, "ccgbank")
    assert report["lf_against_parg"] == 100
    assert report["gold_sequences_allowed"] > 75


def test_a_model_whose_checkpoints_are_gone_is_not_overwritten(workdir, command, tmp_path):
    shutil.copytree(workdir / "xf1", tmp_path / "xf1")
    status, _, messages = command("train", *training(tmp_path))
    assert status == 1
    assert f"{tmp_path / 'xf1'}: this model has no checkpoints" in messages


def test_saving_a_model_again_leaves_other_files_alone(workdir, tmp_path):
    folder = shutil.copytree(workdir / "greedy", tmp_path / "model")
    (folder / "notes.txt").write_text("mine")
    load_model(workdir / "xf1").save(folder)
    assert (folder / "notes.txt").read_text() == "mine"
    assert load_model(folder).decoding.beam == 4
