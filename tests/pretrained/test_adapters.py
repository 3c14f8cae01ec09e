import jax
import jax.flatten_util
import numpy as np
import pytest
from flax import traverse_util

from tests.pretrained.test_bert import padded
from xccg.pretrained.adapters import ADAPTERS, AdapterShape, fresh_adapters
from xccg.pretrained.adapters import rounded as in_dtype
from xccg.pretrained.bert import Bert
from xccg.pretrained.source import load_pretrained

VECTORS, PRESENT = padded([7, 0, 2, 3])


def read(shape, params, adapters=None, capacity=None):
    variables = {"params": params, ADAPTERS: adapters or {}}
    return Bert(shape, capacity).apply(variables, VECTORS, PRESENT, False)[PRESENT]


@pytest.fixture
def adapted(checkpoint):
    shape, params, _ = load_pretrained(checkpoint)
    fresh, rng = (
        fresh_adapters(jax.random.key(0), params, AdapterShape(2)),
        np.random.default_rng(0),
    )
    return shape, params, jax.tree.map(lambda x: np.float32(rng.normal(0, 0.2, x.shape)), fresh)


def test_fresh_adapters_are_on_the_top_layers_and_change_nothing(checkpoint):
    shape, params, _ = load_pretrained(checkpoint)
    adapters = fresh_adapters(jax.random.key(0), params, AdapterShape(rank=2, layers=1))
    assert {name: set(layer) for name, layer in adapters.items()} == {
        "layer_1": {"qkv", "attention_out", "expand", "contract"}
    }
    np.testing.assert_allclose(read(shape, params, adapters), read(shape, params), atol=1e-5)


@pytest.mark.parametrize("capacity", [12, 14])
def test_adapters_over_packed_pieces_match_summed_matrices_over_padded_ones(adapted, capacity):
    shape, params, adapters = adapted
    flat, summed = traverse_util.flatten_dict(adapters), traverse_util.flatten_dict(params)
    for layer in {path[:-1] for path in flat}:
        summed[*layer, "kernel"] = (
            summed[*layer, "kernel"] + flat[*layer, "A"].T @ flat[*layer, "B"]
        )
    expected = read(shape, traverse_util.unflatten_dict(summed))
    assert np.abs(expected - read(shape, params)).max() > 0.05
    np.testing.assert_allclose(read(shape, params, adapters, capacity), expected, atol=1e-4)


def test_bfloat16_products_give_nearly_the_same_gradient(adapted):
    shape, params, adapters = adapted

    @jax.jit
    def gradient(params):
        found = jax.grad(lambda own: (read(shape, params, own)[:, 0] ** 2).sum())(adapters)
        return jax.flatten_util.ravel_pytree(found)[0]

    exact, rounded = gradient(params), gradient(in_dtype(params, "bfloat16"))
    assert 0 < np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)
