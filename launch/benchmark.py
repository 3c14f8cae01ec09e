"""Times the CCG parser on a treebank's tokens, beside spaCy where that is installed.

    python -m launch.benchmark --gold data/masc/dev.auto [--model DIR] [--jobs spacy,greedy,beam]

Each job has a process of its own, so that its compiling and its peak memory are its own. Run it
with nothing else running. It prints a line of JSON for each job, and works on any device.
"""

import json
import multiprocessing
import os
import resource
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

from absl import flags

from launch.jobs import JOBS
from launch.timing import Bench, Figures
from xccg.cli.main import run_script

GOLD = flags.DEFINE_string("gold", None, "An AUTO file, such as MASC dev.")
MODEL = flags.DEFINE_string("model", None, "A CCG model. The default is the bundled one.")
CHOSEN = flags.DEFINE_list("jobs", list(JOBS), "Which jobs to run.")
SPACY = flags.DEFINE_string("spacy", "en_core_web_sm", "The name or folder of a spaCy pipeline.")
REPEATS = flags.DEFINE_integer("repeats", 3, "Timed passes, after a first.", lower_bound=1)
COLD = flags.DEFINE_bool("cold", False, "Start from an empty compilation cache.")
flags.register_validator("jobs", lambda names: set(names) <= set(JOBS), f"choose from {[*JOBS]}")


def measure(name: str, bench: Bench) -> Figures:
    figures = JOBS[name](bench)
    unit = 1 if sys.platform == "darwin" else 1024
    return figures | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6}


def main(_: Sequence[str]) -> None:
    bench = Bench(str(GOLD.value), MODEL.value, SPACY.value, REPEATS.value)
    spawn, spacy = multiprocessing.get_context("spawn"), None
    with tempfile.TemporaryDirectory() as cache:
        if COLD.value:
            os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
        for name in CHOSEN.value:
            with ProcessPoolExecutor(1, spawn) as process:
                figures = process.submit(measure, name, bench).result()
            if name == "spacy":
                spacy = figures.get("words_per_second")
            elif spacy and "words_per_second" in figures:
                figures.setdefault("against_spacy", figures["words_per_second"] / spacy)
            rounded = {key: float(f"{value:.4g}") for key, value in figures.items()}
            print(json.dumps({"job": name} | rounded), flush=True)


if __name__ == "__main__":
    flags.mark_flag_as_required("gold")
    run_script(main)
