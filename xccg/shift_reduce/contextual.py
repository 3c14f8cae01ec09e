"""The weights of a parser that reads the tagger's encoder states and supertag probabilities."""

import functools
from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Float

from xccg.bounds import Positive, Share
from xccg.layers.basic import pad_words
from xccg.search.system import Choice
from xccg.shift_reduce.policy import Projections, Recurrent, Tokens
from xccg.shift_reduce.state import S0, S0_LEFT, S0_RIGHT, S0_START, S1, S1_START, S2

POSITIONS = (S0, S1, S0_START, S1_START)
CATEGORIES = (S0, S1, S2, S0_LEFT, S0_RIGHT)
LEAST_RATIO = 1e-6
_TRUSTING = 4.0
"""The critic's logit until it is trained."""


@dataclass(frozen=True)
class ContextualShape:
    hidden_size: Positive = 64
    category_size: Positive = 48
    dropout: Share = 0.1
    """On the category embeddings. The encoder drops parts of its own states."""
    prior_weight: float = 0.5
    """Of the log ratio of each shift's supertag, in a parse's score."""
    network: str = ""
    """Your own class in place of the network, as `module:Class`."""


class Criticised(Recurrent):
    """A `Critic`, which doubts dead ends and unlikely supertags even where nothing else fits."""

    critic: Float[Array, " hidden"] = struct.field(kw_only=True)

    def doubt(self, memory: Float[Array, " hidden"], choice: Choice) -> Float[Array, " options"]:
        assert self.words.shift_prior is not None
        prior = self.words.shift_prior[choice.features.queue]
        viability = jax.nn.log_sigmoid(memory @ self.critic + _TRUSTING)
        return viability + jnp.pad(prior, (0, len(choice.features.units)))


class ContextualNetwork(nn.Module):
    """Holds the weights, and precomputes the inputs for a sentence or a batch of them."""

    shape: ContextualShape
    supertags: int
    categories: int
    units: int

    @nn.compact
    def __call__(self, tokens: Tokens, train: bool = False) -> Criticised:
        size, zeros = self.shape.hidden_size, nn.initializers.zeros
        assert tokens.states is not None and tokens.ratio is not None
        # States are zero in padding, so the row after the last word is alike in any batch.
        states = pad_words(tokens.states, tokens.pos.ndim, 1, 1)
        shape = self.categories, self.shape.category_size
        categories = self.param("category_embedding", nn.initializers.normal(1.0), shape)
        categories = nn.Dropout(self.shape.dropout, deterministic=not train)(categories)

        small = nn.initializers.variance_scaling(0.1, "fan_in", "uniform")
        u = functools.partial(nn.Dense, size, use_bias=False, kernel_init=small)
        last, front = states[..., :-1, :], states[..., 1:, :]
        shift_v = self.param("V_shift", nn.initializers.normal(0.02), (self.supertags, size))
        shift_bias = self.param("bias_shift", zeros, (self.supertags,))
        trust = self.param("trust", nn.initializers.ones, ())
        prior = jnp.log(jnp.maximum(tokens.ratio, LEAST_RATIO))
        return Criticised(
            words=Projections(
                positions={role: u(name=f"U_position_{role}")(front) for role in POSITIONS},
                queue=u(name="U_last")(last) + u(name="U_front", use_bias=True)(front),
                shift_v=shift_v[tokens.candidates],
                shift_bias=shift_bias[tokens.candidates] + trust * prior,
                shift_prior=self.shape.prior_weight * prior,
            ),
            categories={role: u(name=f"U_category_{role}")(categories) for role in CATEGORIES},
            w=self.param("W", small, (size, size)),
            v=self.param("V", small, (size, self.units)),
            bias=self.param("bias", zeros, (self.units,)),
            activation="relu",
            critic=self.param("critic", zeros, (size,)),
        )
