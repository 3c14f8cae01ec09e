"""The jobs that time training."""

import dataclasses
import functools
from pathlib import Path
from typing import Any

from xccg.experiments.benchmark.timing import Bench, Figures


def _epoch(stage: Any, schedule: Any) -> None:
    """The updates of one epoch."""
    import jax
    import numpy as np

    from xccg.training import optimiser
    from xccg.training.sharding import distribute, replicate

    state, key = replicate(optimiser.start(schedule, stage.params)), jax.random.key(0)
    for plan in stage.plan(np.random.default_rng(0)):
        batch = distribute(stage.batch(plan))
        gradient, loss = optimiser.differentiate_in_threads(
            stage.objective, state.params, batch, key, schedule.threads
        )
        state, _ = optimiser.update(schedule, state, gradient, loss, schedule.learning_rate)
    jax.block_until_ready(state)


def training(bench: Bench) -> Figures:
    """Updates for expected F1 at beam 8, over the sentences that the stage would take."""
    import numpy as np

    from xccg.ccg.config import ExpectedF1Settings, Schedule
    from xccg.ccg.corpus import read_examples
    from xccg.ccg.expected_f1 import expected_f1_stage
    from xccg.training.batching import plan_batches
    from xccg.training.sharding import local_scale
    from xccg.workspace import runtime
    from xccg.workspace.settings import part

    runtime.prepare(training=True)
    design, params, scale = bench.model.design, bench.model.params, local_scale()
    batch_words = ExpectedF1Settings.batch_words * scale
    settings = ExpectedF1Settings(beta=bench.model.decoding.beta, batch_words=batch_words)
    examples = read_examples(Path(bench.gold), "dev")
    examples = [example for example in examples if len(example.words) <= settings.max_words]
    sentences = [example.words for example in examples]
    tagged = design.tag(params, design.encode(sentences))
    stage = expected_f1_stage(design, settings, params["parser"], tagged, examples, dict)
    if scale > 1:  # Larger batches need as many copies of the sentences to fill them.
        widths, rng = np.zeros(len(examples), int), np.random.default_rng(0)
        for plan in stage.plan(rng):
            widths[plan.sentences] = plan.width
        plans = plan_batches(widths, batch_words, [*range(len(widths))] * scale, rng)
        stage = dataclasses.replace(stage, plan=lambda _: plans)
    figures = bench.rate(lambda: _epoch(stage, part(Schedule, settings)), sentences * scale)
    return figures | {"batch_words": batch_words}


def whole_training(bench: Bench) -> Figures:
    """Updates for expected F1 through the encoder, by `ccg`'s recipe, on every core."""
    from xccg import machine
    from xccg.ccg.config import Schedule
    from xccg.ccg.joint.train import Training, configure
    from xccg.workspace import runtime
    from xccg.workspace.settings import Setting, bundled_config, part, read_settings

    runtime.prepare(training=True)
    recipe = read_settings(bundled_config("configs/joint/distilled-xf1.toml"))
    own = {"init": bench.model_name or "ccg", "greedy.epochs": 0, "xf1.seen_share": 1.0}
    own["xf1.threads"] = len(machine.cores())
    own["compute.dtype"] = "bfloat16" if machine.multiplies_bfloat16() else "float32"
    config = configure(
        {key: setting for key, setting in recipe.items() if key.startswith("xf1.")}
        | {key: Setting(value, "the benchmark") for key, value in own.items()}
    )
    stage = Training(config, Path(bench.gold), Path(bench.gold)).whole_model_stage(None)
    sentences = [words for words in bench.sentences if len(words) <= config.xf1.max_words]
    return bench.rate(lambda: _epoch(stage, part(Schedule, config.xf1)), sentences)


def folds(bench: Bench) -> Figures:
    """Seconds for an epoch of three of the paper's supertaggers, in turn and side by side."""
    import numpy as np

    from xccg.ccg.config import Schedule
    from xccg.ccg.paper.config import Config
    from xccg.ccg.paper.train import Training
    from xccg.training.termination import side_by_side
    from xccg.workspace import runtime
    from xccg.workspace.driver import random_key
    from xccg.workspace.settings import part

    runtime.prepare(training=True)
    config = Config()
    trainer = Training(config, Path(bench.gold), Path(bench.gold)).taggers
    every_eighth = np.arange(len(trainer.train.lengths))[::8]
    stage = trainer.stage("supertagger", "fold", random_key(0, "fold"), every_eighth)
    schedule = part(Schedule, config.supertagger)
    jobs = [functools.partial(_epoch, stage, schedule)] * config.folds
    return {
        "in_turn": bench.median(lambda: [job() for job in jobs]),
        "side_by_side": bench.median(lambda: side_by_side(jobs)),
    }
