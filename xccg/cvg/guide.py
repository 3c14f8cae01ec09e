"""A bidirectional LSTM that scores tags and labelled spans in context, for the base parser.

This goes past the paper. A span is read off the states on both sides of its two boundaries, and
each label is a yes-or-no question, so that a tree's score is the sum of its nodes' log odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import struct
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.bounds import Positive, Share
from xccg.cvg.binarisation import TAG, Label
from xccg.layers.basic import WordEmbedding, pad_words, windows
from xccg.layers.lstm import lstm
from xccg.search.objective import Loss
from xccg.text.forms import CAPITALISATIONS
from xccg.text.vocabulary import PADDING, UNKNOWN, Words

_WAYS = ("forward", "backward")
_SUFFIX_SIZE, _CASE_SIZE = 22, 8
_PRIOR_LOG_ODDS = -5.0
"""Few spans have any one label. Starting there saves the first epoch from learning only that."""


@dataclass(frozen=True)
class GuideShape:
    hidden_size: Positive = 96
    layers: Positive = 2
    span_size: Positive = 128
    dropout: Share = 0.15
    word_dropout: Share = 0.0
    """How often a word is read as unknown in training, by its vector alone."""


class Logits(NamedTuple):
    tags: Float[Array, "*batch word tag"]
    spans: Float[Array, "*batch first last class"]
    """Indexed by a span's first and last words."""
    states: Float[Array, "*batch word dim"]


def tag_count(labels: Sequence[Label]) -> int:
    return sum(label.kind == TAG for label in labels)


class Guide(nn.Module):
    """Scores one padded sentence."""

    shape: GuideShape
    words: int
    suffixes: int
    tags: int
    classes: int
    context: int = 0
    """So many last columns of a word's vector are the states of a frozen encoder."""

    @nn.compact
    def __call__(self, words: Words, train: bool = False) -> Logits:
        dropout = nn.Dropout(self.shape.dropout, deterministic=not train)
        present = jnp.asarray(words.word != PADDING)
        embed = nn.initializers.normal(0.3)
        cases = nn.Embed(1 + CAPITALISATIONS, _CASE_SIZE, embedding_init=embed, name="case")
        suffixes = nn.Embed(self.suffixes, _SUFFIX_SIZE, embedding_init=embed, name="suffix")
        if train and self.shape.word_dropout:
            draw = jax.random.uniform(self.make_rng("dropout"), present.shape)
            kept = jnp.where(draw < self.shape.word_dropout, UNKNOWN, words.word)
            words = words._replace(word=kept)  # type: ignore[arg-type]
        own, context = jnp.hsplit(words.vector, words.vector.shape[1] - np.array([self.context]))
        vectors = WordEmbedding(self.words, name="word")(words._replace(vector=own))  # type: ignore[arg-type]
        parts = [vectors, suffixes(words.suffix), cases(words.capitalisation)]
        if self.context:
            context = nn.LayerNorm(name="context")(context)
        states = jnp.hstack([*parts, context])
        for layer in range(self.shape.layers):
            inputs = dropout(states)
            both = [
                self.read(f"{way}_{layer}", inputs, present, way == "backward") for way in _WAYS
            ]
            fresh = nn.LayerNorm(name=f"norm_{layer}")(jnp.hstack(both))
            states = states + fresh if layer else fresh
        states = dropout(states) * present[:, None]

        size = self.shape.span_size
        boundaries = nn.Dense(2 * size, name="boundary")(windows(pad_words(states, 1, 1, 1), 2))
        opening, closing = boundaries[:-1, None, :size], boundaries[None, 1:, size:]
        hidden = nn.relu(opening + closing + self.widths(len(states)))
        spans = nn.Dense(self.classes, name="span")(hidden) + _PRIOR_LOG_ODDS
        return Logits(nn.Dense(self.tags, name="tag")(states), spans, states)

    def widths(self, length: int) -> Float[Array, "first last size"]:
        """A vector for each width of span up to 4, then one for each doubling."""
        width = np.arange(length) - np.arange(length)[:, None] + 1
        kinds = np.eye(8, dtype=np.float32)[np.digitize(width, [2, 3, 4, 5, 8, 16, 32])]
        return kinds @ self.param("width", nn.initializers.zeros, (8, self.shape.span_size))

    def read(
        self, name: str, inputs: Float[Array, "word dim"], present: Array, reverse: bool
    ) -> Float[Array, "word hidden"]:
        size = self.shape.hidden_size
        projected = nn.Dense(4 * size, name=f"U_{name}")(inputs)
        w = self.param(f"W_{name}", nn.initializers.lecun_normal(), (size, 4 * size))
        # A stored guide has the new content after the gates, and `lstm` takes it before them.
        return lstm(jnp.roll(projected, size, -1), jnp.roll(w, size, -1), present, reverse)


class Example(NamedTuple):
    words: Words
    tags: Int[np.ndarray, "*batch word"]
    spans: Bool[np.ndarray, "*batch first last class"]


class GuideLoss(struct.PyTreeNode):
    """The cross-entropy of the gold tags and of every label on every span."""

    guide: Guide = struct.field(pytree_node=False)

    def __call__(self, params: PyTree, batch: Example, key: PRNGKeyArray) -> Loss:
        def sentence_loss(gold: Example, key: PRNGKeyArray) -> Loss:
            odds: Any = self.guide.apply(params, gold.words, train=True, rngs={"dropout": key})
            tags, spans, _ = odds
            present = jnp.asarray(gold.words.word != PADDING)
            is_span = jnp.triu(present[:, None] & present)[..., None]
            tagging = optax.softmax_cross_entropy(tags, jax.nn.one_hot(gold.tags, self.guide.tags))
            labelling = optax.sigmoid_binary_cross_entropy(spans, gold.spans)
            total = tagging.sum(where=present) + labelling.sum(where=is_span)
            return Loss(total, present.sum(), {})

        return jax.vmap(sentence_loss)(batch, jax.random.split(key, len(batch.tags)))
