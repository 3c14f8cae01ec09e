"""Models and runs that earlier releases saved, with the parses that those releases gave."""

import json
import re
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SCORE = re.compile(r"(?<=log probability=)\S+")
STAGES = {
    "paper": ["greedy", "xf1"],
    "joint": ["greedy", "xf1"],
    "cvg": ["guided", "margin", "xf1"],
}


def assert_parses(result, expected):
    status, parses, messages = result
    assert (status, messages, SCORE.sub("", parses)) == (0, "", SCORE.sub("", expected))
    scores = [list(map(float, SCORE.findall(text))) for text in (parses, expected)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


@pytest.mark.parametrize("model", ["format-1", "format-2"])
def test_a_model_gives_the_same_parses(command, model):
    flags = f"--model={HERE / model}", "--input=tokens", "--beam=16", "--nbest=2", "--plain"
    expected = (HERE / f"{model}.auto").read_text()
    assert_parses(command("parse", *flags, HERE / "sentences.txt"), expected)


@pytest.fixture(scope="module", params=["3b85ea0", "cc14819"])
def release(request, shared, tmp_path_factory):
    archive = shared.parent / "released" / f"{request.param}.tar.xz"
    if not archive.is_file():
        pytest.skip("no released runs beside the checkout")
    shutil.unpack_archive(archive, folder := tmp_path_factory.mktemp(request.param), filter="data")
    return folder


@pytest.mark.parametrize("system", STAGES)
def test_each_stage_of_a_run_gives_the_same_parses(command, release, system):
    folder = release / system
    assert sorted(path.stem for path in folder.glob("*.expected")) == STAGES[system]
    flags = "--input=tokens", folder / "input.txt", *["--plain"] * (system != "cvg")
    models = {f"run/{stage}": stage for stage in STAGES[system]}
    for model, stage in (models | {"run": "guided" if system == "cvg" else "xf1"}).items():
        expected = (folder / f"{stage}.expected").read_text()
        assert_parses(command("parse", "--model", folder / model, *flags), expected)


def test_a_killed_run_resumes(command, release, monkeypatch):
    monkeypatch.chdir(release / "killed")
    log, weights = Path("run/checkpoints/xf1/metrics.jsonl"), Path("run/greedy/weights.npz")
    first_epoch, greedy = log.read_text(), weights.read_bytes()
    data = "--train=data/train.auto", "--dev=data/dev.auto"
    resume = "train", *data, "--config=config.toml", "--workdir=run"
    status, _, messages = command(*resume)
    assert status == 0, messages
    assert re.findall(r"(\w+): epoch (\d+)/", messages) == [("xf1", "2"), ("xf1", "3")]
    assert log.read_text().startswith(first_epoch)
    assert weights.read_bytes() == greedy
    assert "another version of xccg's source began these stages" in messages
    # The default rate has fallen since, and the first release had only the plain search.
    whole = not release.name.startswith("3b85ea0")
    used = json.loads(Path("run/run.json").read_text())["starts"][-1]["config"]["xf1"]
    assert (used["learning_rate"], used["whole"]) == (0.0012, whole)
    assert "keeping xf1.learning_rate = 0.0012" in messages
    status, _, messages = command(*resume, f"--set=xf1.whole={json.dumps(not whole)}")
    assert status == 1
    assert f"was run with xf1.whole = {whole}, not {not whole}" in messages
    status, parses, messages = command("parse", "--model=run/xf1", "--input=tokens", "input.txt")
    assert (status, messages, parses.count("ID=")) == (0, "", 10)


@pytest.mark.parametrize("system", ["joint", "cvg"])
def test_a_finished_run_is_left_as_it_was(command, release, system, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release / system, tmp_path / system))
    data = (f"--{name}={next(Path('data').glob(f'{name}.*'))}" for name in ("train", "dev"))
    status, _, messages = command("train", *data, "--config=config.toml", "--workdir=run")
    assert status == 0, messages
    assert "xf1: already finished" in messages
    flags = "--input=tokens", "input.txt", *["--plain"] * (system != "cvg")
    assert_parses(command("parse", "--model=run/xf1", *flags), Path("xf1.expected").read_text())
