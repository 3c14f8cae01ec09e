"""One process of a tiny run, on whatever devices its environment gives it.

python -m tests.training.worker FOLDER
"""

import dataclasses
import itertools
import os
import pickle
import signal
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from tests.cvg import toy
from tests.shift_reduce.world import sample_world
from tests.workspace import stand_in
from xccg.ccg.config import Decoding
from xccg.ccg.design import Tagged
from xccg.ccg.stages import dev_scorer
from xccg.constituency.cache import cached_lists
from xccg.constituency.config import Config
from xccg.constituency.stages import reranking_scorer, reranking_stage
from xccg.constituency.train import make_design
from xccg.cvg.objectives import RerankingLoss
from xccg.formats.penn import format_penn
from xccg.search.objective import Loss
from xccg.shift_reduce.batched import decode
from xccg.shift_reduce.whole import Search
from xccg.training.batching import Plan
from xccg.training.checkpoints import saved_epochs
from xccg.training.loop import Stage, fit
from xccg.training.optimiser import Schedule, differentiate
from xccg.training.sharding import (
    barrier,
    distribute,
    is_leader,
    own_share,
    replicate,
    shard_locally,
)
from xccg.workspace import runtime
from xccg.workspace.bucket import working_in
from xccg.workspace.settings import apply, read_settings

SCHEDULE = Schedule(optimiser="sgd", learning_rate=0.1, average=0.5)
ROWS, WIDTH = 6, 16
"""The rows divide by two devices, but not by four."""


def parse(params):
    world = sample_world()
    tokens = shard_locally(world.tokens.pad(Plan(np.arange(ROWS), 8, WIDTH)))
    return jax.device_get(decode(world.parser, params, tokens, None, Search(2), 1))


def parser_stage():
    """Expected F1 with dropout, on one batch."""
    plain = sample_world().expected_f1
    return dataclasses.replace(
        plain,
        objective=plain.objective.replace(dropout=True),
        plan=lambda rng: [Plan(np.arange(ROWS), ROWS, WIDTH)],
        evaluate=lambda params: {"score": float(parse(params).score[:ROWS].sum())},
    )


def noisy_error(params, batch, key):
    errors = (params["w"] * batch["x"] - jax.random.uniform(key, batch["x"].shape)) ** 2
    return Loss(errors * batch["y"].sum(), jnp.ones_like(errors), {})


def toy_stage(terminate_at=None):
    """Has a batch whose rows divide evenly, and one with no rows. SIGTERM comes as one is built."""
    x, built = np.linspace(0, 1, 8, dtype=np.float32), itertools.count()

    def batch(y):
        if next(built) == terminate_at:
            signal.raise_signal(signal.SIGTERM)
        return {"x": x, "y": y}

    return Stage(
        name="toy",
        params={"w": np.zeros(1, np.float32)},
        objective=jax.tree_util.Partial(noisy_error),
        plan=lambda rng: [x, np.float32(2), x],
        batch=batch,
        evaluate=lambda params: {"score": float(params["w"][0])},
    )


def reranking_task(folder):
    """Without dropout, whose masks depend on how the sentences are dealt out."""
    sizes = "words.vectors=none words.size=8 pcfg.k=5 lists.k=5 lists.folds=1 scorer.dropout=0"
    config = apply(Config(), read_settings(None, [*sizes.split(), "scorer.size=8"]))
    (folder := folder / "cvg").mkdir(exist_ok=True)
    if is_leader():
        (folder / "trees").write_text("".join(f"{format_penn(t)}\n" for t in toy.meals(90)))
    barrier("trees written")
    cached = cached_lists(config, folder / "trees", folder / "trees", folder)
    design = make_design(config, cached)
    params = design.initialise("scorer", jax.random.key(0))
    loss = RerankingLoss(design.scorer, "expected_f1", 0.01, 0.1)
    evaluate = reranking_scorer(design, cached.dev, [0.001])
    return reranking_stage("xf1", design, params, loss, cached.train, 64, evaluate)


def reranking(folder):
    """The gradient of a batch for all devices and of one for too few, and the score on dev."""
    task, key = reranking_task(folder), jax.random.key(0)
    batches = (distribute(task.batch(np.arange(count))) for count in (7, 1))
    shared = replicate((task.objective, task.params))
    return [differentiate(*shared, batch, key) for batch in batches], task.evaluate(task.params)


def dev_scores():
    world, own = sample_world(), np.array(own_share(range(9)))
    _, places = world.tokens.locate(own)
    columns = jax.tree.map(lambda column: column[places], world.tagged[1:])
    tagged = Tagged(world.tagged.lengths[own], *columns)
    examples = [world.examples[i] for i in own]
    return dev_scorer(world.design, tagged, examples, Decoding(beam=2))(world.params)


def results(folder):
    """What must not depend on the devices."""
    stage = parser_stage()
    objective, params = stage.objective, replicate(stage.params)
    batch = distribute(stage.batch(*stage.plan(None)))
    found = {"gradient": differentiate(objective, params, batch, jax.random.key(0))}
    found["weights"] = fit(stage, SCHEDULE, folder / "parser", 0, 1)
    found["parses"] = parse(found["weights"])
    found["reranking"], found["dev"] = reranking(folder), dev_scores()
    found["toy"] = fit(toy_stage(), SCHEDULE, folder / "unbroken", 0, 2)
    return jax.device_get(found)


def main(folder):
    runtime.prepare()
    found = results(folder)
    found["rows"] = [shard.data.shape for shard in distribute(np.zeros(8)).addressable_shards]
    is_last = jax.process_index() == jax.process_count() - 1
    try:
        fit(toy_stage(terminate_at=1 if is_last else None), SCHEDULE, folder / "broken", 0, 2)
    except SystemExit as exit:
        found["status"] = exit.code
    found["resumed"] = jax.device_get(fit(toy_stage(), SCHEDULE, folder / "broken", 0, 2))
    stand_in.install(folder / "cloud")
    for name, epochs in (("begun", 1), ("in a bucket", 2)):
        os.environ["XDG_CACHE_HOME"] = str(folder / f"{name}-{jax.process_index()}")
        with working_in("gs://bucket/run") as root:
            found["had"] = saved_epochs(root / "toy")
            found[name] = jax.device_get(fit(toy_stage(), SCHEDULE, root / "toy", 0, epochs))
    (folder / f"{jax.process_index()}.pickle").write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
