"""How much a model gains on a new domain from trees, from dependencies, and from corrections."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.parser import load
from xccg.ccg.result import Parse
from xccg.experiments.report.scoring import Scorer, own_decoding
from xccg.experiments.training import train
from xccg.formats.auto import format_auto
from xccg.formats.corrections import MARK
from xccg.formats.deps import format_deps
from xccg.grammar.coindexation import Dependency
from xccg.grammar.derivation import Sentence
from xccg.metrics.significance import compare

ANNOTATIONS = {"trees": "auto", "dependencies": "deps", "corrections": "jsonl"}
"""The suffix of each kind of training file."""
CORRECTED = 2
"""The wrong dependencies that are corrected in each sentence."""
DEV_SENTENCES = 500


def corrected(parse: Parse, gold: Sequence[Dependency], rng: random.Random) -> dict[str, Any]:
    """A parse's JSON, as a user who knew the `gold` dependencies might correct it.

    Up to `CORRECTED` wrong dependencies are chosen with `rng`, and marked as wrong. For each, the
    missing dependency of the same predicate that is most like it is added, if there is one.
    """
    record, right = json.loads(parse.format("json")), {each[:4] for each in gold}
    found = {each[:4] for each in parse.dependencies}
    wrong = [i for i, each in enumerate(parse.dependencies) if each[:4] not in right]
    missing = [each for each in gold if each[:4] not in found]
    for place in rng.sample(wrong, min(CORRECTED, len(wrong))):
        record["dependencies"][place][MARK], error = False, parse.dependencies[place]
        if own := [each for each in missing if each.predicate == error.predicate]:
            best = max(own, key=lambda d: (d.argument == error.argument, d.slot == error.slot))
            missing.remove(best)
            added = best._asdict() | {"category": best.category.text, MARK: True}
            record["dependencies"].append(added)
    return record


def write_annotations(model: str, examples: Sequence[Example], stem: Path, seed: int) -> None:
    """Writes the `examples` beside `stem` in each of the `ANNOTATIONS`, correcting the `model`."""
    parser = load(model)
    sentences = [Sentence(example.id, example.derivation) for example in examples]
    rng, lists = random.Random(seed), parser.parse(example.words for example in examples)
    records = (
        corrected(best, example.gold(parser.conventions).dependencies, rng)
        for example, (best, *_) in zip(examples, lists, strict=True)
    )
    texts = {
        "auto": map(format_auto, sentences),
        "deps": (format_deps(sentence, parser.conventions) for sentence in sentences),
        "jsonl": (json.dumps(record) + "\n" for record in records),
    }
    for suffix, lines in texts.items():
        stem.with_suffix(f".{suffix}").write_text("".join(lines), "utf-8")


def adaptation(
    model: str, source: Path, target: Path, sizes: Sequence[int], seeds: int, split: str, root: Path
) -> Iterator[list[str]]:
    """Adapts a model in each way, with the default settings, and yields the rows of a table.

    Each seed draws its own training sentences. Runs on trees and on dependencies choose their epoch
    on a sample of the target's dev. Runs on corrections have no dev, since their users have none.

    Args:
        model: The joint model to adapt.
        source: The folder of the corpus that it was trained on, whose dev shows what it forgets.
        target: The folder of the new domain's corpus.
        sizes: The numbers of training sentences to try.
        seeds: How many runs of each kind and size.
        split: The split of the target that scores the runs.
        root: Where the data and the runs are kept. The same command resumes them.
    """
    root.mkdir(parents=True, exist_ok=True)
    pool, dev = (read_examples(target, name) for name in ("train", "dev"))
    dev = random.Random(0).sample(dev, min(DEV_SENTENCES, len(dev)))
    write_annotations(model, dev, root / "dev", 0)
    scorers = (Scorer(target, [split]), split), (Scorer(source, ["dev"]), "dev")
    decoding = own_decoding(Path(model), whole=True)
    before = [scorer.dependencies(Path(model), decoding, name) for scorer, name in scorers]

    yield ["Sentences", "Annotation", f"Gain on {target.name} {split}", f"On {source.name} dev"]
    for size in sizes:
        stems = [root / f"train-{size}-{seed}" for seed in range(seeds)]
        for seed, stem in enumerate(stems):
            write_annotations(model, random.Random(seed).sample(pool, size), stem, seed)
        for annotation, suffix in ANNOTATIONS.items():
            runs = [root / f"{annotation}-{size}-{seed}" for seed in range(seeds)]
            held_out = None if annotation == "corrections" else root / f"dev.{suffix}"
            for seed, (stem, run) in enumerate(zip(stems, runs, strict=True)):
                train(
                    stem.with_suffix(f".{suffix}"),
                    held_out,
                    run,
                    None,
                    [f"seed={seed}"],
                    init=model,
                )
            gains = (
                compare([scorer.dependencies(run, decoding, name) for run in runs], [start])
                for (scorer, name), start in zip(scorers, before, strict=True)
            )
            cells = (f"{gain:+.2f} ({low:+.2f} to {high:+.2f})" for gain, low, high, _ in gains)
            yield [str(size), annotation, *cells]
