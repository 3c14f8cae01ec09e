"""The `Bracketed` policy as scalar loops, for `cpu.beam`."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.cpu.layers import Vector, add_product
from xccg.shift_reduce.contextual import LEAST_RATIO, TRUSTING
from xccg.shift_reduce.state import can_change, can_shift, reduces
from xccg.shift_reduce.tables import NO_ACTION, NO_CATEGORY, RARE_CATEGORY, Grammar

State = Any
_ZERO, _ONE, _SIX, _TRUSTING, _LEAST_RATIO = np.array([0, 1, 6, TRUSTING, LEAST_RATIO], np.float32)


class Weights(NamedTuple):
    front: Float[np.ndarray, "dim terms"]
    """A word's terms: as the front of the queue, at the three edges, and in the `POSITIONS`."""
    last: Float[np.ndarray, "dim shared"]
    """What it adds to the first four of the next word."""
    base: Float[np.ndarray, " shared"]
    categories: Float[np.ndarray, "roles categories hidden"]
    w: Float[np.ndarray, "hidden hidden"]
    v: Float[np.ndarray, "outputs+1 hidden"]
    """For the rules' units, the shifts and the critic."""
    bias: Float[np.ndarray, " outputs"]
    unite: Float[np.ndarray, " bracket"]
    factors: Float[np.ndarray, " 3"]
    """Of a supertag's log ratio inside the softmax and outside it, and of the bracketer."""


class Words(NamedTuple):
    states: Float[np.ndarray, "words dim"]
    candidates: Int[np.ndarray, "words candidates"]
    ratio: Float[np.ndarray, "words candidates"]


class Room(NamedTuple):
    """What a search writes as it goes."""

    terms: Float[np.ndarray, "longest terms"]
    """The last row, which `NO_WORD` selects, is zero."""
    trail: Any
    """The states of each step in turn. The first is the empty stack, which lies on itself."""
    memory: Float[np.ndarray, "2 slots hidden"]
    """Of the states of this step and of the last. A spare slot holds a parent's h W."""
    actions: Int[np.ndarray, " options"]
    scores: Float[np.ndarray, "2 options"]
    indices: Int[np.ndarray, " indices"]
    detours: Any
    buckets: Int[np.ndarray, " buckets"]
    """These two are for `cpu.forest`."""


def _dot(a: Vector, b: Vector) -> np.float32:
    total = _ZERO
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def _relu6(x: np.float32) -> np.float32:
    return min(max(x, _ZERO), _SIX)


def _log_sigmoid(x: np.float32) -> np.float32:
    return min(x, _ZERO) - np.log(_ONE + np.exp(-abs(x)))


def project(weights: Weights, states: Float[np.ndarray, "words dim"], room: Room) -> None:
    room.terms[-1] = 0
    for word in range(len(states) + 1):
        terms = room.terms[word]
        terms[:] = 0
        for i in range(len(weights.base)):
            terms[i] = weights.base[i]
        if word < len(states):
            add_product(terms, states[word], weights.front, room.indices)
        if word:
            add_product(terms, states[word - 1], weights.last, room.indices)


def recur(weights: Weights, room: Room, s0: State, carried: Vector, memory: Vector) -> None:
    s1 = room.trail[s0.below]
    s2, terms, embedded = room.trail[s1.below], room.terms, weights.categories.shape[1]
    size, at = len(memory), len(weights.base)
    a, b, c = terms[s0.queue], terms[s0.head, at:], terms[s1.head, at + size :]
    d, e = terms[s1.queue, at + 2 * size :], terms[s2.queue, at + 3 * size :]
    f = weights.categories[0, s0.category if s0.category < embedded else RARE_CATEGORY]
    g = weights.categories[1, s1.category if s1.category < embedded else RARE_CATEGORY]
    h = weights.categories[2, s2.category if s2.category < embedded else RARE_CATEGORY]
    j = weights.categories[3, s0.left if s0.left < embedded else RARE_CATEGORY]
    k = weights.categories[4, s0.right if s0.right < embedded else RARE_CATEGORY]
    for i in range(size):
        inputs = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + j[i] + k[i]
        memory[i] = _relu6(inputs + carried[i])


def _bracket_odds(weights: Weights, room: Room, s0: State) -> np.float32:
    s1, at, size = room.trail[s0.below], len(weights.w), len(weights.unite) - 1
    first, middle = room.terms[room.trail[s1.below].queue, at:], room.terms[s1.queue, at + size :]
    last, odds = room.terms[s0.queue, at + 2 * size :], weights.unite[size]
    for i in range(size):
        odds += weights.unite[i] * _relu6(first[i] + middle[i] + last[i])
    return odds


def _offer(room: Room, count: int, actions: Int[np.ndarray, " results"], doubt: np.float32) -> int:
    for action in actions:
        if action == NO_ACTION:
            break
        room.actions[count], room.scores[0, count] = action, doubt
        count += 1
    return count


def options(
    grammar: Grammar, weights: Weights, words: Words, room: Room, state: State, memory: Vector
) -> int:
    """Leaves the actions on offer in `room`, with their scores first, and counts them."""
    under, word, length = room.trail[state.below], state.queue, len(words.states)
    scores, logits, finish, count = room.scores[0], room.scores[1], len(grammar.kind) - 1, 0
    united = apart = viable = _log_sigmoid(_dot(memory, weights.v[-1]) + _TRUSTING)
    if under.category != NO_CATEGORY:
        odds = _bracket_odds(weights, room, state)
        united += weights.factors[2] * _log_sigmoid(odds)
        apart = united - weights.factors[2] * odds

    for i in range(words.candidates.shape[1] if can_shift(state, length) else 0):
        if words.candidates[word, i] != NO_ACTION:
            prior = np.log(max(words.ratio[word, i], _LEAST_RATIO))
            room.actions[count] = words.candidates[word, i]
            logits[count], scores[count] = (
                weights.factors[0] * prior,
                apart + weights.factors[1] * prior,
            )
            count += 1
    shifts = count
    count = _offer(room, count, grammar.binary[reduces(grammar, state, under)], united)
    if can_change(state, length):
        count = _offer(room, count, grammar.unary[state.category], viable)
    if not can_shift(state, length):
        room.actions[count], scores[count] = finish, apart
        count += 1
    if count < 2:
        return count

    for i in range(count):
        action = room.actions[i]
        unit = grammar.unit[finish] + 1 + action if i < shifts else grammar.unit[action]
        logits[i] = (logits[i] if i < shifts else _ZERO) + weights.bias[unit]
        logits[i] += _dot(weights.v[unit], memory)
    most, total = logits[0], _ZERO
    for i in range(count):
        most = max(most, logits[i])
    for i in range(count):
        total += np.exp(logits[i] - most)
    norm = most + np.log(total)
    for i in range(count):
        scores[i] += logits[i] - norm
    return count
