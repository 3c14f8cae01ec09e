"""What the joint design hands to the training loop, when the whole model learns."""

import logging
from collections.abc import Callable, Iterable

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.corpus import Example
from xccg.ccg.joint.config import GlobalSettings, JointSettings
from xccg.ccg.joint.design import JointDesign
from xccg.ccg.joint.lessons import Lessons
from xccg.ccg.joint.loss import JointExample, JointLoss, WholeModelLoss
from xccg.ccg.stages import Evaluate, References, global_loss
from xccg.shift_reduce.objectives import ExpectedF1Example
from xccg.training.batching import Indices, Plan, fill_batches, fitted_widths, plan_batches
from xccg.training.loop import Stage

Draw = Callable[[np.random.Generator], Indices]
"""Chooses an epoch's sentences."""
CONTROL = "local"
_log = logging.getLogger(__name__)


def _planner(
    design: JointDesign, settings: JointSettings | GlobalSettings, lessons: Lessons, draw: Draw
) -> Callable[[np.random.Generator], list[Plan]]:
    room = design.room(lessons.spelling)
    widths = fitted_widths(room, settings.max_words, fine=isinstance(settings, JointSettings))
    if left_out := (widths == 0).sum():
        _log.info("Leaving out %d sentences beyond max_words", left_out)

    def plan(rng: np.random.Generator) -> list[Plan]:
        drawn = draw(rng)
        if design.base:
            return fill_batches(room, settings.batch_words, drawn[widths[drawn] > 0], rng)
        return plan_batches(widths, settings.batch_words, drawn, rng)

    return plan


def _local_loss(design: JointDesign, settings: JointSettings) -> JointLoss:
    return JointLoss(design.tagger, design.parser, settings.candidates, settings.pos_weight)


def local_stage(
    design: JointDesign,
    settings: JointSettings,
    params: PyTree,
    lessons: Lessons,
    draw: Draw,
    evaluate: Evaluate,
) -> Stage:
    plan = _planner(design, settings, lessons, draw)
    return Stage("greedy", params, _local_loss(design, settings), plan, lessons.batch, evaluate)


def global_stage(
    design: JointDesign,
    settings: GlobalSettings,
    local: JointSettings,
    params: PyTree,
    lessons: Lessons,
    examples: Iterable[Example],
    draw: Draw,
    evaluate: Evaluate,
) -> Stage:
    references = References(design, (example.gold(design.conventions) for example in examples))
    objective = (
        None if settings.loss == CONTROL else global_loss(design, settings, references, None)
    )
    forced = settings.force_gold or settings.loss in ("likelihood", "margin")
    search = settings.candidates, settings.beta, forced, settings.dropout

    def batch(plan: Plan) -> tuple[JointExample, ExpectedF1Example]:
        own = lessons.batch(plan)
        return own, references.example(
            plan, None, None if settings.loss == "expected_f1" else own.actions
        )

    loss = WholeModelLoss(_local_loss(design, local), settings.local_weight, objective, *search)
    return Stage("xf1", params, loss, _planner(design, settings, lessons, draw), batch, evaluate)
