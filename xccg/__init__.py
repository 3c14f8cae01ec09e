"""Neural CCG and constituency parsing in JAX. `docs/parsing.md` describes the public API."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from xccg.errors import XccgError

if TYPE_CHECKING:
    from xccg.ccg.parser import Parser
    from xccg.constituency.parser import CvgParser

__all__ = ["XccgError", "load"]


@overload
def load(
    model: Literal["ccg", "large"] | None = None,
    *,
    base: str | Path | None = None,
    dtype: str = "float32",
) -> Parser: ...
@overload
def load(model: Literal["cvg"]) -> CvgParser: ...
@overload
def load(
    model: str | Path, *, base: str | Path | None = None, dtype: str = "float32"
) -> Parser | CvgParser: ...
def load(
    model: str | Path | None = None, *, base: str | Path | None = None, dtype: str = "float32"
) -> Parser | CvgParser:
    """Opens a model or work directory, or a bundled model: `ccg` (default), `large` or `cvg`.

    `base` is a folder with the pretrained encoder under a model such as `large`, which otherwise
    comes from the Hugging Face Hub. `dtype="bfloat16"` rounds a CCG encoder's products.
    """
    from xccg import api  # Not above, or `xccg --help` would import JAX.

    return api.load(model, base, dtype)
