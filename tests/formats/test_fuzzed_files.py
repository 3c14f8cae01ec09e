"""Damaged text, vector and config files end in a result or in one of our own errors."""

import bz2
import contextlib
import gzip
import io
import lzma
import random
from dataclasses import dataclass

import numpy as np
import pytest

from xccg.bounds import Positive
from xccg.errors import InputError
from xccg.formats.textfile import read_lines
from xccg.formats.vectors import read_vectors
from xccg.text.inputs import MODES, read_sentences
from xccg.workspace.settings import apply, read_settings

ROUNDS = 150
SCRAPS = [
    *(b"\0", b"\xff", b"\xff\xfe", b"\xef\xbb\xbf", b"\x1b[0m", b"\r", b"\n", b" ", b"|", b"#"),
    *(b'"', b"\\", b"\\ud800", b"\\u0000", b"nan", b"1e999", b"-", b".", "\u2028".encode()),
    *(b"9" * 5000, b"[" * 2000, b"(" * 2000, b"{a=" * 2000, b"a." * 2000, b"\nextends="),
]
TEXT = 'Dr. Lee|NNP|N/N can\'t|| go|VB|S[b]\\NP.\n\n{"id": 1, "text": "Café? Yes."}\n'.encode()
ROWS = b"# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n\n"


def mutants(*samples):
    generator = random.Random(0)
    for _ in range(ROUNDS):
        content = bytearray(generator.choice(samples))
        for _ in range(generator.randint(1, 3)):
            at, scrap = generator.randint(0, len(content)), generator.choice(SCRAPS)
            if generator.random() < 0.5:
                content[at : at + generator.choice([0, 0, 1, 5, 1000])] = scrap
            else:
                content[at : at + 1] = generator.randbytes(1)
        yield content


@pytest.mark.parametrize("mode", MODES)
def test_text(tmp_path, mode):
    sentences = []
    packed = gzip.compress(TEXT, mtime=0), lzma.compress(TEXT), bz2.compress(TEXT)
    for content in mutants(ROWS, TEXT, TEXT, TEXT, TEXT.decode().encode("utf-16"), *packed):
        (tmp_path / "in").write_bytes(content)
        with contextlib.suppress(InputError):
            sentences += read_sentences(read_lines(tmp_path / "in", 1000), mode, "in")
    assert all("".join(s.words).encode() or s.fault for s in sentences)
    assert any(s.words and not s.fault for s in sentences)


def test_vectors(tmp_path):
    np.savez(archive := io.BytesIO(), words=["a", "b"], vectors=np.eye(2))
    results = []
    for content in mutants(b"2 2\na 1 2.5\nb -3 4\n", b"a 1 2\n", archive.getvalue()):
        (tmp_path / "in").write_bytes(content)
        with contextlib.suppress(InputError):
            results.append(read_vectors(tmp_path / "in"))
    assert results
    assert all(len(words) == len(matrix) and np.isfinite(matrix).all() for words, matrix in results)


@dataclass(frozen=True)
class Stage:
    rate: float = 0.1


@dataclass(frozen=True)
class Config:
    epochs: Positive = 1
    name: str = ""
    stage: Stage = Stage()


def test_configs(tmp_path):
    (tmp_path / "base.toml").write_text("epochs = 2")
    results = []
    for content in mutants(b'extends = "base.toml"\nname = "a"\nepochs = 3\n[stage]\nrate = 0.5\n'):
        (tmp_path / "in").write_bytes(content)
        with contextlib.suppress(InputError):
            results.append(apply(Config(), read_settings(tmp_path / "in")))
    assert results
    assert all(config.epochs >= 1 and config.stage.rate >= 0 for config in results)
