"""The CVG's tables: what reranking makes of its lists, its errors, and the transfer experiment."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from xccg.constituency.evaluation import read_predicted
from xccg.constituency.model import Model, load_model
from xccg.constituency.passes import network_scores, propose
from xccg.constituency.treebank import words_of
from xccg.cvg.binarisation import binarise
from xccg.cvg.forest import select, unbinarise
from xccg.cvg.lists import Judge
from xccg.cvg.pcfg import MAX_WORDS, Derivation
from xccg.experiments import transfer as experiment
from xccg.experiments.report.scoring import Report
from xccg.experiments.report.table import Cell, Mean, Table
from xccg.formats.evalb import COLLINS
from xccg.grammar.tree import Tree
from xccg.metrics.bracket_report import evaluate_trees
from xccg.metrics.brackets import bracketing, count
from xccg.metrics.error_types import ERROR_TYPES, error_types
from xccg.metrics.significance import Tally, paired_bootstrap


def _choices(model: Model, gold: Sequence[Tree], ks: Sequence[int]) -> dict[str, list[Tree]]:
    """The trees of the base parser, the reranker and the oracle, over the first k of each list."""
    design, pcfg, judge = model.design, model.design.pcfg, Judge(model.design.pcfg.labels)
    sentences = list(map(words_of, gold))
    forests, states = propose(model, sentences)
    network = network_scores(design, model.params["scorer"], sentences, forests, states)
    found: dict[str, list[Tree]] = {}
    for tree, words, forest, own in zip(gold, sentences, forests, network, strict=True):
        truth = pcfg.forest_of(Derivation(words, binarise(tree, design.shapes.pcfg)))
        _, _, correct, predicted, _ = judge(words, forest, truth)
        f1 = correct[:-1] / np.maximum(predicted[:-1] + predicted[-1], 1)
        total = model.weighting.total(own, forest.scores)
        picks = {"base parser": 0, "reranked": total.argmax()}
        for k in ks:
            picks |= {
                f"{k} best, reranked": total[:k].argmax(),
                f"{k} best, oracle": f1[:k].argmax(),
            }
        trees = unbinarise(select(forest, np.array(list(picks.values()))), pcfg.labels, words)
        for name, chosen in zip(picks, trees, strict=True):
            found.setdefault(name, []).append(chosen)
    return found


def _mended(gold: Sequence[Tree], *both: Sequence[Tree]) -> dict[str, str]:
    """For each type, the interval of how many more errors a sentence the first trees have."""
    errors = [
        [error_types(bracketing(truth, COLLINS), bracketing(tree, COLLINS)) for tree in trees]
        for truth, *trees in zip(gold, *both, strict=True)
        if all(count(truth, tree, COLLINS).is_valid for tree in trees)
    ]
    intervals = {}
    for kind in ERROR_TYPES:  # The F1 of a count out of 100 is its mean.
        first, second = ([Tally(100, 100, pair[i][kind]) for pair in errors] for i in (0, 1))
        test = paired_bootstrap(first, second)
        intervals[kind] = f"{test.low:+.3f} to {test.high:+.3f}"
    return intervals


def reranking(report: Report) -> Iterator[Table]:
    """Over the sentences that fit the chart. The baseline is a peer, or the first base parser."""
    for split in report.scorer.splits:
        trees = report.scorer.trees(split)
        fitting = [i for i, tree in enumerate(trees) if 0 < len(words_of(tree)) <= MAX_WORDS]
        gold = [trees[i] for i in fitting]
        parses = {
            f"{name}: {choice}": found
            for name, (run, *_) in report.groups.items()
            for choice, found in _choices(load_model(run), gold, report.ks).items()
        }
        base, reranked, *_ = parses.values()
        baseline: Sequence[Tree | None] = base
        for pattern in list(report.peers.values())[:1]:
            theirs = read_predicted(pattern.replace("{}", split), len(trees))
            baseline = [theirs[i] for i in fitting]
        figures = {
            name: evaluate_trees(gold, found, errors=True, baseline=baseline)
            for name, found in parses.items()
        }
        rows: list[list[Cell]] = []
        for name, each in figures.items():
            test = [Mean(value, None, ".4g") for value in each["baseline"].values()]
            rows.append([name, Mean(each["f1"]), Mean(each["short"]["f1"]), *test])
        first = next(iter(figures.values()))
        header = [split.title(), "F1", "Up to 40 words", *first["baseline"]]
        yield Table(f"reranking-{split}", header, rows)
        whole = {name: each["errors"] for name, each in figures.items() if " best, " not in name}
        rows = [
            [kind, *(Mean(errors[kind]) for errors in whole.values()), interval]
            for kind, interval in _mended(gold, base, reranked).items()
        ]
        header = ["Errors a sentence", *whole, "The first reranker mends, 95% interval"]
        yield Table(f"errors-{split}", header, rows)


def transfer(report: Report) -> Iterator[Table]:
    """The slides' experiment, for the first run, which must have no guide."""
    settings, pairs = experiment.read_experiment("configs/cvg/transfer.toml", report.overrides)
    outcomes = list(experiment.run(load_model(report.runs[0]), settings, pairs))
    columns = ["pcfg_before", "pcfg_after", "cvg_before", "cvg_after"]
    tests = [each for each in outcomes if not each.is_training]
    rows = [[each.sentence, each.gold, *(each.attachments[c] for c in columns)] for each in tests]
    for name, chosen in (("Training", [e for e in outcomes if e.is_training]), ("Test", tests)):
        wrong = [[e.pair for e in chosen if e.attachments[c] != e.gold] for c in columns]
        for unit, total, missed in (
            ("sentences", len(chosen), wrong),
            ("pairs", len(pairs), map(set, wrong)),
        ):
            rows.append(
                [f"{name} {unit} right", str(total), *(str(total - len(m)) for m in missed)]
            )
    yield Table("transfer", ["Sentence", "Gold", *columns], rows)

    def tallies(column: str) -> list[Tally]:
        """Of each pair, whose sentences share an adapted model and so are resampled together."""
        right = Counter(each.pair for each in tests if each.attachments[column] == each.gold)
        return [Tally(2, 2, right[pair]) for pair in pairs]

    gain = paired_bootstrap(tallies("cvg_after"), tallies("pcfg_after"))
    header = ["Test sentences right, %", *gain._fields]
    yield Table("transfer-gain", header, [["CVG less PCFG", *(Mean(x, None, ".4g") for x in gain)]])
