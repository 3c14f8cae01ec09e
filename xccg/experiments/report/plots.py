"""Line plots, side by side, with a band for the deviation over seeds. They need Matplotlib."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xccg.errors import XccgError
from xccg.experiments.report.table import Mean


class Panel(NamedTuple):
    x_label: str
    y_label: str
    lines: Mapping[str, Sequence[tuple[float, Mean]]]


class Plot(NamedTuple):
    name: str
    panels: Sequence[Panel]


def draw(plot: Plot, path: Path) -> None:
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator
    except ImportError:
        raise XccgError("plots need Matplotlib: pip install 'xccg[plots]'") from None

    figure = Figure(figsize=(4.8 * len(plot.panels), 3.4), layout="constrained")
    row = figure.subplots(1, len(plot.panels), squeeze=False)[0]
    for axes, panel in zip(row, plot.panels, strict=True):
        for label, points in panel.lines.items():
            x, y, spread = np.array([(x, y.value, y.deviation or 0) for x, y in points]).T
            [line] = axes.plot(x, y, marker="o", markersize=4, label=label)
            axes.fill_between(x, y - spread, y + spread, color=line.get_color(), alpha=0.15, lw=0)
        axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, dpi=150, metadata={"Date": None} if path.suffix == ".svg" else None)
