"""Prints the operations between devices in compiled programs.

JAX_NUM_CPU_DEVICES=4 python -m tests.training.programs
"""

import json
import re
import tempfile
from pathlib import Path

import jax
import numpy as np

from tests.commands import ROOT
from tests.training.worker import reranking_task
from xccg.ccg.joint.train import Training
from xccg.experiments.training import configure
from xccg.tagger.shared import read_words
from xccg.training.batching import Plan
from xccg.training.optimiser import differentiate
from xccg.training.sharding import distribute, everywhere, replicate, shard_locally
from xccg.treebank.corpora import SAMPLE


def collectives(lowered):
    pattern = r' (all-gather|all-reduce|all-to-all|collective-permute)\(.*?op_name="([^"]*)"'
    return re.findall(pattern, lowered.compile().as_text())


if __name__ == "__main__":
    config = configure(ROOT / "tests/ccg/joint/tiny.toml", ["parser.bracket_size=4"])
    run = Training(config, SAMPLE / "dev.auto", SAMPLE / "dev.auto")
    (data, _), params, design = run.data(None, 1, 1), run.model.params, run.design
    plan = Plan(np.flatnonzero(data.words.lengths <= 8)[:8], 8, 8)
    stage = run.whole_model_stage(None)
    step = *replicate((stage.objective, params)), distribute(stage.batch(plan)), jax.random.key(0)
    words = everywhere(params["tagger"]), shard_locally(data.spelling.pad(plan))
    with tempfile.TemporaryDirectory() as folder:
        task = reranking_task(Path(folder))
    lists = *replicate((task.objective, task.params)), distribute(task.batch(np.arange(7)))
    found = {
        "reranking": collectives(differentiate.lower(*lists, jax.random.key(0))),
        "training": collectives(differentiate.lower(*step)),
        "tagging": collectives(read_words.lower(design.tagger, *words)),
        "copies": len(design.tagger.fixed.devices()),
    }
    print(json.dumps(found))
