"""Training the two taggers, and jackknifing them to tag the parser's training data."""

import functools
import logging
import shutil
from collections.abc import Sequence

import jax
import numpy as np
from jaxtyping import PRNGKeyArray, PyTree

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
from xccg.workspace.driver import Session
from xccg.workspace.locks import lead

TAGGERS = ("pos", "supertagger")
_log = logging.getLogger(__name__)


def fold_names(config: Config, sentences: int) -> list[str]:
    return [f"fold-{number}" for number in range(1, min(config.folds, sentences) + 1)]


class TaggerTrainer:
    def __init__(
        self,
        config: Config,
        design: PaperDesign,
        train: Sequence[Example],
        dev: Sequence[Example],
    ) -> None:
        self.config, self.design = config, design
        self.train, self.dev = (design.encode([e.words for e in split]) for split in (train, dev))
        self.train_tags = {name: gold_tags(design, name, train) for name in TAGGERS}
        self.dev_tags = {name: gold_tags(design, name, dev) for name in TAGGERS}

    def stage(
        self, name: str, title: str, key: PRNGKeyArray, among: Indices | None = None
    ) -> Stage:
        """For a tagger of all sentences, or for that of a fold, which has only some."""
        design, settings = self.design, getattr(self.config, name)
        data = Ragged(TaggedWords(self.train.values, self.train_tags[name]), self.train.lengths)

        def evaluate(params: PyTree) -> dict[str, float]:
            best = design.rank(name, params, self.dev).tags[:, 0]
            return {"accuracy": 100 * float(np.mean(best == self.dev_tags[name]))}

        widths = fitted_widths(data.lengths, settings.max_words)
        return Stage(
            name=title,
            params=design.initialise(name, key),
            objective=TaggerLoss(design.tagger(name)),
            plan=lambda rng: plan_batches(widths, settings.batch_words, among, rng),
            batch=data.pad,
            evaluate=evaluate,
            from_scratch=True,
            words=None if settings.network else lambda batch: batch.words.word,
        )

    def jackknife(self, session: Session) -> Tagged:
        """Tags each fold with taggers trained on the others, so that the tags have real errors.

        Folds are runs of consecutive sentences, which keeps most documents within one.
        """
        names = fold_names(self.config, sentences := len(self.train.lengths))
        folds = zip(names, np.array_split(np.arange(sentences), len(names)), strict=True)
        parts = side_by_side([functools.partial(self._fold, session, *fold) for fold in folds])
        whole = jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)
        pos, supertags = (Ranking(**whole[name]) for name in TAGGERS)
        return Tagged(self.train.lengths, self.train.values, pos.tags[:, 0], supertags)

    def _fold(
        self, session: Session, fold: str, held_out: Indices
    ) -> dict[str, dict[str, np.ndarray]]:
        directory = session.directory
        path = directory / f"{fold}.npz"
        if path.exists():
            _log.info("%s: already finished", fold)
        else:
            others = np.setdiff1d(np.arange(len(self.train.lengths)), held_out)
            _, places = self.train.locate(held_out)
            rankings = {}
            for name in TAGGERS:
                task = self.stage(name, title := f"{fold}-{name}", session.key(title), others)
                params = session.fit(task, schedule=getattr(self.config, name))
                ranking = self.design.rank(name, params, self.train, held_out)
                rankings[name] = {key: value[places] for key, value in ranking._asdict().items()}
            lead(storage.write_arrays, path, rankings)
        for name in TAGGERS:
            lead(shutil.rmtree, directory / f"{fold}-{name}", ignore_errors=True)
        return storage.read_arrays(path)
