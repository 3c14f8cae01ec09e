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
    engine: str = "auto",
) -> Parser: ...
@overload
def load(model: Literal["cvg"], *, engine: str = "auto") -> CvgParser: ...
@overload
def load(
    model: str | Path,
    *,
    base: str | Path | None = None,
    dtype: str = "float32",
    engine: str = "auto",
) -> Parser | CvgParser: ...
def load(
    model: str | Path | None = None,
    *,
    base: str | Path | None = None,
    dtype: str = "float32",
    engine: str = "auto",
) -> Parser | CvgParser:
    """Opens a parser.

    Args:
        model: A model or work directory, or a bundled model: `ccg` (the default), `large` or `cvg`.
        base: A folder with the pretrained encoder under a model such as `large`, which otherwise
            comes from the Hugging Face Hub.
        dtype: `bfloat16` rounds the products of a CCG model's encoder.
        engine: `jax` always runs the networks in JAX. `auto` takes the faster CPU loops wherever
            they are known to agree with it.
    """
    from xccg import api  # Not above, or `xccg --help` would import JAX.

    return api.load(model, base, dtype, engine)
