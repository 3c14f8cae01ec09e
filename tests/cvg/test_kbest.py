import functools
import math
from collections import Counter

import numpy as np
import pytest

from tests.cvg import toy
from xccg.constituency.treebank import words_of
from xccg.cvg.binarisation import NO_CHILD, PHRASE, TAG, Annotation, Node
from xccg.cvg.forest import unbinarise
from xccg.cvg.kbest import Size
from xccg.cvg.pcfg import Derivation, Guidance, span_classes
from xccg.metrics.brackets import bracketing


def enumerate_trees(pcfg, words, bonus=None):
    """The best score of each set of brackets, from every derivation, with no pruning or ranking."""
    symbols, totals, classes = pcfg.counts.symbols, Counter(), span_classes(pcfg.labels)
    for (parent, _, _), times in pcfg.counts.rules.items():
        totals[parent] += times

    @functools.cache
    def derive(state, start, end):
        label = symbols[state].label
        if label.kind == TAG:
            leaf = Node(symbols[state], NO_CHILD, NO_CHILD, start, end)
            return [((), pcfg.log_probability(Derivation(words, [leaf])))] * (end - start == 1)
        own = ((label.name, start, end),) if label.kind == PHRASE and label.name != "TOP" else ()
        extra = 0 if bonus is None else bonus[start, end - 1, classes[pcfg.label_ids[label]]]
        found = []
        for (parent, left, right), times in pcfg.counts.rules.items():
            if parent != state:
                continue
            rule = math.log(times / totals[parent]) + extra
            if right == NO_CHILD:
                found += [(own + b, rule + s) for b, s in derive(left, start, end)]
                continue
            found += [
                (own + a + b, rule + s + t)
                for split in range(start + 1, end)
                for a, s in derive(left, start, split)
                for b, t in derive(right, split, end)
            ]
        return found

    best = {}
    for brackets, score in derive(len(symbols) - 1, 0, len(words)):
        key = tuple(sorted(brackets))
        best[key] = max(best.get(key, -math.inf), score)
    return best


def listed(pcfg, words, k, guidance=None):
    forest = pcfg.parse(words, k, guidance)
    trees = unbinarise(forest, pcfg.labels, words)
    return [tuple(sorted(bracketing(tree).brackets)) for tree in trees], forest.scores


def check(expected, keys, scores, k):
    assert len(set(keys)) == len(keys) == min(k, len(expected))
    assert scores == pytest.approx(sorted(expected.values(), reverse=True)[:k], abs=1e-4)
    assert scores == pytest.approx([expected[key] for key in keys], abs=1e-4)


@pytest.mark.parametrize(("annotation", "trees"), [(toy.BARE, 25), (Annotation(), 100)])
@pytest.mark.parametrize("seed", range(4))
def test_k_best_lists_equal_brute_force(seed, annotation, trees):
    pcfg = toy.grammar(toy.random_trees(trees, seed), annotation)
    for words in ("x", "xy", "yxx", "xyyx"):
        expected = enumerate_trees(pcfg, list(words))
        for k in (1, 7, 200, 100_000):
            check(expected, *listed(pcfg, list(words), k), k)
    assert len(expected) > 20


def guidance(pcfg, words, seed=0):
    rng, spans = np.random.default_rng(seed), (len(words), len(words))
    bonus = rng.normal(size=(*spans, span_classes(pcfg.labels).max() + 1)).astype(np.float32)
    return Guidance(np.zeros((len(words), 2), np.float32), bonus, np.ones(spans, bool))


def test_guided_lists_equal_brute_force():
    pcfg, words = toy.grammar(toy.random_trees(25, 0), toy.BARE), list("xyyx")
    guide = guidance(pcfg, words)
    check(enumerate_trees(pcfg, words, guide.spans), *listed(pcfg, words, 50, guide), 50)


@pytest.mark.parametrize("least", [1, 3, 30])
@pytest.mark.parametrize("gap", [0.1, 1.0, 2.5])
def test_a_list_ends_with_the_first_tree_past_the_gap(least, gap):
    pcfg, words = toy.grammar(toy.random_trees(25, 0), toy.BARE), list("xyyx")
    keys, scores = listed(pcfg, words, 200)
    size = max(least, np.count_nonzero(scores >= scores[0] - gap) + 1)
    assert size < len(keys)
    assert listed(pcfg, words, Size(200, least, gap))[0] == keys[:size]


def test_no_tree_uses_a_closed_span():
    pcfg, words = toy.grammar(toy.random_trees(25, 0), toy.BARE), list("xyyx")
    guide = guidance(pcfg, words)

    def spans():
        return {bracket[1:] for key in listed(pcfg, words, 1000, guide)[0] for bracket in key}

    assert (1, 3) in spans()
    guide.is_open[1, 2] = False
    assert (1, 3) not in spans()


def test_the_beam_widens_with_the_spread_of_the_guidance():
    trees, words = toy.meals(20), words_of(toy.meals(1)[0])
    narrow, wide = (toy.grammar(trees, beam=beam) for beam in (1.5, 50))
    guide = guidance(narrow, words)
    guide = guide._replace(tags=np.zeros((len(words), len(narrow.tag_ids)), np.float32))
    keys, _ = listed(wide, words, 1000, guide)
    assert listed(narrow, words, 1000, guide._replace(spread=100))[0] == keys
    assert len(listed(narrow, words, 1000, guide)[0]) < len(keys)


def test_a_short_sentence_gets_its_tree_however_much_the_guide_dislikes_it():
    trees = toy.meals(20)
    for words in map(words_of, trees):
        pcfg = toy.grammar(trees, beam=1e-3)
        guide = guidance(pcfg, words)
        tags = np.zeros((len(words), len(pcfg.tag_ids)), np.float32)
        forest = pcfg.parse(words, 1, guide._replace(tags=tags, spans=50 * guide.spans))
        assert not pcfg.is_fallback(forest)


def test_a_beam_gives_fewer_trees_and_never_overrates_one():
    trees, words = toy.random_trees(25, 0), list("xyyx")
    expected = enumerate_trees(toy.grammar(trees, toy.BARE), words)
    keys, scores = listed(toy.grammar(trees, toy.BARE, beam=2), words, 100_000)
    assert 0 < len(set(keys)) == len(keys) < len(expected)
    assert all(score <= expected[key] + 1e-4 for key, score in zip(keys, scores, strict=True))


def test_each_subtree_is_stored_once():
    nodes = toy.grammar(toy.random_trees(25, 0)).parse(list("xyyxx"), 200).nodes
    assert len(set(nodes.tolist())) == len(nodes)
