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
from xccg.cvg.forest import Forest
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
        return cls(
            left, right, np.full((size, TILES), FALLBACK, np.int32), np.array(used, np.int32)
        )


def child_labels(nodes: np.ndarray) -> Int[np.ndarray, "2 phrase"]:
    """The labels of each phrase's children. An absent one is `NO_CHILD`."""
    labels = np.append(nodes["label"], NO_CHILD)
    phrases = nodes[nodes["left"] != NO_CHILD]
    return labels[np.stack([phrases["left"], phrases["right"]])]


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
    node_starts = np.cumsum([0, *(len(forest.nodes) for forest in forests)])
    word_starts = np.cumsum([0, *(int(f.nodes["end"][f.roots[0]]) for f in forests)])
    left, right, matrix, height, slot = np.empty((5, node_starts[-1]), np.int32)
    for forest, first, word in zip(forests, node_starts, word_starts, strict=False):
        _describe(forest.nodes, table, first, word, left, right, matrix, height, slot)

    phrases = np.flatnonzero(height)
    phrases = phrases[np.argsort(height[phrases] * (table.max() + 1) + matrix[phrases])]
    tile = _gather_into(LANES, height[phrases], matrix[phrases])
    tile_height = np.zeros(tile[-1] // LANES + 1, np.int32)
    tile_height[tile // LANES] = height[phrases]
    place = _gather_into(TILES, tile_height)[tile // LANES] * LANES + tile % LANES
    slot[phrases] = 1 + words + place

    used = int(place[-1]) // (TILES * LANES) + 1
    steps = Steps.empty(1 << (max(used, min_steps) - 1).bit_length(), used)
    steps.left.flat[place] = slot[left[phrases]]
    steps.right.flat[place] = np.append(slot, ABSENT)[right[phrases]]
    steps.matrix.flat[place // LANES] = matrix[phrases]
    return steps, np.split(slot, node_starts[1:-1])


def _gather_into(size: int, *keys: Int[np.ndarray, " item"]) -> Int[np.ndarray, " item"]:
    """Places for sorted items, such that each run of equal keys starts a new block of `size`."""
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    lengths = np.diff(np.flatnonzero(np.r_[True, changes, True]))
    gaps = -lengths % size
    return np.arange(len(keys[0])) + np.repeat(gaps.cumsum() - gaps, lengths)


@Kernel
def _describe(
    nodes: np.ndarray,
    table: np.ndarray,
    first: int,
    first_word: int,
    left: np.ndarray,
    right: np.ndarray,
    matrix: np.ndarray,
    height: np.ndarray,
    slot: np.ndarray,
) -> None:
    """Fills in one forest's part of the batch's arrays, which starts at `first`."""
    for i in range(len(nodes)):
        node, here = nodes[i], first + i
        if node.left == NO_CHILD:
            height[here], slot[here] = 0, 1 + first_word + node.start
            continue
        left[here], right[here], sister = first + node.left, NO_CHILD, NO_CHILD
        height[here] = height[left[here]] + 1
        if node.right != NO_CHILD:
            right[here], sister = first + node.right, nodes[node.right].label
            height[here] = max(height[here], height[right[here]] + 1)
        matrix[here] = table[nodes[node.left].label, sister]
