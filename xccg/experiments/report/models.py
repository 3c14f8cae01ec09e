"""Tables of single models: their supertags, their constructions and their confidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from xccg.ccg.parser import Parser
from xccg.ccg.result import Parse
from xccg.errors import InputError
from xccg.experiments.report.scoring import Report, model_in
from xccg.experiments.report.table import Cell, Mean, Table
from xccg.formats.textfile import read_lines
from xccg.metrics.calibration import auroc, calibration_error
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
        raise InputError(path, "needs rows of three columns, separated by tabs")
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


def _confidence_row(name: str, parses: Sequence[tuple[Parse, set[tuple]]]) -> list[Cell]:
    judged = [(d.confidence, d[:4] in gold) for parse, gold in parses for d in parse.dependencies]
    confidence, right = np.array(judged).reshape(-1, 2).T
    errors = []
    for parse, gold in parses:
        own = {each[:4] for each in parse.dependencies}
        f1 = 2 * len(own & gold) / (len(own) + len(gold)) if own or gold else 1.0
        errors.append((parse.confidence, f1))
    figures = (
        auroc(confidence, right > 0),
        calibration_error(confidence, right),
        calibration_error(*np.array(errors).T),
    )
    return [name, str(len(judged)), *(Mean(figure, None, ".3f") for figure in figures)]


def calibration(report: Report) -> Iterator[Table]:
    """How well confidences tell right dependencies from wrong ones, and how true they are."""
    parser = Parser(model_in(report.runs[0]))
    for split in report.scorer.splits:
        examples = report.scorer.examples(split)
        parses = [
            (best, {each[:4] for each in example.gold(parser.conventions).dependencies})
            for example, (best, *_) in zip(
                examples, parser.parse(each.words for each in examples), strict=True
            )
        ]
        groups = {"All parses": parses, "Chart search": [p for p in parses if p[0].repaired]}
        rows = [_confidence_row(name, own) for name, own in groups.items() if own]
        columns = ["Dependencies", "AUROC", "Calibration error", "That of whole parses"]
        yield Table(f"calibration-{split}", [split.title(), *columns], rows)
