"""The chart search: a best-first chart, which finds a whole derivation if the supertags allow one.

It looks near the beam's best parse, its guide. A supertag costs its negative log ratio to the best
one. A node costs nothing if the guide has it, and otherwise more the rarer its rule is.

Numba compiles these functions for a model's own tables. With a `Schema`, which makes its rules as
they are asked for, they run as plain Python. For Numba, `[x][:0]` is an empty list of the type
of x, and `+ 0` widens a 32-bit number.
"""

import heapq
from typing import Any, NamedTuple

from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.tables import NO_ACTION

WORK, WORK_A_WORD = 100_000, 200
"""It gives up after building this many constituents, or so many a word if that is more."""
NEW_SPAN = 2.0
"""The cost of a span that the guide lacks."""
CUT, DETOUR = 6.0, 6.0
"""What lies outside a constituent is guessed to cost so much for each cut between the guide's
fragments, and so much more if the guide lacks its span. That keeps the search near the cuts."""
NONE = 0
"""The number of the item that stands for a missing child."""


class Problem(NamedTuple):
    """One sentence. Each field is an array, or anything that is indexed as one."""

    tags: Any
    """For each word, its shifts, padded with `NO_ACTION`."""
    costs: Any
    """For each word, the cost of each shift."""
    guide: Any
    """The actions of the beam's best parse."""
    roots: Any
    """For each category, whether the whole sentence may have it."""
    spans: Any
    """The `Spans` that must be constituents."""


class Item(NamedTuple):
    start: int
    end: int
    category: int
    fits: bool
    """False while it fills one of the `spans`, but still lacks that span's category."""
    cost: float
    action: int
    left: int
    right: int


def work_limit(words: int) -> int:
    """How many constituents the chart may build for a sentence of so many `words`."""
    return max(WORK, WORK_A_WORD * words)


def _look_up(spans: Any, start: int, end: int) -> tuple[bool, int]:
    """Whether a run of words crosses one of the spans, and which of them it is, or -1."""
    same = -1
    for span in range(len(spans.start)):
        first, last = spans.start[span], spans.end[span]
        if start < first < end < last or first < start < last < end:
            return True, same
        if first == start and last == end:
            same = span
    return False, same


def _read_guide(rules: Any, problem: Problem) -> tuple[set[tuple[int, int, int]], list[int]]:
    """Its nodes, each also under `NO_ACTION`, and how many cuts lie at or before each word."""
    nodes, starts, end = {(0, 0, NO_ACTION)}, [0], 0
    for action in problem.guide:
        if rules.kind[action] == Kind.SHIFT:
            starts.append(end)
            end += 1
        elif rules.kind[action] == Kind.REDUCE:
            starts.pop()
        nodes.add((starts[-1], end, action + 0))
        nodes.add((starts[-1], end, NO_ACTION))
    cuts = [0]
    for word in range(1, len(problem.tags)):
        cuts.append(cuts[-1] + (word in starts))
    return nodes, cuts


def postorder(items: list[Item], root: int) -> list[int]:
    """The actions that build the item numbered `root` among the `items`."""
    numbers, pending = [NONE][:0], [root]
    while pending:
        number = pending.pop()
        if number != NONE:
            numbers.append(number)
            pending += [items[number].left, items[number].right]
    return [items[number].action for number in numbers[::-1]]


def is_goal(problem: Problem, item: Item) -> bool:
    """Whether an `item` is a whole derivation of the sentence, with a root that is allowed."""
    is_whole = item.fits and item.end - item.start == len(problem.tags)
    return is_whole and bool(problem.roots[item.category])


def fill(
    rules: Any, rarity: Any, problem: Problem, work: int, packed: bool
) -> tuple[list[Item], int, bool]:
    """Builds constituents, the most promising first.

    Args:
        rules: A `Grammar` or a `Schema`.
        rarity: The cost of each action.
        problem: The sentence.
        work: The most constituents to build.
        packed: Whether to go on past the first whole derivation, and to keep every way of
            building a constituent.

    Returns:
        The items; the number of the whole one that ended the search, or `NONE`; and whether the
        work ran out.
    """
    words, spans = len(problem.tags), problem.spans
    nodes, cuts = _read_guide(rules, problem)
    items, agenda = [Item(0, 0, 0, False, 0.0, NO_ACTION, NONE, NONE)], [(0.0, NONE)][:0]
    best = {(0, 0, 0, False): 0.0}  # The cost of each kind of item, or -1 once one is taken.
    # For each edge, the items taken that start there and then those that end there, by category.
    categories = [[0][:0] for _ in range(2 * words + 2)]
    touching = [[[NONE]][:0] for _ in range(2 * words + 2)]
    offers = [(word, word + 1, NONE, NONE) for word in range(words)]
    while work > 0:
        for start, end, left, right in offers:
            crosses, span = _look_up(spans, start, end)
            if crosses:
                continue
            first, second, is_guided = items[left], items[right], (start, end, NO_ACTION) in nodes
            cost, span = first.cost + second.cost, -1 if first.fits and right == NONE else span
            saved = CUT * (cuts[end - 1] - cuts[start]) - (0.0 if is_guided else DETOUR)
            if right != NONE:
                actions = rules.binary[rules.pair[first.category, second.category]]
                cost += 0.0 if is_guided else NEW_SPAN
            else:
                actions = problem.tags[start] if left == NONE else rules.unary[first.category]
            for i in range(len(actions)):
                action = actions[i] + 0
                if action == NO_ACTION:
                    continue
                work, category, total = work - 1, rules.result[action] + 0, cost
                if left == NONE:
                    total += problem.costs[start][i]
                elif not (is_guided and (start, end, action) in nodes):
                    total += rarity[action]
                fits = span < 0 or bool(spans.categories[span, category])
                is_best = total < best.get((start, end, category, fits), 1e30)
                if is_best:
                    best[start, end, category, fits] = total
                    heapq.heappush(agenda, (total - saved, -len(items)))
                if is_best or packed:
                    items.append(Item(start, end, category, fits, total, action, left, right))

        offers.clear()
        if not agenda:
            return items, NONE, False
        number = -heapq.heappop(agenda)[1]
        start, end, category, fits, cost, _, _, _ = items[number]
        if cost > best[start, end, category, fits]:
            continue
        best[start, end, category, fits] = -1.0
        if not packed and is_goal(problem, items[number]):
            return items, number, False
        offers.append((start, end, number, NONE))
        if not fits:
            continue
        for side in (2 * start, 2 * end + 1):
            if category not in categories[side]:
                categories[side].append(category)
                touching[side].append([NONE][:0])
            touching[side][categories[side].index(category)].append(number)
        for i, theirs in enumerate(categories[2 * start + 1]):
            if rules.pair[theirs, category]:
                for other in touching[2 * start + 1][i]:
                    offers.append((items[other].start, end, other, number))
        for i, theirs in enumerate(categories[2 * end]):
            if rules.pair[category, theirs]:
                for other in touching[2 * end][i]:
                    offers.append((start, items[other].end, number, other))
    return items, NONE, True


def cheapest(rules: Any, rarity: Any, problem: Problem, work: int) -> tuple[list[int], float, bool]:
    """Searches for a whole derivation. The arguments are those of `fill`.

    Returns:
        The derivation's actions, or none; its cost; and whether the work ran out first.
    """
    items, goal, gave_up = fill(rules, rarity, problem, work, False)
    return postorder(items, goal), items[goal].cost, gave_up
