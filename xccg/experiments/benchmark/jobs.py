"""The benchmark's jobs. Each imports what it needs, in a process of its own."""

import dataclasses
import functools
import itertools
import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from xccg.experiments.benchmark.command import workers
from xccg.experiments.benchmark.costs import COSTS
from xccg.experiments.benchmark.devices import agreement, on_device
from xccg.experiments.benchmark.timing import Bench, Figures, seconds, spacy_rate
from xccg.experiments.benchmark.updates import folds, training, whole_training
from xccg.streaming.sources import from_tokens
from xccg.text.inputs import read_sentences


def spacy_alone(bench: Bench) -> Figures:
    _, *rates = (spacy_rate(bench.spacy, bench.sentences) for _ in range(1 + bench.repeats))
    return {"words_per_second": statistics.median(rates)} if all(rates) else {}


def end_to_end(bench: Bench, **decoding: Any) -> Figures:
    sentences = bench.sentences
    return bench.rate(lambda: bench.parse(from_tokens(sentences), **decoding), sentences)


def _one_shard(bench: Bench, core: int, cores: list[int], ready: Any, beam: int) -> float:
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.sched_setaffinity(0, {core})
    sentences = bench.sentences[cores.index(core) :: len(cores)]

    def work() -> None:
        ready.wait()
        bench.parse(from_tokens(sentences), beam=beam, whole=False)

    return bench.median(work)


def in_shards(bench: Bench, beam: int) -> Figures:
    """A process on each core, with its share of the sentences, as `--shard` gives. Linux only."""
    if not hasattr(os, "sched_setaffinity"):
        return {}
    cores, spawn = sorted(os.sched_getaffinity(0)), multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(len(cores), spawn) as processes:
        ready = manager.Barrier(len(cores))
        jobs = [processes.submit(_one_shard, bench, core, cores, ready, beam) for core in cores]
        slowest = max(job.result() for job in jobs)
    return {"words_per_second": sum(map(len, bench.sentences)) / slowest}


def by_stage(bench: Bench) -> Figures:
    """Microseconds a word for each stage alone, and the arithmetic that its products need."""
    from xccg.ccg.decoding import search

    design, params, sentences = bench.model.design, bench.model.params, bench.sentences
    words = design.encode(sentences)
    tagged = design.tag(params, words)

    def searching(beam: int) -> Any:
        decoding = dataclasses.replace(bench.model.decoding, beam=beam, whole=False)
        return search(design, params["parser"], tagged, decoding)

    found = searching(1)
    stages: dict[str, Callable[[], object]] = {
        "encode": lambda: design.encode(sentences),
        "tag": lambda: design.tag(params, words),
        "search_1": lambda: searching(1),
        "search_8": lambda: searching(8),
        "write": lambda: [
            design.inventory.auto(best.actions, text, text)
            for text, (best, *_) in zip(sentences, found, strict=True)
        ],
    }
    count = words.lengths.sum()
    figures = {f"{name}_us": 1e6 * bench.median(work) / count for name, work in stages.items()}
    peak = bench.matrix_rate()
    steps = sum(len(best.actions) for best, *_ in found) / count
    for beam in (1, 8):
        operations = operations_per_word(params, beam * steps)
        figures[f"operations_{beam}"] = operations
        figures[f"limit_words_per_second_{beam}"] = peak / operations
    return figures | {"matrix_gflops": peak / 1e9}


def operations_per_word(params: Any, states: float) -> float:
    """Two for each weight of a matrix that a word, or each of its parser states, passes through."""
    from flax.traverse_util import flatten_dict

    total = 0.0
    for path, weights in flatten_dict(params).items():
        looked_up = "embedding" in path[-1] or path[-1] == "V_shift" or "U_categor" in path[-2]
        if weights.ndim == 2 and not looked_up:
            each_step = path[0] == "parser" and path[-1] in ("W", "V")
            total += 2 * weights.size * (states if each_step else 1)
    return total


def lone(bench: Bench) -> Figures:
    """Milliseconds for a sentence in a call of its own, and for one among many."""
    sentences = bench.sentences[:: len(bench.sentences) // 500 + 1]

    def parse(batch: list[list[str]]) -> list[str]:
        return [best.format("auto") for best, *_ in bench.parser.parse(batch)]

    alone, batched, ratio = bench.in_turns(
        lambda: [parse([words]) for words in sentences], lambda: parse(sentences * 6)
    )
    unit = 1e3 / len(sentences)
    return {"alone_ms": unit * alone, "batched_ms": unit * batched / 6, "ratio": 6 * ratio}


def large(bench: Bench) -> Figures:
    """Parsing with `large`, and the share of the machine's rate that its encoder's products are.

    Another model with a pretrained encoder may be named. Padding and attention are not counted.
    """
    bench = dataclasses.replace(bench, model_name=bench.model_name or "large")
    design, sentences = bench.model.design, bench.sentences[:: len(bench.sentences) // 500 + 1]
    bert, pieces = design.pretrained.shape, design.encoding.room(design.encode(sentences)).sum()
    weights = bert.layers * bert.hidden * (4 * bert.hidden + 2 * bert.intermediate)
    figures = bench.rate(lambda: bench.parse(from_tokens(sentences)), sentences)
    operations = 2 * weights * float(pieces) * figures["sentences_per_second"] / len(sentences)
    peak = bench.matrix_rate(bench.parser.dtype)
    return figures | {"matrix_gflops": peak / 1e9, "share_of_peak": operations / peak}


def noisy(bench: Bench) -> Figures:
    """Raw text in which a third of the words are misspelt, anew in each pass. Default settings."""
    rng = random.Random(0)

    def misspell(word: str) -> str:
        at = rng.randrange(len(word))
        changed = word[:at] + "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=2)) + word[at:]
        return changed if word.isalpha() and rng.random() < 1 / 3 else word

    texts = [
        [" ".join(map(misspell, words)) for words in bench.sentences]
        for _ in range(bench.repeats + 1)
    ]
    before = []

    def work() -> None:
        before.append(len(bench.compilations))
        bench.parse(read_sentences(enumerate(texts.pop(), 1), "text", "noise"))

    figures = bench.rate(work, bench.sentences)
    return figures | {"compilations_after_first_pass": len(bench.compilations) - before[1]}


def start_up(bench: Bench) -> Figures:
    """One sentence from the shell with a warm cache, against importing JAX."""

    def shell(*arguments: str) -> Callable[[], object]:
        command, text = [sys.executable, *arguments], b"Owls hunt mice at night.\n"
        return lambda: subprocess.run(command, input=text, check=True, capture_output=True)

    parsing = shell("-m", "xccg", "parse", "--model", bench.model_name or "ccg")
    figures = bench.in_turns(parsing, shell("-c", "import jax"))
    return dict(zip(("seconds", "import_seconds", "ratio"), figures, strict=True))


def growth(bench: Bench) -> Figures:
    """Time and peak memory for ten times the input, with default settings."""

    def parse(copies: int) -> float:
        stream = itertools.chain.from_iterable([bench.sentences] * copies)
        return seconds(lambda: bench.parse(from_tokens(stream)))

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    parse(1)
    once, small = parse(1), peak()
    return {"time_ratio": parse(10) / once, "memory_ratio": peak() / small}


def long_sentences(bench: Bench) -> Figures:
    """Microseconds a word at beam 8, in full batches of 50 tokens and of 500."""
    words = list(itertools.chain.from_iterable(bench.sentences))
    figures = {}
    for length in (50, 500):
        count = 8_000 // length
        text = itertools.cycle(words)
        sentences = [list(itertools.islice(text, length)) for _ in range(count)]
        work = functools.partial(bench.parse, list(from_tokens(sentences)), beam=8, whole=False)
        figures[f"us_{length}"] = 1e6 * bench.median(work) / (count * length)
    return figures | {"ratio": figures["us_500"] / figures["us_50"]}


def cvg(bench: Bench) -> Figures:
    """200-best parsing, reranking and building trees."""
    from xccg.constituency.parser import load
    from xccg.workspace import runtime

    runtime.prepare()
    parser = load(bench.model_name or "cvg")
    return bench.rate(lambda: list(parser.parse(bench.sentences)), bench.sentences)


def nonsense(bench: Bench) -> Figures:
    """The CVG's cost for a word of 150 shuffled tokens, over its cost for a word of real text."""
    from xccg.constituency.parser import load

    parser, rng = load(bench.model_name or "cvg"), random.Random(0)
    words = list(itertools.chain.from_iterable(bench.sentences))
    shuffled = [rng.choices(words, k=150) for _ in range(20)]
    *_, ratio = bench.in_turns(
        lambda: list(parser.parse(shuffled)), lambda: list(parser.parse(bench.sentences))
    )
    return {"ratio": ratio * len(words) / sum(map(len, shuffled))}


JOBS: dict[str, Callable[[Bench], Figures]] = {
    "spacy": spacy_alone,
    "greedy": functools.partial(end_to_end, beam=1, whole=False),
    "beam": functools.partial(end_to_end, beam=8, whole=False),
    "greedy_shards": functools.partial(in_shards, beam=1),
    "beam_shards": functools.partial(in_shards, beam=8),
    "default": end_to_end,
    "noisy": noisy,
    "stages": by_stage,
    "lone": lone,
    "device": on_device,
    "agreement": agreement,
    "training": training,
    "whole_training": whole_training,
    "folds": folds,
    "start_up": start_up,
    "growth": growth,
    "long": long_sentences,
    "large": large,
    "cvg": cvg,
    "nonsense": nonsense,
    "workers": workers,
    **COSTS,
}
ON_REQUEST = "agreement", "large", "cvg", "nonsense", "whole_training", "workers", *COSTS
