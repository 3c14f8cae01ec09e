"""The beam as scalar loops, which find what `batched.decode` does, but for ties.

On a CPU they are several times as fast, since they skip padding, actions that are not on offer, and
states whose successors could not enter the beam. They know the contextual policy, and no spans.
"""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from xccg.grammar.combinators import LEFT
from xccg.layers.native import Native
from xccg.layers.scalar import add_product
from xccg.search.lattice import NO_STEP
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.inventory import Kind, max_steps
from xccg.shift_reduce.scalar_policy import Room, State, Weights, Words, options, project, recur
from xccg.shift_reduce.state import NO_WORD
from xccg.shift_reduce.tables import NO_CATEGORY, Attachment, Grammar
from xccg.shift_reduce.whole import Merging

_INTEGERS = "category head left right below queue unary_run unary_total parent action"
STATE = np.dtype(
    [
        *((name, np.int32) for name in _INTEGERS.split()),
        *((name, np.uint32) for name in ("heads", "choices", "stack")),
        *((name, np.float32) for name in ("score", "rank", "handicap")),
    ]
)
"""A `State`, its `Meaning` and the edge that leads to it. `rank` decides who enters a beam."""
_CROWDING, _NEVER = np.array([Merging.crowding, IMPOSSIBLE], np.float32)


class Lists(NamedTuple):
    """As `Parses`."""

    actions: Int[np.ndarray, "sentences k steps"]
    score: Float[np.ndarray, "sentences k"]
    complete: Bool[np.ndarray, "sentences k"]
    found: Bool[np.ndarray, "sentences k"]


def _compete(beam: Any, size: int, parent: int, action: int, score: Any, rank: Any) -> int:
    """Puts an edge in its place among the `size` best so far, and returns how many there are."""
    if size == len(beam) and rank <= beam[size - 1].rank:
        return size
    place = min(size, len(beam) - 1)
    while place and rank > beam[place - 1].rank:
        beam[place] = beam[place - 1]
        place -= 1
    edge = beam[place]
    edge.parent, edge.action, edge.score, edge.rank = parent, action, score, rank
    return min(size + 1, len(beam))


def _mix(a: Any, b: Any) -> int:
    bits = (int(a) * 0x85EBCA6B + int(b) * 0x9E3779B1 + 1) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0xC2B2AE35) & 0xFFFFFFFF
    return bits ^ (bits >> 13)


def _step(grammar: Grammar, trail: Any, new: State) -> None:
    """Fills in the state that an edge leads to."""
    old, action = trail[new.parent], new.action
    under, kind = trail[old.below], grammar.kind[action]
    new.category, new.left, new.right = grammar.result[action], NO_CATEGORY, NO_CATEGORY
    new.head, new.heads, new.choices, new.below = old.head, old.heads, old.choices, old.below
    new.queue, new.unary_run, new.unary_total, new.handicap = old.queue, 0, old.unary_total, 0
    if kind == Kind.SHIFT:
        new.head, new.queue, new.below = old.queue, old.queue + 1, new.parent
        new.heads = _mix(old.queue, action)
        new.choices += new.heads
    elif kind == Kind.UNARY:
        new.left, new.unary_run = old.category, old.unary_run + 1
        new.unary_total += 1
    else:
        new.left, new.right, new.below = under.category, old.category, under.below
        if grammar.head[action] == LEFT:
            new.head, new.heads = under.head, under.heads
        if grammar.attachment[action] == Attachment.COORDINATES:
            new.heads = under.heads + old.heads
        elif grammar.attachment[action] == Attachment.LINKS:
            new.choices += _mix(under.heads, old.heads)
    finished = action == len(grammar.kind) - 1
    new.stack = _mix(trail[new.below].stack, old.category if finished else new.category) + finished


def _are_rivals(own: State, other: State, earlier: bool) -> bool:
    same = other.stack == own.stack and other.queue == own.queue
    return same and (other.score > own.score or (earlier and other.score == own.score))


def _merge(beam: Any) -> None:
    """Repeats get the rank `IMPOSSIBLE`, and the rest their handicaps."""
    for i in range(len(beam)):
        for j in range(len(beam)):
            if _are_rivals(beam[i], beam[j], j < i) and beam[i].choices == beam[j].choices:
                beam[i].rank = _NEVER
    for i in range(len(beam)):
        for j in range(len(beam)):
            if _are_rivals(beam[i], beam[j], j < i) and beam[j].rank > _NEVER:
                beam[i].handicap += _CROWDING


def _explore(grammar: Grammar, weights: Weights, words: Words, whole: bool, room: Room) -> int:
    """Fills the trail, and returns how far."""
    trail, width, finish = room.trail, room.memory.shape[1] - 1, len(grammar.kind) - 1
    trail[0].head = NO_WORD
    project(weights, words.states, room)
    before, first, end, carried = 0, 0, 1, room.memory[0, width]
    for step in range(max_steps(len(words.states))):
        beam, size, parent = trail[end : end + width], 0, -1
        for address in range(first, end):
            state = trail[address]
            if state.action == finish or state.rank <= _NEVER:
                continue
            if size == width and state.score - state.handicap <= beam[size - 1].rank:
                continue  # No action raises a score.
            if state.parent != parent:
                parent = state.parent
                carried[:] = 0
                if step:
                    theirs = room.memory[1 - step % 2, parent - before]
                    add_product(carried, theirs, weights.w, room.indices)
            memory = room.memory[step % 2, address - first]
            recur(weights, room, state, carried, memory)
            for i in range(options(grammar, weights, words, room, state, memory)):
                score = state.score + room.scores[0, i]
                size = _compete(beam, size, address, room.actions[i], score, score - state.handicap)
        if not size:
            break
        for slot in range(size):
            _step(grammar, trail, beam[slot])
        if whole:
            _merge(beam[:size])
        before, first, end = first, end, end + size
    return end


def _is_complete(trail: Any, roots: Bool[np.ndarray, " categories"], address: int) -> bool:
    return trail[trail[address].below].category == NO_CATEGORY and roots[trail[address].left]


def _k_best(
    finish: int,
    roots: Bool[np.ndarray, " categories"],
    insists: bool,
    trail: Any,
    ends: Int[np.ndarray, " k"],
) -> int:
    """Leaves the addresses of the list in `ends`, and counts them."""
    size, only_complete = 0, False
    for address in range(1, len(trail)):
        if trail[address].action != finish or trail[address].rank <= _NEVER:
            continue
        if not _is_complete(trail, roots, address):
            if only_complete:
                continue
        elif insists and not only_complete:
            size, only_complete = 0, True
        place = size
        while place and trail[address].score > trail[ends[place - 1]].score:
            if place < len(ends):
                ends[place] = ends[place - 1]
            place -= 1
        if place < len(ends):
            ends[place], size = address, min(size + 1, len(ends))
    return size


def _search(
    grammar: Grammar,
    weights: Weights,
    text: Words,
    starts: Int[np.ndarray, " sentences"],
    lengths: Int[np.ndarray, " sentences"],
    aims: Bool[np.ndarray, " 2"],
    roots: Bool[np.ndarray, " categories"],
    room: Room,
    lists: Lists,
) -> None:
    """`aims` says whether to merge, and whether to insist on a whole parse. `lists` come empty."""
    for sentence in range(len(starts)):
        own = slice(starts[sentence], starts[sentence] + lengths[sentence])
        words = Words(text.states[own], text.candidates[own], text.ratio[own])
        end = _explore(grammar, weights, words, aims[0], room)
        ends = room.indices[: lists.score.shape[1]]
        for entry in range(_k_best(len(grammar.kind) - 1, roots, aims[1], room.trail[:end], ends)):
            address = ends[entry]
            lists.score[sentence, entry] = room.trail[address].score
            lists.complete[sentence, entry] = _is_complete(room.trail, roots, address)
            lists.found[sentence, entry] = True
            step, back = NO_STEP, address
            while back:
                step, back = step + 1, room.trail[back].parent
            while address:
                lists.actions[sentence, entry, step] = room.trail[address].action
                step, address = step - 1, room.trail[address].parent


search = Native(_search, reorder=True)
