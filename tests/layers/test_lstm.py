import jax
import numpy as np

from xccg.layers.lstm import BiLstm


def plain_lstm(params, inputs):
    hidden = cell = np.zeros(len(params["W"]))
    for word in inputs:
        total = word @ params["U"]["kernel"] + params["U"]["bias"] + hidden @ params["W"]
        new, let_in, keep, let_out = np.split(total, 4)
        cell = cell / (1 + np.exp(-keep - 1)) + np.tanh(new) / (1 + np.exp(-let_in))
        hidden = np.tanh(cell) / (1 + np.exp(-let_out))
        yield hidden


def test_sentences_that_share_a_row_are_read_as_a_plain_lstm_reads_each():
    inputs = np.random.default_rng(0).normal(size=(9, 1, 3)).astype(np.float32)
    present = np.array([1, 1, 1, 0, 1, 1, 1, 1, 0], bool)[:, None]
    states, weights = jax.jit(BiLstm(2).init_with_output)(jax.random.key(0), inputs, present)
    weights = jax.device_get(weights["params"])
    for span in (slice(0, 3), slice(4, 8)):
        forward = list(plain_lstm(weights["forward"], inputs[span, 0]))
        backward = list(plain_lstm(weights["backward"], inputs[span, 0][::-1]))[::-1]
        np.testing.assert_allclose(states[span, 0], np.hstack([forward, backward]), atol=1e-5)
    assert not states[~present].any()
