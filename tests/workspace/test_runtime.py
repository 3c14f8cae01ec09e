import os
import subprocess
import sys

import jax
import pytest

from tests.commands import ROOT, XCCG
from xccg.errors import InputError
from xccg.treebank.corpora import SAMPLE
from xccg.workspace import runtime


@pytest.fixture
def joined(monkeypatch):
    """The arguments of each attempt to join a cluster, which goes no further."""
    attempts = []
    monkeypatch.setattr(jax.distributed, "initialize", lambda **given: attempts.append(given))
    return attempts


def test_a_slurm_job_joins_no_cluster_unasked(joined, monkeypatch):
    for name in ("JOB_ID", "STEP_NODELIST", "NTASKS", "PROCID", "LOCALID"):
        monkeypatch.setenv(f"SLURM_{name}", "2")
    runtime.prepare()
    assert joined == []


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [
        ("slurm", {"cluster_detection_method": "slurm"}),
        ("tpu", {"cluster_detection_method": "gcetpu"}),
        ("127.0.0.1:7000", {"coordinator_bind_address": "127.0.0.1:7000", "num_processes": 3}),
        ("first.invalid:7000", {"coordinator_bind_address": None, "process_id": 1}),
    ],
)
def test_it_joins_the_cluster_that_is_named(joined, monkeypatch, cluster, expected):
    monkeypatch.setenv("XCCG_CLUSTER", cluster)
    monkeypatch.setenv("XCCG_PROCESS", "1/3")
    runtime.prepare()
    (arguments,) = joined
    assert expected.items() <= arguments.items()


@pytest.mark.parametrize(
    ("cluster", "process", "message"),
    [
        ("yes", "0/2", "XCCG_CLUSTER: expected slurm, tpu or HOST:PORT, not 'yes'"),
        ("127.0.0.1:70000", "0/2", "XCCG_CLUSTER: expected"),
        ("127.0.0.1:7000", "", "XCCG_PROCESS: expected I/N"),
        ("127.0.0.1:7000", "2/2", "XCCG_PROCESS: expected I/N, with I from 0 to N-1, not '2/2'"),
    ],
)
def test_a_bad_variable_is_named(joined, monkeypatch, cluster, process, message):
    monkeypatch.setenv("XCCG_CLUSTER", cluster)
    monkeypatch.setenv("XCCG_PROCESS", process)
    with pytest.raises(InputError, match=message):
        runtime.prepare()


def test_a_home_that_cannot_be_written_only_turns_off_the_cache(tmp_path):
    (tmp_path / "file").touch()
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("JAX_", "XDG_"))}
    program = (
        "import jax; from xccg.workspace import runtime;"
        "runtime.prepare(); jax.jit(abs)(1);"
        "print(jax.config.jax_compilation_cache_dir)"
    )
    environment = inherited | {"HOME": str(tmp_path / "file" / "home"), "JAX_PLATFORMS": "cpu"}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "None\n"), done.stderr


def test_unbuffered_output_that_is_cut_short_is_an_error(tmp_path):
    limited = ["bash", "-c", 'ulimit -f 1; exec "$@"', "-", *XCCG, "convert", "--to=svg"]
    with (tmp_path / "out").open("w") as out, (SAMPLE / "dev.auto").open() as trees:
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        done = subprocess.run(
            limited, stdin=trees, stdout=out, stderr=subprocess.PIPE, env=environment
        )
    assert done.returncode == 1
    assert b"File too large" in done.stderr
