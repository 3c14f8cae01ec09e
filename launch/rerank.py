"""Trains the SU-RNN to rerank a joint model's k-best derivations, and scores it on dev.

python -m launch.rerank --model runs/joint --train train.auto --dev dev.auto --workdir runs/rerank
"""

import functools
import itertools
import logging
import pickle
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from absl import app, flags
from jaxtyping import PyTree

from xccg.metrics.dependency_scores import Counts, scores
from xccg.metrics.significance import paired_bootstrap
from xccg.pipeline import runtime, storage
from xccg.pipeline.corpus import Example, read_examples
from xccg.pipeline.model import Model, load_model
from xccg.pipeline.rerank.lists import Judged, forest_of, judged_lists
from xccg.pipeline.rerank.network import Reranker, RerankSettings, frequent_actions
from xccg.pipeline.settings import apply, part, read_settings
from xccg.training.loop import fit
from xccg.training.optimiser import Schedule

MODEL = flags.DEFINE_string("model", None, "A joint model.", required=True)
TRAIN = flags.DEFINE_string("train", None, "The model's training trees.", required=True)
DEV = flags.DEFINE_string("dev", None, "Trees of at least two documents.", required=True)
WORKDIR = flags.DEFINE_string("workdir", None, "Keeps the lists and weights.", required=True)
PARTS = flags.DEFINE_integer("parts", 6, "Sixths of the training set to use.", 1, 6)
NAME = flags.DEFINE_string("name", "default", "The folder of this run's checkpoints.")
SET = flags.DEFINE_multi_string("set", [], "Overrides one of `RerankSettings`, as key=value.")
K, MAX_WORDS = 16, 48
BASE_WEIGHTS = (0.3, 0.45, 0.7, 1.0, 1.5, 2.2, 3.3, 5.0, 7.5, 11.0, 16.0)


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

    def make(sixth: int) -> list[Judged]:
        chosen = [e for e in examples()[sixth::6] if len(e.leaves) <= MAX_WORDS]
        return judged_lists(model, chosen, K, jax.random.key(sixth))

    parts = (cached(f"train-{i}", functools.partial(make, i)) for i in range(PARTS.value))
    return [each for lists in parts for each in lists]


def first_half(examples: Sequence[Example]) -> np.ndarray:
    """Deals out the documents, longest first, each to the half that has fewer words so far."""
    sizes: Counter[str] = Counter()
    for example in examples:
        sizes[example.document] += len(example.leaves)
    lead, first = 0, set()
    for document, size in sizes.most_common():
        if lead <= 0:
            first.add(document)
        lead += size if document in first else -size
    return np.array([example.document in first for example in examples])


def picks(lists: Sequence[Judged], merits: Sequence[np.ndarray]) -> list[Counts]:
    best = zip(lists, map(np.argmax, merits), strict=True)
    return [Counts(e.gold, int(e.predicted[i]), int(e.correct[i])) for e, i in best]


def f1(each: Judged) -> np.ndarray:
    return 2 * each.correct / np.maximum(each.predicted + each.gold, 1)


def report(name: str, lists: Sequence[Judged], merits: Sequence[np.ndarray]) -> None:
    base, ours = picks(lists, [np.zeros(1)] * len(lists)), picks(lists, merits)
    oracle, gain = picks(lists, list(map(f1, lists))), paired_bootstrap(ours, base)
    figures = (f"{scores(counts)['lf']:.2f}" for counts in (base, ours, oracle))
    interval = f"{gain.difference:+.2f} [{gain.low:+.2f}, {gain.high:+.2f}]"
    print(name, len(lists), *figures, interval, sep="\t")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    logging.getLogger("xccg").setLevel(logging.INFO)
    settings = apply(RerankSettings(), read_settings(None, SET.value))
    model = load_model(storage.find_model(MODEL.value))
    inventory, examples = model.design.inventory, read_examples(DEV.value, "dev")
    dev, is_first = cached("dev", lambda: judged_lists(model, examples, K)), first_half(examples)
    train = training_lists(model)
    base, oracle = ([np.zeros(1)] * len(train), list(map(f1, train)))
    figures = (scores(picks(train, merits))["lf"] for merits in (base, oracle))
    print("Training lists: LF {:.2f}, oracle {:.2f}".format(*figures))
    train = [each for each in train if np.ptp(f1(each)) > 0]
    forests = [forest_of(inventory, each.hypotheses) for each in train]
    reranker = Reranker(
        model.design, settings, frequent_actions(forests, settings.scorer.min_count)
    )
    words = sum(len(each.words) for each in train)
    print(f"{len(train)} vary in F1, with {words} words; {len(reranker.scorer.rules)} matrices")

    tuning = list(itertools.compress(dev, is_first))
    tuning_forests = [forest_of(inventory, each.hypotheses) for each in tuning]

    def evaluate(params: PyTree) -> dict[str, float]:
        network = reranker.scores(params, tuning, tuning_forests)
        both = list(zip(network, tuning_forests, strict=True))
        lf, weight = max(
            (scores(picks(tuning, [s + w * f.scores for s, f in both]))["lf"], w)
            for w in BASE_WEIGHTS
        )
        return {"lf": lf, "base_weight": weight}

    stage, folder = reranker.stage(train, forests, evaluate), Path(WORKDIR.value) / NAME.value
    params = fit(stage, part(Schedule, settings), folder.absolute(), 0, settings.epochs)
    weight = evaluate(params)["base_weight"]

    began = time.process_time()
    forests = [forest_of(inventory, each.hypotheses) for each in dev]
    network = reranker.scores(params, dev, forests)
    merits = [s + weight * f.scores for s, f in zip(network, forests, strict=True)]
    cost = 1e6 * (time.process_time() - began) / sum(len(each.words) for each in dev)
    size = np.mean([len(each.hypotheses) for each in dev])
    print(f"Base weight {weight}; {size:.1f} derivations a list; {cost:.0f} µs of CPU a word")
    print("part", "sentences", "parser", "reranked", "oracle", "gain", sep="\t")
    for name, mask in {"tuning": is_first, "held out": ~is_first, "all": [True] * len(dev)}.items():
        report(name, list(itertools.compress(dev, mask)), list(itertools.compress(merits, mask)))


if __name__ == "__main__":
    app.run(main)
