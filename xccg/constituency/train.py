"""Training the CVG: k-best lists, the margin, expected F1, and the guide."""

import dataclasses
import logging
from collections import Counter
from pathlib import Path

from jaxtyping import PyTree

from xccg.constituency.cache import Cached, cached_lists, documents, list_settings
from xccg.constituency.config import Config, RerankerSchedule
from xccg.constituency.model import Design, Model, Shapes, Weighting, save_model
from xccg.constituency.passes import propose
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
from xccg.cvg.lists import Judge
from xccg.cvg.objectives import RerankingLoss
from xccg.text.vocabulary import WordEncoder
from xccg.text.words import choose_vectors
from xccg.workspace.records import claim
from xccg.workspace.settings import part
from xccg.workspace.workdir import Workdir, lead

_log = logging.getLogger(__name__)


def _open_workdirs(config: Config, lists: dict[str, dict], root: Path) -> tuple[Workdir, Workdir]:
    """The reranker and the guide do not depend on each other, so each may go on without it."""
    settings = dataclasses.asdict(config)
    common = lists | {"system": config.system}
    margin = {key: settings[key] for key in ("choose_weight", "scorer", "margin")}
    reranker = {"margin": common | margin, "xf1": {"xf1": settings["xf1"]}}
    del settings["guide"]["weight"], settings["guide"]["threshold"]
    guide = {"guide": common | {"guide": settings["guide"]}}
    options = config.seed, config.epochs, Config(), config.start_from
    return Workdir(root, reranker, *options), Workdir(root, guide, *options)


def make_design(config: Config, cached: Cached) -> Design:
    sentences = [each.words for each in cached.train]
    vectors = choose_vectors(config.words, Counter(word for words in sentences for word in words))
    encoder = WordEncoder.build(
        documents(sentences), vectors, config.words.min_count, config.words.min_documents
    )
    trees = map(gold_tree, cached.train if config.scorer.untied else ())
    pairs = tuple(frequent_pairs(trees, config.scorer.min_count))
    shapes = Shapes(config.pcfg, config.scorer, part(GuideShape, config.guide))
    return Design(cached.counts, encoder, pairs, shapes)


def _add_guide(config: Config, workdir: Workdir, cached: Cached, model: Model) -> Model:
    """The reranker is kept as it is: a guide's lists of its own training data would be too good."""
    design, settings = model.design, config.guide
    fresh = design.initialise("guide", workdir.key("guide"))
    stage = guide_stage(design, fresh, cached.train, cached.dev, settings.batch_words)
    params = model.params | {"guide": workdir.fit(stage, settings)}
    weighting = Weighting(model.weighting.base, settings.weight, settings.threshold)

    forests = propose(Model(design, params, weighting), [each.words for each in cached.dev])
    judge = Judge(design.pcfg.labels)
    dev = [judge(e.words, f, gold_tree(e)) for e, f in zip(cached.dev, forests, strict=True)]
    weights = BASE_WEIGHTS if config.choose_weight else [weighting.base]
    scores = reranking_scorer(design, dev, weights)(params["scorer"])
    alone = list_f1(dev, [each.forest.scores for each in dev])
    _log.info("guided: dev f1 %.2f, and %.2f before reranking", scores["f1"], alone)
    return Model(design, params, dataclasses.replace(weighting, base=scores["pcfg_weight"]))


def train(config: Config, train_path: Path, dev_path: Path, root: Path) -> None:
    """Runs or resumes every stage, and writes the models `margin`, `xf1` and `guided` in `root`."""
    workdirs = _open_workdirs(config, list_settings(config, train_path, dev_path), root)
    with claim(root, config, train_path, dev_path):
        _run_stages(config, cached_lists(config, train_path, dev_path, root), *workdirs)
    _log.info("Finished. Parse with: xccg parse --model %s", root)


def _run_stages(config: Config, cached: Cached, workdir: Workdir, guide_workdir: Workdir) -> None:
    design = make_design(config, cached)
    _log.info(
        "%d training lists, %d matrices; the PCFG's dev f1 is %.2f",
        *(len(cached.train), 1 + len(design.pairs)),
        list_f1(cached.dev, [each.forest.scores for each in cached.dev]),
    )

    def fit(name: str, settings: RerankerSchedule, loss: RerankingLoss, params: PyTree) -> Model:
        weights = BASE_WEIGHTS if config.choose_weight else [settings.pcfg_weight]
        evaluate = reranking_scorer(design, cached.dev, weights)
        stage = reranking_stage(
            name, design, params, loss, cached.train, settings.batch_words, evaluate
        )
        params = workdir.fit(stage, settings)
        model = Model(design, {"scorer": params}, Weighting(evaluate(params)["pcfg_weight"]))
        lead(save_model, model, workdir.root / name)
        return model

    margin, xf1 = config.margin, config.xf1
    loss = RerankingLoss(design.scorer, margin.target, margin.l2, margin.pcfg_weight, margin.kappa)
    model = fit("margin", margin, loss, design.initialise("scorer", workdir.key("margin")))
    if xf1.epochs:
        loss = RerankingLoss(design.scorer, "expected_f1", xf1.l2, xf1.pcfg_weight)
        model = fit("xf1", xf1, loss, model.params["scorer"])
    if config.guide.epochs:
        lead(save_model, _add_guide(config, guide_workdir, cached, model), workdir.root / "guided")
