"""The parser's local objective, written for one sentence and vmapped."""

from typing import NamedTuple

import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Int, PRNGKeyArray, PyTree

from xccg.search.beam import follow
from xccg.search.lattice import NO_STEP, rescore
from xccg.search.objective import Loss
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.policy import Recurrent, Tokens
from xccg.shift_reduce.state import ShiftReduce


class GreedyExample(NamedTuple):
    tokens: Tokens
    actions: Int[Array, "*batch steps"]


class GreedyLoss(struct.PyTreeNode):
    """The cross-entropy of the gold actions (section 2.3)."""

    parser: BatchedParser
    bptt: int = struct.field(pytree_node=False, default=0)

    def sentence(
        self, system: ShiftReduce, policy: Recurrent, actions: Int[Array, " steps"]
    ) -> Loss:
        lattice = follow(system, actions)
        taken = actions != NO_STEP
        loss = -rescore(policy, lattice, self.bptt)[:, 0].sum(where=taken)
        # An infeasible gold action would give a huge finite loss and a junk gradient.
        feasible = jnp.all(lattice.edges.score > IMPOSSIBLE)
        return Loss(jnp.where(feasible, loss, jnp.nan), taken.sum(), {})

    def __call__(self, params: PyTree, batch: GreedyExample, key: PRNGKeyArray | None) -> Loss:
        return self.parser.each(self.sentence, params, batch.tokens, batch.actions, key)
