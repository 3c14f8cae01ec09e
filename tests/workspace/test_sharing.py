"""Locks, records, and stages that runs share, on a model with one weight."""

import dataclasses
import gzip
import json
import logging
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import struct

from tests.commands import training
from xccg.errors import InputError
from xccg.search.objective import Loss
from xccg.text.words import WordSettings
from xccg.training import history
from xccg.training.loop import Stage
from xccg.training.optimiser import Schedule
from xccg.treebank.corpora import SAMPLE
from xccg.workspace import driver, storage
from xccg.workspace import workdir as stored_stages
from xccg.workspace.identity import Checksum, comparable, matches
from xccg.workspace.records import claim, starts
from xccg.workspace.settings import RunSettings

TWO = Schedule(2, 0)


class Square(struct.PyTreeNode):
    def __call__(self, params, batch, key):
        return Loss((params["w"] - batch) ** 2, jnp.ones_like(batch), {})


@dataclasses.dataclass(frozen=True)
class Defaults(RunSettings):
    added_later: int = 0


def run(
    root,
    start_from="",
    first=1,
    second=1,
    schedule=TWO,
    scored=None,
    config=None,
    code=("1", "1"),
    **settings,
):
    """Trains two stages, and returns the names of those that it had to train itself."""
    trained, params = [], {"w": np.float32(0)}

    def train(session):
        def evaluate(params):
            trained.append(name)
            return {"score": scored(name) if scored else float(params["w"])}

        name, ones = session.stage.name, np.ones(1, "f")
        task = Stage(name, dict(params), Square(), lambda _: [0], lambda _: ones, evaluate, True)
        params.update(session.fit(task))

    stages = [
        driver.Stage(
            "a", {"first": first, **settings}, [], schedule, source={"m": code[0]}, train=train
        ),
        driver.Stage(
            "b",
            {"second": second},
            ["a"],
            Schedule(1),
            source=dict(zip("mn", code, strict=True)),
            train=train,
        ),
    ]
    config = Defaults(start_from=str(start_from), **config or {})
    driver.run(stages, config, SAMPLE / "dev.auto", SAMPLE / "dev.auto", root)
    return sorted(set(trained))


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("first")
    assert run(root) == ["a", "b"]
    return root


@pytest.mark.parametrize(
    ("change", "trained"),
    [
        ({}, []),
        ({"second": 2}, ["b"]),
        ({"first": 2}, ["a", "b"]),
        ({"schedule": Schedule(1, 0)}, ["a", "b"]),
        ({"schedule": Schedule(3, 0)}, ["a", "b"]),
        ({"config": {"keep_checkpoints": "all"}}, ["a"]),
        ({"code": ("1", "2")}, ["b"]),
        ({"code": ("2", "1")}, ["a", "b"]),
        ({"xf1.options.weight": 1}, ["a", "b"]),
        ({"added_later": 0}, []),
        ({"added_later": 1}, ["a", "b"]),
    ],
)
def test_only_stages_that_would_be_alike_are_copied(first_run, tmp_path, change, trained):
    assert run(tmp_path, first_run, **change) == trained


def test_a_stage_that_ran_out_of_patience_serves_a_run_with_more_epochs(tmp_path):
    run(tmp_path / "old", schedule=Schedule(5, 1), scored=lambda _: 0.0)
    assert len(history.read(tmp_path / "old/checkpoints/a")) == 2
    assert run(tmp_path / "new", tmp_path / "old", schedule=Schedule(8, 1)) == []
    assert run(tmp_path / "patient", tmp_path / "old", schedule=Schedule(3, 2)) == ["a", "b"]


def test_a_record_older_than_a_key_had_its_default(first_run):
    with pytest.raises(InputError, match="a stage was run with added_later = 0, not 1"):
        run(first_run, added_later=1)


def test_an_edit_to_the_source_is_refused_unless_it_is_to_be_ignored(first_run, caplog):
    with pytest.raises(InputError, match="b stage was run with other code for n; "):
        run(first_run, code=("1", "2"))
    assert run(first_run, code=("1", "2"), config={"ignore_edits": True}) == []
    assert "another version of xccg's source began these stages: b" in caplog.text
    assert run(first_run) == []


def test_an_upgrade_resumes_a_stage_that_is_then_never_copied(tmp_path, monkeypatch, caplog):
    scores = iter([1, 2, 3])
    with pytest.raises(ZeroDivisionError):
        run(old := tmp_path / "old", scored=lambda _: 1 / (2 - next(scores)))
    monkeypatch.setattr(stored_stages, "VERSION", "next")
    assert run(old, code=("2", "2")) == ["a", "b"]
    assert "another version of xccg's source began these stages: a" in caplog.text
    assert run(tmp_path / "new", old, code=("2", "2")) == ["a", "b"]
    with pytest.raises(InputError, match="a stage was run with other code for m"):
        run(old, code=("3", "2"))


def test_only_a_run_of_another_version_supplies_its_settings(tmp_path, monkeypatch):
    run(tmp_path, config={"added_later": 5, "keep_checkpoints": "all"}, added_later=5)
    assert not stored_stages.recorded_settings(tmp_path, Defaults(), ())
    monkeypatch.setattr(stored_stages, "VERSION", "next")
    found = stored_stages.recorded_settings(tmp_path, Defaults(), ())
    assert {key: value for key, (value, _) in found.items()} == {"added_later": 5}
    assert not stored_stages.recorded_settings(tmp_path, Defaults(), ["added_later"])


def test_an_upgrade_keeps_the_settings_of_a_stage_that_was_only_planned(tmp_path, monkeypatch):
    @dataclasses.dataclass(frozen=True)
    class Later(Defaults):
        planned: Schedule = TWO
        skipped: Schedule = TWO

    run(tmp_path)
    plans = {"planned": 2, "skipped": 0}
    config = {name: {"epochs": epochs, "learning_rate": 9.0} for name, epochs in plans.items()}
    storage.write_json(tmp_path / "run.json", {"format": 1, "starts": [{"config": config}]})
    monkeypatch.setattr(stored_stages, "VERSION", "next")
    assert list(stored_stages.recorded_settings(tmp_path, Later(), ())) == ["planned.learning_rate"]


def test_a_missing_source_is_an_error_only_for_a_new_run(first_run, tmp_path):
    with pytest.raises(InputError, match="gone: start_from names no such folder"):
        run(tmp_path / "new", tmp_path / "gone")
    assert run(first_run, tmp_path / "gone") == []


def test_a_sibling_waits_for_a_shared_stage(tmp_path, monkeypatch):
    started, waiting = threading.Event(), threading.Event()

    def hear(message, *_):
        if "waiting" in message:
            waiting.set()

    def hold(name):
        started.set()
        return float(waiting.wait(60))

    monkeypatch.setattr(logging.getLogger("xccg.workspace.locks"), "info", hear)
    with ThreadPoolExecutor() as pool:
        one = pool.submit(run, tmp_path / "one", tmp_path, scored=hold)
        assert started.wait(60)
        assert run(tmp_path / "two", tmp_path, second=2) == ["b"]
    assert waiting.is_set()
    assert one.result() == ["a", "b"]


def test_a_directory_in_use_is_refused_and_a_killed_run_frees_it(tmp_path):
    data = SAMPLE / "train.auto", SAMPLE / "dev.auto"
    hold = "import filelock, sys\nwith filelock.FileLock(sys.argv[1]): print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", hold, tmp_path / ".lock"], **pipes) as other:
        other.stdout.readline()
        refusal = pytest.raises(InputError, match="another run is using this work directory")
        with refusal, claim(tmp_path, Defaults(), *data):
            pass
        other.kill()
    for value in (1, 2):
        with claim(tmp_path, Defaults(added_later=value), *data):
            pass
    assert [start["config"]["added_later"] for start in starts(tmp_path)] == [1, 2]


def test_training_takes_the_lock(command, tmp_path):
    with claim(tmp_path, Defaults(), SAMPLE, SAMPLE):
        status, _, messages = command("train", *training(tmp_path))
    assert status == 1
    assert messages.endswith(f"{tmp_path}: another run is using this work directory\n")


def test_a_run_records_what_it_was_made_of(workdir):
    start = json.loads((workdir / "run.json").read_text())["starts"][0]
    assert (start["config"]["seed"], start["config"]["parser"]["hidden_size"]) == (0, 24)
    assert start["versions"]["jax"] == jax.__version__
    assert start["data"]["dev"]["checksum"] == Checksum.of(SAMPLE / "dev.auto")
    assert start["commit"] is None or len(start["commit"].removesuffix("-dirty")) == 40


def test_a_stage_that_saved_nothing_does_not_fix_its_settings(tmp_path):
    with pytest.raises(ZeroDivisionError):
        run(tmp_path, first=9, scored=lambda _: 1 / 0)
    assert run(tmp_path) == ["a", "b"]


def test_all_checkpoints_can_be_kept(tmp_path):
    run(tmp_path, schedule=Schedule(3, 0), config={"keep_checkpoints": "all"})
    assert all((tmp_path / "checkpoints" / "a" / epoch).is_dir() for epoch in "123")


def test_the_cap_on_epochs_shortens_an_annealed_rate(tmp_path):
    run(tmp_path / "short", schedule=Schedule(2, 0, anneal=True))
    run(tmp_path / "capped", schedule=Schedule(9, 0, anneal=True), config={"epochs": 2})
    short, capped = (history.scores(tmp_path / n / "checkpoints/a") for n in ("short", "capped"))
    assert short == capped


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"starts": 1}'])
def test_a_damaged_record_does_not_block_a_run(first_run, tmp_path, damage):
    root = shutil.copytree(first_run, tmp_path / "run")
    (root / "run.json").write_text(damage)
    assert run(root) == []
    assert len(starts(root)) == 1


def test_a_checksum_covers_the_text_of_treebank_files_however_it_is_saved(tmp_path):
    (path := tmp_path / "train.auto").write_bytes(b"a\nb\n")
    plain = Checksum.of(tmp_path)
    assert plain == plain.of_bytes
    (tmp_path / "scores.json").write_text("c")
    for saved in (b"a\r\nb\r\n", b"a\nb", "a\nb\n".encode("utf-16"), gzip.compress(b"a\nb\n")):
        path.write_bytes(saved)
        assert Checksum.of(tmp_path) == plain
        assert matches(Checksum.of(path).of_bytes, Checksum.of(path))
    path.write_bytes(b"a\nc\n")
    assert not matches(plain, Checksum.of(tmp_path))


def test_word_vectors_may_be_saved_again(tmp_path):
    path, data = tmp_path / "vectors.txt", SAMPLE / "dev.auto"
    config = dataclasses.make_dataclass("Config", ["words"])(WordSettings(str(path)))

    def checksum(saved):
        path.write_bytes(saved)
        return comparable(config, data, data)["words"]["vectors"]

    plain = checksum(b"a 1\n\nb 2\n")
    assert plain == plain.of_bytes
    assert checksum(b"a 1\r\n\r\nb 2\r\n\r\n") == plain != checksum(b"a 1\n\nb 3\n")


def test_a_type_error_is_not_blamed_on_the_file_alone(tmp_path):
    with pytest.raises(InputError, match="or a fault in the code"), storage.reading(tmp_path):
        Square(1)
