"""Online SGD, many sentences to a compiled call. The updates are those of `optimiser.update`.

A sentence changes only the embeddings of its own words, so only those rows are read and written.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.layers.basic import ROWS
from xccg.layers.numerics import compiled
from xccg.search.objective import Loss
from xccg.training.batching import Plan
from xccg.training.optimiser import Objective, TrainState, direction
from xccg.training.schedule import Schedule

BLOCK = 64
_NO_ROW = np.iinfo(np.int32).max


def is_online(schedule: Schedule) -> bool:
    """Whether an update depends on nothing but one sentence's gradient."""
    has_memory = schedule.average or schedule.warmup or schedule.weight_decay
    is_plain = (schedule.batch_words, schedule.optimiser) == (1, "sgd") and not has_memory
    return is_plain and jax.device_count() == 1


class Block(NamedTuple):
    """Up to `BLOCK` sentences, in their order."""

    batches: list[PyTree]
    """For each padded width, a stack that has each sentence of that width in its own place."""
    shape: Int[np.ndarray, " block"]
    """Which of those stacks holds each sentence."""
    words: Int[np.ndarray, "block rows"]
    """The rows of the embeddings that each reads, sorted."""
    rate: Float[np.ndarray, " block"]
    first: int
    """The number of its first sentence in the epoch."""
    size: int


def blocks(
    plans: Sequence[Plan], batch: Callable[[Plan], PyTree], words: Callable[[PyTree], np.ndarray]
) -> Callable[[int, Sequence[float]], Block]:
    """Builds the block of an epoch that starts at some sentence, given the epoch's rates."""
    examples = {plan.width: plan for plan in plans}
    widths = sorted(examples)
    likes = [batch(examples[width]) for width in widths]

    def block(first: int, rates: Sequence[float]) -> Block:
        own = plans[first : first + BLOCK]
        stacks = jax.tree.map(lambda x: np.zeros((BLOCK, *x.shape), x.dtype), likes)
        shape, rate = np.zeros(BLOCK, np.int32), np.zeros(BLOCK, np.float32)
        rows = np.full((BLOCK, 1 + widths[-1]), _NO_ROW, np.int32)
        for i, plan in enumerate(own):
            shape[i], rate[i], sentence = widths.index(plan.width), rates[first + i], batch(plan)
            for stack, leaf in zip(
                *map(jax.tree.leaves, (stacks[shape[i]], sentence)), strict=True
            ):
                stack[i] = leaf
            read = np.union1d(words(sentence), [0])
            rows[i, : len(read)] = read
        return Block(stacks, shape, rows, rate, first, len(own))

    return block


@compiled(static_argnames="schedule", donate_argnames="state")
def update_block(
    schedule: Schedule, objective: Objective, state: TrainState, block: Block, key: PRNGKeyArray
) -> tuple[TrainState, Loss, Bool[Array, " block"]]:
    """The state after a block, its summed loss, and whether each loss and gradient was finite."""

    def differentiate(stack: PyTree, weights: PyTree, i: Array) -> tuple[PyTree, Loss]:
        def summed(weights: PyTree) -> tuple[Array, Loss]:
            rows = {"word": {"embedding": weights["embedding"], "ids": block.words[i]}}
            batch = jax.tree.map(lambda leaf: leaf[i], stack)
            noise = jax.random.fold_in(key, block.first + i)
            loss = objective({"params": weights["dense"], ROWS: rows}, batch, noise)
            return loss.total.sum(), jax.tree.map(jnp.sum, loss)

        return jax.grad(summed, has_aux=True)(weights)

    branches = [functools.partial(differentiate, stack) for stack in block.batches]

    def read(table: Array, i: Array | int) -> Array:
        return table.at[block.words[i]].get(mode="clip")

    # A step ends by reading the next one's rows: XLA copies an array that is read and then written.
    def step(i: Array, carry: tuple[Any, ...]) -> tuple[Any, ...]:
        weights, table, total, finite = carry
        gradient, loss = jax.lax.switch(block.shape[i], branches, weights, i)
        change, _ = (rule := direction(schedule)).update(gradient, rule.init(weights), weights)
        weights = optax.tree.add_scale(weights, -block.rate[i], change)
        table = table.at[block.words[i]].set(weights["embedding"], mode="drop")
        finite = finite.at[i].set(jnp.isfinite(loss.total + optax.tree.norm(gradient)))
        weights["embedding"] = read(table, i + 1)
        return weights, table, optax.tree.add(total, loss), finite

    dense = dict(state.params["params"])
    table = dense.pop("word")["embedding"]
    weights = {"dense": dense, "embedding": read(table, 0)}
    nothing = optax.tree.zeros_like(jax.eval_shape(branches[0], weights, 0)[1])
    first = weights, table, nothing, jnp.ones(BLOCK, bool)
    weights, table, total, finite = jax.lax.fori_loop(0, block.size, step, first)
    params = {"params": weights["dense"] | {"word": {"embedding": table}}}
    return TrainState(params, params, state.optimiser, state.updates + block.size), total, finite
