"""Which spans and symbols the chart keeps."""

import functools
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from xccg.kernels import Kernel

_SPANS_A_WORD = 8
"""A guide that is unsure of everything, as of nonsense, still opens no more spans than this."""
_SPLITS = 10_000
"""About how many ways of splitting a short span the second search of a sentence may try."""


class Pruning(NamedTuple):
    """A symbol stays in a span if its merit is within `beam` of the best there.

    The merit is its score plus a guess at its outside score: `before[start] + after[end]`.
    """

    is_open: Bool[np.ndarray, "first last"]
    before: Float[np.ndarray, "start symbol"]
    after: Float[np.ndarray, "end symbol"]
    beam: float


def likely_spans(
    odds: Float[np.ndarray, "first last class"], floor: float
) -> Bool[np.ndarray, "first last"]:
    """The spans with a class whose log odds are above the `floor`, or the likeliest of those."""
    best, place = odds.max(axis=-1), np.arange(len(odds))
    is_open, most = (best > floor) & (place[:, None] < place), _SPANS_A_WORD * len(odds)
    if np.isfinite(floor) and np.count_nonzero(is_open) > most:
        is_open &= best >= np.partition(best[is_open], -most)[-most]
    return is_open


def reopened(is_open: Bool[np.ndarray, "first last"]) -> Bool[np.ndarray, "first last"]:
    """The spans for a second search, after these gave no tree. A short sentence gets them all.

    A long one gets its short spans, and those at either end, which can join the rest together.
    """
    words = len(is_open)
    first, last = np.ogrid[:words, :words]
    is_short = words * (last - first) ** 2 <= 2 * _SPLITS
    return is_open | is_short | (first == 0) | (last == words - 1)


@functools.partial(Kernel, fastmath={"nnan", "nsz"})
def outside(
    affinity: Float[np.ndarray, "2 tag_or_edge symbol"], tags: Float[np.ndarray, "word tag"]
) -> tuple[Float[np.ndarray, "start symbol"], Float[np.ndarray, "end symbol"]]:
    """Guesses outside scores from the tags around a span (Caraballo and Charniak 1998).

    Each neighbour may have any of its three likeliest tags.
    """
    guess = np.empty((2, len(tags) + 1, affinity.shape[2]), np.float32)
    for symbol in range(affinity.shape[2]):
        guess[0, 0, symbol], guess[1, -1, symbol] = affinity[0, -1, symbol], affinity[1, -1, symbol]
    for word in range(len(tags)):
        scores, first, second, third = tags[word], 0, -1, -1
        for tag in range(1, len(scores)):
            if scores[tag] > scores[first]:
                first, second, third = tag, first, second
            elif second < 0 or scores[tag] > scores[second]:
                second, third = tag, second
            elif third < 0 or scores[tag] > scores[third]:
                third = tag
        second, third = max(second, 0), max(third, 0)
        x, y, z = scores[first], scores[second], scores[third]
        for side in range(2):
            a, b, c = affinity[side, first], affinity[side, second], affinity[side, third]
            own = guess[side, word + 1 - side]
            for symbol in range(len(own)):
                own[symbol] = max(a[symbol] + x, b[symbol] + y, c[symbol] + z)
    return guess[0], guess[1]
