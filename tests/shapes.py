"""A pytest plugin under which each call is checked against the axes that its annotations name."""

import re
from pathlib import Path

import jax
import jaxtyping
import numpy as np
from beartype import beartype

ROOT = Path(__file__).parents[1]


def check(function):
    """Keeps the annotations of arrays. The rest are mypy's to check."""
    function.__annotations__ = {
        name: hint
        for name, hint in function.__annotations__.items()
        if re.search(r"jaxtyping\.\w+\[", repr(hint))
    }
    return beartype(function)


def annotated_modules():
    """Those that name axes, less those with Numba, which cannot compile a wrapped function."""
    for path in (ROOT / "xccg").rglob("*.py"):
        source = path.read_text("utf-8")
        if "from jaxtyping import" in source and not re.search(
            "import Kernel|as scalar loops", source
        ):
            yield ".".join(path.relative_to(ROOT).with_suffix("").parts)


jaxtyping.Array = jax.Array | np.ndarray  # JAX takes NumPy's arrays wherever it takes its own.
jaxtyping.install_import_hook(list(annotated_modules()), f"{__name__}.check")
