"""Prints the paper's Table 4 for a CCG work directory, in Markdown.

    python launch/report_ccg.py --workdir runs/en --data data/ud2ccg-en [--peer NAME=FILE]

The greedy model's best beam and β are chosen on dev, by plain decoding, as in the paper's Table 3.
Each row's counts are kept under `report/` in the work directory, so a stopped report resumes.
"""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from absl import app, flags

from xccg.cli.main import guarded
from xccg.formats.auto import read_auto
from xccg.metrics.dependency_scores import Analysis, Counts, analyse, count, scores
from xccg.metrics.significance import paired_bootstrap
from xccg.pipeline import runtime, storage
from xccg.pipeline.corpus import read_examples
from xccg.pipeline.model import Decoding
from xccg.pipeline.parser import Parser, load
from xccg.pipeline.workdir import checksum

WORKDIR = flags.DEFINE_string("workdir", None, "A finished run.", required=True)
DATA = flags.DEFINE_string("data", None, "A folder of splits, or CCGbank's.", required=True)
SPLITS = flags.DEFINE_list("splits", ["dev", "test"], "The splits to score.")
BEAMS = flags.DEFINE_list("beams", ["2", "4", "8", "16"], "Beams to try for the greedy model.")
BETAS = flags.DEFINE_list("betas", ["0.09"], "Values of β to try for the greedy model.")
WHOLE = flags.DEFINE_bool("whole", True, "Add rows for the default, whole-derivation decoding.")
PEER = flags.DEFINE_multi_string("peer", [], "NAME=FILE of other parses, with {} for the split.")
COLUMNS = ("lp", "lr", "lf", "cat", "complete")


@functools.cache
def parser(stage: str) -> Parser:
    return load(Path(WORKDIR.value) / stage)


@functools.cache
def gold(split: str) -> list[Analysis]:
    conventions = parser("greedy").conventions
    return [example.gold(conventions) for example in read_examples(DATA.value, split)]


@functools.cache
def model_counts(stage: str, decoding: Decoding, split: str) -> list[Counts]:
    model, root = parser(stage), Path(WORKDIR.value)
    versions = checksum(root / stage / storage.WEIGHTS), checksum(DATA.value)
    name = "-".join(map(str, (stage, split, *dataclasses.astuple(decoding), *versions)))
    if not (path := root / "report" / f"{name}.npz").exists():
        lists = model.parse_tokens((truth.words for truth in gold(split)), decoding)
        found = (analyse(parses[0].derivation, model.conventions) for parses in lists)
        storage.write_arrays(path, {"counts": np.array(list(map(count, gold(split), found)))})
    return [Counts(*row) for row in storage.read_arrays(path)["counts"].tolist()]


def peer_counts(pattern: str, split: str) -> list[Counts]:
    conventions = parser("greedy").conventions
    found = (analyse(s.derivation, conventions) for s in read_auto(pattern.format(split)))
    return list(itertools.starmap(count, zip(gold(split), found, strict=True)))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(cells), "|")
    print(flush=True)


def report() -> None:
    runtime.prepare()
    narrow, trained = (
        dataclasses.replace(parser(s).decoding, whole=False) for s in ("greedy", "xf1")
    )
    beams, betas = list(map(int, BEAMS.value)), list(map(float, BETAS.value))
    grid = [[Decoding(beam, beta, whole=False) for beta in betas] for beam in beams]

    def dev_lf(decoding: Decoding) -> float:
        return scores(model_counts("greedy", decoding, "dev"))["lf"]

    table = [[str(row[0].beam), *(f"{dev_lf(decoding):.2f}" for decoding in row)] for row in grid]
    print_table(["Beam", *(f"β = {beta:g}" for beta in betas)], table)
    best = max(itertools.chain(*grid), key=dev_lf)

    models = [("greedy", narrow), ("greedy", best), ("xf1", trained)]
    if WHOLE.value:
        models += [(stage, dataclasses.replace(d, whole=True)) for stage, d in models[1:]]
    rows = {}
    for name, pattern in (peer.split("=", 1) for peer in PEER.value):
        rows[name] = {split: peer_counts(pattern, split) for split in SPLITS.value}
    for stage, d in models:
        name = f"{stage}, beam {d.beam}, β {d.beta:g}{', whole' * d.whole}"
        rows[name] = {split: model_counts(stage, d, split) for split in SPLITS.value}
    print_table(
        ["Model", *(f"{split} {column}" for split in SPLITS.value for column in COLUMNS)],
        [
            [name, *(f"{scores(counts)[c]:.2f}" for counts in row.values() for c in COLUMNS)]
            for name, row in rows.items()
        ],
    )

    gains = []
    for name, baseline in rows.items():
        if not name.startswith("xf1"):
            system = dataclasses.replace(trained, whole=name.endswith("whole"))
            tests = (
                paired_bootstrap(model_counts("xf1", system, s), baseline[s]) for s in baseline
            )
            gains.append(
                [name, *(f"{t.difference:+.2f} ({t.low:+.2f} to {t.high:+.2f})" for t in tests)]
            )
    print_table(["Gain in LF of expected F1 over", *SPLITS.value], gains)


if __name__ == "__main__":
    app.run(lambda _: sys.exit(guarded(report)))
