import io
import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

from tests.commands import XCCG, training
from xccg.cli.main import main

# The tests run tiny networks once or twice, so it pays to compile quickly rather than well.
QUICK_COMPILATION = (
    "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true "
    "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
)
os.environ.setdefault("XLA_FLAGS", QUICK_COMPILATION)
os.environ.setdefault("JAX_DEFAULT_MATMUL_PRECISION", "highest")

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Tests that are named run in this process. Otherwise xdist counts the cores."""
    return 0 if config.option.file_or_dir else None


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def compilation_cache(tmp_path_factory):
    """Commands share compiled code with each other, and leave the user's own cache alone."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def workdir(tmp_path_factory, compilation_cache):
    """A finished run of the whole CCG pipeline on the sample."""
    folder = tmp_path_factory.mktemp("work dir")
    done = subprocess.run([*XCCG, "train", *training(folder)], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    return folder


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `xccg` in this process, and returns its status, its output and its messages."""
    # It is said once in a process, so which test meets it would depend on their order.
    monkeypatch.setattr("xccg.kernels._say_compiling", lambda: None)

    def run(*arguments, stdin=""):
        buffer = io.BufferedReader(io.BytesIO(stdin.encode()))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(buffer))
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
