"""The papers' tables and figures, and the table of an ablation, each from groups of runs."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from xccg.ccg.config import Decoding
from xccg.errors import InputError
from xccg.experiments.report import published
from xccg.experiments.report.plots import Panel, Plot
from xccg.experiments.report.scoring import (
    BRACKET_COLUMNS,
    COLUMNS,
    Report,
    chosen_under_whole,
    is_cvg,
    marks,
    model_in,
    own_decoding,
)
from xccg.experiments.report.table import Cell, Mean, Table, mean
from xccg.metrics import brackets
from xccg.metrics.dependency_scores import Counts, scores
from xccg.metrics.significance import compare, paired_bootstrap
from xccg.training import history
from xccg.training.checkpoints import saved_epochs
from xccg.workspace.models import START

Seeds = Sequence[Sequence[Any]]
"""For each seed, the counts of each sentence."""
AMBIGUITY_BETAS = (0.09, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002)
"""The paper's range for Figure 3a."""
_GAIN = "gain", "95% interval", "p"


def _titles(splits: Sequence[str], columns: Sequence[str]) -> list[str]:
    return [f"{split.title()} {column}" for split in splits for column in columns]


def _means(seeds: Seeds, columns: Mapping[str, str], score: Callable = scores) -> list[Mean]:
    figures = list(map(score, seeds))
    return [mean(each[column] for each in figures) for column in columns]


def _is_scored(counts: Any) -> bool:
    """EVALB leaves out some sentences, and `--parsed_only` leaves no counts for others."""
    return counts.is_valid if isinstance(counts, brackets.Counts) else counts != Counts()


def gain(system: Seeds, baseline: Seeds) -> list[Cell]:
    """The difference in mean F1, its 95% interval and its p-value, over sentences and seeds.

    Only the sentences that are scored for every run count. With as many seeds on both sides, the
    difference also shows the deviation of the pairs.
    """
    scored = [all(map(_is_scored, runs)) for runs in zip(*system, *baseline, strict=True)]
    system, baseline = (
        [list(itertools.compress(run, scored)) for run in side] for side in (system, baseline)
    )
    test = compare(system, baseline)
    pairs = zip(system, baseline, strict=True) if len(system) == len(baseline) else ()
    differences = [paired_bootstrap(*pair, samples=1).difference for pair in pairs] or [0.0]
    difference = Mean(test.difference, mean(differences).deviation, "+.2f")
    return [difference, f"{test.low:+.2f} to {test.high:+.2f}", Mean(test.p_value, None, ".4f")]


def _whole_settings(report: Report) -> list[bool]:
    """Whether each table decodes for whole derivations. Its rows must be alike to be compared."""
    runs = itertools.chain(*report.groups.values())
    first = not report.plain and any(map(chosen_under_whole, runs))
    return sorted({first, first or report.whole})


def ablation(report: Report) -> Iterator[Table]:
    """Each row's last model, and its gain over the first row's."""
    scorer, cvg = report.scorer, is_cvg(report.runs[0])
    columns, score = (BRACKET_COLUMNS, brackets.scores) if cvg else (COLUMNS, scores)
    beam = {"beam": report.beam} if report.beam else {}

    def counts(run: Path, split: str, whole: bool) -> Sequence[Any]:
        if cvg:
            return scorer.brackets(run, split)
        return scorer.dependencies(run, own_decoding(run, whole, **beam), split)

    wholes = [False] if cvg else _whole_settings(report)
    for whole, split in itertools.product(wholes, scorer.splits):
        found = {
            name: [counts(run, split, whole) for run in runs]
            for name, runs in report.groups.items()
        }
        control = next(iter(found.values()))
        rows: list[list[Cell]] = []
        for name, seeds in found.items():
            test = [""] * 3 if seeds is control else gain(seeds, control)
            rows.append([name, *_means(seeds, columns, score), *test])
        rows += [[name, *[""] * (len(columns) + 3)] for name in report.failed]
        for name, f1 in published.BRACKET_F1.items() if cvg and report.published else ():
            figures = published.cells([None, None, f1.get(split), None, None, None], ".1f")
            rows.append([f"{name} ({published.SOCHER})", *figures])
        header = [split.title() + ", whole" * whole, *columns.values(), "Gain", "95% interval", "p"]
        yield Table(f"ablation-{split}{'-whole' * whole}", header, rows)


def supertaggers(report: Report) -> Iterator[Table | Plot]:
    """Table 2, and Figure 3a for the first split."""
    scorer, lines, counts = report.scorer, {}, {}
    rows: list[list[Cell]] = []
    for name, runs in report.groups.items():
        curves = [
            [scorer.multitagging(run, split, (1.0, *AMBIGUITY_BETAS)) for run in runs]
            for split in scorer.splits
        ]
        rows.append([name, *(mean(best.accuracy for best, *_ in seeds) for seeds in curves)])
        counts[name] = [[best.sentences for best, *_ in seeds] for seeds in curves]
        _, *by_beta = zip(*curves[0], strict=True)
        lines[name] = [
            (mean(p.ambiguity for p in seeds).value, mean(p.accuracy for p in seeds))
            for seeds in by_beta
        ]
    for name, figures in published.TABLE_2.items() if report.published else ():
        rows.append([f"{name} ({published.XU})", *published.cells(map(figures.get, scorer.splits))])
    yield Table("supertaggers", ["Supertagger", *_titles(scorer.splits, ["accuracy"])], rows)
    first, *others = counts
    gains = [[name, *itertools.chain(*map(gain, counts[first], counts[name]))] for name in others]
    if gains:
        yield Table(
            "supertagger-gains", [f"{first} against", *_titles(scorer.splits, _GAIN)], gains
        )

    header = ["β", *(f"{name} {what}" for name in lines for what in ("ambiguity", "accuracy"))]
    body = [
        [f"{beta:g}", *(cell for x, y in points for cell in (Mean(x), y))]
        for beta, *points in zip(AMBIGUITY_BETAS, *lines.values(), strict=True)
    ]
    yield Table("ambiguity", header, body)
    label = f"Multi-tagging accuracy on {scorer.splits[0]}"
    yield Plot("ambiguity", [Panel("Supertags a word", label, dict(lines))])


def _greedy_dev(report: Report, runs: Sequence[Path], beam: int, beta: float) -> Seeds:
    decoding = own_decoding(runs[0] / "greedy", whole=False, beam=beam, beta=beta)
    return [report.scorer.dependencies(run / "greedy", decoding, "dev") for run in runs]


def _dev_lf(report: Report, runs: Sequence[Path], beam: int, beta: float) -> Mean:
    return mean(scores(each)["lf"] for each in _greedy_dev(report, runs, beam, beta))


def beams(report: Report) -> Iterator[Table]:
    """Table 3: the greedy model's dev LF by beam and β, and what each step along an edge gains."""
    theirs = [beta for beta in report.betas if report.published and beta in published.TABLE_3[1]]
    rows = [
        [
            str(beam),
            *(_dev_lf(report, report.runs, beam, beta) for beta in report.betas),
            *published.cells(map(published.TABLE_3.get(beam, {}).get, theirs)),
        ]
        for beam in report.beams
    ]
    titles = [f"β = {beta:g}" for beta in report.betas]
    titles += [f"{beta:g} ({published.XU})" for beta in theirs]
    yield Table("beams", ["Beam", *titles], rows)

    edge = [(report.beams[0], beta) for beta in report.betas[:0:-1]]
    edge += [(beam, report.betas[0]) for beam in report.beams]
    found = {f"beam {b}, β {beta:g}": _greedy_dev(report, report.runs, b, beta) for b, beta in edge}
    steps = [[new, old, *gain(found[new], found[old])] for old, new in itertools.pairwise(found)]
    if steps:
        yield Table("beam-gains", ["Greedy model at", "Against", *_titles(["dev"], _GAIN)], steps)


Choice = tuple[Path, Decoding]
"""A model or a checkpoint, and how it searches."""


def _strongest_greedy(report: Report, run: Path, beta: float) -> Choice:
    """The greedy checkpoint and the beam that together are best on dev, as the paper chooses."""
    folder = run / "checkpoints" / "greedy"
    models = [folder / str(epoch) for epoch in saved_epochs(folder)] or [run / "greedy"]
    searches = [own_decoding(run / "greedy", False, beam=beam, beta=beta) for beam in report.beams]

    def dev_lf(choice: Choice) -> float:
        return scores(report.scorer.dependencies(*choice, "dev"))["lf"]

    return max(itertools.product(models, searches), key=dev_lf)


def _systems(report: Report, runs: Sequence[Path]) -> dict[str, list[Choice]]:
    """The rows of Table 4 under plain decoding, with a choice for each run. The last is xf1."""
    grid = itertools.product(report.beams, report.betas)
    _, beta = max(grid, key=lambda choice: _dev_lf(report, runs, *choice).value)
    greedy, xf1 = (own_decoding(runs[0] / stage, whole=False) for stage in ("greedy", "xf1"))
    marked = {stage: marks([run / stage for run in runs]) for stage in ("greedy", "xf1")}
    starts = [run / "checkpoints" / "xf1" / START for run in runs]
    systems = {
        f"Greedy, beam {greedy.beam}{marked['greedy']}, β {greedy.beta:g}": [
            (run / "greedy", greedy) for run in runs
        ],
        f"Greedy, best epoch and beam{marked['greedy']}, β {beta:g}": [
            _strongest_greedy(report, run, beta) for run in runs
        ],
        f"Start of expected F1, beam {xf1.beam}, β {xf1.beta:g}": [(s, xf1) for s in starts],
        f"Expected F1, beam {xf1.beam}{marked['xf1']}, β {xf1.beta:g}": [
            (run / "xf1", xf1) for run in runs
        ],
    }
    # An older run has not kept its start.
    return {name: own for name, own in systems.items() if all(m.is_dir() for m, _ in own)}


def _by_seed(report: Report, runs: Sequence[Path], systems: Mapping[str, list[Choice]]) -> Table:
    splits, rows = report.scorer.splits, list[list[Cell]]()
    for seed, run in enumerate(runs):
        for name, choices in systems.items():
            model, decoding = choices[seed]
            found = (report.scorer.dependencies(model, decoding, split) for split in splits)
            where = [model.relative_to(run).as_posix(), str(decoding.beam)]
            rows.append([run.name, name, *where, *(Mean(scores(each)["lf"]) for each in found)])
    return Table("seeds", ["Run", "Model", "Weights", "Beam", *_titles(splits, ["LF"])], rows)


def final(report: Report) -> Iterator[Table]:
    """Table 4, what expected F1 gains, and the same for each seed."""
    scorer, splits = report.scorer, report.scorer.splits
    if not (runs := [run for run in report.runs if (run / "xf1").is_dir()]):
        raise InputError(
            report.runs[0], "has no xf1 model: the run is unfinished, or skipped that stage"
        )
    lost = len(report.runs) - len(runs)
    note = f" (without {lost} of {len(report.runs)} runs, unfinished)" * bool(lost)
    systems = {name + note: own for name, own in _systems(report, runs).items()}
    ours = {False: list(systems)[-1]}
    if True in _whole_settings(report):
        for name, own in list(systems.items())[1:]:
            systems[f"{name}, whole"] = [(m, dataclasses.replace(d, whole=True)) for m, d in own]
        ours[True] = list(systems)[-1]

    counts: dict[str, list[list[list[Counts]]]] = {}
    conventions = model_in(runs[0] / "xf1").design.conventions
    for name, pattern in report.peers.items():
        counts[name] = [[scorer.peer(pattern, conventions, split)] for split in splits]
    for name, own in systems.items():
        counts[name] = [[scorer.dependencies(*choice, split) for choice in own] for split in splits]

    rows: list[list[Cell]] = [
        [name, *(m for seeds in row for m in _means(seeds, COLUMNS))]
        for name, row in counts.items()
    ]
    for name, row in published.TABLE_4.items() if report.published else ():
        figures = published.cells(row.get(s, {}).get(column) for s in splits for column in COLUMNS)
        rows.append([f"{name} ({published.XU})", *figures])
    yield Table("final", ["Model", *_titles(splits, list(COLUMNS.values()))], rows)

    wholes = {name for name, own in systems.items() if own[0][1].whole}
    gains = [
        [name, *itertools.chain(*map(gain, counts[ours[name in wholes]], row))]
        for name, row in counts.items()
        if name not in ours.values()
    ]
    yield Table("gains", ["LF of expected F1 against", *_titles(splits, _GAIN)], gains)
    yield _by_seed(report, runs, systems)


def _curve(records: Sequence[Sequence[dict]], figure: str) -> list[tuple[float, Mean]]:
    """As far as every seed went."""
    epochs = enumerate(zip(*records, strict=False), 1)
    return [(epoch, mean(record["dev"][figure] for record in seeds)) for epoch, seeds in epochs]


def epochs(report: Report) -> Iterator[Table | Plot]:
    """Figures 3b and 3c: the dev score after each epoch of each stage of the parser."""
    panels = []
    for stage in ("greedy", "margin", "xf1"):
        lines: dict[str, Sequence[tuple[float, Mean]]] = {}
        for name, runs in report.groups.items():
            folders = [run / "checkpoints" / stage for run in runs]
            if not all((folder / history.METRICS).exists() for folder in folders):
                continue
            records = list(map(history.read, folders))
            first = records[0][0]["dev"]
            lines[name] = _curve(records, next(iter(first)))
            if "beam_lf" in first:
                lines[f"{name}, with a beam"] = _curve(records, "beam_lf")
        if lines:
            panels.append(Panel(f"Epoch of the {stage} stage", "Dev F1", lines))
            columns = ([y for _, y in points] for points in lines.values())
            rows = enumerate(itertools.zip_longest(*columns), 1)
            cells = [[str(epoch), *(y or "" for y in row)] for epoch, row in rows]
            header = [f"Epoch of {stage}", *lines]
            yield Table(f"epochs-{stage}", header, cells)
    if not panels:
        raise InputError(report.runs[0], "has logged no epoch of a parser")
    yield Plot("epochs", panels)
