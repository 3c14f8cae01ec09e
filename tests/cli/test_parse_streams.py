"""How `xccg parse` reads, writes, fails and resumes, around stub networks."""

import errno
import gzip
import json
import lzma
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import zlib

import pytest

from tests.ccg import stub
from tests.commands import ROOT
from xccg import api
from xccg.ccg import parser
from xccg.ccg.result import write
from xccg.cli.main import MAX_WARNINGS, main
from xccg.formats.writers import FORMATS
from xccg.streaming.output import OutputFile, Printed

LONG = "a " * 1025 + "\n"
TEXT = LONG + "".join("owl " * (1 + n % 4) + f"{n}\n" for n in range(30))


@pytest.fixture
def parse(command, monkeypatch):
    stub.install(monkeypatch)
    monkeypatch.setattr(parser, "CHUNK_WORDS", 20)
    monkeypatch.setattr(parser, "local_scale", lambda: 1)
    return lambda *options, stdin=TEXT: command("parse", "--input=tokens", *options, stdin=stdin)


def ids(output):
    return [json.loads(line)["id"] for line in output.splitlines()]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_keeps_the_place_of_a_sentence_past_a_limit(parse, name):
    form, parser = FORMATS[name], api.load(None)
    assert parse(f"--format={name}", stdin="") == (0, "".join(form.document([])), "")
    status, output, messages = parse(f"--format={name}", "--nbest=3", stdin=f"a b\n{LONG}c d\n")
    first, _, last = parser.parse(f"a b\n{LONG}c d\n", 3, mode="tokens")
    gap = form.unparsed("2", "it has more than 1,024 tokens", None)
    assert output == "".join(form.document([write(first, name), gap, write(last, name)]))
    assert status == 3
    assert messages.splitlines() == [
        "<stdin>:2: sentence 2 is not parsed: it has more than 1,024 tokens",
        "xccg: error: 1 of 3 sentences were not parsed",
    ]


def test_warnings_are_capped(parse):
    status, output, messages = parse("--input=tagged", "--format=json", stdin="a\n" * 50 + "a|NN")
    assert (status, len(ids(output))) == (3, 51)
    assert messages.splitlines()[MAX_WARNINGS:] == [
        "30 more such warnings are not shown",
        "xccg: error: 50 of 51 sentences were not parsed",
    ]


def test_the_default_format_is_a_drawing_only_on_a_terminal(parse, monkeypatch):
    assert parse(stdin="a b") == parse("--format=auto", stdin="a b")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert parse(stdin="a b") == parse("--format=text", stdin="a b")


def test_a_record_keeps_its_id(parse):
    line = '{"id": "doc-7", "body": " Barn owls"}'
    record = json.loads(parse("--input=jsonl", "--field=body", "--format=json", stdin=line)[1])
    assert (record["id"], record["record"], record["tokens"][0]["start"]) == ("1.1", "doc-7", 1)


def test_shards_keep_line_numbers(parse):
    assert ids(parse("--format=json", "--shard=1/10")[1]) == ["2", "12", "22"]


@pytest.mark.parametrize("flag", ["--shard=4/4", "--shard=1", "--resume", "--output=."])
def test_a_bad_flag_is_named(parse, flag):
    status, _, messages = parse(flag)
    assert status == 1
    assert flag.split("=")[0] in messages


def interrupt(parse, monkeypatch, *options, error=KeyboardInterrupt()):  # noqa: B008
    """Stops a run while it writes its fourth chunk."""
    outcomes = iter([None, None, None, error])

    def fsync(file):
        if outcome := next(outcomes, None):
            raise outcome

    with monkeypatch.context() as patch:
        patch.setattr("xccg.streaming.output.os.fsync", fsync)
        return parse(*options)[0]


@pytest.mark.parametrize(
    ("name", "form", "error", "status"),
    [
        ("out put.xml", "xml", KeyboardInterrupt(), 130),
        ("out.gz", "auto", OSError(errno.ENOSPC, "No space left on device"), 1),
        ("out.xz", "auto", KeyboardInterrupt(), 130),
    ],
)
def test_an_interrupted_output_spares_the_old_file_and_resumes_to_the_same_bytes(
    parse, monkeypatch, tmp_path, name, form, error, status
):
    path = tmp_path / name
    path.write_text("good")
    options = f"--format={form}", f"--output={path}", "--resume"
    assert interrupt(parse, monkeypatch, *options, error=error) == status
    assert path.read_text() == "good"

    status, output, messages = parse(*options)
    assert (status, output) == (3, "")
    assert messages == "xccg: error: 1 of 31 sentences were not parsed\n"  # Line 1 is not redone.
    written = {".gz": gzip.decompress, ".xz": lzma.decompress}.get(path.suffix, bytes)(
        path.read_bytes()
    )
    assert written.decode() == parse(f"--format={form}")[1]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("change", [None, "flag", "input", "output", "receipt"])
def test_a_finished_shard_is_parsed_again_only_if_something_changed(parse, tmp_path, change):
    source, path = tmp_path / "in", tmp_path / "out"
    source.write_text(TEXT)
    options = [source, "--shard=0/2"]
    parse(*options, f"--output={path}")
    if change == "flag":
        options.append("--format=json")
    elif change:
        damaged = {"input": source, "output": path, "receipt": tmp_path / ".out.done"}[change]
        damaged.write_text(damaged.read_text().replace("owl", "elk").replace("job", "work"))
    status, _, messages = parse(*options, f"--output={path}", "--resume")
    assert (status, path.read_text()) == parse(*options)[:2]
    assert ("already finished" in messages) == ("sentence 1" not in messages) == (change is None)


def test_a_parse_without_the_root_that_was_asked_for_is_not_complete(parse, command, monkeypatch):
    def search(*arguments):
        return [[best._replace(complete=False)] for best, *_ in stub.search(*arguments)]

    assert json.loads(parse("--format=json", "--root=N", stdin="barn owls")[1])["complete"]
    monkeypatch.setattr(api.load(None), "_decode", search)
    output = parse("--format=json", "--root=S", stdin="barn owls")[1]
    record = json.loads(output)
    assert (record["derivation"][-1]["category"], record["complete"]) == ("N", False)
    assert json.loads(command("convert", "--to=json", stdin=output)[1]) == record
    assert "# complete = false" in command("convert", "--to=conllu", stdin=output)[1]


def test_another_job_is_not_resumed(parse, monkeypatch, tmp_path):
    output = f"--output={tmp_path / 'out'}"
    interrupt(parse, monkeypatch, output)
    assert "another --format" in parse(output, "--resume", "--format=json")[2]
    assert "another search" in parse(output, "--resume", "--beam=2")[2]
    assert "another input" in parse(output, "--resume", stdin=TEXT.replace("owl", "elk"))[2]
    monkeypatch.setattr("xccg.workspace.models.Source.network_checksums", lambda _: ["edited"])
    assert "another version of the model's networks" in parse(output, "--resume")[2]
    assert parse(output, stdin="a b")[0] == 0
    assert (tmp_path / "out").read_text() == parse(stdin="a b")[1]


def test_a_partial_file_that_was_cut_short_is_not_resumed(parse, monkeypatch, tmp_path):
    output = f"--output={tmp_path / 'out'}"
    interrupt(parse, monkeypatch, output)
    os.truncate(tmp_path / "out.partial", 10)
    assert "cut short" in parse(output, "--resume")[2]


def test_two_runs_do_not_share_an_output(parse, tmp_path):
    path = tmp_path / "out"

    def chunks(sentences):
        yield [Printed("first\n", False, 0)]
        status, _, messages = parse(f"--output={path}", "--shard=1/2")
        assert (status, messages) == (1, f"xccg: error: {path}: is being written by another run\n")
        yield [Printed("third\n", False, 0)]

    OutputFile(path, {}, FORMATS["auto"]).write(iter([]), chunks, resume=False)
    assert path.read_text() == "first\nthird\n"
    assert list(tmp_path.iterdir()) == [path]


def test_output_replaces_neither_an_input_nor_a_device(parse, tmp_path):
    (path := tmp_path / "in").write_text("a b")
    assert parse(path, f"--output={path}")[0] == 1
    assert parse(tmp_path / "missing", f"--output={tmp_path / 'out'}")[0] == 1
    assert list(tmp_path.iterdir()) == [path]
    os.mkfifo(fifo := tmp_path / "fifo")
    with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert parse(path, f"--output={fifo}")[0] == 0
        assert pipe.read() == parse(path)[1]


@pytest.mark.parametrize("name", ["out", "link", "out.partial"])
def test_output_does_not_replace_standard_input(parse, monkeypatch, tmp_path, capsys, name):
    (path := tmp_path / name.replace("link", "out")).write_text("a b")
    (tmp_path / "link").symlink_to("out")
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        status = main(["parse", f"--output={tmp_path / name.removesuffix('.partial')}"])
    assert (status, path.read_text()) == (1, "a b")
    assert "is an input file" in capsys.readouterr().err


@pytest.mark.parametrize(("piped", "status"), [(TEXT, 1), ("a a", 0)], ids=["same", "other"])
def test_output_does_not_replace_the_file_that_a_pipe_brings(
    parse, monkeypatch, tmp_path, piped, status
):
    (path := tmp_path / "out").write_text(TEXT)
    reading, writing = os.pipe()
    os.write(writing, piped.encode())
    os.close(writing)
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert main(["parse", "--input=tokens", f"--output={path}"]) == status
    assert (path.read_text() == TEXT) == bool(status)


def test_a_log_behind_a_descriptor_is_added_to(parse, tmp_path):
    (path := tmp_path / "log").write_text("before\n")
    with path.open("a") as log:
        parse(f"--output=/dev/fd/{log.fileno()}", stdin="a b")
    assert path.read_text() == "before\n" + parse(stdin="a b")[1]


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o660, 0o444], ids=oct)
@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_output_keeps_a_files_mode_and_its_partial_file_is_private(
    parse, monkeypatch, tmp_path, mode, resume
):
    path, link, partial = tmp_path / "out", tmp_path / "link", tmp_path / "out.partial"
    path.touch()
    path.chmod(mode)
    link.symlink_to(path)
    interrupt(parse, monkeypatch, f"--output={link}")
    assert mode_of(partial) == 0o600
    parse(f"--output={link}", *resume)
    assert (link.is_symlink(), mode_of(path), path.read_text()) == (True, mode, parse()[1])


def test_a_new_output_has_the_usual_mode_and_no_link_is_written_through(parse, tmp_path):
    (other := tmp_path / "other").write_text("kept")
    (tmp_path / "out.partial").symlink_to(other)
    parse(f"--output={tmp_path / 'out'}")
    assert (other.read_text(), mode_of(tmp_path / "out")) == ("kept", mode_of(other))


def records(**changes):
    record = {"text": "barn owls hunt", "np": [[0, 2]], "vp": [[1, 3]], **changes}
    return f"{json.dumps(record)}\n" * 40


@pytest.mark.parametrize(
    ("changes", "flags", "cause"),
    [
        ({"text": " barn  owls hunt"}, [], "input"),
        ({"np": [[1, 3]]}, [], "input"),
        ({"np": [[0, 2, "N"]]}, [], "input"),
        ({"np": [[0, 9]]}, [], "input"),
        ({}, ["--spans-field=vp"], "--spans-field"),
        ({}, ["--dtype=float32"], "--dtype"),
    ],
)
def test_changed_offsets_spans_or_flags_are_not_resumed(
    parse, monkeypatch, tmp_path, changes, flags, cause
):
    options = (
        f"--output={tmp_path / 'out'}",
        "--input=jsonl",
        "--spans-field=np",
        "--dtype=bfloat16",
    )
    interrupt(lambda: parse(*options, stdin=records()), monkeypatch)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, messages = parse(*options, *flags, "--resume", stdin=records(**changes))
    assert (status, f"was begun with another {cause};" in messages) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert parse(*options, "--resume", stdin=records(note="changes nothing"))[0] == 0


def test_the_same_words_at_other_offsets_are_not_resumed(parse, monkeypatch, tmp_path):
    options = f"--output={tmp_path / 'out'}", "--format=json", "--resume"
    interrupt(parse, monkeypatch, *options)
    assert "another input" in parse(*options, stdin=" " + TEXT)[2]


def test_another_width_or_edited_code_is_not_resumed(parse, monkeypatch, tmp_path):
    options = f"--output={tmp_path / 'out'}", "--format=text", "--resume"
    monkeypatch.setenv("COLUMNS", "80")
    interrupt(parse, monkeypatch, *options)
    monkeypatch.setenv("COLUMNS", "20")
    assert "another width" in parse(*options)[2]
    monkeypatch.setenv("COLUMNS", "80")
    fork = shutil.copytree(ROOT / "xccg", tmp_path / "xccg", ignore=shutil.ignore_patterns("*.npz"))
    with (fork / "text" / "tokens.py").open("a") as source:
        source.write("EDITED = True\n")
    program = "from xccg.workspace.models import SOURCE_CHECKSUM; print(SOURCE_CHECKSUM)"
    edited = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    monkeypatch.setattr("xccg.streaming.output.SOURCE_CHECKSUM", edited.strip())
    assert "another version of xccg's code" in parse(*options)[2]


@pytest.mark.parametrize(
    ("form", "text", "cause"),
    [
        ("auto", "\n" + TEXT, None),
        ("tagged", TEXT, None),
        ("tagged", "\n" + TEXT, "dropped the input's blank lines"),
        ("json", TEXT, "only that version can finish it"),
    ],
    ids=range(4),
)
def test_a_released_partial_file_is_resumed_if_it_can_be_checked_and_is_else_kept(
    parse, monkeypatch, tmp_path, form, text, cause
):
    path, record = tmp_path / "out", tmp_path / "out.progress"
    options = f"--format={form}", f"--output={path}", "--resume"
    interrupt(lambda: parse(*options, stdin=text), monkeypatch)
    # The release recorded five settings, and a checksum of the ids and the words.
    job, progress = json.loads(record.read_text()).values()
    job = {key: job[key] for key in ("--format", "search", "--input", "--model", "--shard")}
    lines = [(str(n), line.split()) for n, line in enumerate(text.splitlines(), 1) if line]
    read = "".join(json.dumps((*line, "None", None)) for line in lines[: progress["sentences"]])
    progress["checksum"] = zlib.crc32(read.encode())
    record.write_text(json.dumps({"job": job, "progress": progress}))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    assert parse(*options, stdin=text.replace("owl", "elk"))[0] == 1
    messages = parse(*options, stdin=text)[2]
    if cause:
        assert cause in messages
        assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    else:
        assert path.read_text() == parse(f"--format={form}", stdin=text)[1]


WITH_BLANKS = {
    "lines": "a b\n\n\u200b\nc\n \n",
    "tokens": "a b\n\n\t\nc\n \n",
    "tagged": "a| b|\n\n# a comment\nc|\n \n",
    "jsonl": '{"text": "a b"}\n{"text": " "}\n{"text": []}\n{"text": ["c"]}\n\n',
}


@pytest.mark.parametrize("mode", WITH_BLANKS)
def test_formats_without_ids_line_up_with_the_input(parse, mode):
    def run(*options):
        return parse(f"--input={mode}", *options, stdin=WITH_BLANKS[mode])

    assert run("--format=tagged") == (0, "a|NN|N/N b|NN|N\n\n\nc|NN|N\n\n", "")
    assert run("--format=tagged", "--shard=1/2")[1] == "\nc|NN|N\n"
    assert run("--format=deps")[1].endswith("b|NN|N\n\n\n\n<c> c|NN|N\n\n\n")
    assert [name[0] for name in ids(run("--format=json")[1])] == ["1", "4"]


def test_dependencies_of_input_with_blank_lines_can_be_scored(parse, command, tmp_path):
    for form in ("auto", "deps"):
        parse(f"--format={form}", f"--output={tmp_path / form}", stdin="\na b\n\nc d e\n")
    files = f"--gold={tmp_path / 'auto'}", f"--predicted={tmp_path / 'deps'}"
    assert json.loads(command("evaluate", *files, "--json")[1])["lf"] == 100


def test_another_tools_spans_steer_nothing(parse):
    def run(*options, **more):
        line = json.dumps({"text": "Ada met Bo. They left.", **more})
        return parse("--input=jsonl", "--format=json", *options, stdin=line)

    assert run(spans=[[0, 3]]) == run(spans=[[8, 10, "PER"]]) == run()
    assert "lies outside" in run("--spans-field=spans", spans=[[8, 10]])[2]
    assert "needs --input jsonl" in parse("--spans-field=spans")[2]


@pytest.mark.parametrize(("ending", "status"), [("Ctrl-C", 130), ("closed pipe", 141)])
def test_a_typed_line_is_answered_at_once_and_the_end_is_quiet(ending, status):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    program = [sys.executable, "-m", "tests.ccg.stub", "parse"]
    with subprocess.Popen(program, cwd=ROOT, bufsize=0, **pipes) as process:
        process.stdin.write(b"Owls hunt.\n")
        assert re.match(rb"ID=1\b", process.stdout.readline())
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            process.stdin.write(b"Mice hide.\n")
        assert (process.wait(60), process.stderr.read()) == (status, b"")
