import dataclasses

import jax
import numpy as np
import pytest

from xccg.search.objective import Loss
from xccg.training.optimiser import (
    Schedule,
    differentiate,
    differentiate_in_threads,
    direction,
    rates,
    start,
    update,
)

PLAIN = Schedule(optimiser="sgd", clip=0, average=0, decay=1.0, learning_rate=1.0)


def descend(schedule, zeros, updates):
    """The weights after each update, under a gradient and a rate of one."""
    state, ones, seen = start(schedule, zeros), jax.tree.map(np.ones_like, zeros), []
    for _ in range(updates):
        state, _ = update(schedule, state, ones, Loss(0.0, 1, {}), 1.0)
        seen.append(jax.tree.map(float, state.params))
    return seen


def test_the_rate_rises_linearly_in_warm_up():
    seen = descend(dataclasses.replace(PLAIN, warmup=4), {"w": np.float32(0)}, 5)
    assert np.diff([0, *(-each["w"] for each in seen)]) == pytest.approx([0.25, 0.5, 0.75, 1, 1])


def squared_error(params, batch, key):
    errors = (batch["x"] @ params["w"] - batch["y"]) ** 2
    return Loss(errors, np.ones(len(errors)), {"error": errors**0.5})


@pytest.mark.parametrize("threads", [1, 2, 3, 20])
def test_threads_give_the_gradient_and_the_loss_of_the_whole_batch(threads):
    rng, objective = np.random.default_rng(0), jax.tree_util.Partial(squared_error)
    batch = {"x": rng.random((7, 3), "f"), "y": rng.random(7, "f")}
    arguments = objective, {"w": rng.random(3, "f")}, batch, jax.random.key(0)
    found, expected = differentiate_in_threads(*arguments, threads), differentiate(*arguments)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-4), found, expected)


def test_annealing_reaches_zero_at_the_last_epoch_on_top_of_the_decay():
    schedule = dataclasses.replace(PLAIN, anneal=True, epochs=4, decay=0.5)
    assert rates(schedule, np.float32([0, 1, 2, 4, 5])) == pytest.approx([1, 0.375, 0.125, 0, 0])


def test_pretrained_weights_take_their_own_rate_and_not_that_of_embeddings():
    layer = {"embedding": np.float32(0), "w": np.float32(0)}
    schedule = dataclasses.replace(PLAIN, pretrained_rate=0.5)
    (after,) = descend(schedule, {"pretrained": {"layer": layer}, "not_pretrained": layer}, 1)
    assert after["pretrained"]["layer"] == {"embedding": -0.5, "w": -0.5}
    assert after["not_pretrained"] == {"embedding": -4, "w": -1}


def test_muon_evens_out_a_matrix_s_update_and_leaves_an_embedding_to_adam():
    uneven = np.diag(np.float32([9, 3, 1])) @ np.linalg.qr(np.tri(3, dtype="f"))[0]
    params = {"kernel": np.zeros((3, 3), "f"), "embedding": np.zeros((3, 3), "f")}
    gradient = {"kernel": uneven, "embedding": uneven}
    muon, adam = (
        each.update(gradient, each.init(params), params)[0]
        for each in (direction(Schedule(optimiser=name)) for name in ("muon", "adam"))
    )
    sizes = np.linalg.svd(muon["kernel"], compute_uv=False)
    assert sizes.max() < 2 * sizes.min()
    np.testing.assert_allclose(muon["embedding"], adam["embedding"], atol=1e-4)
