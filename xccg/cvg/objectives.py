"""The reranker's objectives: the structured margin of the slides, and expected F1."""

import functools
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import struct
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree

from xccg.cvg.batch import ABSENT, Steps
from xccg.cvg.scorer import Scorer
from xccg.layers.parallel import map_parts
from xccg.search.losses import expected_f1, f1_score
from xccg.search.objective import Loss
from xccg.text.vocabulary import Words


class Candidates(NamedTuple):
    """A padded k-best list. The gold tree is in the last place."""

    root: Int[np.ndarray, "*batch tree"]
    base_score: Float[np.ndarray, "*batch tree"]
    correct: Int[np.ndarray, "*batch tree"]
    predicted: Int[np.ndarray, "*batch tree"]


class Batch(NamedTuple):
    words: Words
    steps: Steps
    candidates: Candidates


def margin_violation(
    scores: Float[Array, " k"],
    delta: Float[Array, " k"],
    is_target: Bool[Array, " k"],
    found: Bool[Array, " k"],
    soft: bool = False,
) -> Float[Array, ""]:
    """r(θ) = max over ŷ of (s(ŷ) + Δ(y, ŷ)), less the score of the target y."""
    if soft:
        rivals = jax.nn.logsumexp(scores + delta, where=found)
        return rivals - jax.nn.logsumexp(scores, where=is_target)
    lowest = jnp.finfo(scores.dtype).min
    rival = (scores + delta).max(where=found, initial=lowest)
    return rival - scores.max(where=is_target, initial=lowest)


class RerankingLoss(struct.PyTreeNode):
    """One of the objectives for each sentence of a batch, plus its share of λ/2 ‖θ‖²."""

    scorer: Scorer = struct.field(pytree_node=False)
    kind: Literal["gold", "oracle", "expected_f1"] = struct.field(pytree_node=False)
    """The margin's target, or else no margin."""
    l2: float = struct.field(pytree_node=False)
    pcfg_weight: float
    kappa: float = 0.0
    scale: float = 1.0
    """Multiplies the scores before expected F1 renormalises them."""
    soft: bool = struct.field(pytree_node=False, default=False)

    def __call__(self, params: PyTree, batch: Batch, key: PRNGKeyArray) -> Loss:
        states = self.scorer.apply(params, batch.words, batch.steps, True, rngs={"dropout": key})
        lists = batch.candidates
        scores = jnp.asarray(states)[lists.root, -1] + self.pcfg_weight * lists.base_score
        losses = jax.vmap(self.list_loss)(scores, lists)
        if self.l2:
            losses += self.l2 / 2 * optax.tree.norm(params, squared=True)
        is_sentence = jnp.asarray(lists.root[:, 0] != ABSENT)
        return Loss(losses * is_sentence, is_sentence.astype(int), {})

    def list_loss(self, scores: Float[Array, " tree"], trees: Candidates) -> Float[Array, ""]:
        correct, predicted = jnp.asarray(trees.correct), jnp.asarray(trees.predicted)
        is_gold = jnp.arange(len(scores)) == len(scores) - 1
        # A row of padding keeps one candidate, so that no NaN reaches the gradient.
        proposed = (~is_gold & (trees.root != ABSENT)).at[0].set(True)
        if self.kind == "expected_f1":
            f1 = f1_score(correct, predicted, predicted[-1])
            return -expected_f1(self.scale * scores, f1, proposed)
        violation = functools.partial(margin_violation, scores, soft=self.soft)
        wrong = predicted - correct
        if self.kind == "gold":
            return violation(self.kappa * wrong, is_gold, proposed | is_gold)
        errors = wrong + predicted[-1] - correct
        excess = errors - errors.min(where=proposed, initial=errors[0])
        return violation(self.kappa * excess, proposed & (excess == 0), proposed)


class DividedLoss(struct.PyTreeNode):
    """For a stack of batches, one for each device, since a packed forest has no rows to share."""

    whole: RerankingLoss

    def __call__(self, params: PyTree, batches: Batch, key: PRNGKeyArray) -> Loss:
        def part(shared: tuple[RerankingLoss, PyTree, Array], own: tuple[Batch, Array]) -> Loss:
            (loss, params, key), (batch, number) = shared, own
            return loss(params, batch, jax.random.fold_in(key, number))

        numbers = jnp.arange(len(batches.steps.used))
        return map_parts(part, (self.whole, params, key), (batches, numbers))
