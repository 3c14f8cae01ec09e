"""A sentence's candidate trees, binarised, with each shared subtree stored once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped

from xccg.cvg.binarisation import NO_CHILD, PARTIAL, TAG, Label, Node
from xccg.grammar.tree import Tree
from xccg.kernels import Kernel

NODE = np.dtype([("left", "i4"), ("right", "i4"), ("label", "i2"), ("start", "i2"), ("end", "i2")])
"""A node with a plain label. A tag has no children, and a unary node only a left one."""


class Forest(NamedTuple):
    nodes: Shaped[np.ndarray, " node"]
    """Records of type `NODE`, children before parents."""
    roots: Int[np.ndarray, " tree"]
    scores: Float[np.ndarray, " tree"]
    """The base parser's score of each tree."""


def single(derivation: Sequence[Node], label_ids: Mapping[Label, int], score: float) -> Forest:
    """The forest that holds one derivation."""
    rows = [(n.left, n.right, label_ids[n.symbol.label], n.start, n.end) for n in derivation]
    roots = np.array([len(rows) - 1], np.int32)
    return Forest(np.array(rows, NODE), roots, np.array([score], np.float32))


def union(forests: Sequence[Forest]) -> Forest:
    """The trees of all the forests, in order."""
    sizes = [len(forest.nodes) for forest in forests]
    offsets = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    # As plain bytes, since NumPy would copy records field by field.
    nodes = np.concatenate([forest.nodes.view(np.uint8) for forest in forests]).view(NODE)
    shift = np.repeat(offsets, sizes)
    for side in ("left", "right"):
        nodes[side] += np.where(nodes[side] == NO_CHILD, 0, shift)
    roots = np.concatenate([f.roots + offset for f, offset in zip(forests, offsets, strict=True)])
    return Forest(nodes, roots, np.concatenate([forest.scores for forest in forests]))


def select(forest: Forest, trees: Int[np.ndarray, " chosen"] | slice) -> Forest:
    """The chosen trees, without the nodes that only others use."""
    nodes, roots = _reachable(forest.nodes, np.ascontiguousarray(forest.roots[trees]))
    return Forest(nodes, roots, forest.scores[trees])


@Kernel
def _reachable(nodes: np.ndarray, roots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # One place more than there are nodes, so that NO_CHILD indexes the last and maps to itself.
    used = np.zeros(len(nodes) + 1, np.bool_)
    for root in roots:
        used[root] = True
    count = 0
    for i in range(len(nodes) - 1, -1, -1):
        if used[i]:
            used[nodes[i].left] = used[nodes[i].right] = True
            count += 1
    kept, moved = np.empty(count, nodes.dtype), np.empty(len(nodes) + 1, np.int32)
    moved[NO_CHILD], count = NO_CHILD, 0
    for i in range(len(nodes)):
        if used[i]:
            kept[count] = nodes[i]
            kept[count].left, kept[count].right = moved[nodes[i].left], moved[nodes[i].right]
            moved[i], count = count, count + 1
    return kept, moved[roots]


def unbinarise(forest: Forest, labels: Sequence[Label], words: Sequence[str]) -> list[Tree]:
    """Each tree of the forest as the treebank would write it."""
    built: list[tuple[Tree, ...]] = []
    for left, right, label, start, _ in forest.nodes.tolist():
        kind, name = labels[label]
        if kind == TAG:
            built.append((Tree(name, word=words[start]),))
        else:
            children = built[left] + (() if right == NO_CHILD else built[right])
            built.append(children if kind == PARTIAL else (Tree(name, children),))
    return [built[root][0] for root in forest.roots]
