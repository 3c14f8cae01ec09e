"""The stage that trains the encoder, both taggers and the parser at once."""

import logging
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from xccg.ccg.corpus import usable_oracles
from xccg.ccg.joint.config import JointSettings
from xccg.ccg.joint.design import JointDesign
from xccg.ccg.joint.mixture import Mixture
from xccg.ccg.stages import Evaluate, gold_sequences, gold_tags
from xccg.search.lattice import NO_STEP
from xccg.search.objective import Loss
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.contextual import Criticised
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.objectives import GreedyLoss
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.state import ShiftReduce
from xccg.tagger.shared import SharedTagger
from xccg.tagger.tagging import cross_entropy, force_gold, top_tags
from xccg.text.subwords import Spelling
from xccg.text.vocabulary import PADDING
from xccg.training.batching import Plan, Ragged, fill_batches, fitted_widths, plan_batches
from xccg.training.loop import Stage

_log = logging.getLogger(__name__)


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
    candidates = force_gold(top_tags(logits, k).tags, gold)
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


def joint_stage(
    design: JointDesign,
    settings: JointSettings,
    params: PyTree,
    mixture: Mixture,
    evaluate: Evaluate,
) -> Stage:
    examples = mixture.examples
    usable = usable_oracles(design.inventory, examples, "--train")
    actions = gold_sequences(usable, len(examples))
    words = design.encode([example.words for example in examples])
    tags = [gold_tags(design, name, examples) for name in ("pos", "supertagger")]
    tagged = Ragged((words.values, *tags), words.lengths)
    room = design.room(words)
    widths = fitted_widths(room, settings.max_words, fine=True)
    if left_out := (widths == 0).sum():
        _log.info("greedy: leaving out %d sentences beyond max_words", left_out)

    def plan(rng: np.random.Generator) -> list[Plan]:
        drawn = mixture.draw(rng)
        if design.base:
            return fill_batches(room, settings.batch_words, drawn[widths[drawn] > 0], rng)
        return plan_batches(widths, settings.batch_words, drawn, rng)

    def batch(plan: Plan) -> JointExample:
        spelling, pos, supertags = tagged.pad(plan)
        gold = actions.pad(plan, max_steps(plan.width), NO_STEP)
        return JointExample(spelling, pos, supertags, gold)

    return Stage(
        name="greedy",
        params=params,
        objective=JointLoss(design.tagger, design.parser, settings.candidates, settings.pos_weight),
        plan=plan,
        batch=batch,
        evaluate=evaluate,
    )
