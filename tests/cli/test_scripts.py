"""The scripts of `launch/` report faults as the commands do."""

import os
import subprocess
import sys

import pytest

from tests.commands import ROOT


@pytest.mark.parametrize(
    ("arguments", "cluster", "message"),
    [
        ("train --train=a --dev=b --workdir=c --init=ccg", "yes", "XCCG_CLUSTER: expected"),
        ("score_tokeniser --trees=missing", "", "missing: cannot be read"),
    ],
)
def test_a_fault_gets_one_line(arguments, cluster, message, tmp_path):
    name, *flags = arguments.split()
    script = [sys.executable, ROOT / "launch" / f"{name}.py", *flags]
    environment = os.environ | {"XCCG_CLUSTER": cluster}
    done = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert message in done.stderr
