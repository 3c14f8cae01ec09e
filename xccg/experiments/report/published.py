"""The two papers' own figures. They are from the Wall Street Journal, which ours need not be."""

from collections.abc import Iterable

from xccg.experiments.report.table import Cell, Mean

XU = "Xu et al. 2016, on CCGbank"
SOCHER = "Socher et al. 2013, on the Penn Treebank"

TABLE_2 = {
    "C&C, automatic POS": {"dev": 91.50, "test": 92.02},
    "RNN": {"dev": 93.07, "test": 93.00},
    "BRNN": {"dev": 93.49, "test": 93.52},
}
TABLE_3 = {
    beam: dict(zip((0.09, 0.08, 0.07, 0.06), row, strict=True))
    for beam, row in {
        1: (84.61, 84.58, 84.55, 84.50),
        2: (84.94, 84.86, 84.86, 84.81),
        4: (85.01, 84.95, 84.92, 84.92),
        6: (85.02, 84.96, 84.94, 84.93),
        8: (85.02, 84.99, 84.96, 84.95),
        16: (85.01, 84.95, 84.97, 84.98),
    }.items()
}
TABLE_4 = {
    name: {
        split: dict(zip(("lp", "lr", "lf", "cat"), figures, strict=True))
        for split, figures in (("dev", dev), ("test", test))
    }
    for name, (dev, test) in {
        "Greedy, beam 1": ((88.12, 81.38, 84.61, 93.42), (88.53, 81.65, 84.95, 93.57)),
        "Greedy, beam 6": ((87.96, 82.27, 85.02, 93.47), (88.54, 82.77, 85.56, 93.68)),
        "Expected F1, beam 8": ((88.20, 83.40, 85.73, 93.56), (88.74, 84.22, 86.42, 93.87)),
    }.items()
}
BRACKET_F1 = {
    "Stanford PCFG": {"dev": 85.8, "test": 85.5},
    "Tied RNN": {"dev": 85.7, "test": 85.0},
    "SU-RNN": {"dev": 91.2, "test": 90.4},
}


def cells(figures: Iterable[float | None], layout: str = ".2f") -> list[Cell]:
    """Blank where the paper gives no figure."""
    return ["" if figure is None else Mean(figure, None, layout) for figure in figures]
