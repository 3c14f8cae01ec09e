import jax
import numpy as np
import pytest

from xccg.tagger.network import Tagger, TaggerShape
from xccg.tagger.tagging import NO_TAG, TaggedWords, TaggerLoss, rank_tags
from xccg.text.vocabulary import UNKNOWN, Words
from xccg.training.batching import Plan, Ragged

RNG = np.random.default_rng(0)
LENGTHS = [5, 1, 8]
WORDS = Words(*RNG.integers(1, 5, (3, 14), np.int32), RNG.normal(size=(14, 3)).astype(np.float32))
PLAN = Plan(np.arange(3), 4, 10)


def build(bidirectional=True):
    shape = TaggerShape(hidden_size=4, activation="tanh", dropout=0, bidirectional=bidirectional)
    tagger = Tagger(shape, words=5, suffixes=5, tags=6)
    shapes = jax.eval_shape(tagger.init, jax.random.key(0), WORDS)
    return tagger, jax.tree.map(lambda s: RNG.normal(size=s.shape).astype(np.float32) / 3, shapes)


def plain_probabilities(params, start, length):
    p = params["params"]

    def embed(i):
        inside = 0 <= i < length
        word, suffix, case, vector = (field[start + i * inside] * inside for field in WORDS)
        learnt = p["word"]["embedding"][word] * (word != UNKNOWN)
        return [
            vector + learnt,
            p["suffix"]["embedding"][suffix],
            p["capitalisation"]["embedding"][case],
        ]

    states = [[] for _ in range(length)]
    for direction, order in (("forward", range(length)), ("backward", range(length)[::-1])):
        hidden = np.zeros(4)
        for i in order if f"W_{direction}" in p else ():
            x = np.concatenate([part for j in range(i - 3, i + 4) for part in embed(j)])
            u, w = p[f"U_{direction}"], p[f"W_{direction}"]
            hidden = np.tanh(x @ u["kernel"] + u["bias"] + hidden @ w)
            states[i].extend(hidden)
    scores = np.exp(np.array(states) @ p["V"]["kernel"] + p["V"]["bias"])
    return scores / scores.sum(axis=1, keepdims=True)


def plain(params):
    return np.concatenate([plain_probabilities(params, *span) for span in ((0, 5), (5, 1), (6, 8))])


@pytest.mark.parametrize("bidirectional", [True, False])
def test_a_padded_batch_is_tagged_as_each_sentence_alone(bidirectional):
    tagger, params = build(bidirectional)
    words = Ragged(WORDS, LENGTHS)
    ranking = words.map(lambda plan: rank_tags(tagger, params, words.pad(plan), 6), [PLAN])
    expected = plain(params)
    assert ("W_backward" in params["params"]) == bidirectional
    np.testing.assert_array_equal(ranking.tags, np.argsort(-expected))
    within = np.sum(expected >= 0.5 * expected.max(axis=1, keepdims=True), axis=1)
    np.testing.assert_array_equal(ranking.within(0.5).sum(axis=1), within)
    assert 1 < within.mean() < 6


def test_the_loss_leaves_out_padding_and_rare_tags():
    tagger, params = build()
    tags = np.array([NO_TAG, *RNG.integers(0, 6, 13)], np.int32)
    batch = Ragged(TaggedWords(WORDS, tags), LENGTHS).pad(PLAN)
    loss = jax.jit(TaggerLoss.__call__)(TaggerLoss(tagger), params, batch, jax.random.key(0))
    assert loss.decisions.tolist() == [4, 1, 8, 0]
    expected = -np.log(plain(params)[np.arange(1, 14), tags[1:]]).sum()
    assert loss.total.sum() == pytest.approx(expected, rel=1e-4)
