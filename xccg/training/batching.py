"""Sentences of differing lengths, as padded batches of a few fixed shapes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Int, PyTree

Indices = Int[np.ndarray, " sentences"]
_WIDTHS = (8, 16, 24, 32, 48, 64)


def bucket(length: int) -> int:
    """The padded length. Each one costs a compilation, so long sentences go by powers of two."""
    return next((w for w in _WIDTHS if w >= length), 1 << int(length - 1).bit_length())


class Plan(NamedTuple):
    """Which sentences make up a batch, and its shape. Spare rows are all padding."""

    sentences: Indices
    rows: int
    width: int


def plan_batches(
    lengths: Sequence[int] | np.ndarray,
    batch_words: int,
    rng: np.random.Generator | None = None,
    among: Iterable[int] | None = None,
) -> list[Plan]:
    """Groups sentences by padded length into batches of about `batch_words` padded words.

    With `rng`, batches are drawn and ordered at random; without, neighbours are close in length.
    """
    chosen = np.arange(len(lengths)) if among is None else np.fromiter(among, int)
    order = sorted(chosen, key=lambda i: lengths[i]) if rng is None else rng.permutation(chosen)
    buckets = defaultdict(list)
    for sentence in order:
        buckets[bucket(lengths[sentence])].append(sentence)
    plans = []
    for width, members in sorted(buckets.items()):
        rows = max(1, batch_words // width)
        starts = range(0, len(members), rows)
        plans += [Plan(np.array(members[i : i + rows]), rows, width) for i in starts]
    return plans if rng is None else [plans[i] for i in rng.permutation(len(plans))]


class Ragged:
    """A pytree of arrays in which sentences lie end to end along the first axis."""

    def __init__(self, values: PyTree, lengths: Sequence[int] | np.ndarray) -> None:
        self.values = values
        self.lengths = np.asarray(lengths, int)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def locate(self, sentences: Indices) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """Each item of these sentences: its row and column in a batch, and its place here."""
        lengths = self.lengths[sentences]
        row, column = np.nonzero(np.arange(lengths.max(initial=0)) < lengths[:, None])
        return (row, column), self.starts[sentences][row] + column

    def pad(self, plan: Plan, width: int | None = None, fill: int = 0) -> Any:
        cells, places = self.locate(plan.sentences)

        def pad_leaf(leaf: np.ndarray) -> np.ndarray:
            batch = np.full((plan.rows, width or plan.width, *leaf.shape[1:]), fill, leaf.dtype)
            batch[cells] = leaf[places]
            return batch

        return jax.tree.map(pad_leaf, self.values)

    def map(self, function: Callable[[Any], PyTree], plans: Sequence[Plan]) -> Any:
        """Applies a function with one output for each item. Items outside `plans` get zero."""
        outputs = [function(self.pad(plan)) for plan in plans]
        located = [self.locate(plan.sentences) for plan in plans]

        def gather(*batches: jax.Array) -> np.ndarray:
            flat = np.zeros((self.lengths.sum(), *batches[0].shape[2:]), batches[0].dtype)
            for batch, (cells, places) in zip(batches, located, strict=True):
                flat[places] = np.asarray(batch)[cells]
            return flat

        return jax.tree.map(gather, *outputs)
