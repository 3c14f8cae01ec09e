"""The layers that are written as scalar loops."""

import jax
import numpy as np
import pytest
from flax.traverse_util import flatten_dict

from xccg.cpu.layers import ScalarBiLstm, ScalarDense, top_k
from xccg.layers.lstm import BiLstm

rng = np.random.default_rng(0)


def normal(*shape):
    return rng.standard_normal(shape, np.float32)


@pytest.mark.parametrize(("words", "inputs"), [(0, 4), (1, 3), (2, 8), (5, 70)])
def test_dense_layers_side_by_side(words, inputs):
    layers = [{"kernel": normal(inputs, size), "bias": normal(size)} for size in (3, 70)]
    x = normal(words, inputs)
    plain = np.hstack([x @ own["kernel"] + own["bias"] for own in layers])
    np.testing.assert_allclose(
        ScalarDense(flatten_dict(dict(zip("ab", layers, strict=True)), sep="/").pop, "a", "b")(x),
        plain,
        atol=1e-4,
    )


@pytest.mark.parametrize("scale", [0.01, 1, 30])
def test_the_lstm_is_flax_s_and_restarts_at_each_sentence(scale):
    x, network = scale * normal(6, 5), BiLstm(19)
    present = np.array([1, 0, 1, 1, 1, 0, 1, 1], bool)
    padded = np.zeros((8, 1, 5), np.float32)
    padded[present, 0] = x
    plain, params = network.init_with_output(jax.random.key(0), padded, present[:, None])
    begins = np.array([1, 1, 0, 0, 1, 0, 1], bool)
    found = ScalarBiLstm(flatten_dict(jax.device_get(params), sep="/").pop, "params")(x, begins)
    np.testing.assert_allclose(found, plain[present, 0], atol=1e-5)


@pytest.mark.parametrize("k", [1, 4, 40])
def test_the_largest_values_come_in_order_and_ties_by_place(k):
    values = normal(6, 20).round(1)
    best, places = top_k(values, k)
    np.testing.assert_array_equal(places, np.argsort(-values, kind="stable")[:, :k])
    np.testing.assert_array_equal(best, np.take_along_axis(values, places, 1))
