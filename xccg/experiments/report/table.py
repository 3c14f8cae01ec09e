"""A table of results, as Markdown, CSV or LaTeX."""

import csv
import io
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Mean(NamedTuple):
    """A figure's mean over seeds, and its sample deviation if there are several."""

    value: float
    deviation: float | None = None
    layout: str = ".2f"

    def __str__(self) -> str:
        spread = "" if self.deviation is None else f" ± {self.deviation:{self.layout.lstrip('+')}}"
        return f"{self.value:{self.layout}}{spread}"


def mean(values: Iterable[float], layout: str = ".2f") -> Mean:
    values = list(values)
    deviation = statistics.stdev(values) if len(values) > 1 else None
    return Mean(statistics.fmean(values), deviation, layout)


Cell = str | Mean


class Table(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def as_markdown(table: Table) -> str:
    rows = table.header, ["---"] * len(table.header), *table.rows
    lines = (" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in rows)
    return "".join(f"| {line} |\n" for line in lines)


def _as_text(cell: Cell) -> str:
    """A spreadsheet would take a cell that starts with one of these for a formula."""
    return "'" * str(cell).lstrip(" ").startswith(tuple("=+-@\t\r")) + str(cell)


def as_csv(table: Table) -> str:
    """Figures stay plain numbers, so a deviation gets a column of its own."""
    columns: list[Sequence[object]] = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        title = _as_text(title)
        columns.append(
            [title, *(f"{c.value:.6g}" if isinstance(c, Mean) else _as_text(c) for c in cells)]
        )
        deviations = [cell.deviation if isinstance(cell, Mean) else None for cell in cells]
        if any(each is not None for each in deviations):
            columns.append([f"{title} sd", *("" if d is None else f"{d:.6g}" for d in deviations)])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*columns, strict=True))
    return text.getvalue()


_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"±": r"$\pm$", "β": r"$\beta$", "≤": r"$\le$", "<": "$<$", ">": "$>$", "|": "$|$"}
)


def as_latex(table: Table) -> str:
    """A `tabular` for the booktabs package."""
    header, *rows = (
        " & ".join(str(cell).translate(_LATEX) for cell in row) + r" \\"
        for row in (table.header, *table.rows)
    )
    begin = r"\begin{tabular}{l" + "r" * (len(table.header) - 1) + "}"
    lines = begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"
    return "\n".join(lines) + "\n"


FORMATS: dict[str, Callable[[Table], str]] = {"md": as_markdown, "csv": as_csv, "tex": as_latex}
