"""The parser's two training stages: greedy, then expected F1."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Int, PyTree

from xccg.ccg.config import Decoding, ExpectedF1Settings, GreedySettings
from xccg.ccg.corpus import Example, oracles
from xccg.ccg.decoding import search
from xccg.ccg.design import Design, Tagged
from xccg.errors import InputError
from xccg.grammar.category import argument_positions
from xccg.grammar.coindexation import Dependency
from xccg.metrics.dependency_scores import Analysis, Counts, analyse, count, percent, scores
from xccg.search.lattice import NO_STEP
from xccg.search.losses import LOSSES, GlobalLoss, expected_reward, likelihood, margin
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
from xccg.shift_reduce.whole import Search
from xccg.tagger.tagging import NO_TAG, Ranking, force_gold
from xccg.training.batching import Lengths, Plan, Ragged, fitted_widths, plan_batches
from xccg.training.loop import Stage
from xccg.training.sharding import summed
from xccg.workspace.plugins import resolve

Evaluate = Callable[[PyTree], dict[str, float]]
_log = logging.getLogger(__name__)


def dev_scorer(
    design: Design, tagged: Tagged, gold: Sequence[Analysis], decoding: Decoding
) -> Evaluate:
    """Takes this process's `own_share` of dev."""

    def evaluate(params: PyTree) -> dict[str, float]:
        counts, found = [], [best for best, *_ in search(design, params, tagged, decoding)]
        for truth, best in zip(gold, found, strict=True):
            derivation = design.inventory.replay(best.actions, truth.words, truth.words)
            counts.append(count(truth, analyse(derivation, design.conventions)))
        *sums, repaired = summed([*np.sum(counts, axis=0), sum(h.repaired for h in found)])
        total = Counts(*sums)
        figures = scores([total]) | {"repaired": percent(repaired, total.sentences)}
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
        "%s: %.2f supertags a word at beta %g; %.2f%% of words reach the cap of %d",
        *(name, offered.sum(axis=1).mean(), beta, 100 * offered[:, -1].mean(), offered.shape[1]),
    )
    return tokens


def usable_widths(name: str, lengths: Lengths, among: Sequence[int], limit: int) -> Lengths:
    widths = fitted_widths(lengths, limit)
    if not widths[among].any():
        raise InputError(f"{name}.max_words", f"no usable tree has {limit} words or fewer")
    if left_out := np.sum(widths[among] == 0):
        _log.info("%s: leaving out %d sentences of over %d words", name, left_out, limit)
    return widths


def gold_sequences(oracles: dict[int, list[int]], sentences: int) -> Ragged:
    """The gold actions of every sentence, which are none if it has no usable derivation."""
    sequences = [oracles.get(sentence, []) for sentence in range(sentences)]
    actions = np.array([action for sequence in sequences for action in sequence], np.int32)
    return Ragged(actions, [len(sequence) for sequence in sequences])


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
    widths = usable_widths("greedy", tagged.lengths, list(oracles), settings.max_words)
    return Stage(
        name="greedy",
        params=params,
        objective=GreedyLoss(design.parser, settings.bptt),
        plan=lambda rng: plan_batches(widths, settings.batch_words, oracles, rng),
        batch=lambda plan: GreedyExample(
            tokens.pad(plan), actions.pad(plan, max_steps(plan.width), NO_STEP)
        ),
        evaluate=evaluate,
        from_scratch=True,
    )


def find_loss(name: str) -> GlobalLoss:
    """A built-in loss, or a user's `module:function`. Only training ever imports one."""
    if name in LOSSES:
        return LOSSES[name]
    if ":" not in name:
        raise InputError(
            "xf1.loss", f"must be {', '.join(LOSSES)} or module:function, not {name!r}"
        )
    function = resolve(name, "xf1.loss")
    if not callable(function):
        raise InputError("xf1.loss", f"{name} is not a function")
    return function


def _under_every_label(
    design: Design, pairs: Iterable[tuple[int, int]], candidates: Int[np.ndarray, "words shifts"]
) -> list[Dependency]:
    """Every labelled dependency that a parse could give for these predicates and arguments."""
    return [
        Dependency(predicate, category, slot, argument)
        for predicate, argument in pairs
        for category in (design.inventory.supertags[c] for c in candidates[predicate] if c >= 0)
        for slot in range(1, len(argument_positions(category)) + 1)
    ]


class References:
    """What scores the parses of some sentences, a batch at a time."""

    def __init__(
        self, design: Design, gold: Iterable[Analysis], unlabelled_among: Ragged | None = None
    ) -> None:
        """An unlabelled reward needs the candidates, whose labels all count as correct."""
        sentences, dependencies = zip(
            *((each.words, each.dependencies) for each in gold), strict=True
        )
        words = (word for sentence in sentences for word in sentence)
        self.links, kinds = compile_links(design.inventory, design.conventions, words)
        self._kinds, wanted = Ragged(kinds, list(map(len, sentences))), list(map(len, dependencies))
        if tokens := unlabelled_among:
            pairs = [sorted({(d.predicate, d.argument) for d in each}) for each in dependencies]
            candidates = np.split(tokens.values.candidates, tokens.starts[1:])
            dependencies = tuple(
                _under_every_label(design, *x) for x in zip(pairs, candidates, strict=True)
            )
            wanted = list(map(len, pairs))
        self._gold = Ragged(
            encode_gold(design.inventory, dependencies), list(map(len, dependencies))
        )
        self._wanted = Ragged(np.array(wanted, np.int32), [1] * len(wanted))

    def example(self, plan: Plan, tokens: Any, actions: Any) -> ExpectedF1Example:
        most = self._gold.lengths.max(initial=1, where=self._kinds.lengths <= plan.width)
        reference = Reference(self._kinds.pad(plan), self._gold.pad(plan, int(most)))
        return ExpectedF1Example(tokens, reference, self._wanted.pad(plan, 1)[:, 0], actions)


def global_loss(
    design: Design, settings: ExpectedF1Settings, references: References, params: PyTree
) -> ExpectedF1Loss:
    return ExpectedF1Loss(
        design.parser,
        references.links,
        Search(settings.beam, settings.whole),
        scale=settings.scale,
        dropout=settings.dropout,
        loss=find_loss(settings.loss),
        recall_weight=settings.recall_weight,
        fragment_weight=settings.fragment_weight,
        whole_weight=settings.whole_weight,
        early=settings.violation == "early",
        searcher=params if settings.lists == "fixed" else None,
    )


def expected_f1_stage(
    design: Design,
    settings: ExpectedF1Settings,
    params: PyTree,
    tagged: Tagged,
    examples: Sequence[Example],
    evaluate: Evaluate,
) -> Stage:
    """The global stage of the parser alone. The paper's loss reads only gold dependencies."""
    loss, tokens = (
        find_loss(settings.loss),
        offered("xf1", tagged, settings.beta, settings.candidates),
    )
    among, actions = list(range(len(examples))), None
    if loss is not expected_reward:
        sequences, _ = oracles(design.inventory, examples)
        actions = gold_sequences(sequences, len(examples))
        among = list(sequences) if loss in (likelihood, margin) else among
    if settings.force_gold or loss in (likelihood, margin):
        tokens = with_gold(tokens, tagged.supertags, gold_tags(design, "supertagger", examples))
    gold = (example.gold(design.conventions) for example in examples)
    references = References(design, gold, None if settings.reward == "labelled" else tokens)
    widths = usable_widths("xf1", tagged.lengths, among, settings.max_words)

    def batch(plan: Plan) -> ExpectedF1Example:
        followed = actions and actions.pad(plan, max_steps(plan.width), NO_STEP)
        return references.example(plan, tokens.pad(plan), followed)

    return Stage(
        name="xf1",
        params=params,
        objective=global_loss(design, settings, references, params),
        plan=lambda rng: plan_batches(widths, settings.batch_words, among, rng),
        batch=batch,
        evaluate=evaluate,
    )
