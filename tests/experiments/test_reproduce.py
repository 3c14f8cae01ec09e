"""The script of the papers' runs, with a stand-in for Python that only records its arguments."""

import itertools
import os
import subprocess

import pytest

from tests.commands import ROOT
from xccg.experiments import sweep, training
from xccg.experiments.report.output import SECTIONS


def reproduce(folder, *parts):
    (folder / "python").write_text(f'#!/bin/sh\nIFS="|"; echo "$*" >> "{folder}/calls"\n')
    (folder / "python").chmod(0o755)
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "WORK": f"{folder}/my work", "DATA": folder}
    return subprocess.run(["bash", ROOT / "launch/reproduce.sh", *parts], env=env, text=True)


def values(call, flag):
    return [value for name, value in itertools.pairwise(call) if name == flag]


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduce")
    assert reproduce(folder).returncode == 0
    return [line.split("|") for line in (folder / "calls").read_text().splitlines()]


def test_each_report_reads_runs_that_were_trained_before_it(calls):
    trained, reported = set(), set()
    for call in calls:
        if call[0] == "launch/sweep.py":
            for run in sweep.plan(*(values(call, f) for f in ("--config", "--grid", "--set"))):
                starts = {s for s in run.overrides if s.startswith("init=")}
                assert {s.removeprefix("init=") for s in starts} <= trained
                overrides = ["init=ccg" if s in starts else s for s in run.overrides]
                training.configure(run.config, overrides)
                trained.add(f"{values(call, '--workdir')[0]}/{run.name}")
        elif call[0] == "launch/report.py":
            named = {word[word.index("/") :] for word in call if "my work" in word}
            runs = named - set(values(call, "--out"))
            assert runs and runs <= trained
            assert set(",".join(values(call, "--sections") or ["ablation"]).split(",")) <= {
                *SECTIONS
            }
            reported |= runs
    assert reported == trained


def test_every_config_is_run_but_those_that_need_other_data(calls):
    run = {ROOT / config for call in calls for config in values(call, "--config")}
    bundled = "joint/large", "joint/distilled", "joint/distilled-xf1", "cvg/distilled"
    names = *bundled, "cvg/large", "joint/xlarge", "ccgbank", "joint/ccgbank", "cvg/transfer"
    names += "joint/large-distilled", "joint/large-last"
    names += "joint/adapt", "joint/dependencies", "joint/corrections"  # The defaults of --init.
    assert "launch/adaptation.py" in [call[0] for call in calls]
    others = {ROOT / f"configs/{name}.toml" for name in names}
    assert {*ROOT.glob("configs/**/*.toml")} - run == others


def test_an_unknown_part_starts_nothing(tmp_path):
    assert reproduce(tmp_path, "default", "defualt").returncode == 2
    assert not (tmp_path / "calls").exists()
