"""The check of an accelerator, and its table for the docs."""

import multiprocessing
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor

from xccg.errors import XccgError
from xccg.experiments.benchmark.run import measure
from xccg.experiments.benchmark.timing import Bench, Figures
from xccg.experiments.report.table import Table, as_markdown

LF_TOLERANCE = 0.05
_ROWS = (
    ("Dev LF", "agreement", "lf", ".2f"),
    ("Less the CPU's", "agreement", "lf_difference", "+.2f"),
    ("Derivations that are the CPU's, %", "agreement", "same_percent", ".2f"),
    ("Sentences a second at beam 8, on the device", "device", "sentences_per_second", ",.0f"),
    ("From tokens to text, by default", "default", "sentences_per_second", ",.0f"),
    ("In expected-F1 training", "training", "sentences_per_second", ",.0f"),
)


def _devices() -> str:
    import jax

    return f"{jax.local_device_count()} × {jax.local_devices()[0].device_kind}"


def conclude(devices: str, figures: Mapping[str, Figures]) -> None:
    """Prints the table, and then fails if the device is not as accurate as the CPU."""
    rows = [
        [title, format(figures[job][key], layout)]
        for title, job, key, layout in _ROWS
        if key in figures[job]
    ]
    print(as_markdown(Table("accelerator", ["Measure", devices], rows)), end="", flush=True)
    if abs(difference := figures["agreement"]["lf_difference"]) > LF_TOLERANCE:
        raise XccgError(
            f"LF differs from the CPU's by {difference:+.2f}, which is more than {LF_TOLERANCE}"
        )


def check(bench: Bench) -> None:
    # This process must not hold the device that each job's process needs.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        devices = process.submit(_devices).result()
    jobs = dict.fromkeys(job for _, job, *_ in _ROWS)
    conclude(devices, {job: measure(bench, job) for job in jobs})
