"""The beam as scalar loops, which find what `batched.decode` does, but for ties.

On a CPU they are several times as fast, since they skip padding, actions that are not on offer, and
states whose successors could not enter the beam. The transitions are those that JAX runs.
"""

from typing import Any

import numpy as np
from jaxtyping import Bool, Int

from xccg.cpu.forest import best_paths
from xccg.cpu.layers import Loop, add_product
from xccg.cpu.policy import Room, Weights, Words, options, project, recur
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.inventory import Kind, max_steps
from xccg.shift_reduce.state import NO_WORD, State, successor
from xccg.shift_reduce.tables import NO_CATEGORY, Grammar
from xccg.shift_reduce.whole import CROWDING, Meaning, Spans, next_meaning, span_forbids

STATE = np.dtype(
    [
        *((name, np.int32) for name in (*State._fields[:-1], "parent", "action", "depth")),
        *((name, np.int32) for name in ("twin", "joined", "goes_on")),
        *((name, np.uint32) for name in Meaning._fields),
        *((name, np.float32) for name in ("score", "rank", "handicap")),
    ]
)
"""A `State`, its `Meaning` and the edge that leads to it. `rank` decides who enters a beam.

The second row of fields is for `cpu.forest`."""
_CROWDING, _NEVER = np.array([CROWDING, IMPOSSIBLE], np.float32)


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


def _step(grammar: Any, trail: Any, new: Any) -> None:
    """Fills in the state that an edge leads to."""
    old, new.handicap = trail[new.parent], 0
    under, new.depth = trail[old.below], old.depth + 1
    after = successor(grammar, old, under, new.parent, new.action)
    new.category, new.head, new.left, new.left_head, new.right, new.right_head = after[:6]
    new.below, new.queue, new.unary_run, new.unary_total, new.finished = after[6:-1]
    meaning = next_meaning(grammar, new.action, after, old, under, trail[new.below])
    new.heads, new.past, new.stack, new.future = meaning


def _are_rivals(own: Any, other: Any, earlier: bool) -> bool:
    is_ahead = other.score > own.score or (earlier and other.score == own.score)
    return is_ahead and other.future == own.future


def _is_forbidden(spans: Spans, trail: Any, state: Any, kind: int) -> bool:
    for span in range(len(spans.start) if kind != Kind.UNARY else 0):
        shift, reduce = span_forbids(spans, span, state, trail[state.below])
        if reduce if kind == Kind.REDUCE else shift:
            return True
    return False


def _merge(beam: Any) -> None:
    """Repeats get the rank `IMPOSSIBLE`, and the rest their handicaps."""
    for i in range(len(beam)):
        for j in range(len(beam)):
            if _are_rivals(beam[i], beam[j], j < i) and beam[i].past == beam[j].past:
                beam[i].rank = _NEVER
    for i in range(len(beam)):
        for j in range(len(beam)):
            if _are_rivals(beam[i], beam[j], j < i) and beam[j].rank > _NEVER:
                beam[i].handicap += _CROWDING


def _explore(
    grammar: Grammar,
    weights: Weights,
    words: Words,
    spans: Spans,
    whole: bool,
    room: Room,
    given: Int[np.ndarray, " steps"],
) -> int:
    """Fills the trail, and returns how far. If any actions are `given`, it takes only those."""
    trail, width, finish = room.trail, room.memory.shape[1] - 1, len(grammar.kind) - 1
    trail[0].head = NO_WORD
    before, first, end, carried = 0, 0, 1, room.memory[0, width]
    for step in range(max_steps(len(words.states))):
        beam, size, parent = trail[end : end + width], 0, -1
        for address in range(first, end):
            state = trail[address]
            if state.finished or state.rank <= _NEVER:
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
                action, score = room.actions[i], state.score + room.scores[0, i]
                if len(given) and action != given[step]:
                    continue
                kind = Kind.SHIFT.value if action == finish else grammar.kind[action]
                if not _is_forbidden(spans, trail, state, kind):
                    size = _compete(beam, size, address, action, score, score - state.handicap)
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
    roots: Bool[np.ndarray, " categories"],
    insists: bool,
    trail: Any,
    ends: Int[np.ndarray, " k"],
) -> int:
    """Leaves the addresses of the list in `ends`, and counts them."""
    size, only_complete = 0, False
    for address in range(1, len(trail)):
        if not trail[address].finished or trail[address].rank <= _NEVER:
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


@Loop
def search(
    grammar: Grammar,
    weights: Weights,
    text: Words,
    starts: Int[np.ndarray, " sentences"],
    lengths: Int[np.ndarray, " sentences"],
    spans: Spans,
    whole: bool,
    insists: bool,
    roots: Bool[np.ndarray, " categories"],
    scored: bool,
    room: Room,
    lists: Any,
) -> None:
    """Fills the empty `Parses` in `lists`. With `insists`, a complete parse excludes all others."""
    for sentence in range(len(starts)):
        own = slice(starts[sentence], starts[sentence] + lengths[sentence])
        words = Words(text.states[own], text.candidates[own], text.ratio[own])
        wanted = Spans(spans.start[sentence], spans.end[sentence], spans.categories[sentence])
        actions, estimate = lists.actions[sentence], lists.estimate[sentence]
        score, ends = lists.score[sentence], room.indices[: 1 if whole else len(actions)]
        project(weights, words.states, room)
        trail = room.trail[: _explore(grammar, weights, words, wanted, whole, room, ends[:0])]
        size = _k_best(roots, insists, trail, ends)
        for entry in range(size):
            address = ends[entry]
            score[entry] = estimate[entry] = trail[address].score
            lists.complete[sentence, entry:] = _is_complete(trail, roots, address)
            while address:
                actions[entry, trail[address].depth - 1] = trail[address].action
                address = trail[address].parent
        if not (whole and size and len(actions) > 1):
            continue
        for address in range(len(trail) if lists.complete[sentence, 0] else 0):
            if trail[address].finished and not _is_complete(trail, roots, address):
                trail[address].rank = _NEVER
        for entry in range(
            1, best_paths(trail, ends[0], max_steps(len(words.states)), room, actions)
        ):
            estimate[entry] = room.detours[entry].estimate
            if scored:
                end = _explore(grammar, weights, words, wanted, whole, room, actions[entry])
                if room.trail[end - 1].finished:
                    score[entry] = room.trail[end - 1].score
