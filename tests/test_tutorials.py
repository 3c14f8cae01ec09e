"""The tutorials and the README's examples, run as they stand."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial-meaning.md"])
def test_the_python_prints_what_its_comments_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    program = "".join(blocks(page, "python"))
    exec(program, {})
    printed = capsys.readouterr().out.splitlines()
    assert printed and printed == re.findall(r"^# (.*)", program, re.M)


def test_the_readme_s_first_screen(command):
    [session] = blocks("README.md", "console")
    runs = re.findall(r'\$ echo "(.*)" \| xccg (.*)\n([^$]*)', session)
    assert len(runs) == 2
    for text, flags, shown in runs:
        status, output, _ = command(*flags.split(), stdin=text)
        unscored = [re.sub(r"score \S+", "", each).strip() for each in (output, shown)]
        assert (status, unscored[0]) == (0, unscored[1])


def test_the_research_tutorial_compares_a_new_loss_with_the_paper_s(tmp_path):
    (tmp_path / "launch").symlink_to(ROOT / "launch")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "".join(blocks("docs/tutorial-research.md", "sh"))
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=env, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert "Expected F1, beam 8" in done.stdout
    _, control, ablation = csv.reader(
        (tmp_path / "tables/ablation-dev.csv").read_text().splitlines()
    )
    assert (control[0].split()[0], ablation[0].split()[0]) == ("paper", "recall")
    assert all(ablation)
    settings = (tmp_path / "runs/recall/checkpoints/xf1/settings.json").read_text()
    assert "mine:expected_f_score" in settings
