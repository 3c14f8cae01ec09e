"""The jobs for an accelerator: whether it gives a CPU's parses, and its rate with no host."""

import multiprocessing
import operator
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from xccg.experiments.benchmark.timing import Bench, Figures
from xccg.metrics.dependency_scores import Counts, analyse, count, percent, scores


class _Parsed(NamedTuple):
    derivations: list[str]
    counts: list[Counts]


def _parse(bench: Bench, platform: str | None = None) -> _Parsed:
    if platform:
        import jax

        os.environ.pop("XCCG_BATCH_SCALE", None)
        jax.config.update("jax_platforms", platform)
    from xccg.ccg.corpus import read_examples

    parser, examples = bench.parser, read_examples(Path(bench.gold), "dev")
    parsed, conventions = _Parsed([], []), parser.conventions
    for example, (best, *_) in zip(examples, parser.parse(e.words for e in examples), strict=True):
        parsed.derivations.append(best.format("auto").splitlines()[-1])
        parsed.counts.append(
            count(example.gold(conventions), analyse(best.derivation, conventions))
        )
    return parsed


def agreement(bench: Bench) -> Figures:
    """Default parsing on the default device, and in another process on the CPU."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        cpu = process.submit(_parse, bench, "cpu").result()
    own = _parse(bench)
    lf, cpu_lf = (scores(each.counts)["lf"] for each in (own, cpu))
    same = sum(map(operator.eq, own.derivations, cpu.derivations))
    return {"lf": lf, "lf_difference": lf - cpu_lf, "same_percent": percent(same, len(own.counts))}


def on_device(bench: Bench) -> Figures:
    """A joint model's tagging and search at beam 8, with every batch already on the device."""
    import jax

    from xccg.ccg.decoding import plan_search
    from xccg.ccg.joint.design import JointDesign
    from xccg.shift_reduce.batched import decode
    from xccg.shift_reduce.whole import Search
    from xccg.tagger.shared import read_words
    from xccg.training.sharding import local_scale, shard_locally

    design, params, decoding = bench.model.design, bench.model.params, bench.model.decoding
    if not isinstance(design, JointDesign):
        return {}
    sentences = bench.sentences * local_scale()
    words = design.encode(sentences)
    tokens = design.tag(params, words).tokens(decoding.beta, decoding.candidates)
    to_tag = [shard_locally(words.pad(plan)) for plan in design.encoding.plan(words, local_scale())]
    plans = plan_search(words.lengths, range(len(sentences)), 8)
    to_search = [shard_locally(tokens.pad(plan)) for plan in plans]

    def work() -> None:
        tagged = [read_words(design.tagger, params["tagger"], batch) for batch in to_tag]
        parses = [
            decode(design.parser, params["parser"], x, None, Search(8, True), 1) for x in to_search
        ]
        jax.block_until_ready((tagged, parses))

    return {"sentences_per_second": len(sentences) / bench.median(work)}
