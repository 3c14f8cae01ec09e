"""The parser's global objective, written for one sentence and vmapped."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Int, PRNGKeyArray, PyTree

from xccg.errors import InputError
from xccg.search.beam import follow
from xccg.search.candidates import Candidates, Counts, along, gold_path
from xccg.search.lattice import KBest, Lattice, accumulate, k_best, rescore
from xccg.search.losses import (
    GlobalLoss,
    dead_end_loss,
    diagnose,
    expected_reward,
    f1_score,
    takes_key,
)
from xccg.search.objective import Loss
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.counts import count_dependencies
from xccg.shift_reduce.links import Gold, LinkTables
from xccg.shift_reduce.policy import Recurrent
from xccg.shift_reduce.state import ShiftReduce, has_one_root
from xccg.shift_reduce.whole import Search

POOL_FACTOR = 4
"""The k-best pool holds this many beams. The paper's unbounded lists average two."""


class Reference(NamedTuple):
    """What it takes to score the parses of a sentence."""

    kinds: Int[Array | np.ndarray, "*batch words"]
    """Of each word, its row of `LinkTables.rows`."""
    gold: Gold

    def counts(
        self, system: ShiftReduce, links: LinkTables, lattice: Lattice, pool: KBest
    ) -> Counts:
        """The dependency counts of each parse in the pool, from which its reward comes."""
        correct, predicted = count_dependencies(system, links, self.kinds, self.gold, lattice)
        return Counts(pool.of(correct), pool.of(predicted), jnp.count_nonzero(self.gold.slot))


class ExpectedF1Example(NamedTuple):
    tokens: Any
    """The parser's `Tokens`, or what a live encoder makes them from."""
    reference: Reference
    actions: Int[Array, "*batch steps"] | None = None
    """The gold actions, for the losses that need them."""


class ExpectedF1Loss(struct.PyTreeNode):
    """A loss over the k-best list that the current weights find: by default, section 2.4's."""

    parser: BatchedParser
    links: LinkTables
    search: Search = Search(8)
    scale: float = 1.0
    """Multiplies the scores. Below 1 it flattens the list of an over-confident greedy model."""
    dropout: bool = struct.field(pytree_node=False, default=True)
    """The search and the gradient see the same masks, since they share the projected inputs."""
    loss: GlobalLoss = struct.field(pytree_node=False, default=expected_reward)
    fragment_weight: float = 1.0
    whole_weight: float = 0.0
    searcher: PyTree | None = None
    """Other weights to search with, and without dropout, so that each list stays the same."""

    def sentence(
        self,
        system: ShiftReduce,
        policy: Recurrent,
        extras: tuple[ExpectedF1Example, Lattice | None, Array],
    ) -> Loss:
        example, fixed, key_data = extras
        lattice = self.search.explore(system, policy) if fixed is None else fixed
        edges = lattice.edges
        # Fragments that are penalised stay in the pool, so that the search learns to avoid them.
        wanted = self.search.wanted(lattice) | (self.fragment_weight < 1)
        pool = k_best(edges, POOL_FACTOR * self.search.beam, wanted)

        counts = example.reference.counts(system, self.links, lattice, pool)
        is_whole = has_one_root(lattice.states)
        reward = f1_score(*counts) * jnp.where(pool.of(is_whole), 1.0, self.fragment_weight)

        actions = rescore(policy, lattice)
        scores = self.scale * accumulate(edges, actions)
        statistics, gold = diagnose(pool.of(scores), reward, pool.found), None
        if example.actions is not None:
            followed = follow(system, example.actions)
            gold = gold_path(policy, followed, edges, scores, pool, self.scale)
            statistics["gold_survived"] = jnp.float32(gold.survived)

        by_action = along(edges, pool, actions)
        candidates = Candidates(pool.found, pool.of(scores), by_action, counts, reward, gold)
        random = {"key": jax.random.wrap_key_data(key_data)} if takes_key(self.loss) else {}
        total = self.loss(candidates, **random)
        total, own = total if isinstance(total, tuple) and len(total) == 2 else (total, {})
        if (
            not isinstance(own, dict)
            or any(map(jnp.shape, (total, *own.values())))
            or "loss" in own
        ):
            cause = "must return one number, or that and a dictionary of other named numbers"
            raise InputError("xf1.loss", cause)
        statistics |= {name: jnp.float32(value) for name, value in own.items()}
        total += self.whole_weight * dead_end_loss(scores, edges.finished, is_whole)
        loss = Loss(total, jnp.ones(()), statistics)
        return jax.tree.map(lambda value: jnp.where(system.length > 0, value, 0.0), loss)

    def __call__(self, params: PyTree, batch: ExpectedF1Example, key: PRNGKeyArray | None) -> Loss:
        fixed = None
        if self.searcher is not None:
            fixed = self.parser.each(self.search.explore, self.searcher, batch.tokens)
        # A loss gets its own key for each sentence. Only plain arrays can be padded for devices.
        base = jax.random.fold_in(jax.random.key(0) if key is None else key, 1)
        keys = jax.random.key_data(jax.random.split(base, len(batch.tokens.pos)))
        key = key if self.dropout else None
        sentence = jax.tree_util.Partial(type(self).sentence, self)
        return self.parser.each(sentence, params, batch.tokens, (batch, fixed, keys), key)
