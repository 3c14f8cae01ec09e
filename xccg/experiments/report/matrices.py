"""What the SU-RNN has learnt: the composition matrices of the commonest pairs of children."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from xccg.constituency.model import load_model
from xccg.constituency.treebank import words_of
from xccg.cvg.batch import child_labels
from xccg.cvg.binarisation import NO_CHILD, PHRASE, TAG, binarise
from xccg.cvg.pcfg import Derivation
from xccg.cvg.scorer import Scorer
from xccg.errors import InputError
from xccg.experiments.report.plots import HeatMap, Plot
from xccg.experiments.report.scoring import Report
from xccg.experiments.report.table import Cell, Mean, Table

_SHOWN = 12


def matrices(report: Report) -> Iterator[Table | Plot]:
    """For the first run and split. Each half of W reads one child; @ marks part of a phrase."""
    model = load_model(report.runs[0])
    design, pcfg, counts = model.design, model.design.pcfg, Counter[tuple[int, ...]]()
    for tree in report.scorer.trees(report.scorer.splits[0]):
        if words := words_of(tree):
            forest = pcfg.forest_of(Derivation(words, binarise(tree, design.shapes.pcfg)))
            counts.update(map(tuple, child_labels(forest.nodes).T.tolist()))
    pairs = [pair for pair, _ in counts.most_common() if pair in design.pairs]
    if not (pairs := [pair for pair in pairs if pair[1] != NO_CHILD][:_SHOWN]):
        raise InputError(
            report.runs[0], "has no separate matrix for any pair of labels in these trees"
        )
    if not isinstance(design.scorer, Scorer) or "pairs" not in model.params["scorer"]["params"]:
        raise InputError(
            report.runs[0], "has a custom network, whose matrices this report cannot read"
        )
    weights = np.asarray(design.scorer.apply(model.params["scorer"], method="weights"))
    rows: list[list[Cell]] = []
    panels = []
    for pair in pairs:
        labels, matrix = [pcfg.labels[label] for label in pair], weights[design.table[pair], :-2].T
        names = ["@" * (kind not in (TAG, PHRASE)) + name for kind, name in labels]
        diagonals = (Mean(float(half.diagonal().mean())) for half in np.hsplit(matrix, 2))
        rows.append([*names, str(counts[pair]), *diagonals])
        panels.append(HeatMap(" ".join(names), matrix))
    yield Table("matrices", ["Left", "Right", "Count", "Left diagonal", "Right diagonal"], rows)
    yield Plot("matrices", panels)
