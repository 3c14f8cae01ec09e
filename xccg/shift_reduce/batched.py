"""The parser over a padded batch, and decoding with it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from flax import struct
from jax.tree_util import Partial
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.layers.numerics import Compiled, compiled
from xccg.layers.parallel import map_rows
from xccg.search.beam import follow
from xccg.search.lattice import backtrack, k_best
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.policy import Projections, Recurrent, Tokens
from xccg.shift_reduce.state import ShiftReduce
from xccg.shift_reduce.tables import Tables
from xccg.shift_reduce.whole import BATCH, Search, Spans


class BatchedParser(struct.PyTreeNode):
    network: nn.Module = struct.field(pytree_node=False)
    tables: Tables

    def each(
        self,
        function: Callable[[ShiftReduce, Any, Any], Any],
        params: PyTree,
        tokens: Tokens,
        extras: Any = None,
        key: PRNGKeyArray | None = None,
    ) -> Any:
        """Maps a function of one sentence over a batch. A key turns dropout on.

        A function that needs arrays of its own must hold them as a `Partial`.
        """
        rngs = None if key is None else {"dropout": key}
        network: Any = self.network.apply(params, tokens, train=key is not None, rngs=rngs)

        def one(shared: tuple[Any, ...], row: tuple[Projections, Tokens, Any]) -> Any:
            (function, tables, policy), (words, tokens, extras) = shared, row
            system = ShiftReduce(tables, jnp.asarray(tokens.candidates), tokens.length)
            return function(system, policy.replace(words=words), extras)

        function = function if isinstance(function, Partial) else Partial(function)
        shared = function, self.tables, network.replace(words=None)
        return map_rows(one, shared, (network.words, tokens, extras), BATCH)


class Parses(NamedTuple):
    actions: Int[Array, "*batch k steps"]
    score: Float[Array, "*batch k"]
    complete: Bool[Array, "*batch k"]
    found: Bool[Array, "*batch k"]


@Compiled
def is_feasible(
    tables: Tables, shifts: Int[Array, " words"], length: Any, actions: Int[Array, " steps"]
) -> Bool[Array, ""]:
    """Whether the transitions allow these `actions`, over `length` words with one shift each."""
    system = ShiftReduce(tables, shifts[:, None], length)
    return jnp.all(follow(system, actions).edges.score > IMPOSSIBLE)


@compiled(static_argnames="k")
def decode(
    parser: BatchedParser,
    params: PyTree,
    tokens: Tokens,
    spans: Spans | None,
    search: Search,
    k: int,
) -> Parses:
    """The k best parses of each sentence."""

    def sentence(system: ShiftReduce, policy: Recurrent, spans: Spans | None) -> Parses:
        edges = (lattice := search.explore(system, policy, spans)).edges
        best, complete = k_best(edges, k, search.wanted(lattice)), search.complete(lattice)
        score = jnp.where(best.found, best.of(edges.score), IMPOSSIBLE)
        return Parses(backtrack(edges, best), score, best.of(complete), best.found)

    return parser.each(sentence, params, tokens, spans)
