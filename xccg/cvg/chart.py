"""Viterbi CKY over a sparse grammar, compiled by Numba."""

import functools
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, UInt

from xccg.cvg.pruning import Pruning
from xccg.kernels import Kernel

IMPOSSIBLE = np.float32(-1e30)
POSSIBLE = np.float32(-1e29)
"""Scores above this are real. Those below are `IMPOSSIBLE`, give or take what was added."""
_BLOCK = 16
"""Few symbols are possible in a span, so they are looked for only in marked blocks of so many."""


class Rules(NamedTuple):
    """Rules in order of their parents. `right` means nothing in a unary one.

    Symbols are numbered tags first, then the parents of binary rules, then those of unary rules,
    each after its children. The last is the root. Indices are unsigned so that the compiled loops
    need not check for negative ones.
    """

    tags: int
    first_unary: int
    label: UInt[np.ndarray, " symbol"]
    span_class: UInt[np.ndarray, " symbol"]
    first_rule: UInt[np.ndarray, " symbol+1"]
    left: UInt[np.ndarray, " rule"]
    right: UInt[np.ndarray, " rule"]
    log_probability: Float[np.ndarray, " rule"]


class Uses(NamedTuple):
    """The same rules in order of their children, which is how the chart meets them.

    Rules with the same children share a pair, and so one search for the best split. The pairs of
    a left symbol run: its unary pair, those with a tag on the right, and the wide ones.
    """

    first_pair: UInt[np.ndarray, " symbol+1"]
    first_wide_pair: UInt[np.ndarray, " symbol"]
    right: UInt[np.ndarray, " pair"]
    first_rule: UInt[np.ndarray, " pair+1"]
    parent: UInt[np.ndarray, " rule"]
    log_probability: Float[np.ndarray, " rule"]


class Chart(NamedTuple):
    row: Int[np.ndarray, "start end"]
    """Where each span's scores are. Closed spans share row 0, in which nothing is possible."""
    best: Float[np.ndarray, "row symbol"]


def index_by_children(rules: Rules) -> Uses:
    size = len(rules.label)
    symbols = np.arange(size + 1)
    parent = np.repeat(symbols[:-1], np.diff(rules.first_rule))
    slot = np.where(parent < rules.first_unary, rules.right.astype(int) + 1, 0)
    keys = rules.left.astype(int) * (size + 1) + slot
    order = np.argsort(keys, kind="stable")
    unary_keys = symbols * (size + 1)
    pairs = np.union1d(keys, unary_keys[:-1])
    return Uses(
        first_pair=np.searchsorted(pairs, unary_keys).astype(np.uint32),
        first_wide_pair=np.searchsorted(pairs, unary_keys[:-1] + rules.tags + 1).astype(np.uint32),
        right=np.maximum(pairs % (size + 1) - 1, 0).astype(np.uint32),
        first_rule=np.append(np.searchsorted(keys[order], pairs), len(keys)).astype(np.uint32),
        parent=parent[order].astype(np.uint32),
        log_probability=rules.log_probability[order],
    )


def viterbi(
    rules: Rules,
    uses: Uses,
    lexical: Float[np.ndarray, "word tag"],
    bonus: Float[np.ndarray, "first last class"],
    pruning: Pruning,
) -> Chart:
    """The best score of each symbol over each span. A phrase also scores its class's `bonus`."""
    return Chart(*_fill(uses, rules.span_class, lexical, bonus, pruning))


@functools.partial(Kernel, fastmath={"nnan", "nsz"})
def _fill(
    uses: Uses,
    span_class: np.ndarray,
    lexical: np.ndarray,
    bonus: np.ndarray,
    pruning: Pruning,
) -> tuple[np.ndarray, np.ndarray]:
    first_pair, first_wide_pair, right, first_rule, parent, log_probability = uses
    is_open, before, after, beam = pruning
    words, one = len(lexical), np.uint32(1)
    row, rows = np.zeros((words + 1, words + 1), np.int64), 1
    for start in range(words):
        for end in range(start + 1, words + 1):
            if end == start + 1 or is_open[start, end - 1]:
                row[start, end], rows = rows, rows + 1
    best = np.empty((rows, len(span_class)), np.float32)
    alive = np.empty(best.shape, np.uint32)
    best[0] = IMPOSSIBLE
    living = np.zeros(len(best), np.int64)
    pair_best = np.full(len(right), IMPOSSIBLE)
    met = np.empty(len(right), np.uint32)
    blocks = np.zeros(-(-len(span_class) // _BLOCK), np.bool_)
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            here = np.uint64(row[start, end])
            if here == 0:
                continue
            cell, extra = best[here], bonus[start, end - 1]
            cell[:] = IMPOSSIBLE
            opening, closing = before[start], after[end]

            pairs = 0
            for split in range(start + 1, end):
                first, second = np.uint64(row[start, split]), np.uint64(row[split, end])
                for i in range(living[first] if living[second] else 0):
                    left = alive[first, i]
                    lowest = first_wide_pair[left]
                    if end - split == 1:
                        lowest = np.uint32(first_pair[left] + one)
                    left_score = best[first, left]
                    for pair in range(lowest, first_pair[left + one]):
                        score = left_score + best[second, right[pair]]
                        if score > POSSIBLE:
                            met[pairs] = pair
                            pairs += pair_best[pair] == IMPOSSIBLE
                            pair_best[pair] = max(pair_best[pair], score)

            top = IMPOSSIBLE
            for i in range(pairs):
                used = met[i]
                for rule in range(first_rule[used], first_rule[used + one]):
                    above = parent[rule]
                    score = pair_best[used] + log_probability[rule] + extra[span_class[above]]
                    cell[above] = max(cell[above], score)
                    blocks[above // _BLOCK] = True
                    top = max(top, score + opening[above] + closing[above])
                pair_best[used] = IMPOSSIBLE
            if width == 1:
                for symbol in range(lexical.shape[1]):
                    cell[symbol], blocks[symbol // _BLOCK] = lexical[start, symbol], True
                    top = max(top, cell[symbol] + opening[symbol] + closing[symbol])

            # A unary rule's parent comes later than its child, so one pass finds every chain.
            floor = -np.inf if width == words else top - beam
            for block in range(len(blocks)):
                last = min((block + 1) * _BLOCK, len(cell)) if blocks[block] else 0
                for symbol in range(block * _BLOCK, last):
                    if cell[symbol] < POSSIBLE:
                        continue
                    if cell[symbol] + opening[symbol] + closing[symbol] < floor:
                        cell[symbol] = IMPOSSIBLE
                        continue
                    alive[here, living[here]] = symbol
                    living[here] += 1
                    unary = first_pair[symbol]
                    for rule in range(first_rule[unary], first_rule[unary + one]):
                        above = parent[rule]
                        score = cell[symbol] + log_probability[rule] + extra[span_class[above]]
                        cell[above], blocks[above // _BLOCK] = max(cell[above], score), True
                blocks[block] = False
    return row, best
