"""Running each job in a process of its own, so that its compiling and its memory are its own."""

import json
import multiprocessing
import os
import resource
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

from xccg.errors import InputError
from xccg.experiments.benchmark.jobs import JOBS, ON_REQUEST
from xccg.experiments.benchmark.timing import Bench, Figures


def _measure(name: str, bench: Bench) -> Figures:
    figures = JOBS[name](bench)
    unit = 1 if sys.platform == "darwin" else 1024
    return figures | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6}


def measure(bench: Bench, name: str) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, name, bench).result()


def benchmark(bench: Bench, names: Sequence[str], cold: bool = False) -> None:
    """Prints a line of JSON for each job."""
    if unknown := [name for name in names if name not in JOBS]:
        raise InputError("--jobs", f"there is no job '{unknown[0]}'; choose from {', '.join(JOBS)}")
    spacy = None
    with tempfile.TemporaryDirectory() as cache:
        if cold:
            os.environ["JAX_COMPILATION_CACHE_DIR"] = os.environ["XDG_CACHE_HOME"] = cache
        for name in names or [name for name in JOBS if name not in ON_REQUEST]:
            figures = measure(bench, name)
            if name == "spacy":
                spacy = figures.get("words_per_second")
            elif spacy and "words_per_second" in figures:
                figures.setdefault("against_spacy", figures["words_per_second"] / spacy)
            rounded = {key: float(f"{value:.4g}") for key, value in figures.items()}
            print(json.dumps({"job": name} | rounded), flush=True)
