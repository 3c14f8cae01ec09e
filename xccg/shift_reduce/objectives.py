"""The parser's two training objectives, each written for one sentence and vmapped."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Int, PRNGKeyArray, PyTree

from xccg.search.beam import beam_search, follow
from xccg.search.lattice import NO_STEP, accumulate, k_best, rescore
from xccg.search.losses import diagnose, expected_f1, f1_score
from xccg.search.objective import Loss
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.batched import BATCH, BatchedParser
from xccg.shift_reduce.counts import count_dependencies
from xccg.shift_reduce.links import Gold, LinkTables
from xccg.shift_reduce.network import Elman, Tokens
from xccg.shift_reduce.state import ShiftReduce

POOL_FACTOR = 4
"""The k-best pool holds this many beams. The paper's unbounded lists average two."""


class GreedyExample(NamedTuple):
    tokens: Tokens
    actions: Int[Array, "*batch steps"]


class GreedyLoss(struct.PyTreeNode):
    """The cross-entropy of the gold actions (section 2.3)."""

    parser: BatchedParser
    bptt: int = struct.field(pytree_node=False, default=0)

    def sentence(self, system: ShiftReduce, policy: Elman, actions: Int[Array, " steps"]) -> Loss:
        lattice = follow(system, actions)
        taken = actions != NO_STEP
        loss = -rescore(policy, lattice, self.bptt)[:, 0].sum(where=taken)
        # An infeasible gold action would give a huge finite loss and a junk gradient.
        feasible = jnp.all(lattice.edges.score > IMPOSSIBLE)
        return Loss(jnp.where(feasible, loss, jnp.nan), taken.sum(), {})

    def __call__(self, params: PyTree, batch: GreedyExample, key: PRNGKeyArray | None) -> Loss:
        return self.parser.each(self.sentence, params, batch.tokens, batch.actions, key)


class Reference(NamedTuple):
    """What it takes to score the parses of a sentence."""

    entries: Int[Array, "*batch words candidates"]
    gold: Gold


class ExpectedF1Example(NamedTuple):
    tokens: Tokens
    reference: Reference


class ExpectedF1Loss(struct.PyTreeNode):
    """Minus the expected F1 of the k-best list that the current weights find (section 2.4)."""

    parser: BatchedParser
    links: LinkTables
    beam: int = struct.field(pytree_node=False, default=8)
    scale: float = 1.0
    """Multiplies the scores. Below 1 it flattens the list of an over-confident greedy model."""
    dropout: bool = struct.field(pytree_node=False, default=True)
    """The search and the gradient see the same masks, since they share the projected inputs."""

    def sentence(self, system: ShiftReduce, policy: Elman, reference: Reference) -> Loss:
        lattice = beam_search(system, jax.lax.stop_gradient(policy), self.beam, BATCH)
        pool = k_best(lattice.edges, POOL_FACTOR * self.beam)

        correct, predicted = count_dependencies(system, self.links, *reference, lattice)
        f1 = f1_score(pool.of(correct), pool.of(predicted), jnp.sum(reference.gold.slot > 0))
        scores = self.scale * pool.of(accumulate(lattice.edges, rescore(policy, lattice)))

        loss = Loss(
            -expected_f1(scores, f1, pool.found), jnp.ones(()), diagnose(scores, f1, pool.found)
        )
        return jax.tree.map(lambda value: value * (system.length > 0), loss)

    def __call__(self, params: PyTree, batch: ExpectedF1Example, key: PRNGKeyArray | None) -> Loss:
        key = key if self.dropout else None
        return self.parser.each(self.sentence, params, batch.tokens, batch.reference, key)
