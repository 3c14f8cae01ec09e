"""`chart.cheapest` as scalar loops, for a model's own rules and no spans. It finds the same."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from xccg.layers.native import Native
from xccg.shift_reduce.chart import CUT, DETOUR, NEW_SPAN, work_limit
from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.tables import NO_ACTION, Grammar

_NONE = 0
"""Items are numbered from 1."""
_LINKS = "start end category action left right"
ITEM = np.dtype(
    [
        *((name, np.float64) for name in ("cost", "priority")),
        *((name, np.int32) for name in _LINKS.split()),
        *((name, np.int32, 2) for name in ("next", "last", "other")),
        ("closed", np.bool),
    ],
    align=True,
)
"""A constituent. Once it is taken, it is in two lists, by its start and its end. `next` has its
category. The first of a category also knows the `last`, and the first of an `other`."""
_COUNTS = np.dtype([(name, np.int64) for name in ("work", "items", "waiting", "steps")])


class Problem(NamedTuple):
    rarity: Float[np.ndarray, " actions"]
    tags: Int[np.ndarray, "words tags"]
    """Padded with `NO_ACTION`."""
    costs: Float[np.ndarray, "words tags"]
    guide: Int[np.ndarray, " steps"]
    roots: Bool[np.ndarray, " categories"]


class Room(NamedTuple):
    counts: Any
    items: Any
    agenda: Int[np.ndarray, " room"]
    """A heap from place 1 on. In the end, the derivation's actions backwards."""
    best: Int[np.ndarray, " slots"]
    """A hash table of the cheapest item with each span and category."""
    touching: Int[np.ndarray, "edges 2"]
    """The first item taken that starts there, and that ends there."""
    starts: Int[np.ndarray, " steps"]
    """Of the guide's nodes."""
    nodes: Int[np.ndarray, " edges"]
    """How many of them end there or before."""
    cuts: Int[np.ndarray, " edges"]
    """How many of its fragments start there or before."""


def _read_guide(grammar: Grammar, guide: Int[np.ndarray, " steps"], room: Room) -> None:
    stack, depth, end = room.agenda, 0, 0
    for step in range(len(guide)):
        if grammar.kind[guide[step]] == Kind.SHIFT:
            stack[depth], depth, end = end, depth + 1, end + 1
        elif grammar.kind[guide[step]] == Kind.REDUCE:
            depth -= 1
        room.starts[step], room.nodes[end] = stack[depth - 1], step + 1
    for start in stack[:depth]:
        room.cuts[start] = 1
    for edge in range(1, len(room.cuts)):
        room.cuts[edge] += room.cuts[edge - 1]


def _is_sooner(items: Any, a: int, b: int) -> bool:
    return items[a].priority < items[b].priority or (
        items[a].priority == items[b].priority and a > b
    )


def _push(room: Room, item: int) -> None:
    room.counts[0].waiting += 1
    place, agenda = room.counts[0].waiting, room.agenda
    while place > 1 and _is_sooner(room.items, item, agenda[place >> 1]):
        agenda[place] = agenda[place >> 1]
        place >>= 1
    agenda[place] = item


def _pop(room: Room) -> int:
    agenda, size = room.agenda, room.counts[0].waiting - 1
    top, item, place = agenda[1], agenda[size + 1], 1
    while 2 * place <= size:
        child = 2 * place
        child += child < size and _is_sooner(room.items, agenda[child + 1], agenda[child])
        if not _is_sooner(room.items, agenda[child], item):
            break
        agenda[place], place = agenda[child], child
    agenda[place], room.counts[0].waiting = item, size
    return top


def _add(room: Room, start: int, end: int, category: int, cost: float, saved: float) -> int:
    """A new item on the agenda, unless as cheap a one is known or one has been taken."""
    mask = len(room.best) - 1
    slot = (((start * 1031 + end) * 8191 + category) * 0x9E3779B1 >> 12) & mask
    while room.best[slot] != _NONE:
        old = room.items[room.best[slot]]
        if old.start == start and old.end == end and old.category == category:
            if old.closed or old.cost <= cost:
                return _NONE
            old.closed = True
            break
        slot = (slot + 1) & mask
    room.counts[0].items += 1
    room.best[slot] = number = room.counts[0].items
    new = room.items[number]
    new.start, new.end, new.category, new.closed = start, end, category, False
    new.cost, new.priority = cost, cost - saved
    _push(room, number)
    return number


def _offer(
    grammar: Grammar,
    problem: Problem,
    room: Room,
    start: int,
    end: int,
    actions: Int[np.ndarray, " results"],
    left: int,
    right: int,
) -> None:
    """Those of a word have no children, and the unary ones no `right`."""
    steps, is_guided = range(room.nodes[end - 1], room.nodes[end]), False
    for step in steps:
        is_guided |= room.starts[step] == start
    cost = room.items[left].cost + room.items[right].cost
    cost += NEW_SPAN if right != _NONE and not is_guided else 0.0
    saved = CUT * (room.cuts[end - 1] - room.cuts[start]) - (0.0 if is_guided else DETOUR)
    for i in range(len(actions)):
        action = actions[i]
        if action == NO_ACTION or room.counts[0].work <= 0:
            continue
        room.counts[0].work -= 1
        more = problem.costs[start, i] if left == _NONE else problem.rarity[action]
        for step in steps:
            if left != _NONE and room.starts[step] == start and problem.guide[step] == action:
                more = 0.0
        number = _add(room, start, end, grammar.result[action], cost + more, saved)
        if number != _NONE:
            new = room.items[number]
            new.action, new.left, new.right = action, left, right


def _enlist(room: Room, number: int, edge: int, side: int) -> None:
    items, first, before = room.items, room.touching[edge, side], _NONE
    new = items[number]
    new.next[side], new.other[side], new.last[side] = _NONE, _NONE, number
    while first != _NONE and items[first].category != new.category:
        before, first = first, items[first].other[side]
    if first != _NONE:
        items[items[first].last[side]].next[side] = number
        items[first].last[side] = number
    elif before != _NONE:
        items[before].other[side] = number
    else:
        room.touching[edge, side] = number


def _combine(grammar: Grammar, problem: Problem, room: Room, number: int, side: int) -> None:
    """With the neighbours that start at its end (side 0), or end at its start (side 1)."""
    items, own = room.items, room.items[number]
    first = room.touching[own.start if side else own.end, side]
    while first != _NONE:
        theirs = items[first].category
        row = grammar.pair[theirs, own.category] if side else grammar.pair[own.category, theirs]
        other = first if row else _NONE
        while other != _NONE:
            left, right = (other, number) if side else (number, other)
            start, end = items[left].start, items[right].end
            _offer(grammar, problem, room, start, end, grammar.binary[row], left, right)
            other = items[other].next[side]
        first = items[first].other[side]


def _write_backwards(room: Room, root: int) -> None:
    pending, depth, steps = room.best, 1, 0
    pending[0] = root
    while depth:
        depth -= 1
        item = room.items[pending[depth]]
        room.agenda[steps], steps = item.action, steps + 1
        for child in (item.left, item.right):
            if child != _NONE:
                pending[depth], depth = child, depth + 1
    room.counts[0].steps, room.items[_NONE].cost = steps, room.items[root].cost


def _fill(grammar: Grammar, problem: Problem, room: Room) -> None:
    words, counts = len(problem.tags), room.counts[0]
    _read_guide(grammar, problem.guide, room)
    room.items[_NONE].cost = 0.0
    for word in range(words):
        _offer(grammar, problem, room, word, word + 1, problem.tags[word], _NONE, _NONE)
    while counts.waiting and counts.work > 0:
        number = _pop(room)
        item = room.items[number]
        if item.closed:
            continue
        item.closed = True
        if item.end - item.start == words and problem.roots[item.category]:
            _write_backwards(room, number)
            return
        unary = grammar.unary[item.category]
        _offer(grammar, problem, room, item.start, item.end, unary, number, _NONE)
        _enlist(room, number, item.start, 0)
        _enlist(room, number, item.end, 1)
        for side in (1, 0):
            _combine(grammar, problem, room, number, side)


_native_fill = Native(_fill).given()


def cheapest(grammar: Grammar, problem: Problem) -> tuple[list[int], float]:
    """The actions of a derivation, or none, and its cost."""
    words = len(problem.tags)
    work = work_limit(words)
    room = Room(
        np.array([(work, 0, 0, 0)], _COUNTS),
        np.empty(work + 1, ITEM),
        np.empty(work + 1, np.int32),
        np.zeros(2 << work.bit_length(), np.int32),
        np.zeros((words + 1, 2), np.int32),
        np.empty(len(problem.guide), np.int32),
        *np.zeros((2, words + 1), np.int32),
    )
    _native_fill(grammar, problem, room)
    return room.agenda[: room.counts["steps"][0]][::-1].tolist(), float(room.items["cost"][_NONE])
