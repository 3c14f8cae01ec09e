"""A recursive network over shared subtrees, and backpropagation through their structure."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from xccg.cvg.batch import LANES, TILES, Steps

_STEP = TILES * LANES

State = Float[Array, "*nodes state"]
"""A phrase's vector, then the summed score of its subtree."""
Slots = Float[Array, "slot state"]
Weights = Float[Array, "*matrices rows size"]
"""The rows of a composition matrix W, then its bias, then its scoring vector v."""


def compose(weights: Weights, left: State, right: State) -> State:
    """p = tanh(W [b; c]) and s(p) = vᵀp, for nodes that share their weights."""
    w, bias, v = weights[:-2], weights[-2], weights[-1]
    parent = jnp.tanh(jnp.concatenate([left[:, :-1], right[:, :-1]], axis=1) @ w + bias)
    score = (parent * v).sum(axis=1) + left[:, -1] + right[:, -1]
    return jnp.column_stack([parent, score])


def _children(states: Slots, steps: Steps, i: Array | int) -> tuple[State, State]:
    return states[steps.left[i]], states[steps.right[i]]


# In both loops, a step ends by reading what the next one needs. XLA copies an array that is read
# and then written in one step, and a copy of every slot costs far more than the step itself.
@jax.custom_vjp
def recurse(weights: Weights, words: Float[Array, "word size"], steps: Steps) -> State:
    """The state in every slot of a batch."""
    first = 1 + len(words)

    def step(i: Array, carry: tuple[State, tuple]) -> tuple[State, tuple]:
        states, children = carry
        parents = jax.vmap(compose)(weights[steps.matrix[i]], *children).reshape(_STEP, -1)
        states = jax.lax.dynamic_update_slice_in_dim(states, parents, first + i * _STEP, axis=0)
        return states, _children(states, steps, i + 1)

    states = jnp.pad(words, ((1, steps.left.size), (0, 1)))
    return jax.lax.fori_loop(0, steps.used, step, (states, _children(states, steps, 0)))[0]


def _forward(weights: Weights, words: Array, steps: Steps) -> tuple[State, tuple]:
    states = recurse(weights, words, steps)
    return states, (weights, states, steps)


def _backward(saved: tuple[Weights, State, Steps], errors: State) -> tuple[Weights, Array, None]:
    """Passes each step's errors down to its children, last step first.

    Autodiff of the loop would copy every slot and every matrix at each step; this adds in place.
    """
    weights, states, steps = saved
    first, last = len(states) - steps.left.size, steps.used - 1

    def errors_of(errors: Slots, i: Array) -> State:
        return jax.lax.dynamic_slice_in_dim(errors, first + i * _STEP, _STEP)

    def step(done: Array, carry: tuple[Weights, Slots, State]) -> tuple[Weights, Slots, State]:
        (gradient, errors, own), i = carry, last - done
        inputs = weights[steps.matrix[i]], *_children(states, steps, i)
        _, pull_back = jax.vjp(jax.vmap(compose), *inputs)
        to_weights, *to_children = pull_back(own.reshape(TILES, LANES, -1))
        errors = errors.at[jnp.stack([steps.left[i], steps.right[i]])].add(jnp.stack(to_children))
        return gradient.at[steps.matrix[i]].add(to_weights), errors, errors_of(errors, i - 1)

    start = jnp.zeros_like(weights), errors, errors_of(errors, last)
    gradient, errors, _ = jax.lax.fori_loop(0, steps.used, step, start)
    return gradient, errors[1:first, :-1], None


recurse.defvjp(_forward, _backward)
