"""Tabulates and plots accuracy against speed. Run it with nothing else running.

    python -m launch.report_models --gold data/masc/test.auto --plot models.svg NAME=MODEL...

Each model parses twice: at beam 1 under plain decoding, and by default. After a part of the input
has warmed it up, one pass from tokens to AUTO text gives both figures.
"""

import dataclasses
import itertools
import time
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.ccg import result
from xccg.ccg.config import Decoding
from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.parser import Parser, load
from xccg.cli.main import run_script
from xccg.experiments.report.plots import Panel, Plot, draw
from xccg.experiments.report.table import Mean
from xccg.metrics.dependency_scores import analyse, count, scores
from xccg.text.inputs import from_tokens
from xccg.workspace import runtime

GOLD = flags.DEFINE_string("gold", None, "An AUTO file.", required=True)
PLOT = flags.DEFINE_string("plot", None, "An image file to draw.")
COLUMNS = ("lp", "lr", "lf", "cat", "complete")


def measure(parser: Parser, decoding: Decoding, gold: Sequence[Example]) -> dict[str, float]:
    def parse(examples: Sequence[Example]) -> list[result.Parse]:
        chunks = parser.parse_chunks(from_tokens(e.words for e in examples), decoding)
        best = [parses[0] for parses in itertools.chain.from_iterable(chunks)]
        result.write(best, "auto")
        return best

    parse([*gold[::8], *sorted(gold, key=lambda example: len(example.leaves))[-40:]])
    began, best = time.perf_counter(), parse(gold)
    speed = sum(len(example.leaves) for example in gold) / (time.perf_counter() - began)
    conventions, pairs = parser.conventions, zip(gold, best, strict=True)
    counts = (count(e.gold(conventions), analyse(p.derivation, conventions)) for e, p in pairs)
    return scores(counts) | {"speed": speed}


def main(argv: Sequence[str]) -> None:
    runtime.prepare()
    gold, lines = read_examples(GOLD.value, "test"), dict[str, list[tuple[float, Mean]]]()
    print(
        "| Model | Decoding | LP | LR | LF | CAT | Complete | Words a second |\n" + "|---" * 8 + "|"
    )
    for name, _, path in (argument.rpartition("=") for argument in argv[1:]):
        parser, points = load(path), lines.setdefault(name or path, [])
        greedy = dataclasses.replace(parser.decoding, beam=1, whole=False)
        for label, decoding in (("Beam 1, plain", greedy), ("Default", parser.decoding)):
            figures = measure(parser, decoding, gold)
            points.append((figures["speed"], Mean(figures["lf"])))
            cells = *(f"{figures[column]:.2f}" for column in COLUMNS), f"{figures['speed']:,.0f}"
            print(f"| {name or path} | {label} | {' | '.join(cells)} |", flush=True)
    if PLOT.value:
        draw(Plot("models", [Panel("Words a second", "LF", lines)]), Path(PLOT.value))


if __name__ == "__main__":
    run_script(main)
