import json
import os
import pickle
import socket
import subprocess
import sys

import jax
import numpy as np
import pytest

from tests.commands import ROOT
from tests.training import worker
from xccg.training.loop import fit


def launch(folder, *environments):
    """Runs a worker in each environment, all at once, and returns their results."""
    # A proxy would be sent even the traffic on loopback.
    common = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
    common["JAX_PLATFORMS"] = "cpu"
    command = [sys.executable, "-m", "tests.training.worker", folder]
    workers = [subprocess.Popen(command, cwd=ROOT, env=common | own) for own in environments]
    try:
        assert [each.wait(timeout=600) for each in workers] == [0] * len(workers)
    finally:
        for each in workers:
            each.kill()
    return [pickle.loads((folder / f"{i}.pickle").read_bytes()) for i in range(len(workers))]


@pytest.fixture(scope="module", params=["four devices", "two processes"])
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    if request.param == "four devices":
        return folder, launch(folder, {"JAX_NUM_CPU_DEVICES": "4"})
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
    cluster = {"JAX_NUM_CPU_DEVICES": "1", "XCCG_CLUSTER": address}
    return folder, launch(folder, *(cluster | {"XCCG_PROCESS": f"{i}/2"} for i in range(2)))


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return worker.results(tmp_path_factory.mktemp("alone"))


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


def test_each_device_gets_its_own_rows(run):
    shapes = [shape for results in run[1] for shape in results["rows"]]
    assert shapes == ([(2,)] * 4 if len(run[1]) == 1 else [(4,)] * 2)


@pytest.mark.parametrize("name", ["gradient", "weights", "parses", "toy", "reranking", "dev"])
def test_the_results_are_those_of_one_device(run, alone, name):
    assert max(np.abs(leaf).max() for leaf in jax.tree.leaves(alone["gradient"][0])) > 1e-3
    for results in run[1]:
        jax.tree.map(assert_close, results[name], alone[name])


def test_sigterm_to_one_process_stops_all_and_the_resumed_run_equals_an_unbroken_one(run):
    folder, processes = run
    for results in processes:
        assert results["status"] == 143
        jax.tree.map(np.testing.assert_array_equal, results["resumed"], results["toy"])
    lines = (folder / "broken" / "metrics.jsonl").read_text().splitlines()
    assert [json.loads(line)["epoch"] for line in lines] == [1, 2]


def test_hosts_that_share_only_a_bucket_resume_from_it(run):
    for results in run[1]:
        assert results["had"] == [1]
        jax.tree.map(np.testing.assert_array_equal, results["in a bucket"], results["toy"])


def test_the_checkpoint_restores_on_one_device(run):
    folder, (results, *_) = run
    params = fit(worker.parser_stage(), worker.SCHEDULE, folder / "parser", 0, 1, frozen=True)
    jax.tree.map(np.testing.assert_array_equal, params, results["weights"])


def test_devices_confer_only_to_sum_the_gradient():
    command = [sys.executable, "-m", "tests.training.programs"]
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "4", "JAX_PLATFORMS": "cpu"}
    found = json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))
    assert (found["tagging"], found["copies"]) == ([], 4)
    for program in ("training", "reranking"):
        assert {kind for kind, _ in found[program]} == {"all-reduce"}
        assert not [place for _, place in found[program] if "while" in place]
