"""The second step: a best-first chart, which finds a whole derivation if the supertags allow one.

It looks near the beam's best parse, its guide. A supertag costs its negative log ratio to the best
one. A node costs nothing if the guide has it, and otherwise more the rarer its rule is.
"""

import heapq
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from xccg.grammar.category import Category
from xccg.shift_reduce.inventory import Production
from xccg.shift_reduce.rules import Rules

WORK, WORK_A_WORD = 100_000, 200
"""It gives up after building this many constituents, or so many a word if that is more."""
NEW_SPAN = 2.0
"""The cost of a span that the guide lacks."""
CUT, DETOUR = 6.0, 6.0
"""What lies outside a constituent is guessed to cost so much for each cut between the guide's
fragments, and so much more if the guide lacks its span. That keeps the search near the cuts."""


def work_limit(words: int) -> int:
    return max(WORK, WORK_A_WORD * words)


class Guide(NamedTuple):
    nodes: Mapping[tuple[int, int], Sequence[Production]]
    cuts: Sequence[int]
    """Where its fragments start."""

    @classmethod
    def of(cls, productions: Iterable[Production]) -> "Guide":
        nodes: dict[tuple[int, int], list[Production]] = {}
        starts, end = list[int](), 0
        for production in productions:
            if not production.children:
                starts.append(end)
                end += 1
            elif len(production.children) == 2:
                starts.pop()
            nodes.setdefault((starts[-1], end), []).append(production)
        return cls(nodes, starts)


def cheapest(
    rules: Rules,
    lexical: Sequence[Iterable[tuple[float, Production]]],
    guide: Guide,
    demands: Mapping[tuple[int, int], Callable[[Category], bool]],
    is_root: Callable[[Category], bool],
) -> tuple[list[Production], float]:
    """A derivation in postorder, or nothing, and its cost.

    Each span of `demands` must be a constituent, with a category that passes the test.
    """
    words, known = len(lexical), {span: set(map(id, own)) for span, own in guide.nodes.items()}
    cuts = list(itertools.accumulate(i in guide.cuts for i in range(words)))
    agenda: list[tuple[Any, ...]] = []
    best: dict[tuple[int, int, str, bool], float] = {}
    starting: list[dict[str, list]] = [{} for _ in range(words + 1)]
    ending: list[dict[str, list]] = [{} for _ in range(words + 1)]
    work, look_up = work_limit(words), rules.look_up

    def offer(
        start: int, end: int, cost: float, options: Any, children: tuple, met: bool = False
    ) -> None:
        nonlocal work
        span = start, end
        if demands and any(start < i < end < j or i < start < j < end for i, j in demands):
            return
        guided, demand = known.get(span), None if met else demands.get(span)
        cost += NEW_SPAN if guided is None and len(children) == 2 else 0.0
        saved = CUT * (cuts[end - 1] - cuts[start]) - (0.0 if guided else DETOUR)
        for rarity, rule in options:
            work -= 1
            total = cost if children and guided and id(rule) in guided else cost + rarity
            key = start, end, rule.parent.text, not demand or demand(rule.parent)
            if total < best.get(key, 1e30):
                best[key] = total
                heapq.heappush(agenda, (total - saved, work, key, total, (rule, children)))

    for word, options in enumerate(lexical):
        offer(word, word + 1, 0.0, options, ())
    while agenda and work > 0:
        _, _, key, cost, tree = heapq.heappop(agenda)
        if cost > best[key]:
            continue
        start, end, category, met = key
        best[key] = -1.0
        if met and end - start == words and is_root(tree[0].parent):
            return _postorder(tree), cost
        if options := look_up((category,)):
            offer(start, end, cost, options, (tree,), met)
        if not met:
            continue
        starting[start].setdefault(category, []).append((end, cost, tree))
        ending[end].setdefault(category, []).append((start, cost, tree))
        before, after = rules.partners(category)
        for left in filter(before, ending[start]):
            for first, more, other in ending[start][left]:
                offer(first, end, cost + more, before(left), (other, tree))
        for right in filter(after, starting[end]):
            for last, more, other in starting[end][right]:
                offer(start, last, cost + more, after(right), (tree, other))
    return [], 0.0


def _postorder(tree: tuple) -> list[Production]:
    found, pending = [], [tree]
    while pending:
        rule, children = pending.pop()
        found.append(rule)
        pending += children
    return found[::-1]
