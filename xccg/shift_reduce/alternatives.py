"""Further derivations from the chart, for an n-best list that the beam's forest leaves short."""

import heapq
from typing import Any, NamedTuple

from xccg.shift_reduce.chart import NONE, Item, Problem, fill, is_goal, postorder
from xccg.shift_reduce.tables import Attachment

_BITS = (1 << 60) - 1


class Meaning(NamedTuple):
    """Sums of hashes, which stand for sets."""

    heads: int
    """Of a derivation's head word, or of those of all its conjuncts."""
    waiting: int
    """Of the words that will be linked to its next argument."""
    past: int
    """Of its supertags and its links."""


def _number_nodes(items: list[Item]) -> list[int]:
    """The node of each item: the number of the first item with its span and its category."""
    first = {(0, 0, 0, False): NONE}
    return [
        first.setdefault((item.start, item.end, item.category, item.fits), number)
        for number, item in enumerate(items)
    ]


def _own_cost(items: list[Item], item: Item) -> float:
    return item.cost - items[item.left].cost - items[item.right].cost


def _outside(
    problem: Problem, items: list[Item], nodes: list[int]
) -> tuple[list[float], list[int], list[int]]:
    """Goes down from the whole derivations, the cheapest first.

    Returns:
        For each node, the least that the rest of a whole derivation costs. For each node, the first
        of the items under a whole derivation that have it as a child, or `NONE`; the items of
        single words count as having the child `NONE`. And at `2 * item + side`, the next item that
        has the same child as `item` has on that side.
    """
    ways, other_ways = [NONE] * len(items), [NONE] * len(items)
    for number in range(1, len(items)):
        other_ways[number], ways[nodes[number]] = ways[nodes[number]], number
    outside, users, other_users = [-1.0] * len(items), [NONE] * len(items), [NONE] * 2 * len(items)
    pending = [(0.0, n) for n, item in enumerate(items) if ways[n] and is_goal(problem, item)]
    while pending:
        cost, node = heapq.heappop(pending)
        if outside[node] >= 0:
            continue
        outside[node], number = max(cost, 0.0), ways[node]
        while number:
            item = items[number]
            for side in range(2 if item.right else 1):
                child = item.right if side else item.left
                other_users[2 * number + side], users[nodes[child]] = users[nodes[child]], number
                if child and outside[nodes[child]] < 0:
                    heapq.heappush(pending, (cost + item.cost - items[child].cost, nodes[child]))
            number = other_ways[number]
    return outside, users, other_users


def _meaning(rules: Any, item: Item, left: Meaning, right: Meaning) -> Meaning:
    """That of a derivation, from those of its children.

    A link is a product of sums, so it comes out the same whether its words are joined by
    application or by composition. Most derivations that mean the same therefore hash alike.
    """
    if item.left == NONE:
        word = hash((item.start, item.action)) & _BITS
        return Meaning(word, word, hash((item.action, item.start)) & _BITS)
    attachment, past = rules.attachment[item.action], (left.past + right.past) & _BITS
    head, side = right if rules.head[item.action] else left, rules.functor[item.action]
    both = (left.waiting + right.waiting) & _BITS
    if attachment == Attachment.NOTHING:
        return Meaning(head.heads, head.waiting, past)
    if attachment == Attachment.COORDINATES:
        return Meaning((left.heads + right.heads) & _BITS, both, past)
    if attachment == Attachment.POSTPONES:
        return Meaning(head.heads, both, past)
    functor, other = (right, left) if side else (left, right)
    is_satisfied = attachment == Attachment.LINKS and side == rules.head[item.action]
    waiting = head.heads if is_satisfied else other.waiting
    return Meaning(head.heads, waiting, (past + functor.waiting * other.heads) & _BITS)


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
    outside, users, other_users = _outside(problem, items, nodes)
    # A derivation is an item whose children are derivations. Each node keeps its k cheapest. They
    # are built in the order of the cheapest whole derivation that they could be part of.
    built, meanings, seen = [items[NONE]], [Meaning(0, 0, 0)], {(NONE, 0)}
    ranked, found = {NONE: 0}, [([NONE], 0.0)][:0]
    lists, agenda, leaf = [[NONE]], [(0.0, 0.0, NONE, NONE, NONE)][:0], users[NONE]
    while leaf:
        cost = items[leaf].cost
        heapq.heappush(agenda, (cost + outside[nodes[leaf]], cost, leaf, NONE, NONE))
        leaf = other_users[2 * leaf]
    while agenda and len(found) < k:
        _, cost, number, left, right = heapq.heappop(agenda)
        item, node = items[number], nodes[number]
        if ranked.setdefault(node, len(lists)) == len(lists):
            lists.append([NONE][:0])
        own, meaning = lists[ranked[node]], _meaning(rules, item, meanings[left], meanings[right])
        identity = meaning.past + meaning.waiting
        if len(own) == k or (node, identity) in seen:
            continue
        seen.add((node, identity))
        own.append(len(built))
        meanings.append(meaning)
        built.append(
            Item(item.start, item.end, item.category, item.fits, cost, item.action, left, right)
        )
        if is_goal(problem, item) and (NONE, identity) not in seen:
            seen.add((NONE, identity))
            found.append((postorder(built, own[-1]), cost))
        user = users[node]
        while user:
            parent = items[user]
            is_left, total = nodes[parent.left] == node, cost + _own_cost(items, parent)
            sibling = parent.right if is_left else parent.left
            if nodes[sibling] in ranked:
                # The i-th best beside the j-th best has i * j pairs that are at least as good.
                for other in lists[ranked[nodes[sibling]]][: k // len(own)]:
                    left, right = (own[-1], other) if is_left else (other, own[-1])
                    inside = total + built[other].cost
                    priority = inside + outside[nodes[user]]
                    heapq.heappush(agenda, (priority, inside, user, left, right))
            user = other_users[2 * user + (0 if is_left else 1)]
    return found
