"""The parser's k-best lists as forests, with what training needs to know of each derivation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, PRNGKeyArray

from xccg.cvg.binarisation import NO_CHILD
from xccg.cvg.forest import NODE, Forest
from xccg.metrics.dependency_scores import analyse, labelled
from xccg.pipeline.corpus import Example
from xccg.pipeline.decoding import Hypothesis, search
from xccg.pipeline.joint.design import JointDesign
from xccg.pipeline.model import Model
from xccg.shift_reduce.inventory import Inventory


class Judged(NamedTuple):
    """A sentence's k-best list, and its labelled dependencies counted against the gold ones."""

    words: Sequence[str]
    states: Float[np.ndarray, "words dim"]
    hypotheses: list[Hypothesis]
    correct: Int[np.ndarray, " k"]
    predicted: Int[np.ndarray, " k"]
    gold: int


def forest_of(inventory: Inventory, hypotheses: Sequence[Hypothesis]) -> Forest:
    """The derivations, with each shared subtree once. A node's label is the action that built it.

    A shift is a unary node over its word. The label of finish goes to words, and to the nodes that
    join fragments.
    """
    productions, finish = inventory.productions, inventory.finish
    ids: dict[tuple[int, int, int, int, int], int] = {}
    roots = []
    for hypothesis in hypotheses:
        stack: list[tuple[int, int]] = []  # Each subtree's node and its first word.
        end = 0
        for action in hypothesis.actions[:-1]:
            arity, right = len(productions[action].children), NO_CHILD
            if arity == 2:
                right, _ = stack.pop()
            if arity:
                left, start = stack.pop()
            else:
                start, end = end, end + 1
                left = ids.setdefault((NO_CHILD, NO_CHILD, finish, start, end), len(ids))
            stack.append((ids.setdefault((left, right, action, start, end), len(ids)), start))
        root, start = stack.pop()
        for left, start in reversed(stack):
            root = ids.setdefault((left, root, finish, start, end), len(ids))
        roots.append(root)
    scores = np.array([hypothesis.score for hypothesis in hypotheses], np.float32)
    return Forest(np.array(list(ids), NODE), np.array(roots, np.int32), scores)


def judged_lists(
    model: Model, examples: Sequence[Example], k: int, key: PRNGKeyArray | None = None
) -> list[Judged]:
    """A key turns the encoder's dropout on, which stands in for the jackknife."""
    design = model.design
    assert isinstance(design, JointDesign)
    tagged = design.tag(model.params, design.encode([e.words for e in examples]), key)
    found = search(design, model.params["parser"], tagged, replace(model.decoding, nbest=k))
    assert tagged.states is not None
    states = np.split(tagged.states.astype(np.float16), tagged.lengths.cumsum()[:-1])
    lists = []
    for example, own, hypotheses in zip(examples, states, found, strict=True):
        words, gold = example.words, labelled(example.gold(design.conventions))
        derivations = (design.inventory.replay(h.actions, words, words) for h in hypotheses)
        guesses = [labelled(analyse(each, design.conventions)) for each in derivations]
        correct, predicted = np.array([(len(gold & each), len(each)) for each in guesses]).T
        lists.append(Judged(words, own, hypotheses, correct, predicted, len(gold)))
    return lists
