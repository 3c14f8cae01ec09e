"""The local loss of the joint design, which trains every part of it."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from xccg.ccg.labels import Beliefs
from xccg.search.objective import Loss
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.contextual import Criticised
from xccg.shift_reduce.greedy import GreedyLoss
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.state import ShiftReduce
from xccg.tagger.shared import Reading, SharedTagger
from xccg.tagger.tagging import cross_entropy, force_gold, top_tags
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING


class JointExample(NamedTuple):
    words: Spelling
    pos: Int[Array | np.ndarray, "*batch words"]
    supertags: Int[Array | np.ndarray, "*batch words"]
    actions: Int[Array | np.ndarray, "*batch steps"] | None = None
    """All `NO_STEP` for a derivation that the parser cannot build."""
    beliefs: Beliefs | None = None
    """A teacher's. They are half of the supertagger's target."""


def parser_input(batch: JointExample, reading: Reading, k: int, forced: bool) -> Tokens:
    """The parser's input: the k best supertags, with the gold one last if it is `forced` in."""
    candidates: Any = top_tags(jax.lax.stop_gradient(reading.supertags), k).tags
    candidates = force_gold(candidates, batch.supertags) if forced else candidates
    scores = jnp.take_along_axis(reading.supertags, candidates, axis=-1)
    ratio: Any = jnp.exp(scores - scores[..., :1])
    pos: Any = jnp.where(batch.words.word == PADDING, 0, 1 + reading.pos.argmax(axis=-1))
    return Tokens(batch.words, pos, candidates, ratio, reading.states)  # type: ignore[arg-type]


def _supertag_loss(
    logits: Float[Array, "*words tags"], batch: JointExample
) -> Float[Array, "*words"]:
    if batch.beliefs is None:
        return cross_entropy(logits, batch.supertags)
    tags = jnp.concatenate([batch.supertags[..., None], batch.beliefs.tags], axis=-1)
    weights = jnp.concatenate([tags[..., :1] >= 0, jnp.float32(batch.beliefs.probability)], axis=-1)
    return -0.5 * jnp.sum(weights * jnp.take_along_axis(jax.nn.log_softmax(logits), tags, -1), -1)


class JointLoss(struct.PyTreeNode):
    """The cross-entropy of the gold supertags, POS tags and actions, for each word."""

    tagger: SharedTagger
    parser: BatchedParser
    candidates: int = struct.field(pytree_node=False)
    pos_weight: float

    def of_reading(
        self, params: PyTree, batch: JointExample, reading: Reading, key: PRNGKeyArray
    ) -> Loss:
        def sentence(system: ShiftReduce, policy: Criticised, actions: Array) -> Array:
            return GreedyLoss(self.parser).sentence(system, policy.local(), actions).total

        present = jnp.asarray(batch.words.word != PADDING)
        tokens = parser_input(batch, reading, self.candidates, forced=True)
        tokens = tokens._replace(ratio=jax.lax.stop_gradient(tokens.ratio))
        losses = {
            "supertags": _supertag_loss(reading.supertags, batch).sum(axis=-1, where=present),
            "pos": cross_entropy(reading.pos, batch.pos).sum(axis=-1, where=present),
            "actions": self.parser.each(sentence, params["parser"], tokens, batch.actions, key),
        }
        total = losses["supertags"] + self.pos_weight * losses["pos"] + losses["actions"]
        return Loss(total, present.sum(axis=-1), losses)

    def __call__(self, params: PyTree, batch: JointExample, key: PRNGKeyArray) -> Loss:
        tagger_key, parser_key = jax.random.split(key)
        reading = self.tagger(params["tagger"], batch.words, tagger_key)
        return self.of_reading(params, batch, reading, parser_key)
