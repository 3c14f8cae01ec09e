"""Sentences of differing lengths, as padded batches of a few fixed shapes."""

from __future__ import annotations

import bisect
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PyTree

from xccg.layers.numerics import Compiled
from xccg.machine import cores
from xccg.training.sharding import SCALE, fitting

Indices = Int[np.ndarray, " chosen"]
Lengths = Int[np.ndarray, " sentences"]
_FINE_WIDTHS = (8, 16, 24, 32, 48)
_FINER_WIDTHS = (6, 9, 12, 15, 18, 21, 24, 28, 32, 37, 44, 52)
_PACKED_WIDTH = 64
_WORTH_A_SHAPE = 6_000, 16_000
"""A padded length repays its compiling if it holds an eighth of the words, within these bounds."""
_MOST_THREADS = 8
_LOOK_AHEAD = 32
_FEW_WORDS = 600


def coarse_widths(lengths: Lengths, halves: bool = False) -> Lengths:
    """Padded lengths that are powers of two, so that any input needs few compiled shapes.

    `halves` adds those halfway between, where padding costs more than compiling.
    """
    widths = 2 ** np.ceil(np.log2(np.maximum(lengths, 16))).astype(int)
    return np.where(halves & (4 * lengths <= 3 * widths), 3 * widths // 4, widths)


def fitted_widths(lengths: Lengths, limit: int | None = None, fine: bool = False) -> Lengths:
    """Padded lengths for data that is gone over many times: tight where there are many words.

    Sentences longer than `limit` get the width 0, which leaves them out.
    """
    kept = lengths <= (limit or np.inf)
    longest = lengths.max(initial=1, where=kept)
    widths, lower = np.where(kept, coarse_widths(lengths), 0), 0
    enough = np.clip(lengths.sum() / 8, *_WORTH_A_SHAPE)
    for width in _FINER_WIDTHS if fine else _FINE_WIDTHS:
        inside = kept & (lower < lengths) & (lengths <= width)
        if width >= longest or lengths[inside].sum() >= enough:
            widths[inside], lower = width, width
    return widths


class Plan(NamedTuple):
    """Which sentences make up a batch, and its shape. Spare rows are all padding."""

    sentences: Indices
    rows: int
    width: int
    starts: Indices | None = None
    """Where each sentence begins, counting cells row by row. By default each has its own row."""


def plan_batches(
    widths: Lengths,
    batch_words: int,
    sentences: Iterable[int] | None = None,
    rng: np.random.Generator | None = None,
    scale: int = 1,
) -> list[Plan]:
    """Groups sentences by padded length into batches of about `batch_words` padded words.

    With `rng`, batches are drawn and ordered at random. Without, `sentences` keep their order.
    `scale` multiplies the rows, so that as many devices can share them evenly.
    """
    order = np.arange(len(widths)) if sentences is None else np.fromiter(sentences, int)
    buckets = defaultdict(list)
    for sentence in order if rng is None else rng.permutation(order):
        if widths[sentence]:
            buckets[int(widths[sentence])].append(sentence)
    plans = []
    for width, members in sorted(buckets.items()):
        rows = scale * max(1, batch_words // width)
        starts = range(0, len(members), rows)
        plans += [Plan(np.array(members[i : i + rows]), rows, width) for i in starts]
    return plans if rng is None else [plans[i] for i in rng.permutation(len(plans))]


def plan_alone(widths: Lengths, sentences: Iterable[int], rows: int = 1) -> list[Plan]:
    return [Plan(np.array([sentence]), rows, int(widths[sentence])) for sentence in sentences]


def are_few(lengths: Lengths, scale: int) -> bool:
    """Whether these sentences are parsed sooner each alone than in mostly empty batches."""
    return scale == 1 and lengths.sum() <= _FEW_WORDS


def fill_batches(
    lengths: Lengths,
    batch_words: int,
    sentences: Iterable[int],
    rng: np.random.Generator | None = None,
    scale: int = 1,
) -> list[Plan]:
    """Batches for a network that skips padding: sentences fill at most half the cells of each.

    Half is about `batch_words`, and nearly all of it is used. `rng` and `scale` are as above.
    Without `rng`, a batch that is mostly empty takes a smaller shape.
    """
    order, widths = np.fromiter(sentences, int), coarse_widths(lengths)
    order = order if rng is None else rng.permutation(order)
    plans = []
    for width in np.unique(widths[order]).tolist():
        rows = 2 * max(1, batch_words // width)
        waiting = order[widths[order] == width][::-1].tolist()
        while waiting:
            chosen: list[int] = []
            room = scale * rows * width // 2
            for place in range(len(waiting))[: -scale * rows - _LOOK_AHEAD : -1]:
                if len(chosen) < scale * rows and lengths[waiting[place]] <= room:
                    room -= lengths[waiting[place]]
                    chosen.append(waiting.pop(place))
            needed = max(len(chosen), 2 * lengths[chosen].sum() / width) / scale
            fits = [r for r in (2, 8, 32) if rng is None and needed <= r]
            plans.append(Plan(np.array(chosen), scale * min([rows, *fits]), width))
    return plans if rng is None else [plans[i] for i in rng.permutation(len(plans))]


def pack_batches(lengths: Lengths, batch_words: int, scale: int = 1) -> list[Plan]:
    """Lays sentences end to end in rows, with one cell of padding between neighbours.

    For a network that padding resets, this wastes little, and nearly all text takes one shape.
    """
    widths = np.maximum(coarse_widths(lengths), _PACKED_WIDTH) * (lengths > 0)
    plans = []
    for width in np.unique(widths[lengths > 0]).tolist():
        members = np.flatnonzero(widths == width)
        members = members[np.argsort(lengths[members], kind="stable")]
        sizes, waiting = lengths[members].tolist(), members.tolist()
        cells, starts, sentences = 0, [], []
        while waiting:  # The longest sentence that still fits in the row goes next.
            index = bisect.bisect_right(sizes, width - cells % width) - 1
            if index < 0:
                cells += -cells % width
                continue
            starts.append(cells)
            sentences.append(waiting.pop(index))
            cells += sizes.pop(index)
            cells += cells % width > 0
        rows = scale * max(1, batch_words // width)
        batch, start = np.divmod(starts, rows * width)
        chosen = np.array(sentences)
        plans += [
            Plan(chosen[batch == i], rows, width, start[batch == i]) for i in np.unique(batch)
        ]
    return plans


@fitting(f"{SCALE}, or the beam")
def run_batches(function: Callable[[Plan], PyTree], plans: Sequence[Plan]) -> list[PyTree]:
    """Each batch's result, on the host. A thread for each core runs them, widest first.

    XLA cannot spread the small steps of a recurrence over cores, but whole batches run side by
    side. On an accelerator, the threads pad and copy some batches while it works on another.
    """

    def run(plan: Plan) -> PyTree:
        return jax.tree.map(np.asarray, function(plan))

    if len(plans) < 2:
        return list(map(run, plans))
    with ThreadPoolExecutor(min(len(cores()), _MOST_THREADS), "xccg-batch") as pool:
        return list(pool.map(run, plans[::-1]))[::-1]


@Compiled
def _joined(cells: list[Float[Array, "_cells dim"]]) -> Float[Array, "all dim"]:
    return jnp.concatenate([jnp.zeros_like(cells[0][:1]), *cells])


@Compiled
def rows_of(table: Float[Array, "cells dim"], rows: Int[Array, "*at"]) -> Float[Array, "*at dim"]:
    return table[rows]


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

    def _cells(self, plan: Plan) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        (row, column), places = self.locate(plan.sentences)
        if plan.starts is not None:
            row, column = np.divmod(plan.starts[row] + column, plan.width)
        return (row, column), places

    def pad(self, plan: Plan, width: int | None = None, fill: int = 0) -> Any:
        cells, places = self._cells(plan)

        def pad_leaf(leaf: np.ndarray) -> np.ndarray:
            batch = np.full((plan.rows, width or plan.width, *leaf.shape[1:]), fill, leaf.dtype)
            batch[cells] = leaf[places]
            return batch

        return jax.tree.map(pad_leaf, self.values)

    def map(self, function: Callable[[Plan], PyTree], plans: Sequence[Plan]) -> Any:
        """Runs batches with one output for each item. Items outside `plans` get zero."""
        outputs = run_batches(function, plans)
        located = [self._cells(plan) for plan in plans]

        def gather(*batches: np.ndarray) -> np.ndarray:
            flat = np.zeros((self.lengths.sum(), *batches[0].shape[2:]), batches[0].dtype)
            for batch, (cells, places) in zip(batches, located, strict=True):
                flat[places] = batch[cells]
            return flat

        return jax.tree.map(gather, *outputs)

    def map_keeping(
        self, function: Callable[[Plan], tuple[Any, ...]], plans: Sequence[Plan]
    ) -> tuple[Any, ...]:
        """As `map`, but the last output stays on the device, in a table whose row 0 is zero.

        Each item gets its row in place of that output, and the table follows.
        """
        sizes = [plan.rows * plan.width for plan in plans]
        firsts = dict(zip(map(id, plans), itertools.accumulate(sizes, initial=1), strict=False))
        kept = {}

        def run(plan: Plan) -> tuple[Any, ...]:
            *outputs, last = function(plan)
            kept[id(plan)] = last.reshape(-1, last.shape[-1])
            cells = np.arange(plan.rows * plan.width, dtype=np.int32)
            return *outputs, firsts[id(plan)] + cells.reshape(plan.rows, -1)

        outputs, parts = self.map(run, plans), [kept[id(plan)] for plan in plans]
        spare = (1 << (len(parts) - 1).bit_length()) - len(parts)  # Each size is compiled.
        return *outputs, _joined(parts + parts[:1] * spare)
