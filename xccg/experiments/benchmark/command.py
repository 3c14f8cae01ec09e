"""The command `xccg parse` from raw text to a file, with worker processes and without them."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from xccg import machine
from xccg.experiments.benchmark.timing import Bench, Figures

_COPIES = 2, 10
_TIMED = """import runpy, time
try:
    runpy.run_module("xccg", run_name="__main__")
finally:
    print(time.process_time())"""
"""The command, which then prints its own time on a core, without that of its workers."""


def _cost(bench: Bench, folder: Path, copies: int, jobs: int) -> tuple[float, float]:
    """The seconds that pass, and those that the first process spends on a core."""
    text = "".join(" ".join(words) + "\n" for words in bench.sentences)
    (folder / "text").write_text(text * copies, encoding="utf-8")
    command = ["parse", str(folder / "text"), "--output", str(folder / "parses")]
    command += ["--model", bench.model_name or "ccg", "--jobs", str(jobs)]
    began = time.perf_counter()
    run = subprocess.run([sys.executable, "-c", _TIMED, *command], check=True, capture_output=True)
    return time.perf_counter() - began, float(run.stdout)


def workers(bench: Bench) -> Figures:
    """The rate with one process and with a worker on each core, and the work that is not shared.

    Each figure comes from the difference between a long input and a short one, which leaves out
    the time to start.
    """
    sentences = (_COPIES[1] - _COPIES[0]) * len(bench.sentences)
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, jobs in ("alone", 1), ("workers", max(2, len(machine.cores()))):
            _, short, long = (_cost(bench, Path(folder), n, jobs) for n in (1, *_COPIES))
            figures[f"{name}_sentences_per_second"] = sentences / (long[0] - short[0])
    return figures | {"limit_sentences_per_second": sentences / (long[1] - short[1])}
