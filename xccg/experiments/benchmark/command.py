"""The command `xccg parse` from raw text to a file, with worker processes and without them."""

import tempfile
import time
from pathlib import Path

from xccg import machine
from xccg.experiments.benchmark.timing import Bench, Figures

_COPIES = 2, 10


def _cost(bench: Bench, folder: Path, copies: int, jobs: int) -> tuple[float, float]:
    """The seconds that pass, and those that the first process spends on a core."""
    from xccg.cli.main import main

    text = "".join(" ".join(words) + "\n" for words in bench.sentences)
    (folder / "text").write_text(text * copies, encoding="utf-8")
    command = ["parse", str(folder / "text"), "--output", str(folder / "parses")]
    wall, own = time.perf_counter(), time.process_time()
    if main([*command, "--model", bench.model_name or "ccg", "--jobs", str(jobs)]):
        raise RuntimeError("the command failed")
    return time.perf_counter() - wall, time.process_time() - own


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
