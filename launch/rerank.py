"""Trains the SU-RNN to rerank a joint model's k-best derivations, and scores it on dev.

python -m launch.rerank --model runs/joint --train train.auto --dev dev.auto --workdir runs/rerank
"""

import functools
import pickle
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
from absl import app, flags

from xccg.pipeline import runtime, storage
from xccg.pipeline.corpus import read_examples
from xccg.pipeline.model import Model, load_model
from xccg.pipeline.rerank.lists import Judged, judged_lists

MODEL = flags.DEFINE_string("model", None, "A joint model.", required=True)
TRAIN = flags.DEFINE_string("train", None, "The model's training trees.", required=True)
DEV = flags.DEFINE_string("dev", None, "Trees of at least two documents.", required=True)
WORKDIR = flags.DEFINE_string("workdir", None, "Keeps the lists and weights.", required=True)
PARTS = flags.DEFINE_integer("parts", 6, "Sixths of the training set to use.", 1, 6)
K, MAX_WORDS = 16, 48


def cached(name: str, make: Callable[[], Any]) -> Any:
    """Delete the work directory to change the model or the data."""
    path = Path(WORKDIR.value) / f"{name}.pickle"
    if not path.exists():
        with storage.replacing(path) as draft:
            draft.write_bytes(pickle.dumps(make()))
        print(f"Made {path}; {time.process_time():.0f} s of CPU so far", flush=True)
    return pickle.loads(path.read_bytes())


def training_lists(model: Model) -> list[Judged]:
    examples = functools.cache(lambda: read_examples(TRAIN.value, "train"))

    def make(part: int) -> list[Judged]:
        chosen = [e for e in examples()[part::6] if len(e.leaves) <= MAX_WORDS]
        return judged_lists(model, chosen, K, jax.random.key(part))

    parts = (cached(f"train-{i}", functools.partial(make, i)) for i in range(PARTS.value))
    return [each for part in parts for each in part]


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    model = load_model(storage.find_model(MODEL.value))
    examples = read_examples(DEV.value, "dev")
    cached("dev", lambda: judged_lists(model, examples, K))
    training_lists(model)


if __name__ == "__main__":
    app.run(main)
