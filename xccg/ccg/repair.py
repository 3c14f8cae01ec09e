"""The second step, for a sentence that the beam left without a whole derivation."""

from collections.abc import Sequence

import numpy as np

from xccg.ccg.constraints import Constraints, allowed, matches, span_arrays
from xccg.ccg.design import Design, Hypothesis
from xccg.cpu.engine import fastest_chart, transitions_are_edited
from xccg.grammar.category import Category
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce import chart
from xccg.shift_reduce.batched import is_feasible
from xccg.shift_reduce.contextual import LEAST_RATIO
from xccg.shift_reduce.inventory import Inventory, max_steps, production
from xccg.shift_reduce.rules import Lazy, Schema
from xccg.shift_reduce.tables import NO_ACTION, padded
from xccg.shift_reduce.whole import Spans
from xccg.tagger.tagging import Ranking
from xccg.training.batching import coarse_widths


class NoParse(list[Hypothesis]):
    """An empty list of parses, which knows whether the search `gave_up` before it was through."""

    def __init__(self, gave_up: bool) -> None:
        self.gave_up = gave_up


def _fits(patterns: Sequence[Category | None], category: Category) -> bool:
    return not any(patterns) or any(pattern and matches(category, pattern) for pattern in patterns)


def _with_schema(
    schema: Schema, problem: chart.Problem, constraints: Constraints, roots: Sequence[Category]
) -> chart.Problem:
    """The problem with the given categories for their words, and tables that know new ones."""
    tags, costs = problem.tags.tolist(), problem.costs.tolist()
    for word, category in enumerate(constraints.categories):
        if category:
            tags[word], costs[word] = [schema.add(production(category, ()))], [0.0]
    wanted = [span.category for span in constraints.spans]
    fitting = Lazy(lambda key: _fits([wanted[key[0]]], schema.categories[key[1]]))
    is_root = Lazy(lambda category: _fits(roots, schema.categories[category]))
    spans = problem.spans._replace(categories=fitting)
    return chart.Problem(tags, costs, problem.guide, is_root, spans)


def transitions_allow(design: Design, actions: Sequence[int]) -> bool:
    """Whether the shift-reduce parser could take these `actions` of the design's, and finish."""
    inventory = design.inventory
    shifts = [action for action in actions if action < len(inventory.supertags)]
    width = int(coarse_widths(np.array([len(shifts)]))[0])
    [steps] = padded([[*actions, inventory.finish]], NO_STEP, max_steps(width))
    [words] = padded([shifts], NO_ACTION, width)
    return bool(is_feasible(design.tables, words, len(shifts), steps))


def repair(
    design: Design,
    ranking: Ranking,
    first: Hypothesis | None,
    constraints: Constraints,
    roots: Sequence[Category],
) -> list[Hypothesis]:
    """A list of one whole derivation, or else `NoParse`.

    Args:
        design: The model's grammar.
        ranking: The supertags of the sentence's words.
        first: The beam's best parse, near which the search looks.
        constraints: The categories and spans that the derivation must have.
        roots: The categories that the sentence may have, or none for any.
    """
    inventory, work = design.inventory, chart.work_limit(len(ranking.tags))
    spans = span_arrays(inventory, [constraints.spans], len(constraints.spans))
    problem = chart.Problem(
        tags=np.where(ranking.ratio >= 0, ranking.tags, NO_ACTION),
        costs=-np.log(np.maximum(ranking.ratio, LEAST_RATIO), dtype=float),
        guide=np.array(first.actions[:-1] if first else [], np.int32),
        roots=allowed(inventory, roots),
        spans=Spans(*(column[0] for column in spans)),
    )
    if given := list(filter(None, constraints.categories)):
        schema = Schema(inventory, design.grammar, given)
        problem = _with_schema(schema, problem, constraints, roots)
        actions, cost, gave_up = chart.cheapest(schema, schema.rarity, problem, work)
        inventory = Inventory(schema.productions[action] for action in actions)
        actions = list(range(inventory.finish))
    else:
        actions, cost, gave_up = fastest_chart()(design.grammar, design.rarity, problem, work)
        if actions and transitions_are_edited() and not transitions_allow(design, actions):
            return NoParse(gave_up=True)
    if not actions:
        return NoParse(gave_up)
    score = (first.score if first else 0.0) - cost
    return [Hypothesis(inventory, [*actions, inventory.finish], score, True, True)]
