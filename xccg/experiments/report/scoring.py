"""Scoring the models of finished runs. Counts are kept beside a model, so each is parsed once."""

import contextlib
import dataclasses
import functools
import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xccg.ccg.config import Decoding
from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.model import Model, load_model
from xccg.ccg.parser import Parser
from xccg.ccg.stages import gold_tags
from xccg.checksums import short
from xccg.constituency.treebank import read_trees, words_of
from xccg.errors import InputError
from xccg.formats.evalb import COLLINS
from xccg.grammar.coindexation import Conventions
from xccg.grammar.tree import Tree
from xccg.metrics import brackets
from xccg.metrics.alignment import read_gold, read_predicted
from xccg.metrics.dependency_scores import Counts
from xccg.metrics.evaluation import parse_gold, sentence_counts
from xccg.metrics.significance import Tally
from xccg.training import history
from xccg.workspace import records, storage
from xccg.workspace.identity import Checksum, source_checksum
from xccg.workspace.models import BUNDLED_MODELS, Source, find_model
from xccg.workspace.settings import flatten

Groups = dict[str, list[Path]]
"""The runs behind each row of a table, which differ only in their seeds."""
COLUMNS = {"lp": "LP", "lr": "LR", "lf": "LF", "cat": "CAT", "complete": "Complete"}
BRACKET_COLUMNS = {"precision": "P", "recall": "R", "f1": "F1"}
_log = logging.getLogger(__name__)
_SCORING_CODE = __name__, "xccg.ccg.paper.design", "xccg.ccg.joint.design"
"""These modules, with those that they import, are all of xccg that parses and scores."""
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
        from xccg.constituency.model import load_model as load_cvg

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
                _log.warning("%s; it is left out of the report", error)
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


def own_decoding(run: Path, whole: bool, **changes: Any) -> Decoding:
    """A model's own beam and β, unless changed, under whole or plain decoding."""
    return dataclasses.replace(model_in(run).decoding, whole=whole, **changes)


def _workdir(source: Source) -> Path | None:
    """The work directory that holds a model, if one does."""
    root = source.checkpoint.parents[2] if source.checkpoint else source.directory.parent
    return root if (root / "checkpoints").is_dir() else None


def chosen_under_whole(run: Path) -> bool:
    """Whether whole decoding chose a model's epochs. One with no record has only its default."""
    workdir = _workdir(source_of(run))
    if starts := records.starts(workdir) if workdir else []:
        return flatten(starts[-1]).get("config.xf1.whole", False)
    return model_in(run).decoding.whole


class Multitagging(NamedTuple):
    ambiguity: float
    """Supertags a word."""
    accuracy: float
    """The percentage of words that have the gold one among them."""
    sentences: list[Tally]
    """The same for each sentence, in counts whose F1 is that accuracy."""


class Scorer:
    """Scores on the splits of one corpus.

    Args:
        data: A folder of splits, or that of CCGbank or the Penn Treebank.
        splits: Those that the report shows.
        parsed_only: Leaves out the sentences that have no parse, as C&C's `evaluate` does.
    """

    def __init__(self, data: str | Path, splits: Sequence[str], parsed_only: bool = False) -> None:
        if not Path(data).is_dir():
            raise InputError(
                data, "is not a folder; --data needs a corpus's folder, as xccg data writes it"
            )
        self.data, self.splits, self._version = Path(data), splits, Checksum.of(data)
        self._parsed_only = parsed_only
        self.examples: Callable[[str], list[Example]]
        self.examples = functools.cache(functools.partial(read_examples, data))
        self._gold = functools.cache(functools.partial(read_gold, data))

    def trees(self, split: str) -> list[Tree]:
        file = self.data / f"{split}.mrg"
        return read_trees(file if file.exists() else self.data, split)

    def _cached(self, run: Path, inputs: object, work: Callable[[], Any]) -> list[list[int]]:
        """The result of `work`, which a work directory keeps until anything behind it changes."""
        if not (workdir := _workdir(source := source_of(run))):
            return list(work())
        code = source_checksum(*_SCORING_CODE), source.network_checksums()
        key = short(repr((inputs, self._version, source.checksum(), code)))
        if (path := workdir / "report" / f"{source.directory.name}-{key}.npz").exists():
            return storage.read_arrays(path)["counts"].tolist()
        counts = np.array(list(work()))
        with contextlib.suppress(OSError):  # A finished run may be read-only.
            storage.write_arrays(path, {"counts": counts})
        return counts.tolist()

    def _counted(self, counts: Iterable[Counts]) -> list[Counts]:
        """A sentence that is left out keeps its place, with counts of zero."""
        return [each if each.parsed or not self._parsed_only else Counts() for each in counts]

    def dependencies(self, run: Path, decoding: Decoding, split: str) -> list[Counts]:
        def work() -> list[Counts]:
            gold, parser = self._gold(split), Parser(model_in(run))
            found = parse_gold(gold, lambda text: parser.parse_tokens(text, decoding))
            return sentence_counts(gold, found, parser.conventions)

        return self._counted(map(Counts._make, self._cached(run, (split, decoding), work)))

    def peer(self, pattern: str, conventions: Conventions, split: str) -> list[Counts]:
        """Of another parser's file, whose name has `{}` for the split."""
        found = read_predicted(pattern.replace("{}", split), gold := self._gold(split), split)
        return self._counted(sentence_counts(gold, found, conventions))

    def brackets(self, run: Path, split: str) -> list[brackets.Counts]:
        def work() -> Iterable[brackets.Counts]:
            from xccg.constituency.parser import load

            gold, parser = self.trees(split), load(source_of(run))
            for truth, parses in zip(gold, parser.parse(map(words_of, gold)), strict=True):
                yield brackets.count(truth, parses[0].tree if parses else None, COLLINS)

        return [brackets.Counts(*row) for row in self._cached(run, split, work)]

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


@dataclasses.dataclass(frozen=True)
class Report:
    scorer: Scorer
    groups: Groups
    beams: Sequence[int] = (1, 2, 4, 6, 8, 16)
    betas: Sequence[float] = (0.09, 0.08, 0.07, 0.06)
    beam: int | None = None
    """For `ablation`, in place of each model's own."""
    peers: Mapping[str, str] = dataclasses.field(default_factory=dict)
    plain: bool = False
    """Decode plainly, whatever chose the models' epochs."""
    whole: bool = False
    """Also decode for whole derivations."""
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
