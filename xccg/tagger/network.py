"""The windowed Elman tagger of section 4, which serves for both POS tags and supertags."""

from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from xccg.bounds import Positive
from xccg.layers.basic import ACTIVATIONS, RecurrentShape, WordEmbedding, pad_words, windows
from xccg.text.forms import CAPITALISATIONS
from xccg.text.vocabulary import PADDING, Words


@dataclass(frozen=True)
class TaggerShape(RecurrentShape):
    bidirectional: bool = True
    window: Positive = 7
    suffix_size: Positive = 5
    capitalisation_size: Positive = 5


class Tagger(nn.Module):
    """Scores every tag for each word of a padded sentence, or of a batch of them."""

    shape: TaggerShape
    words: int
    suffixes: int
    tags: int

    @nn.compact
    def __call__(self, words: Words, train: bool = False) -> Float[Array, "*words tags"]:
        shape = self.shape
        present = jnp.asarray(words.word != PADDING)
        inputs = windows(self.embed(words), shape.window)
        inputs = nn.Dropout(shape.dropout, deterministic=not train)(inputs)
        directions = ("forward", "backward") if shape.bidirectional else ("forward",)
        hidden = jnp.concatenate([self.elman(name, inputs, present) for name in directions], -1)
        return nn.Dense(self.tags, kernel_init=shape.weights(hidden.shape[-1]), name="V")(hidden)

    def embed(self, words: Words) -> Float[Array, "*padded dim"]:
        shape = self.shape
        words = pad_words(words, words.word.ndim, shape.window // 2, (shape.window - 1) // 2)

        def table(name: str, rows: int, size: int) -> nn.Embed:
            return nn.Embed(rows, size, embedding_init=shape.embeddings(), name=name)

        cases = table("capitalisation", 1 + CAPITALISATIONS, shape.capitalisation_size)
        parts = (
            WordEmbedding(self.words, name="word")(words),
            table("suffix", self.suffixes, shape.suffix_size)(words.suffix),
            cases(words.capitalisation),
        )
        return jnp.concatenate(parts, axis=-1)

    def elman(
        self, direction: str, inputs: Float[Array, "*words dim"], present: Array
    ) -> Float[Array, "*words hidden"]:
        """h_t = f(x_t U + h_{t∓1} W), eq. 5. The state is zero in padding."""
        shape, size = self.shape, self.shape.hidden_size
        u = nn.Dense(size, kernel_init=shape.weights(inputs.shape[-1]), name=f"U_{direction}")
        w = self.param(f"W_{direction}", shape.weights(size, gain=0.5), (size, size))

        def step(hidden: Array, word: tuple[Array, Array]) -> tuple[Array, Array]:
            projected, present = word
            return (present * ACTIVATIONS[shape.activation](projected + hidden @ w),) * 2

        by_word = jnp.moveaxis(u(inputs), -2, 0), jnp.moveaxis(present[..., None], -2, 0)
        first = jnp.zeros_like(by_word[0][0])
        _, states = jax.lax.scan(step, first, by_word, reverse=direction == "backward")
        return jnp.moveaxis(states, 0, -2)
