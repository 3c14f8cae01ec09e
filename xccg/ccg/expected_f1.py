"""The expected-F1 stage of both designs, over a frozen encoder or a live one."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.config import ExpectedF1Settings
from xccg.ccg.corpus import Example, oracles
from xccg.ccg.design import Design, Tagged
from xccg.ccg.stages import (
    Evaluate,
    Planner,
    gold_sequences,
    gold_tags,
    offered,
    pad_actions,
    planner,
    with_gold,
)
from xccg.errors import InputError
from xccg.search.losses import LOSSES, GlobalLoss, expected_reward, likelihood, margin, takes_key
from xccg.shift_reduce.links import LinkTables, compile_links, encode_gold
from xccg.shift_reduce.objectives import ExpectedF1Example, ExpectedF1Loss, Imitation, Reference
from xccg.shift_reduce.whole import Search
from xccg.training.batching import Plan, Ragged
from xccg.training.loop import Stage
from xccg.training.optimiser import Objective
from xccg.workspace.plugins import resolve


class LiveEncoder(NamedTuple):
    """An encoder that learns along with the parser, and so reads each batch afresh."""

    plan: Planner
    inputs: Callable[[Plan], Any]
    """Builds what stands in a batch for the parser's tokens."""
    objective: Callable[[ExpectedF1Loss, bool], Objective]
    """Puts the encoder before the parser's loss. The flag forces the gold supertags in."""


def find_loss(settings: ExpectedF1Settings) -> GlobalLoss:
    """A built-in loss or a user's, with its options bound. Only training ever imports one."""
    name, options = settings.loss, settings.options
    if name not in LOSSES and ":" not in name:
        cause = f"must be {', '.join(LOSSES)} or module:function, not {name!r}"
        raise InputError("xf1.loss", cause)
    function = LOSSES.get(name) or resolve(name, "xf1.loss")
    if not callable(function):
        raise InputError("xf1.loss", f"{name} is not a function")
    try:
        inspect.signature(function).bind(
            None, **dict.fromkeys(["key"] * takes_key(function)), **options
        )
    except TypeError as error:
        raise InputError(
            "xf1.options", f"{name} cannot be called with these options: {error}"
        ) from None
    return functools.partial(function, **options) if options else function


def references(
    design: Design, examples: Sequence[Example]
) -> tuple[LinkTables, Callable[[Plan], Reference]]:
    """The tables that count dependencies, and a function that gives a batch's gold ones."""
    gold = [example.gold(design.conventions) for example in examples]
    words = (word for sentence in gold for word in sentence.words)
    links, word_kinds = compile_links(design.inventory, design.conventions, words)
    kinds = Ragged(word_kinds, [len(sentence.words) for sentence in gold])
    listed = [sentence.dependencies for sentence in gold]
    dependencies = Ragged(encode_gold(design.inventory, listed), list(map(len, listed)))

    def reference(plan: Plan) -> Reference:
        most = dependencies.lengths.max(initial=1, where=kinds.lengths <= plan.width)
        return Reference(kinds.pad(plan), dependencies.pad(plan, int(most)))

    return links, reference


def expected_f1_stage(
    design: Design,
    settings: ExpectedF1Settings,
    params: PyTree,
    encoder: Tagged | LiveEncoder,
    examples: Sequence[Example],
    evaluate: Evaluate,
) -> Stage:
    """The stage that trains for a loss over k-best lists.

    Args:
        design: The model's design.
        settings: The keys under `xf1`.
        params: The weights that learn. They are the parser's alone, unless the encoder is live.
        encoder: What a frozen encoder made of the examples, or else a live one.
        examples: The sentences. The paper's loss reads only their gold dependencies.
        evaluate: Scores weights like `params` on dev.
    """
    loss, (links, reference) = find_loss(settings), references(design, examples)
    needs_gold = loss in (likelihood, margin)
    sequences = {} if loss is expected_reward else oracles(design.inventory, examples)[0]
    actions = None if loss is expected_reward else gold_sequences(sequences, len(examples))
    imitation = Imitation(settings.imitation_weight, settings.imitation_sharpness)
    parser_loss = ExpectedF1Loss(
        design.parser,
        links,
        Search(settings.beam, settings.whole, hashes=settings.pool == "forest"),
        scale=settings.scale,
        dropout=settings.dropout,
        loss=loss,
        fragment_weight=settings.fragment_weight,
        whole_weight=settings.whole_weight,
        searcher=params if settings.lists == "fixed" else None,
        pool=settings.pool,
        pool_size=settings.pool_size,
        imitation=imitation if imitation.weight else None,
    )
    forced = settings.force_gold or needs_gold
    if isinstance(encoder, LiveEncoder):
        plan, inputs, objective = (
            encoder.plan,
            encoder.inputs,
            encoder.objective(parser_loss, forced),
        )
    else:
        tokens = offered("xf1", encoder, settings.beta, settings.candidates)
        if forced:
            tokens = with_gold(
                tokens, encoder.supertags, gold_tags(design, "supertagger", examples)
            )
        among = np.array(list(sequences), int) if needs_gold else np.arange(len(examples))
        plan = planner("xf1", settings, encoder.lengths, lambda _: among)
        inputs, objective = tokens.pad, parser_loss

    def batch(plan: Plan) -> ExpectedF1Example:
        followed = pad_actions(actions, plan) if actions else None
        return ExpectedF1Example(inputs(plan), reference(plan), followed)

    return Stage("xf1", params, objective, plan, batch, evaluate)
