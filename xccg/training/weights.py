"""Checking stored weights against those that a network declares."""

import jax
import numpy as np
from jaxtyping import PyTree

from xccg.errors import InputError


def _shapes(tree: PyTree) -> dict[str, tuple[int, ...]]:
    return {
        jax.tree_util.keystr(path, simple=True, separator="/"): np.shape(leaf)
        for path, leaf in jax.tree.leaves_with_path(tree)
    }


def check_weights(stored: PyTree, declared: PyTree, place: object) -> None:
    """Refuses a weight that the code does not read, or that is missing or misshapen.

    Args:
        stored: The weights that were loaded.
        declared: Weights that the network has just made, or only their shapes.
        place: Where the stored ones came from, for the message.
    """
    have, want = _shapes(stored), _shapes(declared)
    for name in sorted(have.keys() | want.keys()):
        if name not in want:
            cause = f"holds the weight {name}, which the network does not read"
        elif name not in have:
            cause = f"lacks the weight {name}, which the network needs"
        elif have[name] != want[name]:
            cause = f"its weight {name} has the shape {have[name]}, and not {want[name]}"
        else:
            continue
        raise InputError(place, f"{cause}; was it trained with other code?")
