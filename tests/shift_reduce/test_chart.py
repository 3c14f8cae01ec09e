"""The second step against a plain chart that holds every category of every span."""

import itertools

import numpy as np
import pytest

from tests.shift_reduce.world import sample_world
from xccg.ccg.constraints import Constraints
from xccg.ccg.design import Hypothesis
from xccg.ccg.repair import repair
from xccg.grammar.derivation import is_complete, leaves, postorder
from xccg.shift_reduce import chart
from xccg.shift_reduce.tables import number_categories
from xccg.tagger.tagging import Ranking
from xccg.text.spans import Span


def plain_roots(productions, lexical, span):
    cells = {}
    for start, end in sorted(itertools.combinations(range(len(lexical) + 1), 2), key=np.diff):
        cell = {shift.parent for shift in lexical[start]} if end == start + 1 else set()
        pairs = {
            pair
            for split in range(start + 1, end)
            for pair in itertools.product(cells[start, split], cells[split, end])
        }
        cell |= {rule.parent for rule in productions if rule.children in pairs}
        for _ in range(4):
            cell |= {
                r.parent for r in productions if len(r.children) == 1 and r.children[0] in cell
            }
        crosses = start < span[0] < end < span[1] or span[0] < start < span[1] < end
        cells[start, end] = set() if crosses else cell
    return cells[0, len(lexical)]


def test_it_finds_a_derivation_just_when_there_is_one():
    design, rng, outcomes = sample_world().design, np.random.default_rng(0), []
    productions = design.inventory.productions
    clauses = [c for c in number_categories(design.inventory) if c.text[0] == "S"]
    for _ in range(200):
        words = rng.integers(2, 7)
        ranking = Ranking(rng.choice(12, (words, 3)).astype(np.int32), rng.random((words, 3)))
        lexical = [[productions[tag] for tag in own] for own in ranking.tags]
        start, end = sorted(rng.choice(words + 1, 2, replace=False).tolist())
        roots = plain_roots(productions, lexical, (start, end))
        roots = roots.intersection(clauses)
        found = repair(design, ranking, None, Constraints(spans=[Span(start, end)]), clauses)
        assert bool(found) == bool(roots)
        if found:
            names = list(map(str, range(words)))
            tree = design.inventory.replay(found[0].actions, names, names)
            assert is_complete(tree) and tree.category in roots and len(leaves(tree)) == words
            assert names[start:end] in ([x.word for x in leaves(n)] for n in postorder(tree))
        else:
            assert not found.gave_up
        outcomes.append(bool(found))
    assert 20 < sum(outcomes) < 180


def gold_problems(world):
    for example in world.examples[:50]:
        gold = world.inventory.oracle(example.derivation)
        tags = np.int32([[world.inventory.shift(leaf.category)] for leaf in example.leaves])
        yield example, gold, Ranking(tags, np.ones(tags.shape))


@pytest.mark.parametrize("given", [False, True])
def test_it_keeps_what_the_guide_has_built(given):
    world = sample_world()
    for example, gold, ranking in gold_problems(world):
        guide = Hypothesis(world.inventory, [*gold[:-2], gold[-1]], 0.0, False)
        asked = Constraints([leaf.category for leaf in example.leaves] if given else ())
        [found] = repair(world.design, ranking, guide, asked, [example.derivation.category])
        steps = [found.inventory.productions[action] for action in found.actions[:-1]]
        assert steps == [world.inventory.productions[action] for action in gold[:-1]]


def test_it_says_that_it_gave_up_past_its_limit(monkeypatch):
    monkeypatch.setattr(chart, "WORK", 1)
    monkeypatch.setattr(chart, "WORK_A_WORD", 0)
    *_, ranking = next(gold_problems(sample_world()))
    found = repair(sample_world().design, ranking, None, Constraints(), [])
    assert (found, found.gave_up) == ([], True)
