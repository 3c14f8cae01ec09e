"""How a stage is optimised, and one jitted update."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Bool, PRNGKeyArray, PyTree

from xccg.bounds import Positive, Probability, Share
from xccg.search.objective import Loss
from xccg.training.sharding import keep_whole, split_rows

Objective = Callable[[PyTree, Any, Any], Loss]
"""Maps weights, a batch and a key to each example's loss. It must itself be a pytree."""


@dataclass(frozen=True)
class Schedule:
    epochs: int = 10
    patience: int = 3
    """Stop after this many epochs without a better dev score. 0 never stops early."""
    batch_words: Positive = 512
    """Padded words in a batch. 1 is online learning: one sentence, with its loss not averaged."""
    optimiser: Literal["adam", "adagrad", "sgd"] = "adam"
    learning_rate: float = 0.002
    decay: Probability = 0.9
    """The learning rate falls smoothly by this factor in each epoch."""
    embedding_rate: float = 4.0
    """Embeddings, which see few updates each, learn this many times faster."""
    weight_decay: float = 0.0
    clip: float = 5.0
    """The largest norm of a gradient. 0 does not clip."""
    average: Share = 0.995
    """The decay of a moving average of the weights, which is what is scored. 0 is no average."""
    warmup: int = 0
    """The learning rate rises linearly over this many updates."""
    anneal: bool = False
    """The learning rate also falls linearly, to zero at the end of `epochs`."""
    pretrained_rate: float = 1.0
    """Multiplies the rate of weights under a key `pretrained`, in place of `embedding_rate`."""

    def rate(self, elapsed: float) -> float:
        """The learning rate after so many epochs, warm-up aside."""
        left = max(0.0, 1 - elapsed / max(self.epochs, 1)) if self.anneal else 1.0
        return self.learning_rate * self.decay**elapsed * left


class TrainState(NamedTuple):
    params: PyTree
    averaged: PyTree
    optimiser: optax.OptState
    updates: Array


def _is_pretrained(path: jax.tree_util.KeyPath) -> bool:
    return any(jax.tree_util.keystr((key,), simple=True) == "pretrained" for key in path)


def _direction(schedule: Schedule) -> optax.GradientTransformation:
    """Everything but the learning rate, which is traced so that stages can share compiled code."""

    def is_embedding(params: PyTree) -> PyTree:
        return jax.tree.map_with_path(
            lambda path, _: "embedding" in str(path[-1]) and not _is_pretrained(path), params
        )

    rescale = {
        "adam": optax.scale_by_adam(b2=0.99),
        "adagrad": optax.scale_by_rss(initial_accumulator_value=1.0),
        "sgd": optax.identity(),
    }
    return optax.chain(
        optax.clip_by_global_norm(schedule.clip) if schedule.clip else optax.identity(),
        rescale[schedule.optimiser],
        optax.add_decayed_weights(schedule.weight_decay),
        optax.masked(optax.scale(schedule.embedding_rate), is_embedding),
    )


@functools.partial(jax.jit, static_argnames="schedule")
def start(schedule: Schedule, params: PyTree) -> TrainState:
    # `update` takes over its state's buffers, so none of them may be shared.
    params, averaged = jax.tree.map(jnp.copy, (params, params))
    return TrainState(params, averaged, _direction(schedule).init(params), jnp.int32(0))


@jax.jit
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


@functools.partial(jax.jit, static_argnames="schedule", donate_argnames="state")
def update(
    schedule: Schedule, state: TrainState, gradient: PyTree, loss: Loss, learning_rate: float
) -> tuple[TrainState, Bool[Array, ""]]:
    """One step of the optimiser, and whether the loss and its gradient were finite."""
    if schedule.batch_words > 1:
        gradient = optax.tree.scale(1 / jnp.maximum(loss.decisions, 1), gradient)
    direction, optimiser = _direction(schedule).update(gradient, state.optimiser, state.params)
    warmth = jnp.minimum(1, (state.updates + 1) / schedule.warmup) if schedule.warmup else 1

    def step(path: jax.tree_util.KeyPath, weights: Array, change: Array) -> Array:
        share = schedule.pretrained_rate if _is_pretrained(path) else 1
        return weights - learning_rate * warmth * share * change

    params = jax.tree.map_with_path(step, state.params, direction)

    # The average starts short, or it would remember the initial weights for long.
    decay = jnp.minimum(schedule.average, state.updates / (state.updates + 9))
    averaged = optax.incremental_update(params, state.averaged, 1 - decay)
    finite = jnp.isfinite(loss.total + optax.tree.norm(gradient))
    return TrainState(params, averaged, optimiser, state.updates + 1), finite
