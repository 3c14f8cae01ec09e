"""Line plots, with a band for the deviation over seeds, and heat maps. They need Matplotlib."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from xccg.errors import XccgError
from xccg.experiments.report.table import Mean


class Panel(NamedTuple):
    x_label: str
    y_label: str
    lines: Mapping[str, Sequence[tuple[float, Mean]]]


class HeatMap(NamedTuple):
    title: str
    values: Float[np.ndarray, "rows columns"]


class Plot(NamedTuple):
    name: str
    panels: Sequence[Panel | HeatMap]


def _lines(axes: Any, panel: Panel) -> None:
    for label, points in panel.lines.items():
        x, y, spread = np.array([(x, y.value, y.deviation or 0) for x, y in points]).T
        [line] = axes.plot(x, y, marker="o", markersize=4, label=label)
        axes.fill_between(x, y - spread, y + spread, color=line.get_color(), alpha=0.15, lw=0)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axes.locator_params("x", integer=True)
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def draw(plot: Plot, path: Path) -> None:
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise XccgError("plots need Matplotlib: pip install 'xccg[plots]'") from None

    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False}):
        maps = [panel for panel in plot.panels if isinstance(panel, HeatMap)]
        columns = min(len(plot.panels), 3)
        rows, (width, height) = -(-len(plot.panels) // columns), (3.2, 1.9) if maps else (4.8, 3.4)
        figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
        reach = max((np.abs(each.values).max() for each in maps), default=1)
        for place, panel in enumerate(plot.panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            if isinstance(panel, Panel):
                _lines(axes, panel)
            else:
                image = axes.imshow(panel.values, "RdBu_r", vmin=-reach, vmax=reach)
                axes.set(title=panel.title, xticks=[], yticks=[])
        if maps:
            figure.colorbar(image, ax=figure.axes, shrink=0.6)
        figure.savefig(path, dpi=150, metadata={"Date": None} if path.suffix == ".svg" else None)
