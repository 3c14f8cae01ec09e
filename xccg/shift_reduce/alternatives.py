"""Further derivations from the chart, for an n-best list that the beam's forest leaves short."""

import heapq
from typing import Any

from xccg.shift_reduce.chart import NONE, Item, Problem, fill, is_goal, postorder
from xccg.shift_reduce.tables import Attachment

_BITS = (1 << 60) - 1


def _number_nodes(items: list[Item]) -> list[int]:
    """The node of each item: the number of the first item with its span and its category."""
    first = {(0, 0, 0, False): NONE}
    return [
        first.setdefault((item.start, item.end, item.category, item.fits), number)
        for number, item in enumerate(items)
    ]


def _users(problem: Problem, items: list[Item], nodes: list[int]) -> list[list[int]]:
    """For each node, the items under a whole derivation that have it as a child.

    The items of single words come under `NONE`.
    """
    ways, users = [[NONE][:0] for _ in items], [[NONE][:0] for _ in items]
    for number in range(1, len(items)):
        ways[nodes[number]].append(number)
    pending = [node for node, item in enumerate(items) if ways[node] and is_goal(problem, item)]
    reached = set(pending)
    while pending:
        for number in ways[pending.pop()]:
            item = items[number]
            for child in [item.left, item.right] if item.right else [item.left]:
                users[nodes[child]].append(number)
                if nodes[child] not in reached:
                    reached.add(nodes[child])
                    pending.append(nodes[child])
    return users


def _meaning(rules: Any, item: Item, left: Any, right: Any) -> tuple[int, int]:
    """Hashes of a derivation's head words, and of its supertags and attachments."""
    if item.left == NONE:
        return hash((item.start, item.action)) & _BITS, hash((item.action, item.start)) & _BITS
    attachment, past = rules.attachment[item.action], left[1] + right[1]
    if attachment == Attachment.COORDINATES:
        return (left[0] + right[0]) & _BITS, past & _BITS
    if attachment == Attachment.LINKS:
        past += hash((left[0], right[0])) & _BITS
    return right[0] if rules.head[item.action] else left[0], past & _BITS


def k_cheapest(
    rules: Any, rarity: Any, problem: Problem, work: int, k: int
) -> list[tuple[list[int], float]]:
    """The cheapest whole derivations that differ in a supertag or an attachment.

    Args:
        rules: A `Grammar` or a `Schema`.
        rarity: The cost of each action.
        problem: The sentence.
        work: The most constituents to build. If that is enough, no derivation is missed.
        k: The most derivations to give.

    Returns:
        The actions and the cost of each, cheapest first.
    """
    items = fill(rules, rarity, problem, work, True)[0]
    nodes = _number_nodes(items)
    users = _users(problem, items, nodes)
    # A derivation is an item whose children are derivations. Each node keeps its k cheapest.
    built, meanings, seen = [items[NONE]], [(0, 0)], {(NONE, 0)}
    ranked, found = [[NONE][:0] for _ in items], [([NONE], 0.0)][:0]
    ranked[NONE].append(NONE)
    agenda = [(items[leaf].cost, leaf, NONE, NONE) for leaf in users[NONE]]
    heapq.heapify(agenda)
    while agenda and len(found) < k:
        cost, number, left, right = heapq.heappop(agenda)
        item, node = items[number], nodes[number]
        own, meaning = ranked[node], _meaning(rules, item, meanings[left], meanings[right])
        if len(own) == k or (node, meaning[1]) in seen:
            continue
        seen.add((node, meaning[1]))
        own.append(len(built))
        meanings.append(meaning)
        built.append(
            Item(item.start, item.end, item.category, item.fits, cost, item.action, left, right)
        )
        if is_goal(problem, item) and (NONE, meaning[1]) not in seen:
            seen.add((NONE, meaning[1]))
            found.append((postorder(built, own[-1]), cost))
        for user in users[node]:
            parent = items[user]
            is_left = nodes[parent.left] == node
            step = parent.cost - items[parent.left].cost - items[parent.right].cost
            # The i-th best beside the j-th best has i * j pairs that are at least as good.
            for other in ranked[nodes[parent.right if is_left else parent.left]][: k // len(own)]:
                left, right = (own[-1], other) if is_left else (other, own[-1])
                heapq.heappush(agenda, (cost + built[other].cost + step, user, left, right))
    return found
