"""A recursive network over shared subtrees, and backpropagation through their structure."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from xccg.cvg.batch import LANES, TILES, Steps

State = Float[Array, "*nodes size+1"]
"""A phrase's vector, then the summed score of its subtree."""
Weights = Float[Array, "*matrices 2*size+2 size"]
"""The rows of a composition matrix W, then its bias, then its scoring vector v."""


def compose(weights: Weights, left: State, right: State) -> State:
    """p = tanh(W [b; c]) and s(p) = vᵀp, for nodes that share their weights."""
    w, bias, v = weights[:-2], weights[-2], weights[-1]
    parent = jnp.tanh(jnp.concatenate([left[:, :-1], right[:, :-1]], axis=1) @ w + bias)
    score = (parent * v).sum(axis=1) + left[:, -1] + right[:, -1]
    return jnp.column_stack([parent, score])


def _inputs(weights: Weights, states: State, steps: Steps, i: Array) -> tuple[Array, Array, Array]:
    return weights[steps.matrix[i]], states[steps.left[i]], states[steps.right[i]]


@jax.custom_vjp
def recurse(weights: Weights, words: Float[Array, "word size"], steps: Steps) -> State:
    """The state in every slot of a batch."""
    first = 1 + len(words)

    def step(i: Array, states: State) -> State:
        parents = jax.vmap(compose)(*_inputs(weights, states, steps, i))
        rows = parents.reshape(TILES * LANES, -1)
        return jax.lax.dynamic_update_slice_in_dim(states, rows, first + i * len(rows), axis=0)

    return jax.lax.fori_loop(0, steps.used, step, jnp.pad(words, ((1, steps.left.size), (0, 1))))


def _forward(weights: Weights, words: Array, steps: Steps) -> tuple[State, tuple]:
    states = recurse(weights, words, steps)
    return states, (weights, states, steps)


def _backward(saved: tuple[Weights, State, Steps], errors: State) -> tuple[Weights, Array, None]:
    """Passes each step's errors down to its children, last step first.

    Autodiff of the loop would copy every slot and every matrix at each step; this adds in place.
    """
    weights, states, steps = saved
    first = len(states) - steps.left.size

    def step(done: Array, totals: tuple[Weights, State]) -> tuple[Weights, State]:
        gradient, errors = totals
        i = steps.used - 1 - done
        own = jax.lax.dynamic_slice_in_dim(errors, first + i * TILES * LANES, TILES * LANES)
        _, pull_back = jax.vjp(jax.vmap(compose), *_inputs(weights, states, steps, i))
        to_weights, *to_children = pull_back(own.reshape(TILES, LANES, -1))
        children = jnp.stack([steps.left[i], steps.right[i]])
        errors = errors.at[children].add(jnp.stack(to_children))
        return gradient.at[steps.matrix[i]].add(to_weights), errors

    gradient, errors = jax.lax.fori_loop(0, steps.used, step, (jnp.zeros_like(weights), errors))
    return gradient, errors[1:first, :-1], None


recurse.defvjp(_forward, _backward)
