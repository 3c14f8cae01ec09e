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
from xccg.experiments.benchmark.jobs import JOBS
from xccg.experiments.benchmark.timing import Bench, Figures


def _measure(name: str, bench: Bench) -> Figures:
    figures = JOBS[name](bench)
    unit = 1 if sys.platform == "darwin" else 1024
    return figures | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6}


def benchmark(bench: Bench, names: Sequence[str], cold: bool = False) -> None:
    """Prints a line of JSON for each job."""
    if unknown := [name for name in names if name not in JOBS]:
        raise InputError("--jobs", f"no '{unknown[0]}'; choose from {', '.join(JOBS)}")
    spawn, spacy = multiprocessing.get_context("spawn"), None
    with tempfile.TemporaryDirectory() as cache:
        if cold:
            os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
        for name in names or [name for name in JOBS if name != "cvg"]:
            with ProcessPoolExecutor(1, spawn) as process:
                figures = process.submit(_measure, name, bench).result()
            if name == "spacy":
                spacy = figures.get("words_per_second")
            elif spacy and "words_per_second" in figures:
                figures.setdefault("against_spacy", figures["words_per_second"] / spacy)
            rounded = {key: float(f"{value:.4g}") for key, value in figures.items()}
            print(json.dumps({"job": name} | rounded), flush=True)
