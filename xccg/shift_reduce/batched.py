"""The parser over a padded batch, and decoding with it."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.layers.parallel import map_rows
from xccg.search.beam import beam_search
from xccg.search.lattice import NO_STEP, backtrack, k_best
from xccg.search.system import Choice
from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.policy import Projections, Recurrent, Tokens
from xccg.shift_reduce.state import ShiftReduce, has_one_root
from xccg.shift_reduce.tables import Tables

BATCH = "sentences"
"""The name of the vmapped axis."""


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
        """Maps a function of one sentence over a batch. A key turns dropout on."""
        rngs = None if key is None else {"dropout": key}
        network: Any = self.network.apply(params, tokens, train=key is not None, rngs=rngs)

        def one(shared: Recurrent, row: tuple[Projections, Tokens, Any]) -> Any:
            words, tokens, extras = row
            system = ShiftReduce(self.tables, jnp.asarray(tokens.candidates), tokens.length)
            return function(system, shared.replace(words=words), extras)

        return map_rows(one, network.replace(words=None), (network.words, tokens, extras), BATCH)


class Parses(NamedTuple):
    actions: Int[Array, "*batch k steps"]
    score: Float[Array, "*batch k"]
    complete: Bool[Array, "*batch k"]
    found: Bool[Array, "*batch k"]


@functools.partial(jax.jit, static_argnames=("beam", "k"))
def decode(
    parser: BatchedParser,
    params: PyTree,
    tokens: Tokens,
    beam: int,
    k: int,
    whole: bool,
    urgency: float = 0.0,
    trust: float = 0.0,
    roots: Bool[Array, " categories"] | None = None,
) -> Parses:
    """The k best parses of each sentence; with `whole`, only complete ones if it has any.

    A dead end costs a locally normalised model nothing, so dead ends crowd the beam. `urgency` is
    a bonus for each reduce, which keeps short stacks in it. All complete parses have as many
    reduces, so their order is unchanged, and the scores are returned without it.

    `trust` weighs the log ratio of each shift's supertag, which stays in the score. A parse is
    complete only if its category is among the `roots`.
    """
    urged = urgency * (parser.tables.kind == Kind.REDUCE)

    def sentence(system: ShiftReduce, policy: Recurrent, prior: Array) -> Parses:
        def bonus(choice: Choice) -> Float[Array, " options"]:
            shifts = prior[choice.features.queue]
            return urged[choice.actions] + jnp.pad(shifts, (0, len(choice.features.units)))

        states, _choices, edges = beam_search(system, policy, beam, BATCH, bonus)
        complete = has_one_root(states)
        if roots is not None:
            complete &= roots[states.left.category[1:]]  # Finishing makes the root a child.
        insist = whole & jnp.any(complete & edges.finished)
        best = k_best(edges, k, complete | ~insist)
        actions = backtrack(edges, best)
        score = best.of(edges.score) - urged[actions].sum(axis=1, where=actions != NO_STEP)
        return Parses(actions, score, best.of(complete), best.found)

    prior = trust * jnp.log(jnp.maximum(jnp.asarray(tokens.ratio), 1e-9))
    return parser.each(sentence, params, tokens, prior)
