"""Work directories in a bucket. `training/test_sharding.py` has hosts that share only that."""

import json

import pytest

from tests.commands import training
from tests.workspace import stand_in
from xccg.workspace.bucket import INDEX

URL = "gs://owls/runs/one"


@pytest.fixture
def move(tmp_path, monkeypatch):
    """Goes to another machine, which has an empty disk."""
    stand_in.install(tmp_path / "cloud")
    return lambda name: monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / name))


def test_a_run_goes_on_and_parses_on_other_machines(move, workdir, command, tmp_path):
    flags = *training(URL), f"--set=start_from={workdir}"
    move("first")
    status, _, messages = command("train", *flags, "--set=xf1.epochs=0")
    assert status == 0 and f"--model {URL}" in messages, messages
    move("second")
    status, _, messages = command("train", *flags)
    assert status == 0 and "greedy: copied" not in messages and "xf1: copied" in messages, messages
    move("third")
    for part in ("", "/greedy", "/checkpoints/xf1/2"):
        there, here = (
            command("parse", f"--model={r}{part}", stdin="a dog") for r in (URL, workdir)
        )
        assert there[:2] == here[:2] and here[0] == 0
    remote = tmp_path / "cloud/owls/runs/one"
    files = {path.relative_to(remote).as_posix() for path in remote.rglob("*") if path.is_file()}
    assert files == {INDEX, *json.loads((remote / INDEX).read_text())}


def test_faults_name_the_bucket(move, command, tmp_path):
    move("first")
    assert f"{URL}: is not in a work directory" in command("parse", f"--model={URL}")[2]
    (tmp_path / "cloud").touch()
    assert f"{URL}: cannot be reached" in command("train", *training(URL))[2]
