"""The loss that trains the encoder, both taggers and the parser at once."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from xccg.search.objective import Loss
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.contextual import Criticised
from xccg.shift_reduce.objectives import GreedyLoss
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.state import ShiftReduce
from xccg.tagger.shared import SharedTagger
from xccg.tagger.tagging import NO_TAG, cross_entropy, top_tags
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING


class JointExample(NamedTuple):
    words: Spelling
    pos: Int[Array, "*batch words"]
    supertags: Int[Array, "*batch words"]
    actions: Int[Array, "*batch steps"]
    """None at all for a derivation that the parser cannot build."""


def _offer(
    logits: Float[Array, "*words supertags"], gold: Int[Array, "*words"], k: int
) -> tuple[Int[Array, "*words k"], Float[Array, "*words k"]]:
    """The k best supertags, with the gold one last if it is not among them, and their ratios."""
    best = jnp.asarray(top_tags(logits, k).tags)
    missing = ~(best == gold[..., None]).any(axis=-1) & (gold != NO_TAG)
    candidates = best.at[..., -1].set(jnp.where(missing, gold, best[..., -1]))
    scores = jnp.take_along_axis(logits, candidates, axis=-1)
    return candidates, jnp.exp(scores - scores[..., :1])


class JointLoss(struct.PyTreeNode):
    """The cross-entropy of the gold supertags, POS tags and actions, for each word."""

    tagger: SharedTagger
    parser: BatchedParser
    candidates: int = struct.field(pytree_node=False)
    pos_weight: float

    def __call__(self, params: PyTree, batch: JointExample, key: PRNGKeyArray) -> Loss:
        tagger_key, parser_key = jax.random.split(key)
        states, pos, supertags = self.tagger(params["tagger"], batch.words, tagger_key)
        present = jnp.asarray(batch.words.word != PADDING)
        candidates, ratio = _offer(
            jax.lax.stop_gradient(supertags), batch.supertags, self.candidates
        )
        tokens = Tokens(batch.words, batch.pos, candidates, ratio, states)  # type: ignore[arg-type]

        def sentence(system: ShiftReduce, policy: Criticised, actions: Array) -> Array:
            # Gold sequences meet no dead end, so the critic has nothing to learn from them.
            words = policy.words._replace(shift_prior=jnp.zeros_like(policy.words.shift_bias))
            policy = policy.replace(words=words, critic=jnp.zeros_like(policy.critic))
            return GreedyLoss(self.parser).sentence(system, policy, actions).total

        losses = {
            "supertags": cross_entropy(supertags, batch.supertags).sum(axis=-1, where=present),
            "pos": cross_entropy(pos, batch.pos).sum(axis=-1, where=present),
            "actions": self.parser.each(
                sentence, params["parser"], tokens, batch.actions, parser_key
            ),
        }
        total = losses["supertags"] + self.pos_weight * losses["pos"] + losses["actions"]
        return Loss(total, present.sum(axis=-1), losses)
