import bz2
import gzip
import io
import lzma
import os
import random
import sys
import tarfile
import zipfile

import numpy as np
import pytest

from xccg.errors import InputError
from xccg.formats.textfile import BLOCK, STDIN, WAITING, peek, read_lines

TEXT = "café\n\nend\u2028same line"
LINES = [(1, "café"), (2, ""), (3, "end\u2028same line")]
SAVED = {
    **{name: TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")},
    **{name: TEXT.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le")},
    "crlf": TEXT.replace("\n", "\r\n").encode() + b"\r\n",
    "cr": TEXT.replace("\n", "\r").encode(),
    "gzip": gzip.compress(TEXT.encode(), mtime=0),
    "xz": lzma.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode("utf-16")),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_a_file_or_standard_input_was_saved(tmp_path, monkeypatch, way):
    (tmp_path / "file").write_bytes(SAVED[way])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(SAVED[way]))))
    assert list(read_lines(tmp_path / "file")) == list(read_lines(STDIN)) == LINES


@pytest.mark.parametrize("before", [0, BLOCK])
def test_windows_1252_anywhere_in_a_file(tmp_path, caplog, before):
    (tmp_path / "file").write_bytes(("a\n" * before + "“café”\n").encode("cp1252"))
    assert list(read_lines(tmp_path / "file"))[before:] == [(before + 1, "“café”")]
    assert f"file:{before + 1}: not UTF-8" in caplog.text


def test_unreadable_files_are_named(tmp_path):
    damaged = {way: SAVED[way][:-12] for way in ("gzip", "xz", "bzip2")}
    damaged["overwritten"] = SAVED["xz"][:30] + bytes(30)
    for name, content in damaged.items():
        (tmp_path / name).write_bytes(content)
    for path in (tmp_path / "missing", tmp_path, *(tmp_path / name for name in damaged)):
        with pytest.raises(InputError, match="cannot be read") as raised:
            list(read_lines(path))
        assert raised.value.place == str(path)


def test_peeking_at_a_pipe_loses_nothing(monkeypatch):
    pipe = io.BufferedReader(io.BytesIO(b"# about\n\n#_1 N/N 1 5_2\nmore\n"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
    file = peek(STDIN)
    assert file.first == "#_1 N/N 1 5_2"
    assert [line for _, line in read_lines(file)] == ["# about", "", file.first, "more"]


def test_a_character_or_a_line_ending_may_straddle_blocks(tmp_path):
    lines = ["a" * (BLOCK - 1) + "é" + "b" * (BLOCK - 2), "c"]
    (tmp_path / "file").write_bytes("\r\n".join(lines).encode())
    assert list(read_lines(tmp_path / "file")) == list(enumerate(lines, 1))


def test_odd_bytes_stay_in_their_line(tmp_path):
    (tmp_path / "file").write_bytes(b"an\0b\x0cc\n\xc3\x81\xff\n" + "é".encode())
    assert list(read_lines(tmp_path / "file")) == [(1, "an\0b\fc"), (2, "Ã\ufffdÿ"), (3, "é")]


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def write_tar(file):
    (entry := tarfile.TarInfo("words.txt")).size = 9000
    with tarfile.open(fileobj=file, mode="w:xz") as archive:
        archive.addfile(entry, io.BytesIO(b"Owls hunt\n" * 900))


def write_zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("words.txt"), "Owls hunt.\n" * 900)


BINARY = {
    "tar": saved(write_tar),
    "zip": saved(write_zip),
    "npy": saved(lambda file: np.save(file, np.arange(300) / 7)),
    "zeros": bytes(500),
    "like UTF-16": b"a\0" + random.Random(0).randbytes(3000),
    "gzip": gzip.compress(random.Random(0).randbytes(200)),
}


@pytest.mark.parametrize("kind", BINARY)
def test_a_binary_file_is_refused_by_name(tmp_path, kind):
    (tmp_path / "file").write_bytes(BINARY[kind])
    with pytest.raises(InputError, match="file: is a binary file"):
        list(read_lines(tmp_path / "file"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "line",
    [
        "£5 – “né”",
        r"(<T S\NP 0 2> (<L (S\NP)/NP X X ?! (S\NP)/NP>) )",
        "\x1b[1;31mThe owls\x1b[0m\x0f hunted the mice in the barn for most of the night.",
        "The señor at the café had a stray \0 in each line that he exported from his table.",
    ],
    ids=range(4),
)
def test_text_that_looks_odd_is_read_as_it_was_written(tmp_path, encoding, line):
    (tmp_path / "file").write_bytes(f"{line}\n".encode(encoding) * 12)
    assert list(read_lines(tmp_path / "file")) == list(enumerate([line] * 12, 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_joined_by_cat_lose_their_byte_order_marks(tmp_path, encoding):
    (tmp_path / "file").write_bytes(b"".join(text.encode(encoding) for text in ("a\n", "", "b\n")))
    assert list(read_lines(tmp_path / "file")) == [(1, "a"), (2, "b")]


def test_a_pipe_with_nothing_more_in_it_is_reported(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        lines = read_lines(STDIN, waiting=True)
        pipe.write(b"a\nb")
        assert [next(lines), next(lines)] == [(1, "a"), WAITING]
        pipe.write(b"c\n")
        assert [next(lines), next(lines)] == [(2, "bc"), WAITING]


def test_files_joined_in_the_middle_of_a_line_get_one_warning(tmp_path, caplog):
    (path := tmp_path / "all").write_bytes("a\nb".encode("utf-8-sig") * 3)
    assert len(list(read_lines(path))) == 4
    [message] = caplog.messages
    assert "all:2: a byte-order mark is inside the line" in message
