"""The script of the papers' runs, with a stand-in for Python that only records its arguments."""

import itertools
import os
import subprocess
from pathlib import Path

import pytest

from tests.commands import ROOT
from xccg.experiments import sweep, training
from xccg.experiments.report.output import SECTIONS


def reproduce(folder, *parts):
    (folder / "python").write_text(f'#!/bin/sh\nIFS="|"; echo "$*" >> "{folder}/calls"\n')
    (folder / "python").chmod(0o755)
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "WORK": "my work", "DATA": str(folder)}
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
                training.configure(run.config, run.overrides)
                trained.add(f"{values(call, '--workdir')[0]}/{run.name}")
        elif call[0] == "launch/report.py":
            named = {word[word.index("my work") :] for word in call if "my work" in word}
            runs = named - set(values(call, "--out"))
            assert runs and runs <= trained
            assert set(",".join(values(call, "--sections") or ["ablation"]).split(",")) <= {
                *SECTIONS
            }
            reported |= runs
    assert reported == trained


def test_every_ablation_is_run(calls):
    run = {Path(config).stem for call in calls for config in values(call, "--config")}
    assert {path.stem for path in (ROOT / "configs/ablations").glob("*.toml")} <= run


def test_an_unknown_part_starts_nothing(tmp_path):
    assert reproduce(tmp_path, "default", "defualt").returncode == 2
    assert not (tmp_path / "calls").exists()
