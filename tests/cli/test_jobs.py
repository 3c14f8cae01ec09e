"""`xccg parse --jobs`: the same output as one process gives, and no process left behind."""

import functools
import gzip
import multiprocessing
import random
import signal
import subprocess

import pytest

from tests.commands import ROOT, XCCG
from xccg import machine
from xccg.ccg import parser
from xccg.errors import InputError, XccgError
from xccg.formats.textfile import WAITING
from xccg.streaming import blocks
from xccg.streaming.workers import Workers
from xccg.text.inputs import MODES, PAUSE, Reader, Shard

LINES = [
    *["Owls hunt rodents.", "They sleep by daylight.", "The barn owl hunts at", "Night falls"],
    *["It weighs approx.", "Five pounds.", "See the report.[1", "Smith agrees.", "a commit-", ""],
    *["> He said so", "> and went.", "1. First item", "2. Second thing.", "", "# Heading"],
    *['{"text": "Owls hunt. Mice hide."}', "1\tOwls\t_", "2\thunt\t_", "Owls|NNS hunt|VBP"],
]


class Counting:
    """Runs each task at once, and counts them."""

    ahead, tasks = 3, 0

    def submit(self, task, *arguments):
        self.tasks += 1
        return functools.partial(task, None, *arguments)


def outcome(sentences):
    """The place of a sentence at a block's end is its own last line, and not the next."""
    found = []
    try:
        found.extend(s if s is PAUSE else s._replace(place="") for s in sentences)
    except InputError as error:
        found.append(str(error))
    return found


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(6))
def test_blocks_read_as_the_whole_input_does(mode, seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", rng.choice([1, 60]))
    monkeypatch.setattr(blocks, "_LONGEST_BLOCK", 200)
    lines = list(enumerate(["Owls hunt.", *rng.choices(LINES, k=600)], 1))
    for _ in range(10 * (seed % 2)):
        lines.insert(rng.randrange(len(lines)), WAITING)

    def source():
        yield from lines
        if seed % 3 == 0:
            raise InputError("text", "cannot be read")

    reader, workers = Reader(mode, "text", shard=Shard(seed // 4, 1 + seed // 3)), Counting()
    expected = outcome(reader(reader.prepared(source())))
    assert outcome(blocks.read_in_blocks(reader, reader.prepared(source()), workers)) == expected
    assert workers.tasks > 10


def test_text_without_paragraphs_is_still_shared(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 100)
    reader, workers = Reader("text", "text"), Counting()
    lines = reader.prepared(enumerate(["The barn owl hunts small rodents."] * 60, 1))
    assert len(list(blocks.read_in_blocks(reader, lines, workers))) == 60
    assert workers.tasks >= 15


def test_workers_give_the_same_file_messages_and_status(command, monkeypatch, tmp_path):
    monkeypatch.setattr(parser, "CHUNK_WORDS", 50)
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 200)
    text, output = tmp_path / "text.gz", tmp_path / "parses"
    whole = gzip.compress(
        "".join(
            f"{n} owls hunt mice.\n" if n != 70 else "a " * 1025 + "\n" for n in range(200)
        ).encode()
    )
    options = "parse", text, "--input=lines", "--format=json"
    text.write_bytes(whole)
    status, expected, messages = command(*options, "--jobs=1")
    assert (status, len(expected.splitlines())) == (3, 200)
    assert command(*options, "--jobs=2") == (status, expected, messages)

    text.write_bytes(whole + whole[:20])  # The file breaks off, so the output stays partial.
    assert command(*options, "--jobs=2", f"--output={output}")[0] == 1
    assert not multiprocessing.active_children()
    text.write_bytes(whole)
    assert command(*options, "--jobs=1", f"--output={output}", "--resume")[:2] == (3, "")
    assert output.read_text() == expected


def die(_):
    signal.raise_signal(signal.SIGKILL)


def test_a_killed_worker_is_an_error():
    workers = Workers(None, 1, 0)
    with pytest.raises(XccgError, match="try fewer --jobs"), workers.running():
        workers.submit(die)()


def test_a_short_run_starts_no_process():
    workers = Workers(3, 2, 1000)
    with workers.running():
        assert workers.submit(pow, 2)() == 9
        assert not multiprocessing.active_children()


@pytest.mark.parametrize(("ending", "status"), [("pipe", 141), ("kill", -signal.SIGKILL)])
def test_workers_end_with_the_command(tmp_path, ending, status):
    (text := tmp_path / "text").write_text("Owls hunt small rodents.\n" * 100_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*XCCG, "parse", text, "--jobs=2"], cwd=ROOT, **pipes) as process:
        assert process.stdout.readline().startswith(b"ID=1,")
        process.stdout.close() if ending == "pipe" else process.kill()
        messages = process.stderr.read()  # It ends only when no worker holds it open.
    assert process.returncode == status
    assert ending == "kill" or all(line.startswith(b"Compiling") for line in messages.splitlines())


@pytest.mark.parametrize("jobs", [0, 257])
def test_jobs_has_limits(command, jobs):
    message = f"xccg: error: --jobs: must be from 1 to 256, not {jobs}\n"
    assert command("parse", f"--jobs={jobs}") == (1, "", message)


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"job/step/cpu.max": "max 100000", "job/step/memory.max": "max"}, 8),
        ({"job/cpu.max": "300000 100000"}, 3),
        ({"job/memory.max": "4000", "job/step/memory.max": "9000"}, 2),
        ({"memory/memory.limit_in_bytes": "10"}, 1),
    ],
)
def test_the_default_keeps_to_a_container_s_limits(files, count, tmp_path, monkeypatch):
    for name, text in (files | {"own": "0::/job/step"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_OWN_GROUP", tmp_path / "own")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "cores", lambda: list(range(8)))
    assert machine.room_for(1000) == count
