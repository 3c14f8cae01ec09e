"""More training sentences from a teacher's labels, without asking the teacher again."""

import contextlib
import random

import numpy as np
from jaxtyping import Bool

from xccg.ccg.labels import Labelled, Labels
from xccg.grammar.derivation import Derivation, leaves
from xccg.shift_reduce.inventory import Unusable
from xccg.treebank.augmentation import styles

SHORT = 25
"""Only sentences of up to this many words are used, since messages and headlines are short."""


def _sample(labelled: Labelled, count: int, seed: int) -> Labelled:
    """At most `count` of the short sentences that have a whole parse."""
    labels = labelled.labels
    fit = np.flatnonzero((labels.steps > 0) & (labels.lengths <= SHORT))
    chosen: Bool[np.ndarray, " sentences"] = np.zeros(len(labels.lengths), bool)
    chosen[np.random.default_rng(seed).permutation(fit)[:count]] = True
    return labelled._replace(labels=labels.only(chosen))


def short_trees(labelled: Labelled, count: int, seed: int) -> list[Derivation]:
    """The teacher's derivations of at most `count` short sentences, which `seed` chooses."""
    return [example.derivation for example in _sample(labelled, count, seed).examples()]


def with_restyled(labelled: Labelled, count: int, seed: int) -> Labelled:
    """Adds altered copies of some sentences, in which each word keeps the labels that it had.

    Args:
        labelled: The teacher's labels.
        count: How many sentences to copy. A copy that comes out unaltered is left out.
        seed: Chooses the sentences and their styles.
    """
    if not count:
        return labelled
    sample, rng = _sample(labelled, count, seed), random.Random(seed)
    labels, parts = sample.labels, [labelled.labels]
    starts = labels.lengths.cumsum() - labels.lengths
    for start, example in zip(starts, sample.examples(), strict=True):
        tree = example.derivation
        for style in rng.choice(styles.MIXES):
            tree = getattr(styles, style)(tree)
        words, rows = zip(*((leaf.word, start + leaf.index) for leaf in leaves(tree)), strict=True)
        if list(words) != list(example.words):
            with contextlib.suppress(Unusable):
                actions = np.array(labelled.inventory.oracle(tree), np.int32)
                sizes = np.array([len(words)]), np.array([len(actions)])
                kept = (column[list(rows)] for column in labels[4:])
                parts.append(Labels(*sizes, actions, np.array(words, object), *kept))
    return labelled._replace(labels=Labels.joined(parts))
