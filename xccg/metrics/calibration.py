"""Measures of how good confidences are."""

import math

import numpy as np
from jaxtyping import Bool, Float


def auroc(confidence: Float[np.ndarray, " n"], right: Bool[np.ndarray, " n"]) -> float:
    """The chance that an item that is `right` has more `confidence` than one that is not.

    A tie counts as half. It is NaN if all the items are right, or none is.
    """
    wrong = np.sort(confidence[~right])
    below = [np.searchsorted(wrong, confidence[right], side).sum() for side in ("left", "right")]
    pairs = len(wrong) * int(right.sum())
    return float(np.mean(below)) / pairs if pairs else math.nan


def calibration_error(
    confidence: Float[np.ndarray, " n"], outcome: Float[np.ndarray, " n"], bins: int = 10
) -> float:
    """The mean gap between `confidence` and `outcome`, within so many `bins` of equal width."""
    places = np.minimum(confidence * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(places, confidence - outcome)).sum() / max(len(places), 1))
