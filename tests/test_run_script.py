"""`./run`, with stand-ins for Python that install nothing."""

import os
import shutil
import subprocess

from tests.commands import ROOT

PYTHON = """#!/bin/sh
case "$1 $2" in
  --version*) echo Python {version} ;;
  -c*) exit {is_old} ;;
  "-m venv") rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
  "-m pip") exit {is_old} ;;
esac
"""


def test_it_names_the_python_that_it_needs_and_mends_an_old_environment(tmp_path):
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name, version in {"old": "3.9.1", ".venv/bin/python": "3.9.1", "new": "3.11.0"}.items():
        (tmp_path / name).write_text(PYTHON.format(version=version, is_old=int(name != "new")))
        (tmp_path / name).chmod(0o755)

    def run(python):
        command = tmp_path / "run", "python", "--version"
        environment = os.environ | {"PYTHON": str(tmp_path / python)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    for python, found in (("old", "is Python 3.9.1"), ("absent", "is not to be found")):
        done = run(python)
        assert (done.returncode, done.stdout) == (1, "")
        assert "needs Python 3.11 or later" in done.stderr
        assert found in done.stderr
    assert run("new").stdout == "Python 3.11.0\n"
    (tmp_path / ".venv/installed.toml").write_text("")
    assert run("old").stdout == "Python 3.11.0\n"
