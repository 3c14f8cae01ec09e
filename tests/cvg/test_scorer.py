import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.cvg import toy
from xccg.cvg.batch import FALLBACK, frequent_pairs, matrix_table, schedule
from xccg.cvg.binarisation import NO_CHILD
from xccg.cvg.forest import select
from xccg.cvg.recursion import recurse
from xccg.cvg.scorer import Scorer, ScorerShape

SIZE = 3


@pytest.fixture(scope="module")
def setting():
    trees = toy.random_trees(25, 0)
    pcfg = toy.grammar(trees)
    pairs = frequent_pairs([pcfg.forest_of(toy.derivation(tree)) for tree in trees], 3)
    forests = [pcfg.parse(list(words), k) for words, k in (("xyyxx", 200), ("y", 2), ("yxy", 9))]
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.5, (1 + len(pairs), 2 * SIZE + 2, SIZE))
    words = rng.normal(size=(9, SIZE))
    return forests, matrix_table(pairs, len(pcfg.labels)), weights, words


def plain_scores(forests, table, weights, words):
    """One node at a time, from the top, with nothing shared or padded."""

    def visit(nodes, index, first):
        left, right, _, start, _ = nodes[index]
        if left == NO_CHILD:
            return words[first + start], 0.0
        b, b_score = visit(nodes, left, first)
        c, c_score = (np.zeros(SIZE), 0.0) if right == NO_CHILD else visit(nodes, right, first)
        own = weights[table[nodes[left][2], -1 if right == NO_CHILD else nodes[right][2]]]
        p = np.tanh(np.concatenate([b, c]) @ own[:-2] + own[-2])
        return p, own[-1] @ p + b_score + c_score

    scores, first = [], 0
    for forest in forests:
        nodes = forest.nodes.tolist()
        scores += [visit(nodes, root, first)[1] for root in forest.roots]
        first += nodes[-1][4]
    return np.array(scores)


def batched_scores(forests, table, weights, words, min_steps=32):
    steps, slots = schedule(forests, table, len(words), min_steps)
    roots = np.concatenate([s[forest.roots] for s, forest in zip(slots, forests, strict=True)])
    return recurse(jnp.asarray(weights), jnp.asarray(words), jax.device_put(steps))[roots, -1]


def test_batched_scores_equal_plain_recursion(setting):
    np.testing.assert_allclose(batched_scores(*setting), plain_scores(*setting), atol=1e-4)


def gradients(forests, table, weights, words, mixture, **padding):
    scores = functools.partial(batched_scores, forests, table, **padding)
    return jax.jit(jax.grad(lambda *both: scores(*both) @ mixture, (0, 1)))(weights, words)


def test_gradients_equal_those_of_plain_recursion(setting):
    forests, table, weights, words = setting
    forests = [select(forest, slice(12)) for forest in forests]
    mixture = np.random.default_rng(1).normal(size=sum(len(forest.roots) for forest in forests))
    found = gradients(forests, table, weights, words, mixture)
    # A step along the imaginary axis differentiates the plain version exactly.
    for which, gradient in enumerate(found):
        expected = np.zeros(gradient.shape)
        for index in np.ndindex(gradient.shape):
            both = [weights.astype(complex), words.astype(complex)]
            both[which][index] += 1e-20j
            expected[index] = (plain_scores(forests, table, *both) @ mixture).imag * 1e20
        assert np.abs(expected).max() > 0.1
        np.testing.assert_allclose(gradient, expected, atol=1e-4)


def test_padding_changes_nothing(setting):
    forests, table, weights, words = setting
    padded = np.vstack([words, np.full((7, SIZE), 100.0)])
    scores = batched_scores(forests, table, weights, padded, min_steps=256)
    np.testing.assert_allclose(scores, batched_scores(*setting), atol=1e-6)
    mixture = np.linspace(-1, 1, len(scores))
    tight = gradients(*setting, mixture)
    loose = gradients(forests, table, weights, padded, mixture, min_steps=256)
    np.testing.assert_allclose(loose[0], tight[0], atol=1e-5)
    np.testing.assert_allclose(loose[1], np.pad(tight[1], ((0, 7), (0, 0))), atol=1e-5)


def test_neighbours_in_a_batch_do_not_affect_each_other(setting):
    forests, table, weights, words = setting
    alone = batched_scores(forests[2:], table, weights, words[6:])
    np.testing.assert_allclose(alone, batched_scores(*setting)[-len(alone) :], atol=1e-6)


def test_a_shared_subtree_is_computed_once(setting):
    forests, table, _, _ = setting
    steps, _ = schedule(forests, table, 9, 1)
    phrases = sum((forest.nodes["left"] != NO_CHILD).sum() for forest in forests)
    assert np.count_nonzero(steps.left) == phrases < 5 * len(forests[0].roots)


def test_pairs_without_a_matrix_share_the_fallback():
    table = matrix_table([(0, 1), (1, NO_CHILD)], labels=2)
    assert table.tolist() == [[FALLBACK, 1, FALLBACK], [FALLBACK, FALLBACK, 2]]


@pytest.mark.parametrize(
    ("name", "row", "moved"),
    [("left", 0, [FALLBACK]), ("left", 1, [1, 2]), ("right", 1, [2]), ("right", 2, [1, 3])],
)
def test_a_factored_offset_moves_the_matrices_that_have_its_label(name, row, moved):
    labels = (4, 7), (4, NO_CHILD), (5, 7)
    scorer = Scorer(ScorerShape(size=SIZE, factored=True), 2, 2, 4, labels)
    params = scorer.init(jax.random.key(0), method="weights")
    before = scorer.apply(params, method="weights")
    params["params"][name] = params["params"][name].at[row].set(1)
    change = scorer.apply(params, method="weights") - before
    assert np.flatnonzero(change.any(axis=(1, 2))).tolist() == moved
