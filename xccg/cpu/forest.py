"""`search.forest.best_paths` as scalar loops, over the trail that `cpu.beam` leaves."""

from typing import Any

import numpy as np
from jaxtyping import Int

from xccg.search.system import IMPOSSIBLE

DETOUR = np.dtype(
    [
        *((name, np.int32) for name in ("source", "address", "joins", "length")),
        ("identity", np.uint32),
        ("estimate", np.float32),
    ]
)
"""A sequence that leads to `address`, then ends as entry `source` does after `joins` actions."""
_NEVER = np.float32(IMPOSSIBLE)


def _make_room(listed: Any, size: int, identity: Any, estimate: Any) -> tuple[int, int]:
    """The place of a detour among the `size` best so far, or -1, and the list's new size."""
    place = 0
    while place < size and listed[place].identity != identity:
        place += 1
    if place == len(listed):
        place -= 1
    if place < size and estimate <= listed[place].estimate:
        return -1, size
    size = max(size, place + 1)
    while place and estimate > listed[place - 1].estimate:
        listed[place] = listed[place - 1]
        place -= 1
    return place, size


def _find_joins(trail: Any, address: int, last: int, actions: Int[np.ndarray, " steps"]) -> None:
    """Gives each state the ancestor of `address` that it may replace, or 0, as `joined`."""
    for state in trail:
        state.joined = state.goes_on = 0
    while address:
        other = address
        while trail[address].depth <= last and not trail[other].joined:
            trail[other].joined, other = address, trail[other].twin
        address = trail[address].parent
    for state in trail[1:]:
        before = trail[state.parent]
        if before.joined and state.rank > _NEVER:
            before.goes_on |= state.action == actions[trail[before.joined].depth]


def _link_twins(trail: Any, buckets: Int[np.ndarray, " buckets"]) -> None:
    """Links the live states that have one future, and the finished ones, each in a ring."""
    buckets[:] = 0
    for address in range(1, len(trail)):
        state = trail[address]
        if state.rank > _NEVER:
            state.future *= np.uint32(not state.finished)
            at = state.future % len(buckets)
            while buckets[at] and trail[buckets[at]].future != state.future:
                at = (at + 1) % len(buckets)
            buckets[at], state.twin = buckets[at] or address, address
            first = trail[buckets[at]]
            state.twin, first.twin = first.twin, address


def best_paths(
    trail: Any, best: int, longest: int, room: Any, actions: Int[np.ndarray, "k steps"]
) -> int:
    """Fills `room.detours` and `actions` with the forest's best sequences, and counts them.

    Args:
        trail: The search's states. A finished one that is not wanted has the lowest rank.
        best: The address of the best finished state.
        longest: The most actions in a sequence.
        room: The search's `Room`.
        actions: Rows of `NO_STEP`.
    """
    _link_twins(trail, room.buckets[: 2 * len(trail)])
    listed, size = room.detours, 1
    first, end = listed[0], trail[best]
    first.source, first.address, first.joins, first.length = 0, best, end.depth, end.depth
    first.identity, first.estimate = end.past, end.score
    for i in range(len(listed)):
        if i == size:
            break
        own, address = listed[i], listed[i].address
        depth = trail[address].depth
        for step in range(depth, own.length):
            actions[i, step] = actions[own.source, step - depth + own.joins]
        while address:
            actions[i, trail[address].depth - 1] = trail[address].action
            address = trail[address].parent
        _find_joins(trail, own.address, depth - (i > 0), actions[i])
        for address in range(1, len(trail)):
            state, joined = trail[address], trail[trail[address].joined]
            length = state.depth + own.length - joined.depth
            if state.joined and not state.goes_on and length <= longest:
                identity = np.uint32(own.identity + state.past - joined.past)
                estimate = own.estimate - abs(joined.score - state.score)
                place, size = _make_room(listed, size, identity, estimate)
                if place >= 0:
                    new = listed[place]
                    new.source, new.address, new.joins, new.length = (
                        i,
                        address,
                        joined.depth,
                        length,
                    )
                    new.identity, new.estimate = identity, estimate
    return size
