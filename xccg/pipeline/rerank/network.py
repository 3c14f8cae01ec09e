"""The SU-RNN over CCG derivations, untied by rule and category, and its training stage."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Float, Int, PyTree

from xccg.bounds import Positive
from xccg.cvg.batch import ABSENT, Steps, schedule
from xccg.cvg.forest import Forest
from xccg.cvg.objectives import Batch, Candidates, RerankingLoss
from xccg.cvg.recursion import Weights
from xccg.cvg.scorer import Scorer, ScorerShape
from xccg.pipeline.cvg.passes import Packed, runs, slot_states
from xccg.pipeline.design import Design
from xccg.pipeline.parser_stages import Evaluate
from xccg.pipeline.rerank.lists import Judged
from xccg.text.vocabulary import Words
from xccg.training.loop import Stage
from xccg.training.optimiser import Schedule

_WORDS_A_ROW, _WORDS_A_STEP = 8, 4
_STATE_SCALE = 3.0
"""Brings an LSTM's states to about the variance of the word vectors."""


@dataclass(frozen=True)
class RerankSettings(Schedule):
    epochs: Positive = 4
    patience: int = 0
    batch_words: Positive = 1024
    learning_rate: float = 0.004
    decay: float = 0.7
    embedding_rate: float = 2.0
    weight_decay: float = 0.05
    average: float = 0.99
    scorer: ScorerShape = ScorerShape(size=32, min_count=200, dropout=0.2)
    """Its `min_count` is of an action's nodes in the training lists."""
    leaves: Literal["words", "states"] = "words"
    """`states` puts the encoder's state before each word's vector."""
    own_scale: float = 0.3
    """Slows the learning of each action's own composition matrix, which sees few nodes."""
    base_weight: float = 0.3
    """Of the parser's score in training."""


class RuleScorer(Scorer):
    """Each matrix is the sum of common weights, its rule's and its own."""

    rules: tuple[int, ...]
    """The rule of each matrix."""
    own_scale: float

    def weights(self) -> Weights:
        size, zeros = self.shape.size, nn.initializers.zeros
        common = super().weights()  # One matrix, which is broadcast.
        rules = self.param("rules", zeros, (max(self.rules) + 1, *common.shape[1:]))
        own = self.param("own", zeros, (len(self.rules), *common.shape[1:]))
        scale = jnp.append(jnp.full(2 * size, self.own_scale), jnp.ones(2))[:, None]
        return (common + rules)[np.array(self.rules)] + scale * own


@dataclass(frozen=True, eq=False)
class Reranker:
    design: Design
    settings: RerankSettings
    frequent: Sequence[int]
    """The actions with a matrix of their own. The others fall back on that of their rule."""

    @functools.cached_property
    def _rules(self) -> Int[np.ndarray, " action"]:
        names = [f"{p.unit.split()[0]} {p.head}" for p in self.design.inventory.productions]
        return np.unique([*names, "glue"], return_inverse=True)[1]

    @functools.cached_property
    def table(self) -> Int[np.ndarray, " action"]:
        table = self._rules.astype(np.int32)
        table[self.frequent] = table.max() + 1 + np.arange(len(self.frequent))
        return table

    @functools.cached_property
    def scorer(self) -> RuleScorer:
        rules = *range(self._rules.max() + 1), *self._rules[self.frequent].tolist()
        sizes = len(self.design.encoder.words), len(self.design.encoder.suffixes)
        return RuleScorer(self.settings.scorer, *sizes, 1, rules, self.settings.own_scale)

    def pack(self, lists: Sequence[Judged], forests: Sequence[Forest]) -> Packed:
        words = self.design.encoder(word for each in lists for word in each.words)
        if self.settings.leaves == "states":
            states = _STATE_SCALE * np.concatenate([e.states for e in lists], dtype=np.float32)
            words = words._replace(vector=np.hstack([states, words.vector]))
        size = max(self.settings.batch_words, len(words.word))
        padded = Words(*(np.zeros((size, *column.shape[1:]), column.dtype) for column in words))
        for column, values in zip(padded, words, strict=True):
            column[: len(values)] = values
        return Packed(padded, *schedule(forests, self.table, size, size // _WORDS_A_STEP))

    def scores(
        self, params: PyTree, lists: Sequence[Judged], forests: Sequence[Forest]
    ) -> Iterator[Float[np.ndarray, " k"]]:
        """The network's score of each derivation of each list."""
        size = self.settings.batch_words
        for run in runs((len(each.words) for each in lists), size, size):
            batch = self.pack(lists[run], forests[run])
            states = np.asarray(slot_states(self.scorer, params, batch.words, batch.steps))
            for forest, slots in zip(forests[run], batch.slots, strict=True):
                yield states[slots[forest.roots], -1]

    def stage(
        self, lists: Sequence[Judged], forests: Sequence[Forest], evaluate: Evaluate
    ) -> Stage:
        size, k = self.settings.batch_words, max(len(each.correct) for each in lists)
        lengths, rows = np.array([len(each.words) for each in lists]), size // _WORDS_A_ROW

        def plan(rng: np.random.Generator) -> list[np.ndarray]:
            order = rng.permutation(len(lists))
            return [order[run] for run in runs(lengths[order], size, rows)]

        def batch(chosen: np.ndarray) -> Batch:
            packed = self.pack([lists[i] for i in chosen], [forests[i] for i in chosen])
            root, correct, predicted = np.full((3, rows, k + 1), ABSENT, np.int32)
            candidates = Candidates(root, np.zeros(root.shape, np.float32), correct, predicted)
            for row, (i, slots) in enumerate(zip(chosen, packed.slots, strict=True)):
                each, forest = lists[i], forests[i]
                own = slots[forest.roots], forest.scores, each.correct, each.predicted
                for column, values in zip(candidates, own, strict=True):
                    column[row, : len(values)] = values
                predicted[row, -1] = each.gold  # All that expected F1 reads of the gold tree.
            return Batch(packed.words, packed.steps, candidates)

        words = self.pack(lists[:1], forests[:1]).words
        params = jax.jit(self.scorer.init)(jax.random.key(0), words, Steps.empty(1))
        loss = RerankingLoss(self.scorer, "expected_f1", 0.0, self.settings.base_weight)
        return Stage("rerank", params, loss, plan, batch, evaluate)


def frequent_actions(forests: Sequence[Forest], min_count: int) -> list[int]:
    labels = np.concatenate([forest.nodes["label"] for forest in forests])
    return np.flatnonzero(np.bincount(labels) >= min_count).tolist()
