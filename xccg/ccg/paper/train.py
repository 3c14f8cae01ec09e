"""Training the CCG system: taggers, jackknife, greedy parser, expected F1."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Int, PyTree

from xccg.ccg.config import Decoding
from xccg.ccg.corpus import Example, design_basis, oracles, read_examples
from xccg.ccg.design import Design, Tagged
from xccg.ccg.model import Model, save_model
from xccg.ccg.paper.config import Config, GreedySettings
from xccg.ccg.paper.design import PaperDesign, Shapes
from xccg.ccg.paper.tag_vectors import with_pretrained_tags
from xccg.ccg.paper.taggers import TAGGERS, TaggerTrainer
from xccg.ccg.stages import (
    Evaluate,
    dev_scorer,
    expected_f1_stage,
    find_loss,
    gold_sequences,
    offered,
    usable_widths,
    with_gold,
)
from xccg.errors import InputError
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.inventory import max_steps
from xccg.shift_reduce.network import ParserShape
from xccg.shift_reduce.objectives import GreedyExample, GreedyLoss
from xccg.tagger.network import TaggerShape
from xccg.training.batching import plan_batches
from xccg.training.loop import Stage
from xccg.training.optimiser import Schedule
from xccg.workspace.records import claim
from xccg.workspace.settings import part
from xccg.workspace.workdir import Workdir, comparable, lead

_log = logging.getLogger(__name__)


def make_design(config: Config, examples: Sequence[Example]) -> PaperDesign:
    taggers = part(TaggerShape, config.pos), part(TaggerShape, config.supertagger)
    shapes = Shapes(*taggers, part(ParserShape, config.parser))
    return PaperDesign(*design_basis(config, examples), shapes)


def greedy_stage(
    design: Design,
    settings: GreedySettings,
    params: PyTree,
    tagged: Tagged,
    supertags: Int[np.ndarray, " words"],
    oracles: dict[int, list[int]],
    evaluate: Evaluate,
) -> Stage:
    tokens = offered("greedy", tagged, settings.beta, settings.candidates)
    tokens = with_gold(tokens, tagged.supertags, supertags)
    actions = gold_sequences(oracles, len(tagged.lengths))
    widths = usable_widths("greedy", tagged.lengths, list(oracles), settings.max_words)
    return Stage(
        name="greedy",
        params=params,
        objective=GreedyLoss(design.parser, settings.bptt),
        plan=lambda rng: plan_batches(widths, settings.batch_words, oracles, rng),
        batch=lambda plan: GreedyExample(
            tokens.pad(plan), actions.pad(plan, max_steps(plan.width), NO_STEP)
        ),
        evaluate=evaluate,
    )


def _open_workdir(config: Config, train_path: Path, dev_path: Path, root: Path) -> Workdir:
    settings = comparable(config, train_path, dev_path)
    sections = {
        "pos": ("system", "data", "words", "pos"),
        "supertagger": ("grammar", "supertagger"),
        "jackknife": ("folds",),
        "greedy": ("conventions", "parser_seed", "parser", "greedy"),
        "xf1": ("xf1",),
    }
    stages = {stage: {key: settings[key] for key in keys} for stage, keys in sections.items()}
    stages["greedy"]["xf1"] = {"beta": config.xf1.beta}  # It is the β of every dev score.
    return Workdir(root, stages, config.seed, config.epochs, Config(), config.start_from)


def train(config: Config, train_path: Path, dev_path: Path, root: Path) -> None:
    """Runs or resumes every stage, and writes the models `root/greedy` and `root/xf1`."""
    find_loss(config.xf1.loss)  # A wrong name should not wait for the last stage.
    examples, dev = read_examples(train_path, "train"), read_examples(dev_path, "dev")
    workdir = _open_workdir(config, train_path, dev_path, root)
    design = make_design(config, examples)

    actions, unusable = oracles(design.inventory, examples)
    _log.info(
        "%d training trees, %d lexical categories, %d rules, %s conventions",
        *(len(examples), len(design.inventory.supertags)),
        *(design.inventory.finish - len(design.inventory.supertags), design.conventions.name),
    )
    for cause, trees in unusable.most_common():
        _log.info("Skipping %d trees in greedy training: %s", trees, cause)
    if not actions:
        raise InputError(train_path, "none of its trees is usable")

    with claim(root, config, train_path, dev_path):
        _run_stages(config, workdir, design, examples, actions, dev)
    _log.info("Finished. Parse with: xccg parse --model %s", root)


def _run_stages(
    config: Config,
    workdir: Workdir,
    design: PaperDesign,
    examples: Sequence[Example],
    actions: dict[int, list[int]],
    dev: Sequence[Example],
) -> None:
    taggers = TaggerTrainer(workdir, config, design, examples, dev)
    params = {name: taggers.fit(name) for name in TAGGERS}
    jackknifed = min(config.folds, len(examples)) > 1
    tagged = taggers.jackknife() if jackknifed else design.tag(params, taggers.train)
    tagged_dev = design.tag(params, taggers.dev)
    gold = [example.gold(design.conventions) for example in dev]

    def scorer(beam: int) -> Evaluate:
        """Epochs are compared by the paper's plain decoding."""
        return dev_scorer(design, tagged_dev, gold, Decoding(beam, config.xf1.beta, whole=False))

    def finish(stage: Stage, schedule: Schedule, beam: int) -> None:
        params["parser"] = workdir.fit(stage, schedule)
        model = Model(design, params, Decoding(beam, config.xf1.beta))
        lead(save_model, model, workdir.root / stage.name)

    def score_greedy(weights: PyTree) -> dict[str, float]:
        beam = config.greedy.watch_beam
        return scorer(1)(weights) | ({"beam_lf": scorer(beam)(weights)["lf"]} if beam else {})

    workdir.seed += config.parser_seed
    fresh = design.initialise("parser", workdir.key("greedy"))
    if config.greedy.pretrain_tags:
        fresh = with_pretrained_tags(design, fresh, taggers.train_tags, tagged.lengths)
    supertags = taggers.train_tags["supertagger"]
    stage = greedy_stage(design, config.greedy, fresh, tagged, supertags, actions, score_greedy)
    finish(stage, config.greedy, beam=1)

    if (xf1 := config.xf1).epochs:
        stage = expected_f1_stage(design, xf1, params["parser"], tagged, examples, scorer(xf1.beam))
        finish(stage, xf1, xf1.beam)
