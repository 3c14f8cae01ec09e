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
    """Each sentence's list, in the order of `estimate`, which is `IMPOSSIBLE` in an empty place."""

    actions: Int[Array, "*batch k steps"]
    estimate: Float[Array, "*batch k"]
    score: Float[Array, "*batch k"]
    """`IMPOSSIBLE` also where a sequence was not scored, or turned out not to be allowed."""
    complete: Bool[Array, "*batch k"]


@Compiled
def is_feasible(
    tables: Tables, shifts: Int[Array, " words"], length: Any, actions: Int[Array, " steps"]
) -> Bool[Array, ""]:
    """Whether the transitions allow these `actions`, over `length` words with one shift each."""
    system = ShiftReduce(tables, shifts[:, None], length)
    return jnp.all(follow(system, actions).edges.score > IMPOSSIBLE)


@compiled(static_argnames=("k", "scored"))
def decode(
    parser: BatchedParser,
    params: PyTree,
    tokens: Tokens,
    spans: Spans | None,
    search: Search,
    k: int,
    scored: bool = True,
) -> Parses:
    """The best parses of each sentence. Under whole decoding, they come from the packed forest.

    Args:
        parser: The network and the grammar.
        params: The network's weights.
        tokens: A batch of sentences.
        spans: Those that each sentence must have, if any.
        search: The beam's settings.
        k: The most parses of a sentence.
        scored: Whether every parse from the forest gets its true score, or only the first.
    """

    def sentence(system: ShiftReduce, policy: Recurrent, spans: Spans | None) -> Parses:
        edges = (lattice := search.explore(system, policy, spans)).edges
        best, complete = k_best(edges, k, search.wanted(lattice)), search.complete(lattice)
        if k == 1 or not search.whole:
            score = jnp.where(best.found, best.of(edges.score), IMPOSSIBLE)
            return Parses(backtrack(edges, best), score, score, best.of(complete))
        actions, estimate = search.paths(system, lattice, k)
        score = jnp.full(k, IMPOSSIBLE)
        if scored:
            again = search.retrace(system, policy, actions, spans).edges
            score = again.score.max(axis=0, where=again.finished, initial=IMPOSSIBLE)
        complete = jnp.full(k, best.of(complete)[0])
        return Parses(actions, estimate, score.at[0].set(estimate[0]), complete)

    return parser.each(sentence, params, tokens, spans)
