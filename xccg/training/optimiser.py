"""How a stage is optimised, and one jitted update."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Bool, Float, PRNGKeyArray, PyTree

from xccg.layers.numerics import Compiled, compiled
from xccg.search.objective import Loss
from xccg.training.schedule import Schedule
from xccg.training.sharding import count_rows, is_one_cpu, keep_whole, split_rows

Objective = Callable[[PyTree, Any, Any], Loss]
"""Maps weights, a batch and a key to each example's loss. It is a function or a callable pytree."""


def rates(schedule: Schedule, elapsed: Float[Array | np.ndarray, " updates"]) -> list[float]:
    """The learning rate after so many epochs, warm-up aside."""
    decayed = optax.exponential_decay(schedule.learning_rate, 1, schedule.decay or 1e-30)
    left = optax.linear_schedule(1.0, float(not schedule.anneal), max(schedule.epochs, 1))
    return (decayed(elapsed) * left(elapsed)).tolist()


class TrainState(NamedTuple):
    params: PyTree
    averaged: PyTree
    optimiser: optax.OptState
    updates: Array


def _is_pretrained(path: jax.tree_util.KeyPath) -> bool:
    return any(jax.tree_util.keystr((key,), simple=True) == "pretrained" for key in path)


def _is_embedding(path: jax.tree_util.KeyPath) -> bool:
    return "embedding" in str(path[-1])


def _muon() -> optax.GradientTransformation:
    def kinds(params: PyTree) -> PyTree:
        return jax.tree.map_with_path(
            lambda path, x: "muon" if x.ndim == 2 and not _is_embedding(path) else "adam",
            params,
        )

    def axes(params: PyTree) -> PyTree:
        return jax.tree.map(lambda _: optax.contrib.MuonDimensionNumbers(), params)

    # This gives the updates the size of Adam's, so that one learning rate suits both.
    resize = optax.stateless_with_tree_map(lambda x, _: 0.2 * max(x.shape) ** 0.5 * x)
    matrices = optax.chain(optax.contrib.scale_by_muon(weight_dimension_numbers=axes), resize)
    return optax.partition({"muon": matrices, "adam": optax.scale_by_adam(b2=0.99)}, kinds)


def direction(schedule: Schedule) -> optax.GradientTransformation:
    """Everything but the learning rate, which is traced so that stages can share compiled code."""

    def is_embedding(params: PyTree) -> PyTree:
        return jax.tree.map_with_path(
            lambda path, _: _is_embedding(path) and not _is_pretrained(path), params
        )

    rescale = {
        "adam": optax.scale_by_adam(b2=0.99),
        "adagrad": optax.scale_by_rss(initial_accumulator_value=1.0),
        "sgd": optax.identity(),
        "muon": _muon(),
    }
    return optax.chain(
        optax.clip_by_global_norm(schedule.clip) if schedule.clip else optax.identity(),
        rescale[schedule.optimiser],
        optax.add_decayed_weights(schedule.weight_decay),
        optax.masked(optax.scale(schedule.embedding_rate), is_embedding),
    )


@compiled(static_argnames="schedule")
def start(schedule: Schedule, params: PyTree) -> TrainState:
    # `update` takes over its state's buffers, so none of them may be shared.
    params, averaged = jax.tree.map(jnp.copy, (params, params))
    return TrainState(params, averaged, direction(schedule).init(params), jnp.int32(0))


@Compiled
def differentiate(
    objective: Objective, params: PyTree, batch: Any, key: PRNGKeyArray | None
) -> tuple[PyTree, Loss]:
    """The loss summed over a batch, and its gradient. Compiled once for each shape of batch.

    The devices of the run share the rows. In a run of several processes, all must call it.
    """
    batch = split_rows(batch)

    def summed(params: PyTree) -> tuple[Array, Loss]:
        loss = jax.tree.map(jnp.sum, objective(params, batch, key))
        return loss.total, loss

    return keep_whole(jax.grad(summed, has_aux=True)(params))


_add = Compiled(lambda parts: jax.tree.map(lambda *leaves: sum(leaves), *parts))


def differentiate_in_threads(
    objective: Objective, params: PyTree, batch: Any, key: PRNGKeyArray, threads: int
) -> tuple[PyTree, Loss]:
    """As `differentiate`, but a CPU deals the batch's rows out to so many `threads`.

    XLA cannot spread the small steps of a search or a recurrence over cores by itself.
    """
    if (parts := min(threads, count_rows(batch))) < 2 or not is_one_cpu():
        return differentiate(objective, params, batch, key)

    def run(part: int) -> tuple[PyTree, Loss]:
        own = jax.tree.map(lambda leaf: leaf[part::parts], batch)
        found = differentiate(objective, params, own, jax.random.fold_in(key, part))
        return jax.block_until_ready(found)

    with ThreadPoolExecutor(parts, "xccg-gradient") as pool:
        return _add(list(pool.map(run, range(parts))))


@compiled(static_argnames="schedule", donate_argnames="state")
def update(
    schedule: Schedule, state: TrainState, gradient: PyTree, loss: Loss, learning_rate: float
) -> tuple[TrainState, Bool[Array, ""]]:
    """One step of the optimiser, and whether the loss and its gradient were finite."""
    if schedule.batch_words > 1:
        gradient = optax.tree.scale(1 / jnp.maximum(loss.decisions, 1), gradient)
    changes, optimiser = direction(schedule).update(gradient, state.optimiser, state.params)
    warmth = jnp.minimum(1, (state.updates + 1) / schedule.warmup) if schedule.warmup else 1

    def step(path: jax.tree_util.KeyPath, weights: Array, change: Array) -> Array:
        share = schedule.pretrained_rate if _is_pretrained(path) else 1
        return weights - learning_rate * warmth * share * change

    params = jax.tree.map_with_path(step, state.params, changes)

    # The average starts short, or it would remember the initial weights for long.
    decay = jnp.minimum(schedule.average, state.updates / (state.updates + 9))
    averaged = optax.incremental_update(params, state.averaged, 1 - decay)
    finite = jnp.isfinite(loss.total + optax.tree.norm(gradient))
    return TrainState(params, averaged, optimiser, state.updates + 1), finite
