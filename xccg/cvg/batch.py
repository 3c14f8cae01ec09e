"""Forests of several sentences as one padded batch, in an order in which it can be computed.

Nodes are sorted by height, so each level needs only those below it. A level is cut into steps of
`TILES` tiles, and a tile holds `LANES` nodes that use the same matrix. Every value has a slot:
first the absent child, then the words, then the nodes step by step.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from xccg.cvg.binarisation import NO_CHILD
from xccg.cvg.forest import Forest, union
from xccg.kernels import Kernel

TILES, LANES = 16, 8
ABSENT = 0
"""The slot of a unary node's right child and of padding. It always holds zero."""
FALLBACK = 0
"""The matrix of the pairs of labels that have none of their own."""


class Steps(NamedTuple):
    left: Int[np.ndarray, "step tile lane"]
    right: Int[np.ndarray, "step tile lane"]
    matrix: Int[np.ndarray, "step tile"]
    used: Int[np.ndarray, ""]
    """Steps from this one on are padding, and are not run."""

    @classmethod
    def empty(cls, size: int, used: int = 0) -> "Steps":
        left, right = np.full((2, size, TILES, LANES), ABSENT, np.int32)
        matrix = np.full((size, TILES), FALLBACK, np.int32)
        return cls(left, right, matrix, np.array(used, np.int32))


def child_labels(nodes: np.ndarray) -> Int[np.ndarray, "2 phrase"]:
    """The labels of each phrase's children. An absent one is `NO_CHILD`."""
    labels = np.append(nodes["label"], NO_CHILD)
    phrases = np.flatnonzero(nodes["left"] != NO_CHILD)
    return labels[np.stack([nodes["left"][phrases], nodes["right"][phrases]])]


def frequent_pairs(trees: Iterable[Forest], min_count: int) -> list[tuple[int, int]]:
    counts = Counter((a, b) for tree in trees for a, b in child_labels(tree.nodes).T.tolist())
    return sorted(pair for pair, count in counts.items() if count >= min_count)


def matrix_table(pairs: Sequence[tuple[int, int]], labels: int) -> Int[np.ndarray, "left right"]:
    """The matrix for each pair of child labels. The last column is for unary nodes."""
    table = np.full((labels, labels + 1), FALLBACK, np.int32)
    for matrix, pair in enumerate(pairs, FALLBACK + 1):
        table[pair] = matrix
    return table


def schedule(
    forests: Sequence[Forest], table: Int[np.ndarray, "left right"], words: int, min_steps: int
) -> tuple[Steps, list[Int[np.ndarray, " node"]]]:
    """Also gives the slot of each forest's nodes. The sentences lie end to end in `words` slots."""
    nodes, sizes = union(forests).nodes, [len(forest.nodes) for forest in forests]
    word_starts = np.cumsum([0, *(int(f.nodes["end"][f.roots[0]]) for f in forests[:-1])])
    slot = 1 + np.repeat(word_starts, sizes) + nodes["start"]  # That of a phrase is set below.

    height, matrix = _heights(nodes), table[*child_labels(nodes)]
    phrases = np.flatnonzero(height)
    order = np.argsort(height[phrases] * (table.max() + 1) + matrix)
    phrases, matrix = phrases[order], matrix[order]
    tile = _gather_into(LANES, height[phrases], matrix)
    tile_height = np.zeros(tile[-1] // LANES + 1, np.int32)
    tile_height[tile // LANES] = height[phrases]
    place = _gather_into(TILES, tile_height)[tile // LANES] * LANES + tile % LANES
    slot[phrases] = 1 + words + place

    used = int(place[-1]) // (TILES * LANES) + 1
    steps = Steps.empty(1 << (max(used, min_steps) - 1).bit_length(), used)
    steps.left.flat[place] = slot[nodes["left"][phrases]]
    steps.right.flat[place] = np.append(slot, ABSENT)[nodes["right"][phrases]]
    steps.matrix.flat[place // LANES] = matrix
    return steps, np.split(slot, np.cumsum(sizes[:-1], dtype=int))


def _gather_into(size: int, *keys: Int[np.ndarray, " item"]) -> Int[np.ndarray, " item"]:
    """Places for sorted items, such that each run of equal keys starts a new block of `size`."""
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    lengths = np.diff(np.flatnonzero(np.r_[True, changes, True]))
    gaps = -lengths % size
    return np.arange(len(keys[0])) + np.repeat(gaps.cumsum() - gaps, lengths)


@Kernel
def _heights(nodes: np.ndarray) -> np.ndarray:
    """A tag's is 0, and a phrase's is one more than its higher child's."""
    height = np.full(len(nodes) + 1, -1, np.int32)  # NO_CHILD indexes the extra place.
    for i in range(len(nodes)):
        height[i] = 1 + max(height[nodes[i].left], height[nodes[i].right])
    return height[:-1]
