"""Under `JAX_ENABLE_X64`, all is as it is without."""

import os
import subprocess

import jax
import pytest

from tests.commands import XCCG, training
from xccg.ccg.model import load_model
from xccg.training import history

WIDE = {"JAX_ENABLE_X64": "1"}


@pytest.mark.parametrize("model", ["ccg", "cvg"])
def test_parsing(command, model):
    arguments, text = ["parse", f"--model={model}"], "Owls hunt mice at night."
    wide = subprocess.check_output(
        [*XCCG, *arguments], input=text, text=True, env=os.environ | WIDE
    )
    assert wide.splitlines()[-1] == command(*arguments, stdin=text)[1].splitlines()[-1]


def test_training(workdir, tmp_path):
    subprocess.run([*XCCG, "train", *training(tmp_path)], env=os.environ | WIDE, check=True)
    for stage, tolerance in ("greedy", 0.01), ("xf1", 0.1):  # A near tie may reorder a list.
        wide, narrow = (
            history.read(root / "checkpoints" / stage)[-1] for root in (tmp_path, workdir)
        )
        assert wide["train"]["loss"] == pytest.approx(narrow["train"]["loss"], rel=tolerance)
    assert {str(x.dtype) for x in jax.tree.leaves(load_model(tmp_path).params)} == {"float32"}
