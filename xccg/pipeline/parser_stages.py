"""The parser's two training stages: greedy, then expected F1."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Int, PyTree

from xccg.errors import InputError
from xccg.metrics.dependency_scores import Analysis, analyse, count, scores
from xccg.pipeline.config import ExpectedF1Settings, GreedySettings
from xccg.pipeline.corpus import Example
from xccg.pipeline.decoding import Tagged, search
from xccg.pipeline.model import Decoding, Design
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.links import compile_links, encode_gold
from xccg.shift_reduce.objectives import (
    ExpectedF1Example,
    ExpectedF1Loss,
    GreedyExample,
    GreedyLoss,
    Reference,
)
from xccg.shift_reduce.tables import NO_ACTION
from xccg.training.batching import Lengths, Plan, Ragged, fitted_widths, plan_batches
from xccg.training.loop import Stage

Evaluate = Callable[[PyTree], dict[str, float]]
_log = logging.getLogger(__name__)


def dev_scorer(
    design: Design, tagged: Tagged, gold: Sequence[Analysis], decoding: Decoding
) -> Evaluate:
    def evaluate(params: PyTree) -> dict[str, float]:
        counts = []
        for truth, (best, *_) in zip(gold, search(design, params, tagged, decoding), strict=True):
            derivation = design.inventory.replay(best.actions, truth.words, truth.words)
            counts.append(count(truth, analyse(derivation, design.conventions)))
        figures = scores(counts)
        return {name: figures[name] for name in ("lf", "lp", "lr", "cat", "complete")}

    return evaluate


def force_gold(
    candidates: Int[np.ndarray, "words candidates"], gold: Int[np.ndarray, " words"]
) -> None:
    """Puts each word's gold supertag among its candidates, in the last place if need be."""
    missing = ~(candidates == gold[:, None]).any(axis=1)
    candidates[missing, -1] = gold[missing]


def _candidates(name: str, tagged: Tagged, beta: float, cap: int) -> Ragged:
    tokens = tagged.tokens(beta, cap)
    offered = tokens.values.candidates != NO_ACTION
    _log.info(
        "%s: %.2f supertags a word at beta %g; %.2f%% of words reach the cap of %d",
        *(name, offered.sum(axis=1).mean(), beta, 100 * offered[:, -1].mean(), offered.shape[1]),
    )
    return tokens


def _widths(name: str, lengths: Lengths, among: Sequence[int], limit: int) -> Lengths:
    widths = fitted_widths(lengths, limit)
    if not widths[among].any():
        raise InputError(f"{name}.max_words", f"no usable tree has {limit} words or fewer")
    if left_out := np.sum(widths[among] == 0):
        _log.info("%s: leaving out %d sentences of over %d words", name, left_out, limit)
    return widths


def greedy_stage(
    design: Design,
    settings: GreedySettings,
    params: PyTree,
    tagged: Tagged,
    supertags: Int[np.ndarray, " words"],
    oracles: dict[int, list[int]],
    evaluate: Evaluate,
) -> Stage:
    tokens = _candidates("greedy", tagged, settings.beta, settings.candidates)
    force_gold(tokens.values.candidates, supertags)
    sequences = [oracles.get(sentence, []) for sentence in range(len(tagged.lengths))]
    actions = Ragged(
        np.array([action for sequence in sequences for action in sequence], np.int32),
        [len(sequence) for sequence in sequences],
    )
    widths = _widths("greedy", tagged.lengths, list(oracles), settings.max_words)
    return Stage(
        name="greedy",
        params=params,
        objective=GreedyLoss(design.parser, settings.bptt),
        plan=lambda rng: plan_batches(widths, settings.batch_words, oracles, rng),
        batch=lambda plan: GreedyExample(
            tokens.pad(plan), actions.pad(plan, max_steps(plan.width), NO_STEP)
        ),
        evaluate=evaluate,
    )


def expected_f1_stage(
    design: Design,
    settings: ExpectedF1Settings,
    params: PyTree,
    tagged: Tagged,
    examples: Sequence[Example],
    evaluate: Evaluate,
) -> Stage:
    lengths = tagged.lengths
    tokens = _candidates("xf1", tagged, settings.beta, settings.candidates)
    words = [word for example in examples for word in example.words]
    links, rows = compile_links(
        design.inventory, design.conventions, words, tokens.values.candidates
    )
    entries = Ragged(rows, lengths)
    dependencies = [example.gold(design.conventions).dependencies for example in examples]
    gold = Ragged(encode_gold(design.inventory, dependencies), list(map(len, dependencies)))
    widths = _widths("xf1", lengths, range(len(examples)), settings.max_words)

    def batch(plan: Plan) -> ExpectedF1Example:
        most = gold.lengths.max(initial=1, where=lengths <= plan.width)
        reference = Reference(entries.pad(plan), gold.pad(plan, int(most)))
        return ExpectedF1Example(tokens.pad(plan), reference)

    return Stage(
        name="xf1",
        params=params,
        objective=ExpectedF1Loss(
            design.parser, links, settings.beam, settings.scale, settings.dropout
        ),
        plan=lambda rng: plan_batches(widths, settings.batch_words, rng=rng),
        batch=batch,
        evaluate=evaluate,
    )
