"""The CVG's stages: k-best lists, the margin, expected F1, and the guide."""

import dataclasses
import functools
import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from jaxtyping import PyTree

from xccg.constituency.cache import (
    Cached,
    cached_lists,
    counts_with_unmarked,
    documents,
    extra_trees,
    list_settings,
)
from xccg.constituency.config import Config, RerankerSchedule
from xccg.constituency.encoder import load_encoder
from xccg.constituency.jackknife import fold_files, guided_lists, jackknife
from xccg.constituency.model import Design, Model, Shapes, Weighting
from xccg.constituency.stages import (
    BASE_WEIGHTS,
    gold_tree,
    guide_stage,
    list_f1,
    reranking_scorer,
    reranking_stage,
)
from xccg.cvg.batch import frequent_pairs
from xccg.cvg.guide import GuideShape
from xccg.cvg.objectives import RerankingLoss
from xccg.cvg.pcfg import Counts
from xccg.errors import InputError
from xccg.text.vocabulary import WordEncoder
from xccg.text.words import choose_vectors
from xccg.workspace.driver import Session, Stage
from xccg.workspace.identity import Checksum, comparable, training_source
from xccg.workspace.models import find_model
from xccg.workspace.settings import Setting, apply, part

_log = logging.getLogger(__name__)


def configure(settings: Mapping[str, Setting]) -> Config:
    config = apply(Config(), settings)
    if config.guide.folds and not (config.guide.folds > 1 and config.guide.epochs):
        raise InputError("guide.folds", "must be 0, or else at least 2 with guide.epochs above 0")
    if config.scorer.contextual and not (config.guide.folds and config.scorer.word_features):
        raise InputError("scorer.contextual", "needs guide.folds and scorer.word_features")
    if config.guide.encoder:  # A wrong name should not wait for the lists.
        if not config.guide.epochs:
            raise InputError("guide.encoder", "needs guide.epochs above 0")
        load_encoder(find_model(config.guide.encoder))
    return config


def make_design(config: Config, cached: Cached) -> Design:
    sentences = [each.words for each in cached.train]
    vectors = choose_vectors(config.words, Counter(word for words in sentences for word in words))
    encoder = WordEncoder.build(
        documents(sentences), vectors, config.words.min_count, config.words.min_documents
    )
    trees = map(gold_tree, cached.train if config.scorer.untied else ())
    pairs = tuple(frequent_pairs(trees, config.scorer.min_count))
    shapes = Shapes(config.pcfg, config.scorer, part(GuideShape, config.guide))
    frozen = load_encoder(find_model(config.guide.encoder)) if config.guide.encoder else None
    return Design(cached.counts, encoder, pairs, shapes, frozen)


class Training:
    """What the stages hand on to one another."""

    model: Model
    joined: Model
    """That model with the guide, once there is one."""
    f1: float
    """That of `model`, on dev."""

    def __init__(self, config: Config, *paths: Path) -> None:
        self.config, self.paths = config, paths

    @functools.cached_property
    def cached(self) -> Cached:
        return cached_lists(self.config, *self.paths)

    @functools.cached_property
    def unmarked_counts(self) -> Counts:
        return counts_with_unmarked(self.config, self.paths[0])

    def lists(self, session: Session) -> None:
        cached, design = self.cached, make_design(self.config, self.cached)
        _log.info(
            "%d training lists, %d matrices; the PCFG's dev f1 is %.2f",
            *(len(cached.train), 1 + len(design.pairs)),
            list_f1(cached.dev, [each.forest.scores for each in cached.dev]),
        )
        fresh = design.initialise("scorer", session.key("margin"))
        self.model = Model(design, {"scorer": fresh}, Weighting())

    def _rerank(self, session: Session, settings: RerankerSchedule, loss: RerankingLoss) -> Model:
        design, name = self.model.design, session.stage.name
        weights = BASE_WEIGHTS if self.config.choose_weight else [settings.pcfg_weight]
        evaluate = reranking_scorer(design, self.cached.dev, weights)
        data = self.cached.train, settings.batch_words, evaluate
        task = reranking_stage(name, design, self.model.params["scorer"], loss, *data)
        params = session.fit(dataclasses.replace(task, from_scratch=name == "margin"), self.model)
        self.f1, weight = evaluate(params).values()
        weighting = dataclasses.replace(self.model.weighting, base=weight)
        self.model = Model(design, self.model.params | {"scorer": params}, weighting)
        return self.model

    def margin(self, session: Session) -> Model:
        own, scorer = self.config.margin, self.model.design.scorer
        loss = RerankingLoss(scorer, own.target, own.l2, own.pcfg_weight, own.kappa, soft=own.soft)
        return self._rerank(session, own, loss)

    def xf1(self, session: Session) -> Model:
        own, scorer = self.config.xf1, self.model.design.scorer
        loss = RerankingLoss(scorer, "expected_f1", own.l2, own.pcfg_weight, scale=own.scale)
        return self._rerank(session, own, loss)

    def _with_guide(self, guide: PyTree) -> Model:
        settings, model = self.config.guide, self.model
        weighting = Weighting(
            model.weighting.base, settings.weight, settings.threshold, settings.gap
        )
        design = model.design
        if settings.unmarked:
            design = dataclasses.replace(design, counts=self.unmarked_counts)
        return Model(design, model.params | {"guide": guide}, weighting)

    def guide(self, session: Session) -> None:
        design, cached = self.model.design, self.cached
        fresh = design.initialise("guide", session.key("guide"))
        extra = extra_trees(self.config, design.pcfg), self.config.guide.extra_ratio
        batch_words = self.config.guide.batch_words
        task = guide_stage(design, fresh, cached.train, cached.dev, batch_words, *extra)
        self.joined = self._with_guide(session.fit(task, self._with_guide(fresh)))

    def jackknife(self, session: Session) -> None:
        """From here on, the lists are the guided parser's."""
        self.model, dev = self.joined, guided_lists(self.joined, self.cached.dev)
        train = jackknife(session, self.config, self.model, self.cached, self.paths[0])
        self.cached = self.cached._replace(train=train, dev=dev)
        figures = (list_f1(own, [each.forest.scores for each in own]) for own in (train, dev))
        _log.info("jackknife: before reranking, f1 is %.2f on train and %.2f on dev", *figures)

    def guided(self, session: Session) -> Model:
        """The reranker stays as it is: a guide's lists of its own training data are too good."""
        model, dev = self.joined, guided_lists(self.joined, self.cached.dev)
        weights = BASE_WEIGHTS if self.config.choose_weight else [model.weighting.base]
        f1, weight = reranking_scorer(model.design, dev, weights)(model.params["scorer"]).values()
        alone = list_f1(dev, [each.forest.scores for each in dev])
        _log.info("guided: dev f1 %.2f, and %.2f before reranking", f1, alone)
        if f1 < self.f1:
            _log.warning(
                "guided: the model is better on dev without its guide, so it is saved without one"
            )
            return self.model
        return dataclasses.replace(
            model, weighting=dataclasses.replace(model.weighting, base=weight)
        )


def stages(config: Config, train: Path, dev: Path, root: Path) -> list[Stage]:
    lists = list_settings(config, train, dev) | {"system": config.system}
    run, settings = Training(config, train, dev, root), comparable(config, train, dev)
    if config.guide.encoder:
        settings["guide"]["encoder"] = find_model(config.guide.encoder).checksum()
    if config.guide.extra:
        settings["guide"]["extra"] = Checksum.of(config.guide.extra)
    margin = {key: settings[key] for key in ("choose_weight", "scorer", "margin")}
    mixing_keys = "weight", "threshold", "gap", "unmarked", "folds"
    mixing = {"guide": {key: settings["guide"].pop(key) for key in mixing_keys}}
    xf1, guide = {"xf1": settings["xf1"]}, {"guide": settings["guide"]}
    stage, folds = functools.partial(Stage, source=training_source(__name__)), fold_files(config)
    first = stage("lists", lists, train=run.lists)
    guiding = stage("guide", guide, ["lists"], config.guide, train=run.guide)
    reranking = [
        stage(
            "margin", margin, ["jackknife" if folds else "lists"], config.margin, train=run.margin
        ),
        stage("xf1", xf1, ["margin"], config.xf1, train=run.xf1),
    ]
    if folds:
        mixing["scorer.contextual"] = settings["scorer"]["contextual"]
        folding = stage("jackknife", mixing, ["guide"], None, folds, train=run.jackknife)
        return [first, guiding, folding, *reranking]
    joining = stage(
        "guided", {}, ["xf1", "guide"], skipped=not config.guide.epochs, train=run.guided
    )
    return [first, *reranking, guiding, joining]
