"""The weights of a parser that reads the tagger's encoder states and supertag probabilities."""

import functools
from dataclasses import dataclass
from typing import NamedTuple, Self

import flax.linen as nn
import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Float

from xccg.bounds import Positive, Share
from xccg.layers.basic import pad_words
from xccg.search.system import Choice
from xccg.shift_reduce.inventory import Kind
from xccg.shift_reduce.policy import Projections, Recurrent, Tokens
from xccg.shift_reduce.state import S0, S0_LEFT, S0_RIGHT, S0_START, S1, S1_START, S2
from xccg.shift_reduce.tables import NO_CATEGORY

POSITIONS = (S0, S1, S0_START, S1_START)
CATEGORIES = (S0, S1, S2, S0_LEFT, S0_RIGHT)
LEAST_RATIO = 1e-6
TRUSTING = 4.0
"""The critic's logit until it is trained."""


@dataclass(frozen=True)
class ContextualShape:
    hidden_size: Positive = 64
    category_size: Positive = 48
    dropout: Share = 0.1
    """The dropout rate on the category embeddings. `encoder.dropout` is the encoder's rate."""
    prior_weight: float = 0.5
    """The weight of the supertagger in a parse's score. It multiplies the log of the ratio between
    each shifted supertag's probability and that of the word's best supertag."""
    bracket_size: int = 0
    """The number of hidden units in the bracketer. With 0, there is no bracketer."""
    bracket_weight: float = 0.5
    """The weight of the bracketer's log probabilities in a parse's score."""
    network: str = ""
    """Your class to use in place of the network, as `module:Class`."""


class Criticised(Recurrent):
    """The joint design's policy, which is a `Recurrent` with a *critic*.

    A softmax over the feasible actions cannot say that all of them are bad. The critic can: it
    lowers the scores of dead ends and of unlikely supertags, even where nothing else fits.

    Attributes:
        critic: The weights of a logistic unit, which reads the hidden state and predicts whether
            the parse can still be completed.

    Examples:
        >>> isinstance(joint, Criticised), joint.critic.shape
        (True, (4,))
    """

    critic: Float[Array, " hidden"] = struct.field(kw_only=True)

    def doubt(self, memory: Float[Array, " hidden"], choice: Choice) -> Float[Array, " options"]:
        assert self.words.shift_prior is not None
        prior = self.words.shift_prior[choice.features.queue]
        viability = jax.nn.log_sigmoid(memory @ self.critic + TRUSTING)
        return viability + jnp.pad(prior, (0, len(choice.features.units)))

    def local(self) -> Self:
        """As gold actions train it. They meet no dead end, so the critic has nothing to learn."""
        words = self.words._replace(shift_prior=jnp.zeros_like(self.words.shift_bias))
        return self.replace(words=words, critic=jnp.zeros_like(self.critic))


class Memory(NamedTuple):
    parser: Float[Array, " hidden"]
    odds: Float[Array, ""]
    """The bracketer's logit, which is not recurrent."""


class Bracketed(Criticised):
    """A `Criticised` policy with a *bracketer*, which predicts whether the top two subtrees join.

    A state is a dead end if two subtrees should join but their categories cannot. The softmax over
    feasible actions cannot see that. The bracketer reads only the words, so it lowers the score of
    such a state at once.

    Attributes:
        unite: The output weights of the bracketer's hidden units, followed by a bias.
        weight: Multiplies the bracketer's log probabilities in a parse's score.

    Examples:
        >>> print(joint.weight)
        0.5
    """

    unite: Float[Array, " outputs"] = struct.field(kw_only=True)
    weight: Float[Array, ""] = struct.field(kw_only=True)

    def initial(self) -> Memory:  # type: ignore[override]
        return Memory(super().initial(), jnp.zeros(()))

    def encode(self, choice: Choice) -> Memory:  # type: ignore[override]
        assert self.words.edges is not None
        (first, middle, last), at = self.words.edges, choice.features.positions
        hidden = nn.relu6(first[at[S1_START]] + middle[at[S0_START]] + last[choice.features.queue])
        return Memory(super().encode(choice), hidden @ self.unite[:-1] + self.unite[-1])

    def recur(self, memory: Memory, inputs: Memory) -> Memory:  # type: ignore[override]
        return Memory(super().recur(memory.parser, inputs.parser), inputs.odds)

    def logits(self, memory: Memory, choice: Choice) -> Float[Array, " options"]:  # type: ignore[override]
        return super().logits(memory.parser, choice)

    def doubt(self, memory: Memory, choice: Choice) -> Float[Array, " options"]:  # type: ignore[override]
        features, odds = choice.features, memory.odds
        said = jax.nn.log_sigmoid(odds) - jnp.where(features.kinds == Kind.REDUCE, 0, odds)
        applies = (features.categories[S1] != NO_CATEGORY) & (features.kinds != Kind.UNARY)
        return super().doubt(memory.parser, choice) + self.weight * applies * said

    def local(self) -> Self:
        return super().local().replace(weight=jnp.ones(()))


class ContextualNetwork(nn.Module):
    """The parser's network in the joint design. Name a subclass in `parser.network` to change it.

    It is called as `ParserNetwork` is, but reads the encoder's states and the supertags'
    probabilities. It returns a `Criticised` policy, or a `Bracketed` one if `parser.bracket_size`
    is not 0.

    Attributes:
        shape: The settings under the config key `parser`.
        supertags: The number of lexical categories.
        categories: The number of category embeddings.
        units: The number of output units for the actions other than shifts.

    Examples:
        >>> from xccg.shift_reduce.contextual import ContextualShape
        >>> network = ContextualNetwork(ContextualShape(hidden_size=4, bracket_size=2), 9, 9, 9)
        >>> joint, weights = jax.jit(network.init_with_output)(jax.random.key(0), tokens)
        >>> type(joint).__name__
        'Bracketed'
    """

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
        policy = Criticised(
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
        return self.with_bracketer(policy, last, front) if self.shape.bracket_size else policy

    def with_bracketer(self, policy: Criticised, last: Array, front: Array) -> Bracketed:
        size, zeros = self.shape.bracket_size, nn.initializers.zeros

        # Each of the three edges of the two subtrees is known by the words on both its sides.
        edges = nn.Dense(3 * size, name="bracket_edges")(jnp.concatenate([last, front], axis=-1))
        # Only a global loss moves these, since `local` sets both weights aside.
        prior, own = jnp.exp(self.param("bracket_emphasis", zeros, (2,)))
        words = policy.words._replace(
            edges=jnp.split(edges, 3, axis=-1), shift_prior=prior * policy.words.shift_prior
        )
        return Bracketed(
            **vars(policy.replace(words=words)),
            unite=self.param("bracket_output", zeros, (size + 1,)),
            weight=own * self.shape.bracket_weight,
        )
