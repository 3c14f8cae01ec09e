"""What the parser's training stages share, and the stage that trains the parser alone greedily."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Int, PyTree

from xccg.ccg.config import Decoding, GreedySettings
from xccg.ccg.corpus import Example
from xccg.ccg.decoding import search
from xccg.ccg.design import Design, Tagged
from xccg.errors import InputError
from xccg.metrics.dependency_scores import Counts, analyse, count, percent, scores
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.greedy import (
    GreedyExample,
    GreedyLoss,
)
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.tables import NO_ACTION
from xccg.tagger.tagging import NO_TAG, Ranking, force_gold
from xccg.training.batching import (
    Indices,
    Lengths,
    Plan,
    Ragged,
    fill_batches,
    fitted_widths,
    plan_batches,
)
from xccg.training.loop import Stage
from xccg.training.sharding import summed

Evaluate = Callable[[PyTree], dict[str, float]]
Draw = Callable[[np.random.Generator], Indices]
"""Chooses an epoch's sentences."""
Planner = Callable[[np.random.Generator], list[Plan]]
_log = logging.getLogger(__name__)


def dev_scorer(
    design: Design, tagged: Tagged, examples: Sequence[Example], decoding: Decoding
) -> Evaluate:
    """Makes the function that scores a parser's weights: by LF, or by the marks that they meet.

    Args:
        design: The model's design.
        tagged: What the taggers made of the `examples`.
        examples: This process's `own_share` of dev.
        decoding: The search.
    """
    gold = [example.gold(design.conventions) for example in examples]

    def evaluate(params: PyTree) -> dict[str, float]:
        found = [best for best, *_ in search(design, params, tagged, decoding)]
        counts, met, marks = [], 0, 0
        for example, truth, best in zip(examples, gold, found, strict=True):
            derivation = design.inventory.replay(best.actions, truth.words, truth.words)
            counts.append(count(truth, analysis := analyse(derivation, design.conventions)))
            if example.marks:
                met += example.marks.agreements(derivation, analysis.dependencies)
                marks += example.marks.size
        repaired = sum(best.repaired for best in found)
        *sums, repaired, met, marks = summed([*np.sum(counts, axis=0), repaired, met, marks])
        total = Counts(*sums)
        figures = scores([total]) | {"repaired": percent(repaired, total.sentences)}
        if marks:
            return {"marks_met": percent(met, marks), "repaired": figures["repaired"]}
        return {name: figures[name] for name in ("lf", "lp", "lr", "cat", "complete", "repaired")}

    return evaluate


def gold_tags(design: Design, name: str, examples: Sequence[Example]) -> Int[np.ndarray, " words"]:
    tags = design.pos_tags if name == "pos" else design.inventory.supertags
    ids = {tag: i for i, tag in enumerate(tags)}
    gold = (leaf.pos if name == "pos" else leaf.category for e in examples for leaf in e.leaves)
    return np.array([ids.get(tag, NO_TAG) for tag in gold], np.int32)


def with_gold(tokens: Ragged, ranking: Ranking, gold: Int[np.ndarray, " words"]) -> Ragged:
    """A forced supertag brings its own probability, or that of the last to be ranked."""
    candidates = np.asarray(force_gold(tokens.values.candidates, gold))
    own = np.where(ranking.tags == gold[:, None], ranking.ratio, ranking.ratio[:, -1:])
    forced = candidates != tokens.values.candidates
    ratio = np.where(forced, own.max(axis=1, keepdims=True), tokens.values.ratio)
    return Ragged(tokens.values._replace(candidates=candidates, ratio=ratio), tokens.lengths)


def offered(name: str, tagged: Tagged, beta: float, cap: int) -> Ragged:
    tokens = tagged.tokens(beta, cap)
    offered = tokens.values.candidates != NO_ACTION
    _log.info(
        "%s: %.2f supertags a word at beta %g; %.2f%% of words reach the limit of %d supertags",
        *(name, offered.sum(axis=1).mean(), beta, 100 * offered[:, -1].mean(), offered.shape[1]),
    )
    return tokens


def planner(
    name: str, settings: Any, lengths: Lengths, draw: Draw, fine: bool = False, fill: bool = False
) -> Planner:
    """Makes the function that plans each epoch's batches.

    Args:
        name: The stage's name, for messages.
        settings: The stage's settings, which have `max_words` and `batch_words`.
        lengths: The width that each sentence needs in a batch.
        draw: Chooses an epoch's sentences.
        fine: Whether to pad less, at the cost of compiling more shapes.
        fill: Whether the network skips padding, so that its batches are filled by real words.
    """
    limit = settings.max_words
    widths = fitted_widths(lengths, limit, fine)
    if not widths.any():
        raise InputError(f"{name}.max_words", f"no usable tree has {limit} words or fewer")
    if left_out := np.sum(widths == 0):
        _log.info("%s: leaving out %d sentences of over %d words", name, left_out, limit)

    def plan(rng: np.random.Generator) -> list[Plan]:
        drawn = draw(rng)
        if fill:
            return fill_batches(lengths, settings.batch_words, drawn[widths[drawn] > 0], rng)
        return plan_batches(widths, settings.batch_words, drawn, rng)

    return plan


def gold_sequences(oracles: dict[int, list[int]], sentences: int) -> Ragged:
    """The gold actions of every sentence, which are none if it has no usable derivation."""
    sequences = [oracles.get(sentence, []) for sentence in range(sentences)]
    actions = np.array([action for sequence in sequences for action in sequence], np.int32)
    return Ragged(actions, [len(sequence) for sequence in sequences])


def pad_actions(actions: Ragged, plan: Plan) -> Any:
    return actions.pad(plan, max_steps(plan.width), NO_STEP)


def greedy_stage(
    design: Design,
    settings: GreedySettings,
    params: PyTree,
    tagged: Tagged,
    supertags: Int[np.ndarray, " words"],
    oracles: dict[int, list[int]],
    evaluate: Evaluate,
) -> Stage:
    tokens = offered("greedy", tagged, settings.beta, settings.candidates)
    tokens = with_gold(tokens, tagged.supertags, supertags)
    actions = gold_sequences(oracles, len(tagged.lengths))
    return Stage(
        name="greedy",
        params=params,
        objective=GreedyLoss(design.parser, settings.bptt),
        plan=planner("greedy", settings, tagged.lengths, lambda _: np.array(list(oracles))),
        batch=lambda plan: GreedyExample(tokens.pad(plan), pad_actions(actions, plan)),
        evaluate=evaluate,
        from_scratch=True,
    )
