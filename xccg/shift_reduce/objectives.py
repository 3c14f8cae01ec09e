"""The parser's global objective, written for one sentence and vmapped."""

from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Int, PRNGKeyArray, PyTree

from xccg.errors import InputError
from xccg.search.beam import follow
from xccg.search.candidates import Candidates, Counts, along, gold_path
from xccg.search.lattice import KBest, Lattice, accumulate, backtrack, k_best, rescore, take
from xccg.search.losses import (
    GlobalLoss,
    dead_end_loss,
    diagnose,
    expected_reward,
    f1_score,
    takes_key,
)
from xccg.search.objective import Loss
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.counts import count_dependencies
from xccg.shift_reduce.greedy import GreedyLoss
from xccg.shift_reduce.links import Gold, LinkTables
from xccg.shift_reduce.policy import Recurrent
from xccg.shift_reduce.state import ShiftReduce, has_one_root
from xccg.shift_reduce.whole import Search

POOL_FACTOR = 4
"""The k-best pool holds this many beams. The paper's unbounded lists average two."""
_FRAGMENTS = 2
"""The best parses in fragments that join a list of whole ones, for the loss to push them down."""
Pool = Literal["beam", "forest", "samples"]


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


class Imitation(NamedTuple):
    """The local loss of one parse that is drawn from the list.

    A loss over a list only ranks its entries. Nothing then stops probability from leaking to
    sequences outside it, such as dead ends, until those fill the beam. This term holds it back.
    """

    weight: float
    """Multiplies the loss for each word."""
    sharpness: float
    """What each correct dependency adds to a parse's log odds of being drawn."""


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
    pool: Pool = struct.field(pytree_node=False, default="beam")
    pool_size: int = struct.field(pytree_node=False, default=16)
    imitation: Imitation | None = None

    def best(self, lattice: Lattice, k: int) -> KBest:
        # Fragments that are penalised stay in the pool, so that the search learns to avoid them.
        return k_best(lattice.edges, k, self.search.wanted(lattice) | (self.fragment_weight < 1))

    def listed(
        self, system: ShiftReduce, policy: Recurrent, searched: Lattice, key: PRNGKeyArray
    ) -> tuple[Lattice, KBest]:
        """The lattice that holds the sentence's list, and where in it each parse ends."""
        search = self.search
        if self.pool == "beam":
            return searched, self.best(searched, POOL_FACTOR * search.beam)
        if self.pool == "samples":
            lattice = search.sample(system, policy, self.pool_size, key)
        else:
            actions = search.paths(system, searched, self.pool_size).actions
            if search.whole:
                fragments = k_best(searched.edges, _FRAGMENTS, ~search.wanted(searched))
                actions = jnp.concatenate([actions, backtrack(searched.edges, fragments)])
            lattice = search.retrace(system, policy, actions)
        ends = self.best(lattice, lattice.edges.parent.shape[1])
        past = ends.of(lattice.states.meaning.past[1:])
        is_repeat = jnp.tril(past == past[:, None], k=-1).any(axis=1)
        return lattice, ends._replace(found=ends.found & ~is_repeat)

    def sentence(
        self,
        system: ShiftReduce,
        policy: Recurrent,
        extras: tuple[ExpectedF1Example, Lattice | None, Array],
    ) -> Loss:
        example, fixed, key_data = extras
        key = jax.random.wrap_key_data(key_data)
        searched = self.search.explore(system, policy) if fixed is None else fixed
        lattice, pool = self.listed(system, policy, searched, jax.random.fold_in(key, 1))
        edges = lattice.edges

        counts = example.reference.counts(system, self.links, lattice, pool)
        is_whole = has_one_root(lattice.states)
        reward = f1_score(*counts) * jnp.where(pool.of(is_whole), 1.0, self.fragment_weight)

        actions = rescore(policy, lattice)
        scores = self.scale * accumulate(edges, actions)
        statistics, gold = diagnose(pool.of(scores), reward, pool.found), None
        if example.actions is not None:
            followed, rivals = follow(system, example.actions), (edges, scores, pool)
            if lattice is not searched:  # The gold sequence's rivals are always the beam's own.
                theirs = self.scale * accumulate(searched.edges, rescore(policy, searched))
                rivals = searched.edges, theirs, self.best(searched, POOL_FACTOR * self.search.beam)
            gold = gold_path(policy, followed, *rivals, self.scale)
            statistics["gold_survived"] = jnp.float32(gold.survived)

        by_action = along(edges, pool, actions)
        candidates = Candidates(pool.found, pool.of(scores), by_action, counts, reward, gold)
        random = {"key": key} if takes_key(self.loss) else {}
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
        if self.imitation:
            odds = pool.of(edges.score) + self.imitation.sharpness * reward * counts.gold
            eligible = pool.found & pool.of(self.search.wanted(lattice))
            drawn = jax.random.categorical(
                jax.random.fold_in(key, 2), jnp.where(eligible, odds, IMPOSSIBLE)
            )
            target = backtrack(edges, take(pool, drawn[None]))[0]
            local = GreedyLoss(self.parser).sentence(system, policy.local(), target).total
            statistics["imitation"] = local / jnp.maximum(system.length, 1)
            total += self.imitation.weight * statistics["imitation"]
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
