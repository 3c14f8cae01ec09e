import gzip
import io
import lzma
import os
import sys

import pytest

from xccg.errors import InputError
from xccg.formats.textfile import BLOCK, STDIN, WAITING, peek, read_lines

TEXT = "café\n\nend\u2028same line"
LINES = [(1, "café"), (2, ""), (3, "end\u2028same line")]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-32"),
        TEXT.replace("\n", "\r\n").encode() + b"\r\n",
        TEXT.replace("\n", "\r").encode(),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
    ids=["plain", "bom", "utf-16", "utf-16 without a mark", "utf-32", "crlf", "cr", "gzip"],
)
def test_however_a_file_was_saved(tmp_path, saved):
    (tmp_path / "file").write_bytes(saved)
    assert list(read_lines(tmp_path / "file")) == LINES


def test_windows_1252(tmp_path):
    (tmp_path / "file").write_bytes("“café”\n".encode("cp1252"))
    assert list(read_lines(tmp_path / "file")) == [(1, "“café”")]


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"words\n" * 100)[:-12])
    for path in (tmp_path / "missing", tmp_path / "cut.gz", tmp_path):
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
    (tmp_path / "file").write_bytes(b"a\0b\x0cc\n\xc3\x81\xff\n" + "é".encode())
    assert list(read_lines(tmp_path / "file")) == [(1, "a\0b\fc"), (2, "Ã\ufffdÿ"), (3, "é")]


def test_a_file_that_is_not_text_is_named_for_what_it_is(tmp_path):
    (tmp_path / "file").write_bytes(lzma.compress(b"words"))
    with pytest.raises(InputError, match="compressed, but not by gzip"):
        list(read_lines(tmp_path / "file"))


def test_a_pipe_with_nothing_more_in_it_is_reported(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        lines = read_lines(STDIN, waiting=True)
        pipe.write(b"a\nb")
        assert [next(lines), next(lines)] == [(1, "a"), WAITING]
        pipe.write(b"c\n")
        assert [next(lines), next(lines)] == [(2, "bc"), WAITING]
