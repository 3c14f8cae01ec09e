"""Each script of `launch/` runs, and reports faults as the commands do."""

import json
import os
import subprocess
import sys

import pytest

from tests.commands import ROOT, training
from xccg.ccg.labels import read_labels
from xccg.treebank.corpora import SAMPLE

LAUNCH, DEV = ROOT / "launch", SAMPLE / "dev.auto"


def launch(name, *flags, cwd=None, **environment):
    script = [sys.executable, LAUNCH / f"{name}.py", *map(str, flags)]
    return subprocess.run(
        script, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("arguments", "cluster", "message"),
    [
        ("train --train=a --dev=b --workdir=c --init=ccg", "yes", "XCCG_CLUSTER: expected"),
        ("report --data=missing --sections=tokeniser", "", "missing: is not a folder"),
    ],
)
def test_a_fault_gets_one_line(arguments, cluster, message, tmp_path):
    done = launch(*arguments.split(), cwd=tmp_path, XCCG_CLUSTER=cluster)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert message in done.stderr


@pytest.mark.parametrize(("verbosity", "shown"), [(-1, []), (1, ["Settings", "Finished"])])
def test_training_takes_a_flag_file_and_a_verbosity(workdir, tmp_path, verbosity, shown):
    (tmp_path / "flags").write_text("\n".join(training(workdir)))
    done = launch("train", f"--flagfile={tmp_path / 'flags'}", f"--verbosity={verbosity}")
    assert done.returncode == 0, done.stderr
    assert [word for word in ("Settings", "Finished") if word in done.stderr] == shown


def test_evaluation_has_absl_s_help_and_the_command_s_flags():
    assert "--flagfile" in launch("evaluate", "--helpfull").stdout
    done = launch("evaluate", "--gold", DEV, "--predicted", DEV, "--parsed-only", "--json")
    assert json.loads(done.stdout)["lf"] == 100


def test_the_report_prints_a_table(workdir):
    assert "| A" in launch("report", "--data", SAMPLE, f"A={workdir}").stdout


def test_distilling_writes_labels(workdir, tmp_path):
    flags = f"--teacher={workdir}", f"--text={DEV}", f"--held_out={SAMPLE / 'test.auto'}"
    done = launch("distil", *flags, "--words=9", "--longest=8", f"--labels={tmp_path}")
    assert done.returncode == 0, done.stderr
    assert read_labels(tmp_path).labels.lengths.max() == 8


@pytest.mark.parametrize("job", ["greedy", "cvg"])
def test_a_benchmark_gives_a_rate(job, workdir, tmp_path):
    (trees := tmp_path / "trees").write_text("(S (NP (NNS Owls)) (VP (VBP hunt)))")
    model = [f"--model={workdir}"] if job == "greedy" else []
    done = launch("benchmark", f"--gold={trees}", "--repeats=1", f"--jobs={job}", *model)
    assert json.loads(done.stdout)["words_per_second"] > 0


def test_building_vectors_asks_for_its_source():
    assert "--source" in launch("build_vectors").stderr


def stand_ins(folder, **bodies):
    """Programs that log their arguments."""
    for name, body in bodies.items():
        (folder / name).write_text(f'#!/bin/sh\necho {name} "$@"\n{body}\n')
        (folder / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "SLURM_JOB_ID": "7"}


# As scontrol(1) has it: a finished job is requeued too, unless the option Incomplete is given.
SCONTROL = """
case "$*:$(cat state)" in
  "requeue 7:"* | "requeue Incomplete 7:RUNNING") echo PENDING > state ;;
  *) exit 1 ;;
esac"""


@pytest.mark.parametrize(
    ("status", "before", "after"),
    [
        (0, "RUNNING", "RUNNING"),
        (1, "RUNNING", "RUNNING"),
        (143, "RUNNING", "PENDING"),
        (143, "CANCELLED", "CANCELLED"),
    ],
)
def test_slurm_requeues_a_job_that_ran_out_of_time_and_no_other(tmp_path, status, before, after):
    (state := tmp_path / "state").write_text(before)
    environment = stand_ins(tmp_path, srun=f"kill -TERM $PPID; exit {status}", scontrol=SCONTROL)
    script = ["bash", LAUNCH / "slurm.sbatch", "--dev=a"]
    done = subprocess.run(script, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("srun env XCCG_CLUSTER=slurm python launch/train.py --dev=a\n")
    assert (done.returncode, state.read_text().strip()) == (status, after)


def test_the_tpu_template_calls_the_script_on_every_host(tmp_path):
    script = ["bash", LAUNCH / "tpu_vm.sh", "pod", "zone", "--dev=a"]
    printed = subprocess.check_output(script, env=stand_ins(tmp_path, gcloud=""), text=True)
    assert "--worker=all --command=XCCG_CLUSTER=tpu python3 xccg/launch/train.py --dev=a" in printed
