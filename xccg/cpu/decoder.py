"""Decoding on a CPU: a contextual network's weights, laid out for `cpu.beam`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from jaxtyping import Int

from xccg.cpu import beam, forest
from xccg.cpu.layers import aligned, laid_out
from xccg.cpu.policy import Room, Weights, Words
from xccg.search.lattice import NO_STEP
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.batched import Parses
from xccg.shift_reduce.contextual import CATEGORIES, POSITIONS, ContextualShape
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.tables import Grammar
from xccg.shift_reduce.whole import Search, Spans


def _weights(shape: ContextualShape, take: Callable[..., Any]) -> Weights:
    last, front = take("U_last/kernel"), take("U_front/kernel")
    size, edges = len(last), take("bracket_edges/kernel", np.zeros((2 * len(last), 0)))
    prior, emphasis = np.exp(take("bracket_emphasis", np.zeros(2)))
    positions = [take(f"U_position_{role}/kernel") for role in POSITIONS]
    categories = [take(f"U_category_{role}/kernel") for role in CATEGORIES]
    bracketer = emphasis * shape.bracket_weight if shape.bracket_size else 0
    arrays = {
        "front": np.hstack([front, edges[size:], *positions]),
        "last": np.hstack([last, edges[:size]]),
        "base": np.hstack([take("U_front/bias"), take("bracket_edges/bias", [])]),
        "categories": np.einsum("ce,reh->rch", take("category_embedding"), categories),
        "w": take("W"),
        "v": np.vstack([take("V").T, take("V_shift"), take("critic")]),
        "bias": np.hstack([take("bias"), take("bias_shift")]),
        "unite": take("bracket_output", [0]),
        "factors": [take("trust"), prior * shape.prior_weight, bracketer],
    }
    return Weights(**{name: laid_out(values) for name, values in arrays.items()})


def words_of(tokens: Tokens) -> Words:
    states, ratio = (np.require(x, np.float32, ["C", "W"]) for x in (tokens.states, tokens.ratio))
    return Words(states, np.require(tokens.candidates, np.int32, ["C", "W"]), ratio)


class ScalarDecoder:
    """`take(name)` gives one of the network's weights, and takes a default for an optional one."""

    SETTINGS = "hidden_size category_size dropout prior_weight bracket_size bracket_weight"
    """The fields of the network's shape that these loops obey."""

    def __init__(self, shape: ContextualShape, take: Callable[..., Any], grammar: Grammar) -> None:
        weights = _weights(shape, take)
        self._search = functools.partial(beam.search, grammar, weights)
        self._hidden, self._terms = len(weights.w), weights.front.shape[1]
        self._rules = grammar.binary.shape[1] + grammar.unary.shape[1] + 1
        self._any_root = np.ones(len(grammar.unary), bool)

    def __call__(
        self,
        words: Words,
        starts: Int[np.ndarray, " sentences"],
        lengths: Int[np.ndarray, " sentences"],
        spans: Spans | None,
        search: Search,
        k: int,
        scored: bool,
    ) -> Parses:
        """What `decode` gives, for some of the sentences that lie end to end in `words`."""
        longest, shape = int(lengths.max()), (len(lengths), k)
        steps, options = max_steps(longest), words.candidates.shape[1] + self._rules
        room = Room(
            terms=aligned(longest + 2, self._terms),
            trail=np.zeros(1 + steps * search.beam, beam.STATE),
            memory=aligned(2, search.beam + 1, self._hidden),
            actions=np.empty(options, np.int32),
            scores=np.empty((2, options), np.float32),
            indices=np.empty(max(k, self._hidden, words.states.shape[1]), np.int32),
            detours=np.empty(k, forest.DETOUR),
            buckets=np.empty(2 + 2 * steps * search.beam, np.int32),
        )
        actions = np.full((*shape, steps), NO_STEP, np.int32)
        scores = np.full((2, *shape), IMPOSSIBLE, np.float32)
        lists = Parses._make((actions, *scores, np.zeros(shape, bool)))
        if spans is None:
            edges = np.empty((len(lengths), 0), np.int32)
            spans = Spans(edges, edges, np.empty((*edges.shape, 0), bool))
        roots = self._any_root if search.roots is None else search.roots
        insists = search.whole or search.roots is not None
        self._search(
            words, starts, lengths, spans, search.whole, insists, roots, scored, room, lists
        )
        return lists
