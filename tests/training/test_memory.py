"""Batches that suit the device's memory."""

from types import SimpleNamespace

import jax
import numpy as np
import pytest

from xccg.errors import XccgError
from xccg.training import sharding
from xccg.training.batching import Plan, run_batches


@pytest.mark.parametrize(("gib", "scale"), [(None, 1), (0.5, 1), (12, 8), (60, 32), (500, 64)])
def test_the_scale_follows_the_memory(monkeypatch, gib, scale):
    device = SimpleNamespace(memory_stats=lambda: gib and {"bytes_limit": int(gib * 2**30)})
    monkeypatch.setattr(jax, "local_devices", lambda: [device])
    assert sharding._fitting_scale.__wrapped__() == scale


def test_running_out_names_the_setting_which_is_then_obeyed(monkeypatch):
    def huge(plan):
        return jax.numpy.ones((2**22, 2**22)).block_until_ready()

    with pytest.raises(XccgError, match="out of memory; lower XCCG_BATCH_SCALE"):
        run_batches(huge, [Plan(np.arange(1), 1, 1)])
    monkeypatch.setenv("XCCG_BATCH_SCALE", "3")
    assert sharding.local_scale() == 3
    monkeypatch.setenv("XCCG_BATCH_SCALE", "big")
    with pytest.raises(XccgError, match="XCCG_BATCH_SCALE: must be a whole number"):
        sharding.local_scale()
