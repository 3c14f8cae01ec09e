"""The parser over a padded batch, and decoding with it."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.search.beam import beam_search
from xccg.search.lattice import backtrack, k_best, recall_from, take
from xccg.shift_reduce.network import Elman, ParserNetwork, Tokens
from xccg.shift_reduce.state import ShiftReduce, has_one_root
from xccg.shift_reduce.tables import Tables

BATCH = "sentences"
"""The name of the vmapped axis."""


class BatchedParser(struct.PyTreeNode):
    network: ParserNetwork = struct.field(pytree_node=False)
    tables: Tables

    def each(
        self,
        function: Callable[[ShiftReduce, Elman, Any], Any],
        params: PyTree,
        tokens: Tokens,
        extras: Any = None,
        key: PRNGKeyArray | None = None,
    ) -> Any:
        """Maps a function of one sentence over a batch. A key turns dropout on."""

        def apply(method: str, key: PRNGKeyArray | None, *args: Any) -> Any:
            rngs = None if key is None else {"dropout": key}
            return self.network.apply(params, *args, key is not None, method=method, rngs=rngs)

        def one(tokens: Tokens, extras: Any, index: Array) -> Any:
            policy = apply(
                "read", None if key is None else jax.random.fold_in(key, index), shared, tokens
            )
            system = ShiftReduce(self.tables, jnp.asarray(tokens.candidates), tokens.length)
            return function(system, policy, extras)

        shared = apply("share", key)
        return jax.vmap(one, axis_name=BATCH)(tokens, extras, jnp.arange(len(tokens.pos)))


class Parses(NamedTuple):
    actions: Int[Array, "*batch k steps"]
    score: Float[Array, "*batch k"]
    complete: Bool[Array, "*batch k"]
    found: Bool[Array, "*batch k"]


@functools.partial(jax.jit, static_argnames=("beam", "k"))
def decode(
    parser: BatchedParser, params: PyTree, tokens: Tokens, beam: int, k: int, whole: bool
) -> Parses:
    """The k best parses of each sentence; with `whole`, only complete ones if it has any."""

    def sentence(system: ShiftReduce, policy: Elman, _: None) -> Parses:
        states, _choices, edges = beam_search(system, policy, beam, BATCH)
        complete = has_one_root(take(states, slice(1, None)), recall_from(states))
        insist = whole & jnp.any(complete & edges.finished)
        best = k_best(edges, k, complete | ~insist)
        return Parses(backtrack(edges, best), best.of(edges.score), best.of(complete), best.found)

    return parser.each(sentence, params, tokens)
