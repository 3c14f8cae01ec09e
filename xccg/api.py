"""Opening whichever parser a model's name means."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from xccg.errors import BadValue
from xccg.workspace.models import find_model

if TYPE_CHECKING:
    from xccg.ccg.parser import Parser
    from xccg.constituency.parser import CvgParser


def load(
    model: str | Path | None = None,
    base: str | Path | None = None,
    dtype: Any = "auto",
    engine: Any = "auto",
) -> Parser | CvgParser:
    """The arguments are those of `xccg.load`. Each system is imported only when it is used."""
    if engine not in ("auto", "jax"):
        raise BadValue("engine", f"must be auto or jax, not {engine!r:.60}")
    if (source := find_model(model)).system == "cvg":
        from xccg.constituency.parser import load as load_cvg

        return load_cvg(source, base, dtype)
    from xccg.ccg.parser import load as load_ccg

    return load_ccg(source, base, dtype, engine)
