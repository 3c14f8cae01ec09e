"""The second step against a plain chart that holds every category of every span."""

import itertools

import numpy as np

from tests.shift_reduce.world import sample_world
from xccg.grammar.derivation import is_complete, leaves
from xccg.shift_reduce import chart
from xccg.shift_reduce.chart import Guide, cheapest
from xccg.shift_reduce.inventory import Inventory

UNGUIDED = Guide.of([])


def plain_roots(productions, lexical, span):
    cells = {}
    for start, end in sorted(itertools.combinations(range(len(lexical) + 1), 2), key=np.diff):
        cell = {shift.parent for _, shift in lexical[start]} if end == start + 1 else set()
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


def derivation(steps):
    words = ["word"] * len(steps)
    return Inventory(steps).replay(range(len(steps)), words, words)


def test_it_finds_a_derivation_just_when_there_is_one():
    design, rng, outcomes = sample_world().design, np.random.default_rng(0), []
    productions = design.inventory.productions
    for _ in range(200):
        words = rng.integers(2, 7)
        lexical = [
            [(rng.random(), productions[i]) for i in rng.choice(12, 3)] for _ in range(words)
        ]
        span = tuple(sorted(rng.choice(words + 1, 2, replace=False).tolist()))
        roots = {c for c in plain_roots(productions, lexical, span) if c.text[0] == "S"}
        demands = {span: lambda _: True}
        steps, _ = cheapest(design.rules, lexical, UNGUIDED, demands, lambda c: c.text[0] == "S")
        assert bool(steps) == bool(roots)
        if steps:
            tree = derivation(steps)
            assert is_complete(tree) and tree.category in roots and len(leaves(tree)) == words
            assert span in Guide.of(steps).nodes
        outcomes.append(bool(steps))
    assert 20 < sum(outcomes) < 180


def gold_steps(world):
    for example in world.examples[:50]:
        yield [
            world.inventory.productions[a] for a in world.inventory.oracle(example.derivation)[:-1]
        ]


def test_it_keeps_what_the_guide_has_built():
    world = sample_world()
    for gold in gold_steps(world):
        lexical = [[(0.0, step)] for step in gold if not step.children]
        is_root = gold[-1].parent.__eq__
        assert cheapest(world.design.rules, lexical, Guide.of(gold[:-1]), {}, is_root)[0] == gold


def test_it_gives_up_past_its_limit(monkeypatch):
    monkeypatch.setattr(chart, "WORK", 1)
    monkeypatch.setattr(chart, "WORK_A_WORD", 0)
    world = sample_world()
    lexical = [[(0.0, step)] for step in next(gold_steps(world)) if not step.children]
    assert cheapest(world.design.rules, lexical, UNGUIDED, {}, lambda _: True)[0] == []
