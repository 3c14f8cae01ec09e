"""Edits to a copy of xccg's own source."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.commands import ROOT, XCCG, training
from xccg.ccg.paper.train import stages
from xccg.experiments.training import configure
from xccg.treebank.corpora import SAMPLE
from xccg.workspace import identity


@pytest.fixture
def fork(tmp_path):
    shutil.copytree(ROOT / "xccg", tmp_path / "xccg", ignore=shutil.ignore_patterns("models"))
    (tmp_path / "xccg" / "models").symlink_to(ROOT / "xccg" / "models")
    return tmp_path


def edit(fork, name, old, new):
    path = fork / "xccg" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def in_fork(fork, *command):
    environment = os.environ | {"PYTHONPATH": str(fork)}
    return subprocess.run(command, cwd=fork, env=environment, capture_output=True, text=True)


def test_an_edit_changes_only_the_stages_that_run_it(fork, monkeypatch):
    monkeypatch.setattr(identity, "_PACKAGE", fork / "xccg")
    config, data = configure(ROOT / "tests/tiny.toml"), SAMPLE / "dev.auto"

    def sources():
        identity._module.cache_clear()
        found = {stage.name: stage.source for stage in stages(config, data, data, fork)}
        identity._module.cache_clear()
        return found

    last = sources()
    harmless = "\n# A comment.\n\n'A docstring.'\n"
    for texts, expected in [
        ({"tagger/network.py": harmless, "cli/main.py": "x = 1", "cvg/scorer.py": "x = 1"}, []),
        ({"search/losses.py": "x = 1"}, ["xf1"]),
        ({"shift_reduce/network.py": "x = 1"}, ["greedy", "xf1"]),
        ({"training/optimiser.py": "x = 1"}, list(last)),
    ]:
        for name, text in texts.items():
            with (fork / "xccg" / name).open("a") as file:
                file.write(text)
        now = sources()
        assert [stage for stage in now if now[stage] != last[stage]] == expected
        last = now


def test_an_edited_loss_is_trained_and_is_not_taken_for_the_old_one(workdir, fork):
    edit(fork, "search/losses.py", "where=found) @ f1", "where=found) @ (f1 + 5)")
    again = in_fork(fork, *XCCG, "train", *training(shutil.copytree(workdir, fork / "old")))
    assert again.returncode == 1
    assert "xf1 stage was run with other code for xccg.search.losses" in again.stderr

    new = in_fork(fork, *XCCG, "train", *training(fork / "new"), f"--set=start_from={workdir}")
    assert f"greedy: copied from {workdir}" in new.stderr
    assert "xf1: epoch 1/2, loss -5." in new.stderr


def test_an_edit_does_not_escape_the_remembered_check_of_a_bundled_model(fork):
    load = sys.executable, "-c", "from xccg.ccg.model import load_model; load_model('ccg')"
    assert in_fork(fork, *load).returncode == 0
    edit(fork, "shift_reduce/contextual.py", 'self.param("trust", nn.initializers.ones, ())', "1")
    assert "holds the weight parser/params/trust, which" in in_fork(fork, *load).stderr
