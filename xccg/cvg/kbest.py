"""Exact k-best lists, drawn lazily from a Viterbi chart (Huang and Chiang 2005, algorithm 3).

Derivations with the same labelled brackets count as one tree, whatever their binarisation, splits
or tags. Each item drops its own repeats, which keeps the list exact: the best derivation of a tree
is made of the best derivations of its subtrees.
"""

import heapq
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from xccg.cvg.binarisation import NO_CHILD
from xccg.cvg.chart import POSSIBLE, Chart, Rules
from xccg.cvg.forest import NODE, Forest, select
from xccg.kernels import Kernel


class Size(NamedTuple):
    """A list has `k` trees, but past the `least` it ends with the first that trails by `gap`."""

    k: int
    least: int = 1
    gap: float = np.inf


def k_best(
    rules: Rules,
    chart: Chart,
    bonus: Float[np.ndarray, "first last class"],
    is_bracket: Bool[np.ndarray, " label"],
    size: Size,
) -> Forest:
    """The best trees, best first, or all of them if there are fewer than `size` asks for."""
    nodes, roots, scores = _search(rules, chart.row, chart.best, bonus, is_bracket, *size)
    return select(Forest(nodes, roots, scores), slice(None))


# Numba needs all the integers of a list to be of one width, and its `int` does not widen.
_int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]


def _scramble(key: int) -> int:
    """SplitMix64's mixing function. A set of brackets is identified by the sum of their hashes."""
    x = np.uint64(key)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return _int64(x ^ (x >> np.uint64(31)))


def _edges(
    rules: Rules, row: np.ndarray, best: np.ndarray, item: tuple[int, int, int]
) -> list[tuple[float, int, int, int, int]]:
    """A heap of the item's best derivation by each rule and split."""
    symbol, start, end = item
    edges = [(0.0, 0, 0, 0, 0) for _ in range(0)]
    left, right, log_probability = rules.left, rules.right, rules.log_probability
    is_unary = symbol >= rules.first_unary
    for split in range(end, end + 1) if is_unary else range(start + 1, end):
        before, after = np.uint64(row[start, split]), np.uint64(row[split, end])
        if before == 0 or (after == 0 and not is_unary):
            continue
        for rule in range(rules.first_rule[symbol], rules.first_rule[symbol + 1]):
            score = best[before, left[rule]] + (0.0 if is_unary else best[after, right[rule]])
            if score > POSSIBLE:
                edges.append((-score - log_probability[rule], _int64(rule), split, 0, 0))
    heapq.heapify(edges)
    return edges


@Kernel
def _search(
    rules: Rules,
    row: np.ndarray,
    best: np.ndarray,
    bonus: np.ndarray,
    is_bracket: np.ndarray,
    k: int,
    least: int,
    gap: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An item is a symbol over a span. Its queue holds (cost, rule, split, children's ranks), and
    its derivations are (score, node, hash of brackets). A stack of wants replaces recursion."""
    items = [(0, 0, 0) for _ in range(0)]
    queues = [[(0.0, 0, 0, 0, 0)] for _ in range(0)]
    derivations = [[(0.0, 0, 0)] for _ in range(0)]
    nodes = [(0, 0, 0, 0, 0) for _ in range(0)]
    item_ids, node_ids, seen = {-1: 0}, {-1: 0}, {0}

    def intern(left: int, right: int, label: int, start: int, end: int) -> int:
        second = start if left == NO_CHILD else right + 1
        index = node_ids.setdefault(((left + 1) << 40) | (second << 16) | label, len(nodes))
        if index == len(nodes):
            nodes.append((left, right, label, start, end))
        return index

    def find(symbol: int, start: int, end: int) -> int:
        index = item_ids.setdefault(row[start, end] * len(rules.label) + symbol, len(items))
        if index == len(items):
            items.append((symbol, start, end))
            label, score = _int64(rules.label[symbol]), np.float64(best[row[start, end], symbol])
            queues.append(_edges(rules, row, best, items[-1]))
            derivations.append([(0.0, 0, 0) for _ in range(0)])
            if symbol < rules.tags:
                derivations[-1].append((score, intern(NO_CHILD, NO_CHILD, label, start, end), 0))
        return index

    wants = [(find(len(rules.label) - 1, 0, len(row) - 1), k)]
    while wants:
        item, wanted = wants[-1]
        queue = queues[item]
        if len(derivations[item]) >= wanted or not queue:
            wants.pop()
            continue
        symbol, start, end = items[item]
        cost, rule, split, left_rank, right_rank = queue[0]
        # A successor is queued at its predecessor's cost, with its split negated to say so.
        is_priced, split = split > 0, abs(split)
        children = 1 if split == end else 2
        score, brackets = np.float64(rules.log_probability[rule]), 0
        left = right = NO_CHILD
        is_waiting = is_exhausted = False
        for side in range(children):
            below = _int64(rules.right[rule] if side else rules.left[rule])
            child = find(below, split if side else start, end if side else split)
            rank = right_rank if side else left_rank
            if rank < len(derivations[child]):
                part, node, child_brackets = derivations[child][rank]
                score, brackets = score + part, brackets + child_brackets
                left, right = (left, node) if side else (node, right)
            elif queues[child]:
                wants.append((child, rank + 1))
                is_waiting = True
            else:
                is_exhausted = True
        if is_waiting:
            continue
        heapq.heappop(queue)
        if is_exhausted:
            continue
        if not is_priced:
            heapq.heappush(queue, (-score, rule, split, left_rank, right_rank))
            continue
        # Each pair of ranks has one predecessor, so none is queued twice.
        if right_rank == 0:
            heapq.heappush(queue, (cost, rule, -split, left_rank + 1, 0))
        if children == 2:
            heapq.heappush(queue, (cost, rule, -split, left_rank, right_rank + 1))
        label = _int64(rules.label[symbol])
        if is_bracket[label]:
            brackets += _scramble((start << 40) | (end << 20) | label)
        identity = brackets ^ _scramble(~item)
        if identity not in seen:
            seen.add(identity)
            node = intern(left, right, label, start, end)
            score += bonus[start, end - 1, rules.span_class[symbol]]
            derivations[item].append((score, node, brackets))
            if item == 0 and len(derivations[0]) >= least and derivations[0][0][0] - score > gap:
                break

    table = np.empty(len(nodes), NODE)
    for i in range(len(nodes)):
        table[i].left, table[i].right, table[i].label, table[i].start, table[i].end = nodes[i]
    roots = np.empty(len(derivations[0]), np.int32)
    scores = np.empty(len(roots), np.float32)
    for i in range(len(roots)):
        scores[i], roots[i], _ = derivations[0][i]
    return table, roots, scores
