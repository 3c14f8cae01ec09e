"""The second step, for a sentence that the beam left without a whole derivation."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from xccg.ccg.constraints import Constraints, allowed, matches
from xccg.ccg.design import Design, Hypothesis
from xccg.grammar.category import Category
from xccg.shift_reduce import scalar_chart
from xccg.shift_reduce.chart import Guide, cheapest
from xccg.shift_reduce.contextual import LEAST_RATIO
from xccg.shift_reduce.inventory import Inventory, production
from xccg.shift_reduce.rules import Schema
from xccg.shift_reduce.tables import NO_ACTION
from xccg.tagger.tagging import Ranking


def _fits(patterns: Sequence[Category | None], category: Category) -> bool:
    return not any(patterns) or any(pattern and matches(category, pattern) for pattern in patterns)


def repair(
    design: Design,
    ranking: Ranking,
    first: Hypothesis | None,
    wishes: Constraints,
    roots: Sequence[Category],
) -> Hypothesis | None:
    """A whole derivation near the beam's best parse, `first`, if there is any."""
    costs = -np.log(np.maximum(ranking.ratio, LEAST_RATIO))
    guide = first.actions[:-1] if first else []
    if any(wishes.categories) or wishes.spans:
        inventory, actions, cost = _as_wished(design, ranking, costs, guide, wishes, roots)
    else:
        inventory, tags = design.inventory, np.where(ranking.ratio >= 0, ranking.tags, NO_ACTION)
        problem = design.rarity, tags, costs.astype(float), np.array(guide, np.int32)
        actions, cost = scalar_chart.cheapest(
            design.grammar, scalar_chart.Problem(*problem, allowed(inventory, roots))
        )
    score = (first.score if first else 0.0) - cost
    return (
        Hypothesis(inventory, [*actions, inventory.finish], score, True, True) if actions else None
    )


def _as_wished(
    design: Design,
    ranking: Ranking,
    costs: Float[np.ndarray, "words tags"],
    guide: Sequence[int],
    wishes: Constraints,
    roots: Sequence[Category],
) -> tuple[Inventory, list[Any], float]:
    inventory, given = design.inventory, list(filter(None, wishes.categories))
    own = inventory.productions
    lexical = [
        [(cost, own[tag]) for tag, ratio, cost in zip(*row, strict=True) if ratio >= 0]
        for row in zip(ranking.tags.tolist(), ranking.ratio.tolist(), costs.tolist(), strict=True)
    ]
    for word, category in enumerate(wishes.categories):
        if category:
            lexical[word] = [(0.0, production(category, ()))]
    steps, cost = cheapest(
        Schema(design.rules, given) if given else design.rules,
        lexical,
        Guide.of(own[action] for action in guide),
        {(start, end): functools.partial(_fits, [wanted]) for start, end, wanted in wishes.spans},
        functools.partial(_fits, roots),
    )
    actions = [inventory.action(step.parent, step.children) for step in steps]
    if None in actions:
        return Inventory(steps), list(range(len(steps))), cost
    return inventory, actions, cost
