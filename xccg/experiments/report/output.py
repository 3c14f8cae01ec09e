"""From the values of flags to a report, and from a report to printed tables and files."""

import logging
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xccg.ccg.config import Decoding
from xccg.errors import InputError
from xccg.experiments.report.plots import Plot, draw
from xccg.experiments.report.scoring import Report, Scorer, group_runs, usable
from xccg.experiments.report.table import FORMATS
from xccg.workspace.settings import apply, read_settings

SECTIONS = {
    name: f"xccg.experiments.report.{module}:{name}"
    for module, names in {
        "sections": "ablation supertaggers beams final epochs",
        "models": "categories constructions calibration",
        "reranking": "reranking transfer",
        "search": "search",
        "matrices": "matrices",
        "conversion": "conversion",
        "tokeniser": "tokeniser",
        "diagrams": "lambeq",
    }.items()
    for name in names.split()
}
"""Each is a function from a `Report` to tables and plots."""
_log = logging.getLogger(__name__)


def _checked(key: str, text: str, flag: str) -> Any:
    """A value of one of `Decoding`'s fields."""
    setting = read_settings(None, [f"{key}={text}"])[key]._replace(source=flag)
    return getattr(apply(Decoding(), {key: setting}), key)


def read_report(
    data: str,
    splits: Sequence[str],
    runs: Sequence[str],
    *,
    beams: Sequence[str],
    betas: Sequence[str],
    peers: Sequence[str],
    beam: str | None = None,
    ks: Sequence[str] = (),
    parsed_only: bool = False,
    **options: Any,
) -> Report:
    """Checks the flags of `launch/report.py`, which describes them, and opens the runs."""
    for flag, values in (("--splits", splits), ("--beams", beams), ("--betas", betas)):
        if not values:
            raise InputError(flag, "is empty")
    if unnamed := [peer for peer in peers if "=" not in peer]:
        raise InputError(f"--peer {unnamed[0]}", "expected NAME=FILE")
    groups, failed = usable(group_runs(runs))
    return Report(
        Scorer(data, splits, parsed_only),
        groups,
        [_checked("beam", text, "--beams") for text in beams],
        [_checked("beta", text, "--betas") for text in betas],
        None if beam is None else _checked("beam", beam, "--beam"),
        dict(peer.split("=", 1) for peer in peers),
        ks=[_checked("nbest", text, "--k") for text in ks],
        failed=failed,
        **options,
    )


def write_report(
    report: Report, sections: Sequence[str], printed: str = "md", out: str | Path | None = None
) -> None:
    """Prints each table as it is ready. `out` gets it in every format, and the plots."""
    if unknown := [name for name in sections if name not in SECTIONS]:
        raise InputError(
            "--sections", f"there is no section '{unknown[0]}'; choose from {', '.join(SECTIONS)}"
        )
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
    for item in (
        item for name in sections for item in pkgutil.resolve_name(SECTIONS[name])(report)
    ):
        if not isinstance(item, Plot):
            print(FORMATS[printed](item), flush=True)
            for suffix, render in FORMATS.items() if out is not None else ():
                Path(out or "", f"{item.name}.{suffix}").write_text(render(item), "utf-8")
        elif out is None:
            _log.info("Give --out to draw the plot of %s", item.name)
        else:
            for suffix in ("svg", "png"):
                draw(item, Path(out, f"{item.name}.{suffix}"))
