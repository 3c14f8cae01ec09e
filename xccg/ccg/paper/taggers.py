"""Training the two taggers, and jackknifing them to tag the parser's training data."""

import functools
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np
from jaxtyping import PyTree

from xccg.ccg.corpus import Example
from xccg.ccg.design import Tagged
from xccg.ccg.paper.config import Config
from xccg.ccg.paper.design import PaperDesign
from xccg.ccg.stages import gold_tags
from xccg.tagger.tagging import Ranking, TaggedWords, TaggerLoss
from xccg.training.batching import Indices, Ragged, fitted_widths, plan_batches
from xccg.training.loop import Stage
from xccg.training.termination import side_by_side
from xccg.workspace import storage
from xccg.workspace.workdir import Workdir, lead

TAGGERS = ("pos", "supertagger")
_log = logging.getLogger(__name__)


class TaggerTrainer:
    def __init__(
        self,
        workdir: Workdir,
        config: Config,
        design: PaperDesign,
        train: Sequence[Example],
        dev: Sequence[Example],
    ) -> None:
        self.workdir, self.config, self.design = workdir, config, design
        self.train, self.dev = (design.encode([e.words for e in split]) for split in (train, dev))
        self.train_tags = {name: gold_tags(design, name, train) for name in TAGGERS}
        self.dev_tags = {name: gold_tags(design, name, dev) for name in TAGGERS}

    def fit(self, name: str, fold: str | None = None, among: Indices | None = None) -> PyTree:
        """Trains a tagger on all sentences, or for a fold on some of them."""
        stage, within = self.stage(name, fold, among), fold and "jackknife"
        return self.workdir.fit(stage, getattr(self.config, name), within)

    def stage(self, name: str, fold: str | None = None, among: Indices | None = None) -> Stage:
        design, settings = self.design, getattr(self.config, name)
        data = Ragged(TaggedWords(self.train.values, self.train_tags[name]), self.train.lengths)

        def evaluate(params: PyTree) -> dict[str, float]:
            best = design.rank(name, params, self.dev).tags[:, 0]
            return {"accuracy": 100 * float(np.mean(best == self.dev_tags[name]))}

        widths = fitted_widths(data.lengths, settings.max_words)
        title = name if fold is None else f"{fold}-{name}"
        return Stage(
            name=title,
            params=design.initialise(name, self.workdir.key(title)),
            objective=TaggerLoss(design.tagger(name)),
            plan=lambda rng: plan_batches(widths, settings.batch_words, among, rng),
            batch=data.pad,
            evaluate=evaluate,
        )

    def jackknife(self) -> Tagged:
        """Tags each fold with taggers trained on the others, so that the tags have real errors.

        Folds are runs of consecutive sentences, which keeps most documents within one.
        """
        sentences = np.arange(len(self.train.lengths))
        folds = np.array_split(sentences, min(self.config.folds, len(sentences)))
        names = [f"fold-{number}" for number in range(1, len(folds) + 1)]

        def finished(directory: Path) -> bool:
            return all((directory / f"{name}.npz").exists() for name in names)

        with self.workdir.stage("jackknife", finished):
            parts = side_by_side(
                [functools.partial(self._fold, *fold) for fold in zip(names, folds, strict=True)]
            )
        whole = jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)
        pos, supertags = (Ranking(**whole[name]) for name in TAGGERS)
        return Tagged(self.train.lengths, self.train.values, pos.tags[:, 0], supertags)

    def _fold(self, fold: str, held_out: Indices) -> dict[str, dict[str, np.ndarray]]:
        directory = self.workdir.directory("jackknife")
        path = directory / f"{fold}.npz"
        if path.exists():
            _log.info("%s: already finished", fold)
        else:
            others = np.setdiff1d(np.arange(len(self.train.lengths)), held_out)
            _, places = self.train.locate(held_out)
            rankings = {}
            for name in TAGGERS:
                params = self.fit(name, fold, others)
                ranking = self.design.rank(name, params, self.train, held_out)
                rankings[name] = {key: value[places] for key, value in ranking._asdict().items()}
            lead(storage.write_arrays, path, rankings)
        for name in TAGGERS:
            lead(shutil.rmtree, directory / f"{fold}-{name}", ignore_errors=True)
        return storage.read_arrays(path)
