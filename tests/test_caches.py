"""Compiled code is kept, and is never run if it is stale, damaged or open to other users."""

import logging
import os
import subprocess
import sys

import pytest

from tests.commands import ROOT
from xccg import caches

PROGRAM = """
import logging, jax, numpy as np
from helper import scale
from xccg.kernels import Kernel
from xccg.workspace.compilation import keep_compiled_code
logging.basicConfig(level=logging.INFO)
hits = []
jax.monitoring.register_event_listener(lambda name, **_: hits.append(name.endswith("cache_hits")))
{setup}
keep_compiled_code()
@Kernel
def scaled(x):
    return scale(x)
print(scaled(7), jax.jit(abs)(np.int32(-3)), sum(hits))
"""
READ_ONLY = """
import os, numba.core.caching
def refuse(*_):
    raise PermissionError
os.access, numba.core.caching._CacheLocator.ensure_cache_path = lambda *_: False, refuse
"""
"""Root may write to any folder, so the tests pretend."""
LOADS_NOTHING = "import numba.core.caching; numba.core.caching.IndexDataCacheFile = None"


@pytest.fixture
def run(tmp_path):
    """Gives the two results, whether Numba compiled, and whether JAX did."""

    def run(factor=2, setup=""):
        helper = f"FACTOR = {factor}\ndef scale(x):\n    return FACTOR * x\n"
        (tmp_path / "helper.py").write_text(helper)
        (tmp_path / "main.py").write_text(PROGRAM.format(setup=setup))
        environment = {k: v for k, v in os.environ.items() if "_CACHE_" not in k}
        environment |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-B", tmp_path / "main.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        scaled, absolute, hits = map(int, done.stdout.split())
        return scaled, absolute, "Compiling for" in done.stderr, not hits

    return run


def test_code_is_kept_until_it_is_stale_damaged_or_open_to_others(run, tmp_path):
    assert run() == (14, 3, True, True)
    assert run(setup=READ_ONLY) == (14, 3, False, False)
    assert run(factor=3) == (21, 3, True, False)

    for folder in (folders := list(tmp_path.glob("cache/xccg/*"))):
        folder.chmod(0o777)
    assert run(setup=LOADS_NOTHING)[::3] == (14, True)
    for folder in folders:
        folder.chmod(0o700)

    for entry in (*tmp_path.glob("cache/xccg/numba/*.nbc"), *tmp_path.glob("cache/xccg/xla/*")):
        code = bytearray(entry.read_bytes())
        code[len(code) // 2] ^= 4
        entry.write_bytes(code)
    assert run() == (14, 3, True, True)
    assert run()[:3] == (14, 3, False)


def test_it_runs_without_a_cache(run, tmp_path):
    (tmp_path / "cache").touch()
    assert run()[:2] == (14, 3)


@pytest.mark.parametrize(
    ("modes", "is_safe"),
    [
        ((0o775, 0o700, 0o664), True),
        ((0o555, 0o555, 0o444), True),
        ((0o777, 0o700, 0o600), False),
        ((0o755, 0o770, 0o600), False),
        ((0o755, 0o755, 0o666), False),
    ],
)
def test_a_folder_that_others_may_write_to_is_refused(
    modes, is_safe, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (folder := tmp_path / "xccg" / "own").mkdir(parents=True)
    (folder / "entry").touch()
    for path, mode in zip((folder.parent, folder, folder / "entry"), modes, strict=True):
        path.chmod(mode)
    with caplog.at_level(logging.WARNING, "xccg"):
        assert caches.cache_folder("own") == (folder if is_safe else None)
    assert ("other users may write" in caplog.text) != is_safe


def test_the_cache_loses_its_least_used_entries_past_its_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(caches, "MOST_BYTES", 25)
    for name, used in (("a", 3), ("b", 1), ("c", 2)):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (used, used))
    caches.prune(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c"]
