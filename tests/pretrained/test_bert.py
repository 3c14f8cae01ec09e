import math

import flax.linen as nn
import jax
import numpy as np
import pytest

from xccg.layers.basic import dropout
from xccg.pretrained.bert import Bert
from xccg.pretrained.source import load_pretrained


def plain_bert(tensors, vectors):
    """One unpadded sentence, a head at a time, straight from the checkpoint's tensors."""

    def dense(name, x):
        return x @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-3)
        return x * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    x = vectors.astype(float) + tensors["embeddings.position_embeddings.weight"][: len(vectors)]
    x = norm("embeddings", x + tensors["embeddings.token_type_embeddings.weight"][0])
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        parts = (dense(f"{layer}.attention.self.{part}", x) for part in ("query", "key", "value"))
        heads = []
        for query, key, value in zip(*(np.hsplit(part, 3) for part in parts), strict=True):
            weights = np.exp(query @ key.T / math.sqrt(key.shape[1]))
            heads.append(weights / weights.sum(1, keepdims=True) @ value)
        update = dense(f"{layer}.attention.output.dense", np.hstack(heads))
        x = norm(f"{layer}.attention.output", x + update)
        inner = dense(f"{layer}.intermediate.dense", x)
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", inner))
    return x


def padded(lengths):
    vectors = np.random.default_rng(1).normal(size=(len(lengths), max(lengths), 12))
    return vectors.astype(np.float32), np.arange(max(lengths)) < np.array(lengths)[:, None]


def encode(shape, params, vectors, present):
    apply = jax.jit(Bert(shape).apply, static_argnums=3)
    return np.asarray(apply({"params": params}, vectors, present, False))


def test_a_padded_batch_matches_the_plain_twin(checkpoint, tensors):
    shape, params, _ = load_pretrained(checkpoint)
    vectors, present = padded([7, 1, 4])
    states = encode(shape, params, vectors, present)
    for row, mask in enumerate(present):
        expected = plain_bert(tensors, vectors[row, mask])
        np.testing.assert_allclose(states[row, mask], expected, atol=2e-5)


def test_long_rows_are_read_in_windows_whatever_their_padding(checkpoint, tensors):
    shape, params, _ = load_pretrained(checkpoint)
    # For each piece of each row, where its window of eight starts.
    rows = [[0] * 6 + [4] * 4 + [8] * 5, [0] * 6 + [4] * 6, [0] * 6 + [4] * 3, [0] * 8, [0] * 2, []]
    vectors, present = padded([len(starts) for starts in rows])
    states = encode(shape, params, vectors, present)
    assert np.isfinite(states).all()
    for row, starts in enumerate(rows):
        for piece, start in enumerate(starts):
            expected = plain_bert(tensors, vectors[row, : len(starts)][start : start + 8])
            np.testing.assert_allclose(states[row, piece], expected[piece - start], atol=2e-5)


def test_a_long_row_needs_room_for_the_layers_of_only_one_window(checkpoint):
    shape, params, _ = load_pretrained(checkpoint)
    apply = jax.jit(Bert(shape).apply, static_argnums=3)
    vectors, present = padded([4096])
    program = apply.lower({"params": params}, vectors, present, False).compile()
    assert program.memory_analysis().temp_size_in_bytes < 8 * vectors.nbytes


@pytest.mark.parametrize("pieces", [5, 13])
def test_training_is_random_and_finite_with_a_row_of_padding(checkpoint, pieces):
    shape, params, _ = load_pretrained(checkpoint)
    vectors, present = padded([pieces, 0])

    @jax.jit
    @jax.value_and_grad
    def step(params, key):
        states = Bert(shape).apply({"params": params}, vectors, present, True, rngs=key)
        return (states**2).sum()

    first, again, other = (step(params, jax.random.key(seed)) for seed in (0, 0, 1))
    assert first[0] == again[0] != other[0]
    assert all(np.isfinite(leaf).all() and np.any(leaf) for leaf in jax.tree.leaves(first))


def test_dropout_keeps_the_mean_and_draws_independently():
    class Twice(nn.Module):
        def __call__(self, x):
            return dropout(self, x, 0.25), dropout(self, x, 0.25)

    apply = jax.jit(Twice().apply)
    first, second = map(np.asarray, apply({}, np.ones((256, 384)), rngs=jax.random.key(0)))
    assert np.unique(first) == pytest.approx([0, 4 / 3])
    assert first.mean() == pytest.approx(1, abs=0.01)
    for other in (second, np.roll(first, 1, 0), np.roll(first, 1, 1)):
        assert (first * other).mean() == pytest.approx(1, abs=0.02)
