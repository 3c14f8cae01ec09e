import gzip
import io
import sys

import pytest

from xccg.errors import InputError
from xccg.formats.textfile import STDIN, peek, read_lines

TEXT = "café\n\nend\u2028same line"
LINES = [(1, "café"), (2, ""), (3, "end\u2028same line")]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode() + b"\r\n",
        TEXT.replace("\n", "\r").encode(),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "cr", "gzip"],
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
