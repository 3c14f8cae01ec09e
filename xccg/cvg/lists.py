"""K-best lists with what training needs to know of each candidate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.cvg.binarisation import NO_CHILD, PHRASE, Label
from xccg.cvg.forest import Forest, union
from xccg.formats.evalb import COLLINS
from xccg.kernels import Kernel

_UNSCORED = -1


class KBestList(NamedTuple):
    """The forest holds the candidates, best first, and then the gold tree."""

    words: Sequence[str]
    forest: Forest
    correct: Int[np.ndarray, " tree"]
    """How many of each tree's brackets are gold ones."""
    predicted: Int[np.ndarray, " tree"]
    states: Float[np.ndarray, "word dim"] | None = None
    """The guide's, if the reranker reads them."""


class Judge:
    """Counts brackets as EVALB does, but with the gold tags saying which words are punctuation."""

    def __init__(self, labels: Sequence[Label]) -> None:
        names = [COLLINS.equal_labels.get(label.name, label.name) for label in labels]
        self._is_kept = np.array([name not in COLLINS.deleted for name in names])
        is_scored = self._is_kept & [label.kind == PHRASE for label in labels]
        self._classes = np.where(is_scored, np.unique(names, return_inverse=True)[1], _UNSCORED)

    def __call__(self, words: Sequence[str], candidates: Forest, gold: Forest) -> KBestList:
        forest = union([candidates, gold])
        tags = gold.nodes["label"][gold.nodes["left"] == NO_CHILD]
        position = np.append(0, self._is_kept[tags].cumsum())
        start, end = (position[forest.nodes[edge]] for edge in ("start", "end"))
        label = self._classes[forest.nodes["label"]]
        bracket = (label * len(position) + start) * len(position) + end
        bracket[(label == _UNSCORED) | (start == end)] = _UNSCORED
        supply = np.bincount(bracket[-len(gold.nodes) :] + 1, minlength=bracket.max() + 2)[1:]
        return KBestList(words, forest, *_matches(forest.nodes, forest.roots, bracket, supply))


@Kernel
def _matches(
    nodes: np.ndarray, roots: np.ndarray, bracket: np.ndarray, supply: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A gold bracket is matched at most as often as the gold tree has it, which is `supply`."""
    correct, predicted = np.zeros(len(roots), np.int32), np.zeros(len(roots), np.int32)
    queue = np.empty(len(nodes), np.int32)
    for tree in range(len(roots)):
        queue[0], size, done = roots[tree], 1, 0
        while done < size:
            node, done = queue[done], done + 1
            for child in (nodes[node].left, nodes[node].right):
                if child != NO_CHILD:
                    queue[size], size = child, size + 1
            if bracket[node] != _UNSCORED:
                predicted[tree] += 1
                correct[tree] += supply[bracket[node]] > 0
                supply[bracket[node]] -= 1
        for node in queue[:size]:
            if bracket[node] != _UNSCORED:
                supply[bracket[node]] += 1
    return correct, predicted
