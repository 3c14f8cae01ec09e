import subprocess
import sys

import numpy as np
import pytest

from tests.commands import ROOT, training
from xccg.errors import InputError, XccgError
from xccg.experiments import sweep
from xccg.experiments.report.scoring import group_runs
from xccg.experiments.training import configure
from xccg.treebank.corpora import SAMPLE


def test_jobs_divide_the_grid(tmp_path):
    script = [sys.executable, ROOT / "launch" / "sweep.py", *training(tmp_path), "--list"]
    grid = "--grid=xf1.beam=2,4", "--grid=seed=0,1", "--jobs=3", "--index=0"
    listed = subprocess.run([*script, *grid], capture_output=True, text=True, check=True).stdout
    assert listed.split() == ["tiny+xf1.beam-2+seed-0", "tiny+xf1.beam-4+seed-1"]


def test_a_report_takes_a_sweep_s_seeds_for_one_row(tmp_path):
    runs = [tmp_path / run.name for run in sweep.plan([], ["parser_seed=0,1", "xf1.loss=a:b,c"])]
    for run in runs:
        run.mkdir()
    groups = group_runs([*map(str, runs), f"β = 1={runs[0]}"])
    expected = {"default+xf1.loss-a-b": runs[::2], "default+xf1.loss-c": runs[1::2]}
    assert groups == expected | {"β = 1": runs[:1]}


@pytest.mark.parametrize(
    ("axis", "cause"), [("seed", "expected key=value,value"), ("seed=1,1", "2 runs of the sweep")]
)
def test_a_bad_axis_is_named(axis, cause):
    with pytest.raises(InputError, match=cause):
        sweep.plan([], [axis])


@pytest.mark.parametrize(
    "axis",
    [
        "xf1.beam=4,0",
        "xf1.loss=margin,mine:lost",
        "xf1.bean=1",
        "parser.network=mine:Lost",
        "words.vectors=none,lost.txt",
        "start_from=lost",
    ],
)
def test_a_bad_setting_stops_a_sweep_before_its_first_run(axis, tmp_path):
    with pytest.raises(InputError, match="no run was started"):
        sweep.sweep(sweep.plan([], [axis]), SAMPLE / "train.auto", SAMPLE / "dev.auto", tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ('["pos words", "queue"]', ["pos words", "queue"]),
        ('["pos", "words"],["queue"]', ["pos words", "queue"]),
        ('[["pos", "words"], []]', ["pos words", ""]),
    ],
)
def test_a_grid_value_may_be_a_list(axis, values):
    runs = sweep.plan([], [f"parser.without={axis}"])
    assert [configure(None, run.overrides).parser.without for run in runs] == values


def test_a_sweep_goes_on_past_a_failure_and_shares_stages(workdir, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep.jax, "clear_caches", lambda: None)  # Other tests want them.
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lost").write_text("owl 1 2\nmouse 1\n")
    grid = ["words.vectors=lost,english"]
    runs = sweep.plan([ROOT / "tests/tiny.toml"], grid, [f"start_from={workdir}"])
    with pytest.raises(XccgError, match=r"1 of 2 runs failed:\n  tiny\+words.vectors-lost: lost"):
        sweep.sweep(runs, SAMPLE / "train.auto", SAMPLE / "dev.auto", tmp_path)
    failed, finished = (tmp_path / run.name for run in runs)
    assert "lost" in (failed / sweep.FAILURE).read_text()
    # An epoch that was trained again would have taken another number of seconds.
    log = "checkpoints/xf1/metrics.jsonl"
    assert (finished / log).read_text() == (workdir / log).read_text()
    ours, theirs = (np.load(root / "xf1/weights.npz") for root in (finished, workdir))
    assert all(np.array_equal(ours[name], theirs[name]) for name in theirs.files)
