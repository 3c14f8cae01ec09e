"""Tables of single models: their supertags, their constructions and their confidence."""

import bisect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from xccg.ccg.parser import Parser
from xccg.errors import InputError
from xccg.experiments.report.scoring import Report, model_in
from xccg.experiments.report.table import Cell, Mean, Table
from xccg.formats.textfile import read_lines
from xccg.metrics.dependency_scores import percent


def categories(report: Report) -> Iterator[Table]:
    """Category accuracy on each `*.stagged*` file of the data, which has `word|POS|category`."""
    if not (files := sorted(report.scorer.data.glob("*.stagged*"))):
        raise InputError(report.scorer.data, "has no .stagged file")

    def accuracy(run: Path, file: Path) -> Mean:
        lines = (line.split() for _, line in read_lines(file) if not line.startswith("# "))
        gold = [[token.rsplit("|", 2) for token in line] for line in lines if line]
        lists = Parser(model_in(run)).parse([token[0] for token in line] for line in gold)
        pairs = (
            zip(ours[0].supertags, theirs, strict=True)
            for ours, theirs in zip(lists, gold, strict=True)
        )
        right = [str(category) == token[2] for each in pairs for category, token in each]
        return Mean(percent(sum(right), len(right)))

    rows = [[name, *(accuracy(runs[0], f) for f in files)] for name, runs in report.groups.items()]
    yield Table("categories", ["Model", *(f.name.partition(".")[0] for f in files)], rows)  # type: ignore[arg-type]


def constructions(report: Report) -> Iterator[Table]:
    """The sentences of the data's `constructions.tsv` whose parses have each wanted dependency.

    Under its header, a row has a construction, its tokens, and `predicate:slot:argument`s.
    """
    _, *lines = read_lines(path := report.scorer.data / "constructions.tsv")
    rows = [line.split("\t") for _, line in lines if line.strip()]
    if not rows or {len(row) for row in rows} != {3}:
        raise InputError(path, "needs rows of three columns, parted by tabs")
    kinds, right = Counter(kind for kind, *_ in rows), {}
    for name, runs in report.groups.items():
        lists = Parser(model_in(runs[0])).parse(row[1].split() for row in rows)
        right[name] = Counter[str]()
        for (kind, _, wanted), (best, *_) in zip(rows, lists, strict=True):
            words = best.tokens
            found = {
                f"{words[d.predicate]}:{d.slot}:{words[d.argument]}" for d in best.dependencies
            }
            right[name][kind] += best.complete and found >= set(wanted.split())
    body = [[kind, *(str(own[kind]) for own in (*right.values(), kinds))] for kind in kinds]
    body.append(["All", *(str(own.total()) for own in (*right.values(), kinds))])
    yield Table("constructions", ["Construction", *right, "Sentences"], body)


def calibration(report: Report) -> Iterator[Table]:
    """The share of dependencies in each band of confidence, and how many of those are right."""
    parser, edges = Parser(model_in(report.runs[0])), [0.5, 0.7, 0.9, 0.999]
    for split in report.scorer.splits:
        examples, bands = (
            report.scorer.examples(split),
            [list[bool]() for _ in range(1 + len(edges))],
        )
        for example, (best, *_) in zip(
            examples, parser.parse(e.words for e in examples), strict=True
        ):
            gold = {each[:4] for each in example.gold(parser.conventions).dependencies}
            for each in best.dependencies:
                bands[bisect.bisect(edges, each.confidence)].append(each[:4] in gold)
        rows: list[list[Cell]] = [
            [
                "Dependencies, %",
                *(Mean(percent(len(b), sum(map(len, bands))), None, ".1f") for b in bands),
            ],
            ["Right, %", *(Mean(percent(sum(band), len(band)), None, ".1f") for band in bands)],
        ]
        yield Table(f"calibration-{split}", ["Confidence from", *map(str, (0, *edges))], rows)
