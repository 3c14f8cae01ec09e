"""The weights of the paper's parser, which reads the words, POS tags and categories of Table 1."""

import functools
from dataclasses import dataclass
from typing import Literal

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from xccg.bounds import Positive, Share
from xccg.errors import InputError
from xccg.layers.basic import RecurrentShape, WordEmbedding, pad_words, windows
from xccg.shift_reduce.policy import GATES, Projections, Recurrent, Tokens
from xccg.shift_reduce.state import QUEUED, SHIFTED, STACK, SUBTREES

FEATURE_GROUPS = ("words", "pos", "categories", "children", "queue", "shifted")


@dataclass(frozen=True)
class ParserShape(RecurrentShape):
    hidden_size: Positive = 220
    dropout: Share = 0.3
    pos_size: Positive = 20
    category_size: Positive = 32
    cell: Literal["elman", "gru"] = "elman"
    recurrent: bool = True
    without: str = ""
    """Feature groups to leave out, separated by spaces."""

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.without.split()) - set(FEATURE_GROUPS)):
            cause = f"no group '{unknown[0]}'; choose from {', '.join(FEATURE_GROUPS)}"
            raise InputError("parser.without", cause)

    def has(self, group: str) -> bool:
        return group not in self.without.split()


class ParserNetwork(nn.Module):
    """The parser's network in the paper's design. Name a subclass in `parser.network` to change it.

    It is a Flax module that holds the weights. Call it with `(tokens, train)`, where `tokens` is a
    `Tokens` and `train` turns dropout on. It returns the `Recurrent` policy for those tokens.

    Attributes:
        shape: The settings under the config key `parser`.
        words: The number of word embeddings.
        tags: The number of parts of speech.
        supertags: The number of lexical categories.
        categories: The number of category embeddings.
        units: The number of output units for the actions other than shifts.

    Examples:
        >>> from xccg.shift_reduce.network import ParserShape
        >>> class Forgetful(ParserNetwork):
        ...     def __call__(self, tokens, train=False):
        ...         policy = super().__call__(tokens, train)
        ...         return policy.replace(w=0 * policy.w)
        >>> network = Forgetful(ParserShape(hidden_size=4), 9, 9, 9, 9, 9)
        >>> policy, weights = jax.jit(network.init_with_output)(jax.random.key(0), tokens)
        >>> policy.w.shape, bool(policy.w.any())
        ((4, 4), False)
    """

    shape: ParserShape
    words: int
    tags: int
    supertags: int
    categories: int
    units: int

    @nn.compact
    def __call__(self, tokens: Tokens, train: bool = False) -> Recurrent:
        shape, size, has = self.shape, self.shape.hidden_size, self.shape.has
        words, pos = pad_words((tokens.words, tokens.pos), tokens.pos.ndim, SHIFTED, QUEUED)
        tags = nn.Embed(
            1 + self.tags, shape.pos_size, embedding_init=shape.embeddings(), name="pos"
        )
        words = WordEmbedding(self.words, name="word")(words)
        rows = jnp.concatenate([has("words") * words, has("pos") * tags(pos)], axis=-1)
        categories = has("categories") * self.param(
            "category_embedding", shape.embeddings(), (self.categories, shape.category_size)
        )

        # An embedding keeps one mask in all its roles, or nothing could be computed ahead.
        dropout = nn.Dropout(shape.dropout, deterministic=not train)
        rows, categories = dropout(rows), dropout(categories)

        inputs = (SHIFTED + QUEUED + SUBTREES) * rows.shape[-1] + SUBTREES * shape.category_size
        u = functools.partial(nn.Dense, kernel_init=shape.weights(inputs))
        width = GATES[shape.cell] * size

        def by_subtree(name: str, embedded: Array) -> dict[int, Array]:
            projected = u(SUBTREES * width, use_bias=False, name=name)(embedded)
            kept = SUBTREES if has("children") else STACK
            return dict(enumerate(jnp.split(projected, SUBTREES, axis=-1)[:kept]))

        around = windows(rows, SHIFTED + QUEUED)
        around *= np.repeat([has("shifted")] * SHIFTED + [has("queue")] * QUEUED, rows.shape[-1])
        shift_v = self.param("V_shift", shape.weights(size), (self.supertags, size))
        shift_bias = self.param("bias_shift", nn.initializers.zeros, (self.supertags,))
        return Recurrent(
            words=Projections(
                positions=by_subtree("U_heads", rows[..., SHIFTED : 1 - QUEUED, :]),
                queue=u(width, name="U_queue")(around),
                shift_v=shift_v[tokens.candidates],
                shift_bias=shift_bias[tokens.candidates],
            ),
            categories=by_subtree("U_categories", categories),
            w=shape.recurrent * self.param("W", shape.weights(size, gain=0.5), (size, width)),
            v=self.param("V", shape.weights(size), (size, self.units)),
            bias=self.param("bias", nn.initializers.zeros, (self.units,)),
            activation=shape.activation,
            cell=shape.cell,
        )
