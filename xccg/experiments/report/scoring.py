"""Scoring the models of finished runs. Counts are kept beside a model, so each is parsed once."""

import contextlib
import dataclasses
import functools
import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from xccg.ccg.config import Decoding
from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.model import Model, load_model
from xccg.ccg.parser import Parser
from xccg.ccg.stages import gold_tags
from xccg.constituency.treebank import read_trees, words_of
from xccg.errors import InputError
from xccg.formats.auto import read_auto
from xccg.formats.evalb import COLLINS
from xccg.grammar.coindexation import Conventions
from xccg.metrics import brackets
from xccg.metrics.dependency_scores import Analysis, Counts, analyse, count
from xccg.workspace import storage
from xccg.workspace.workdir import checksum

Groups = dict[str, list[Path]]
"""The runs behind each row of a table, which differ only in their seeds."""
_SEED = re.compile(r"\+(parser_)?seed-\d+")


def group_runs(arguments: Iterable[str]) -> Groups:
    """Reads `NAME=DIR`, or `DIR`, whose name is its own without the seed that a sweep gave it."""
    groups: Groups = {}
    for argument in arguments:
        name, _, folder = (
            ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
        )
        if not Path(folder).is_dir():
            raise InputError(folder, "no such work directory")
        groups.setdefault(name or _SEED.sub("", Path(folder).resolve().name), []).append(
            Path(folder)
        )
    return groups


def is_cvg(run: Path) -> bool:
    return storage.read_json(storage.find_model(run) / storage.MANIFEST).get("system") == "cvg"


@functools.lru_cache(maxsize=4)
def model_in(run: Path) -> Model:
    return load_model(storage.find_model(run))


def plain(run: Path, **changes: Any) -> Decoding:
    """A model's own beam and β, unless changed, under the paper's decoding."""
    return dataclasses.replace(model_in(run).decoding, whole=False, **changes)


class Multitagging(NamedTuple):
    ambiguity: float
    """Supertags a word."""
    accuracy: float
    """The percentage of words that have the gold one among them."""


class Scorer:
    """Scores on the splits of one corpus: a folder of them, CCGbank or the Penn Treebank."""

    def __init__(self, data: str | Path, splits: Sequence[str]) -> None:
        if not Path(data).is_dir():
            raise InputError(data, "is not a folder of splits")
        self.data, self.splits, self._version = Path(data), splits, checksum(data)
        self._examples: Callable[[str], list[Example]]
        self._examples = functools.cache(functools.partial(read_examples, data))
        self._gold = functools.cache(self._analyses)

    def _analyses(self, split: str, conventions: Conventions) -> list[Analysis]:
        return [example.gold(conventions) for example in self._examples(split)]

    def _kept(
        self, run: Path, labels: Iterable[object], work: Callable[[], Any]
    ) -> list[list[int]]:
        model = storage.find_model(run)
        name = "-".join(map(str, (*labels, storage.checksum(model), self._version)))
        in_workdir = (model.parent / "checkpoints").is_dir()
        path = model.parent / "report" / f"{model.name}-{name}.npz"
        if in_workdir and path.exists():
            return storage.read_arrays(path)["counts"].tolist()
        counts = np.array(list(work()))
        if in_workdir:
            with contextlib.suppress(OSError):  # A finished run may be read-only.
                storage.write_arrays(path, {"counts": counts})
        return counts.tolist()

    def dependencies(self, run: Path, decoding: Decoding, split: str) -> list[Counts]:
        def work() -> Iterable[Counts]:
            parser = Parser(model_in(run))
            gold = self._gold(split, parser.conventions)
            lists = parser.parse_tokens((truth.words for truth in gold), decoding)
            found = (analyse(p[0].derivation, parser.conventions) if p else None for p in lists)
            return map(count, gold, found)

        labels = split, decoding.beam, decoding.beta, decoding.nbest, decoding.whole
        return [Counts(*row) for row in self._kept(run, labels, work)]

    def peer(self, pattern: str, conventions: Conventions, split: str) -> list[Counts]:
        """Of another parser's AUTO file, whose name has `{}` for the split."""
        gold, path = self._gold(split, conventions), pattern.replace("{}", split)
        found = [analyse(sentence.derivation, conventions) for sentence in read_auto(path)]
        if len(found) != len(gold):
            raise InputError(path, f"has {len(found)} sentences, and {split} has {len(gold)}")
        return list(map(count, gold, found))

    def brackets(self, run: Path, split: str) -> list[brackets.Counts]:
        def work() -> Iterable[brackets.Counts]:
            from xccg.constituency.parser import load  # Only the CVG needs Numba.

            file = self.data / f"{split}.mrg"
            gold = read_trees(file if file.exists() else self.data, split)
            for truth, parses in zip(gold, load(run).parse(map(words_of, gold)), strict=True):
                yield brackets.count(truth, parses[0].tree if parses else None, COLLINS)

        return [brackets.Counts(*row) for row in self._kept(run, [split], work)]

    def multitagging(self, run: Path, split: str, betas: Iterable[float]) -> list[Multitagging]:
        model, examples = model_in(run), self._examples(split)
        words = model.design.encode([example.words for example in examples])
        ranking = model.design.tag(model.params, words).supertags
        is_gold = ranking.tags == gold_tags(model.design, "supertagger", examples)[:, None]
        return [
            Multitagging(kept.sum(axis=1).mean(), 100 * (kept & is_gold).any(axis=1).mean())
            for kept in map(ranking.within, betas)
        ]

    def speed(self, run: Path, decoding: Decoding, split: str) -> float:
        """Sentences a second, from tokens to derivations, after a first pass that compiles.

        On a CPU the seconds are the process's own, so other jobs disturb the figure less.
        """
        parser, sentences = Parser(model_in(run)), [each.words for each in self._examples(split)]
        clock = time.process_time if jax.default_backend() == "cpu" else time.perf_counter
        list(parser.parse_tokens(sentences, decoding))
        began = clock()
        list(parser.parse_tokens(sentences, decoding))
        return len(sentences) / (clock() - began)
