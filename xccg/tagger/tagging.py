"""Training a tagger, and multi-tagging with it."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.bounds import RANKED
from xccg.layers.numerics import compiled
from xccg.layers.parallel import apart
from xccg.search.objective import Loss
from xccg.tagger.network import Tagger
from xccg.text.vocabulary import PADDING, Words

NO_TAG = -1
"""The gold tag of a word whose own tag is too rare to be learnt."""


class TaggedWords(NamedTuple):
    words: Words
    tags: Int[np.ndarray, "*words"]


def cross_entropy(
    logits: Float[Array, "*words tags"], gold: Int[Array | np.ndarray, "*words"]
) -> Float[Array, "*words"]:
    """It is 0 for `NO_TAG`."""
    import optax  # Not above, or each parse would start later.

    return optax.softmax_cross_entropy(logits, jax.nn.one_hot(gold, logits.shape[-1]))


class TaggerLoss(struct.PyTreeNode):
    """The cross-entropy of the gold tags, for each sentence of a batch."""

    tagger: Tagger = struct.field(pytree_node=False)

    def __call__(self, params: PyTree, batch: TaggedWords, key: PRNGKeyArray) -> Loss:
        logits: Any = self.tagger.apply(params, batch.words, train=True, rngs={"dropout": key})
        counted = (batch.words.word != PADDING) & (batch.tags != NO_TAG)
        losses = cross_entropy(logits, batch.tags)
        return Loss(losses.sum(axis=-1, where=counted), counted.sum(axis=-1), {})


class Ranking(NamedTuple):
    """The most probable tags of each word, best first."""

    tags: Int[np.ndarray, "*words k"]
    ratio: Float[np.ndarray, "*words k"]
    """Each tag's probability over that of the best."""

    @property
    def probability(self) -> Float[np.ndarray, "*words k"]:
        """Among the ranked tags, which leave the others next to nothing."""
        ratio = np.maximum(self.ratio, 0)  # A tag that the input rules out has a negative one.
        return ratio / ratio.sum(axis=-1, keepdims=True)

    def of_words(self, start: int, end: int) -> "Ranking":
        """That of the words from `start` up to `end`."""
        return Ranking(self.tags[start:end], self.ratio[start:end])

    def force(self, word: int, tag: int) -> None:
        """Makes `tag` the only one that the `word` may have."""
        self.tags[word, 0], self.ratio[word, 1:] = tag, -1  # The others are below any β.

    def within(self, beta: float) -> Bool[np.ndarray, "*words k"]:
        """Multi-tagging: the tags within a factor β of the best (section 5.1)."""
        return self.ratio >= beta

    def offered(self, beta: float, cap: int | None = None) -> Bool[np.ndarray, "*words k"]:
        """The tags that a beam tries: those within `beta`, up to `most_offered` for each word."""
        return self.within(beta) & (np.arange(self.tags.shape[-1]) < most_offered(beta, cap))


def most_offered(beta: float, cap: int | None = None) -> int:
    """How many tags of a word a beam tries at most: `cap`, or else as many as `beta` may need."""
    return cap or (RANKED // 2 if beta > 0.01 else RANKED)


def top_tags(logits: Float[Array, "*words tags"], k: int) -> Ranking:
    *words, tags = logits.shape
    best, ids = apart(lambda _, x: jax.lax.top_k(x, min(k, tags)), None, logits.reshape(-1, tags))
    # A slice in place of this maximum would make XLA sort every row whole.
    ranking = ids, jnp.exp(best - best.max(axis=1, keepdims=True))
    return Ranking(*(x.reshape(*words, -1) for x in ranking))  # type: ignore[arg-type]


def force_gold(
    candidates: Int[Array | np.ndarray, "*words k"], gold: Int[Array | np.ndarray, "*words"]
) -> Int[Array, "*words k"]:
    """Puts each word's gold tag among its candidates, in the last place if need be."""
    missing = ~(candidates == gold[..., None]).any(axis=-1) & (gold != NO_TAG)
    return jnp.asarray(candidates).at[..., -1].set(jnp.where(missing, gold, candidates[..., -1]))


@compiled(static_argnames=("tagger", "k"))
def rank_tags(tagger: Tagger, params: PyTree, batch: Words, k: int) -> Ranking:
    logits: Any = tagger.apply(params, batch)
    return top_tags(logits, k)
