"""The chart search, for a sentence that the beam left with no whole derivation, or too few."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xccg.bounds import RANKED
from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints, allowed, read_roots, span_arrays
from xccg.ccg.design import Design, Hypothesis
from xccg.cpu.engine import fastest, transitions_are_edited
from xccg.grammar.category import Category, matches
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce import chart
from xccg.shift_reduce.alternatives import k_cheapest
from xccg.shift_reduce.batched import is_feasible
from xccg.shift_reduce.contextual import LEAST_RATIO
from xccg.shift_reduce.inventory import Inventory, max_steps, production
from xccg.shift_reduce.rules import Lazy, Schema
from xccg.shift_reduce.tables import NO_ACTION, padded
from xccg.shift_reduce.whole import Spans
from xccg.tagger.tagging import Ranking
from xccg.training.batching import coarse_widths

_WORK_AN_ENTRY = 500
"""The constituents that the chart may build for each entry of an n-best list, beyond the first."""
_WORK_A_SPAN = 5_000
"""Likewise, to learn whether a span's own words can have its category."""
_ROUNDS = (0.1, 2), (0.3, 4), (1, 9), (1, 27)
"""While the list is short, the chart is filled again: with this share of its work, and for so many
times as many derivations as the list should have."""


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


def _pose(
    design: Design,
    ranking: Ranking,
    guide: Hypothesis | None,
    constraints: Constraints,
    roots: Sequence[Category],
    sparing: bool = False,
) -> tuple[Any, Any, chart.Problem]:
    """The chart's rules, their costs and the problem. Given categories need a `Schema`."""
    inventory = design.inventory
    spans = span_arrays(inventory, [constraints.spans], len(constraints.spans))
    problem = chart.Problem(
        tags=np.where(ranking.ratio >= 0, ranking.tags, NO_ACTION),
        costs=-np.log(np.maximum(ranking.ratio, LEAST_RATIO), dtype=float),
        guide=np.array(guide.actions[:-1] if guide else [], np.int32),
        roots=allowed(inventory, roots),
        spans=Spans(*(column[0] for column in spans)),
    )
    if not (given := list(filter(None, constraints.categories))):
        return design.grammar, design.rarity, problem
    schema = Schema(inventory, design.grammar, given, sparing)
    if guide and guide.inventory is not inventory:
        rules = guide.inventory.productions
        known = (inventory.action(rule.parent, rule.children) for rule in rules)
        actions = [schema.add(r) if a is None else a for r, a in zip(rules, known, strict=True)]
        problem = problem._replace(guide=actions)
    return schema, schema.rarity, _with_schema(schema, problem, constraints, roots)


def _hypothesis(design: Design, rules: Any, actions: list[int], score: float) -> Hypothesis | None:
    """What the chart found under these `rules`, unless edited transitions forbid it."""
    inventory = design.inventory
    if isinstance(rules, Schema):
        productions = [rules.productions[action] for action in actions]
        known = (inventory.action(each.parent, each.children) for each in productions)
        if len(actions := [action for action in known if action is not None]) < len(productions):
            inventory, actions = Inventory(productions), list(range(len(productions)))
    elif transitions_are_edited() and not transitions_allow(design, actions):
        return None
    return Hypothesis(inventory, [*actions, inventory.finish], score, True, True)


def _is_hopeless(design: Design, problem: chart.Problem) -> bool:
    """Whether the words of some span have no derivation with its category, even on their own.

    That is far quicker to find out than that the whole sentence has none.
    """
    none = Spans(*(column[:0] for column in problem.spans))
    for start, end, roots in zip(*problem.spans, strict=True):
        words = problem.tags[start:end], problem.costs[start:end]
        own = chart.Problem(*words, problem.guide[:0], roots, none)
        actions, _, gave_up = fastest(chart.cheapest)(
            design.grammar, design.rarity, own, _WORK_A_SPAN
        )
        if not (actions or gave_up):
            return True
    return False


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
    search = functools.partial(_search, design, ranking, first, roots=roots)
    # The model's own rules are the likeliest and the quickest, so the first try adds few or none.
    if not (given := list(filter(None, constraints.categories))):
        return search(constraints)
    if all(design.inventory.shift(category) is not None for category in given):
        return search(constraints._replace(categories=())) or search(constraints)
    return search(constraints, sparing=True) or search(constraints)


def _search(
    design: Design,
    ranking: Ranking,
    first: Hypothesis | None,
    constraints: Constraints,
    roots: Sequence[Category],
    sparing: bool = False,
) -> list[Hypothesis]:
    rules, rarity, problem = _pose(design, ranking, first, constraints, roots, sparing)
    if not isinstance(rules, Schema) and _is_hopeless(design, problem):
        return NoParse(gave_up=False)
    search = chart.cheapest if isinstance(rules, Schema) else fastest(chart.cheapest)
    actions, cost, gave_up = search(rules, rarity, problem, chart.work_limit(len(ranking.tags)))
    if not actions:
        return NoParse(gave_up)
    best = _hypothesis(design, rules, actions, (first.score if first else 0.0) - cost)
    return [best._replace(rivals=first and first.rivals)] if best else NoParse(gave_up=True)


def alternatives(
    design: Design,
    ranking: Ranking,
    first: Hypothesis,
    constraints: Constraints,
    decoding: Decoding,
) -> Iterator[Hypothesis]:
    """Whole derivations near a whole one, over the supertags among which that one was found.

    They come cheapest first, and the score of each is minus its cost.

    Args:
        design: The model's grammar.
        ranking: The supertags of the sentence's words.
        first: The best parse. It comes again among the others, as may any that the beam found.
        constraints: The categories and spans that each derivation must have.
        decoding: Says which roots and supertags are allowed, and how many parses are wanted.
    """
    shifts = map(design.inventory.shift, first.inventory.supertags_of(first.actions))
    is_own = ranking.tags == np.array([NO_ACTION if s is None else s for s in shifts])[:, None]
    limits = (0.0, RANKED) if first.repaired else (decoding.beta, decoding.candidates)
    offered = is_own | ranking.offered(*limits)
    own_ratio = ranking.ratio.min(axis=1, where=is_own, initial=1, keepdims=True)
    ratio = np.minimum(1, ranking.ratio / np.maximum(own_ratio, LEAST_RATIO))
    near = Ranking(ranking.tags, np.where(is_own, 1, np.where(offered, ratio, -1)))
    if first.inventory is design.inventory:  # The ranking then has any given categories.
        constraints = constraints._replace(categories=())
    roots = read_roots(decoding.root, design.inventory)
    rules, rarity, problem = _pose(design, near, first, constraints, roots)
    search, work = fastest(k_cheapest), _WORK_AN_ENTRY * decoding.nbest
    if isinstance(rules, Schema):  # Plain Python does far less in the time.
        search, work = k_cheapest, work // 10
    work += chart.WORK_A_WORD * len(ranking.tags)
    # Derivations that the chart tells apart may have the same dependencies, so there is no knowing
    # how many the caller needs.
    given = set[tuple[int, ...]]()
    for share, times in _ROUNDS:
        listed = search(rules, rarity, problem, int(share * work), wanted := times * decoding.nbest)
        for actions, cost in listed:
            if tuple(actions) not in given and (
                found := _hypothesis(design, rules, actions, -cost)
            ):
                yield found._replace(rivals=first.rivals, repaired=first.repaired)
            given.add(tuple(actions))
        if len(listed) < wanted and share == 1:
            break
