"""Decoding on a CPU: a contextual network's weights, laid out for `cpu.beam`."""

import functools
from typing import Any

import jax
import numpy as np
from jaxtyping import Int, PyTree

from xccg.cpu import beam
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


def _weights(shape: ContextualShape, own: dict[str, Any]) -> Weights:
    last, front = own["U_last"]["kernel"], own["U_front"]["kernel"]
    size, empty = len(last), {"kernel": np.zeros((2 * len(last), 0)), "bias": np.zeros(0)}
    edges = own.get("bracket_edges", empty)
    prior, emphasis = np.exp(own.get("bracket_emphasis", np.zeros(2)))
    positions = [own[f"U_position_{role}"]["kernel"] for role in POSITIONS]
    categories = [own[f"U_category_{role}"]["kernel"] for role in CATEGORIES]
    bracketer = emphasis * shape.bracket_weight if shape.bracket_size else 0
    arrays = {
        "front": np.hstack([front, edges["kernel"][size:], *positions]),
        "last": np.hstack([last, edges["kernel"][:size]]),
        "base": np.hstack([own["U_front"]["bias"], edges["bias"]]),
        "categories": np.einsum("ce,reh->rch", own["category_embedding"], categories),
        "w": own["W"],
        "v": np.vstack([own["V"].T, own["V_shift"], own["critic"]]),
        "bias": np.hstack([own["bias"], own["bias_shift"]]),
        "unite": own.get("bracket_output", [0]),
        "factors": [own["trust"], prior * shape.prior_weight, bracketer],
    }
    return Weights(**{name: laid_out(values) for name, values in arrays.items()})


def words_of(tokens: Tokens) -> Words:
    states, ratio = (np.require(x, np.float32, ["C", "W"]) for x in (tokens.states, tokens.ratio))
    return Words(states, np.require(tokens.candidates, np.int32, ["C", "W"]), ratio)


class ScalarDecoder:
    def __init__(self, shape: ContextualShape, params: PyTree, grammar: Grammar) -> None:
        weights = _weights(shape, jax.device_get(params["params"]))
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
    ) -> Parses:
        """The k best parses of some of the sentences that lie end to end in `words`."""
        longest, shape = int(lengths.max()), (len(lengths), k)
        steps, options = max_steps(longest), words.candidates.shape[1] + self._rules
        room = Room(
            terms=aligned(longest + 2, self._terms),
            trail=np.zeros(1 + steps * search.beam, beam.STATE),
            memory=aligned(2, search.beam + 1, self._hidden),
            actions=np.empty(options, np.int32),
            scores=np.empty((2, options), np.float32),
            indices=np.empty(max(k, self._hidden, words.states.shape[1]), np.int32),
        )
        actions = np.full((*shape, steps), NO_STEP, np.int32)
        scores, flags = np.full(shape, IMPOSSIBLE, np.float32), np.zeros((2, *shape), bool)
        lists = Parses._make((actions, scores, *flags))
        if spans is None:
            edges = np.empty((len(lengths), 0), np.int32)
            spans = Spans(edges, edges, np.empty((*edges.shape, 0), bool))
        roots = self._any_root if search.roots is None else search.roots
        insists = search.whole or search.roots is not None
        self._search(words, starts, lengths, spans, search.whole, insists, roots, room, lists)
        return lists
