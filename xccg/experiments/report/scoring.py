"""Scoring the models of finished runs. Counts are kept beside a model, so each is parsed once."""

import contextlib
import dataclasses
import functools
import logging
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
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
from xccg.grammar.tree import Tree
from xccg.metrics import brackets
from xccg.metrics.dependency_scores import Analysis, Counts, analyse, count
from xccg.metrics.significance import Tally
from xccg.training import history
from xccg.workspace import records, storage
from xccg.workspace.identity import Checksum
from xccg.workspace.models import BUNDLED_MODELS, Source, find_model

Groups = dict[str, list[Path]]
"""The runs behind each row of a table, which differ only in their seeds."""
COLUMNS = {"lp": "LP", "lr": "LR", "lf": "LF", "cat": "CAT", "complete": "Complete"}
BRACKET_COLUMNS = {"precision": "P", "recall": "R", "f1": "F1"}
_log = logging.getLogger(__name__)
_SEARCH = 2
"""Rises whenever a change to the search outdates the counts that runs have kept."""
_SEED = re.compile(r"\+(parser_)?seed-\d+")


def group_runs(arguments: Iterable[str]) -> Groups:
    """Reads `NAME=DIR`, or `DIR`, whose name is its own without the seed that a sweep gave it."""
    groups: Groups = {}
    for argument in arguments:
        name, _, folder = (
            ("", "", argument) if Path(argument).exists() else argument.rpartition("=")
        )
        if not (Path(folder).is_dir() or (BUNDLED_MODELS / folder).is_dir()):
            raise InputError(folder, "no such work directory")
        groups.setdefault(name or _SEED.sub("", Path(folder).resolve().name), []).append(
            Path(folder)
        )
    return groups


source_of: Callable[[Path], Source] = functools.cache(find_model)


def marks(runs: Sequence[Path]) -> str:
    """What a row must say if its models are not what their names promise."""
    if any(map(records.is_unfinished, runs)):
        return " (unfinished)"
    folders = (source_of(run).directory for run in runs)
    logged = (history.scores(f.parent / "checkpoints" / f.name) for f in folders)
    return " (start kept)" * any(each[1:] and each[0] >= max(each) for each in logged)


def _open(run: Path) -> None:
    if is_cvg(run):
        from xccg.constituency.model import load_model as load_cvg  # Only the CVG needs Numba.

        load_cvg(source_of(run))
    else:
        model_in(run)


def usable(groups: Groups) -> tuple[Groups, list[str]]:
    """The rows that have a model, under names that tell of any fault, and the other rows."""
    source_of.cache_clear()  # type: ignore[attr-defined]
    model_in.cache_clear()
    kept, failed = {}, []
    for name, runs in groups.items():
        sound = []
        for run in runs:
            try:
                _open(run)
                sound.append(run)
            except InputError as error:
                _log.warning("%s; left out", error)
        if sound:
            lost = f" ({len(runs) - len(sound)} of {len(runs)} runs failed)" * (sound != runs)
            kept[name + marks(sound) + lost] = sound
        else:
            failed.append(f"{name} (failed or unfinished)")
    return kept, failed


def is_cvg(run: Path) -> bool:
    return source_of(run).system == "cvg"


@functools.lru_cache(maxsize=4)
def model_in(run: Path) -> Model:
    return load_model(source_of(run))


def plain(run: Path, **changes: Any) -> Decoding:
    """A model's own beam and β, unless changed, under the paper's decoding."""
    return dataclasses.replace(model_in(run).decoding, whole=False, **changes)


class Multitagging(NamedTuple):
    ambiguity: float
    """Supertags a word."""
    accuracy: float
    """The percentage of words that have the gold one among them."""
    sentences: list[Tally]
    """The same for each sentence, in counts whose F1 is that accuracy."""


class Scorer:
    """Scores on the splits of one corpus: a folder of them, CCGbank or the Penn Treebank."""

    def __init__(self, data: str | Path, splits: Sequence[str]) -> None:
        if not Path(data).is_dir():
            raise InputError(data, "is not a folder of splits")
        self.data, self.splits, self._version = Path(data), splits, Checksum.of(data)
        self.examples: Callable[[str], list[Example]]
        self.examples = functools.cache(functools.partial(read_examples, data))
        self._gold = functools.cache(self._analyses)

    def trees(self, split: str) -> list[Tree]:
        files = [path for end in ("mrg", "gld") if (path := self.data / f"{split}.{end}").exists()]
        return read_trees(files[0] if files else self.data, split)

    def mean_length(self, split: str) -> float:
        return float(np.mean([len(example.leaves) for example in self.examples(split)]))

    def _analyses(self, split: str, conventions: Conventions) -> list[Analysis]:
        return [example.gold(conventions) for example in self.examples(split)]

    def _kept(
        self, run: Path, labels: Iterable[object], work: Callable[[], Any]
    ) -> list[list[int]]:
        model = (source := source_of(run)).directory
        name = "-".join(map(str, (*labels, source.checksum(), self._version, _SEARCH)))
        root = source.checkpoint.parents[2] if source.checkpoint else model.parent
        in_workdir, path = (
            (root / "checkpoints").is_dir(),
            root / "report" / f"{model.name}-{name}.npz",
        )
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

            gold, parser = self.trees(split), load(source_of(run))
            for truth, parses in zip(gold, parser.parse(map(words_of, gold)), strict=True):
                yield brackets.count(truth, parses[0].tree if parses else None, COLLINS)

        return [brackets.Counts(*row) for row in self._kept(run, [split], work)]

    def multitagging(self, run: Path, split: str, betas: Iterable[float]) -> list[Multitagging]:
        model, examples = model_in(run), self.examples(split)
        words = model.design.encode([example.words for example in examples])
        ranking = model.design.tag(model.params, words).supertags
        is_gold = ranking.tags == gold_tags(model.design, "supertagger", examples)[:, None]

        def score(kept: np.ndarray) -> Multitagging:
            right = (kept & is_gold).any(axis=1)
            each = [Tally(len(r), len(r), r.sum()) for r in np.split(right, words.starts[1:])]
            return Multitagging(kept.sum(axis=1).mean(), 100 * right.mean(), each)

        return list(map(score, map(ranking.within, betas)))

    def speed(self, run: Path, decoding: Decoding, split: str) -> float:
        """Sentences a second, from tokens to derivations, after a first pass that compiles.

        On a CPU the seconds are the process's own, so other jobs disturb the figure less.
        """
        parser, sentences = Parser(model_in(run)), [each.words for each in self.examples(split)]
        clock = time.process_time if jax.default_backend() == "cpu" else time.perf_counter
        list(parser.parse_tokens(sentences, decoding))
        began = clock()
        list(parser.parse_tokens(sentences, decoding))
        return len(sentences) / (clock() - began)


@dataclasses.dataclass(frozen=True)
class Report:
    scorer: Scorer
    groups: Groups
    beams: Sequence[int] = (1, 2, 4, 6, 8, 16)
    betas: Sequence[float] = (0.09, 0.08, 0.07, 0.06)
    beam: int | None = None
    """For `ablation`, in place of each model's own."""
    peers: Mapping[str, str] = dataclasses.field(default_factory=dict)
    whole: bool = False
    speed: bool = False
    published: bool = True
    ks: Sequence[int] = ()
    overrides: Sequence[str] = ()
    failed: Sequence[str] = ()
    """The rows that have no model."""

    @property
    def runs(self) -> list[Path]:
        """The seeds of the first row, which are all that the tables of one system read."""
        if not self.groups:
            raise InputError("the report", "this section needs a run that has a model")
        return next(iter(self.groups.values()))
