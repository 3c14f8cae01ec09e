"""Training the joint system: everything on gold derivations, then the parser for expected F1."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.corpus import (
    Example,
    design_basis,
    oracles,
    read_dependencies,
    read_examples,
    tag_dictionary,
)
from xccg.ccg.joint.adapt import extend
from xccg.ccg.joint.config import JointConfig, JointSettings
from xccg.ccg.joint.design import JointDesign, JointShapes, Pretrained
from xccg.ccg.joint.loss import JointExample, JointLoss
from xccg.ccg.joint.mixture import Mixture, mix, varied
from xccg.ccg.model import Model, load_model, save_model
from xccg.ccg.stages import (
    Evaluate,
    dev_scorer,
    expected_f1_stage,
    find_loss,
    gold_sequences,
    gold_tags,
)
from xccg.errors import InputError
from xccg.pretrained.base import adopt
from xccg.pretrained.source import load_pretrained
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.inventory import max_steps
from xccg.training.batching import Plan, Ragged, fill_batches, fitted_widths, plan_batches
from xccg.training.checkpoints import has_checkpoint
from xccg.training.loop import Stage
from xccg.workspace import storage
from xccg.workspace.records import claim
from xccg.workspace.workdir import Workdir, checksum, comparable, lead

_log = logging.getLogger(__name__)


def _open_workdir(config: JointConfig, train_path: Path, dev_path: Path, root: Path) -> Workdir:
    settings = comparable(config, train_path, dev_path)
    for name in ("silver", "extra"):
        if path := settings["greedy"][name]:
            settings["greedy"][name] = checksum(path)
    if config.init:
        settings["init"] = storage.checksum(storage.find_model(config.init))
    for free in ("epochs", "decoding", "start_from", "base"):
        del settings[free]
    xf1 = {"xf1": settings.pop("xf1")}
    stages = {"greedy": settings, "xf1": xf1}
    return Workdir(root, stages, config.seed, config.epochs, JointConfig(), config.start_from)


def _reopen(config: JointConfig) -> Model:
    model = load_model(storage.find_model(config.init), config.base)
    if not isinstance(design := model.design, JointDesign):
        raise InputError(config.init, "is not a joint model, which --init needs")
    if not config.init_dropout:
        return model
    encoder = dataclasses.replace(design.shapes.encoder, dropout=config.init_dropout)
    design = dataclasses.replace(design, shapes=dataclasses.replace(design.shapes, encoder=encoder))
    return dataclasses.replace(model, design=design)


def _start(config: JointConfig, examples: Sequence[Example], workdir: Workdir) -> Model:
    if config.init:
        model = _reopen(config)
        return extend(model, config, examples) if config.greedy.epochs else model
    pretrained = weights = None
    if config.pretrained and config.adapters.rank:
        base, (shape, frozen, pieces) = adopt(config.pretrained, config.revision)
        pretrained = Pretrained(shape, pieces, base, frozen)
    elif config.pretrained:
        shape, weights, pieces = load_pretrained(config.pretrained, config.revision)
        pretrained = Pretrained(shape, pieces)
    elif config.adapters.rank:
        raise InputError("adapters.rank", "needs an encoder to adapt: name one in 'pretrained'")
    shapes = JointShapes(config.encoder, config.parser, config.adapters)
    encoder, tags, inventory, conventions = design_basis(config, examples)
    dictionary = tag_dictionary(inventory, examples)
    design = JointDesign(encoder, tags, inventory, conventions, shapes, dictionary, pretrained)
    params = {name: design.initialise(name, workdir.key(name)) for name in design.networks}
    if weights is not None:
        params["tagger"]["params"]["encoder"]["pretrained"] = weights
    return Model(design, params, config.decoding)


def greedy_stage(
    design: JointDesign,
    settings: JointSettings,
    params: PyTree,
    mixture: Mixture,
    evaluate: Evaluate,
) -> Stage:
    examples = mixture.examples
    usable, unusable = oracles(design.inventory, examples)
    for cause, trees in unusable.most_common():
        _log.info("Only the taggers learn from %d trees: %s", trees, cause)
    if not usable:
        raise InputError("--train", "none of its trees is usable")
    actions = gold_sequences(usable, len(examples))
    words = design.encode([example.words for example in examples])
    tags = [gold_tags(design, name, examples) for name in ("pos", "supertagger")]
    tagged = Ragged((words.values, *tags), words.lengths)
    room = design.room(words)
    widths = fitted_widths(room, settings.max_words, fine=True)
    if left_out := (widths == 0).sum():
        _log.info("greedy: leaving out %d sentences beyond max_words", left_out)

    def plan(rng: np.random.Generator) -> list[Plan]:
        drawn = mixture.draw(rng)
        if design.base:
            return fill_batches(room, settings.batch_words, drawn[widths[drawn] > 0], rng)
        return plan_batches(widths, settings.batch_words, drawn, rng)

    def batch(plan: Plan) -> JointExample:
        spelling, pos, supertags = tagged.pad(plan)
        gold = actions.pad(plan, max_steps(plan.width), NO_STEP)
        return JointExample(spelling, pos, supertags, gold)

    return Stage(
        name="greedy",
        params=params,
        objective=JointLoss(design.tagger, design.parser, settings.candidates, settings.pos_weight),
        plan=plan,
        batch=batch,
        evaluate=evaluate,
    )


def train(config: JointConfig, train_path: Path, dev_path: Path, root: Path) -> None:
    """Runs or resumes both stages, and writes the models `root/greedy` and `root/xf1`."""
    find_loss(config.xf1.loss)  # A wrong name should not wait for the last stage.
    skipped = not config.greedy.epochs
    if skipped and (config.greedy.silver or not (config.init and config.xf1.epochs)):
        raise InputError("greedy.epochs", "0 needs --init, some xf1.epochs and no greedy.silver")
    read = read_dependencies if skipped else read_examples
    examples, dev = read(train_path, "train"), read(dev_path, "dev")
    mixture = mix(examples, config.greedy, config.seed)
    workdir = _open_workdir(config, train_path, dev_path, root)
    if skipped and has_checkpoint(workdir.directory("greedy")):
        raise InputError(root, "has a greedy stage, which greedy.epochs = 0 would leave out")
    model = _start(config, mixture.basis, workdir)
    examples += varied(examples, config.greedy, config.seed)
    with claim(root, config, train_path, dev_path):
        _run_stages(config, workdir, model, examples, mixture, dev)
    _log.info("Finished. Parse with: xccg parse --model %s", root)


def _run_stages(
    config: JointConfig,
    workdir: Workdir,
    model: Model,
    examples: Sequence[Example],
    mixture: Mixture,
    dev: Sequence[Example],
) -> None:
    design = model.design
    assert isinstance(design, JointDesign)
    design = design.multiplying(config.greedy.products)
    dev_words = design.encode([example.words for example in dev])
    gold = [example.gold(design.conventions) for example in dev]

    def scorer(params: PyTree, beam: int) -> Evaluate:
        decoding = dataclasses.replace(model.decoding, beam=beam, whole=False)
        return dev_scorer(design, design.tag(params, dev_words), gold, decoding)

    def score_greedy(params: PyTree) -> dict[str, float]:
        return scorer(params, beam=1)(params["parser"])

    params = dict(model.params)
    if config.greedy.epochs:
        stage = greedy_stage(design, config.greedy, params, mixture, score_greedy)
        params = workdir.fit(stage, config.greedy)
        lead(save_model, Model(design, params, model.decoding), workdir.root / "greedy")

    if (xf1 := config.xf1).epochs:
        # The encoder stays as it is. Its dropout stands in for the jackknife.
        words = design.encode([example.words for example in examples])
        tagged = design.tag(params, words, workdir.key("xf1"))
        evaluate = scorer(params, xf1.beam)
        stage = expected_f1_stage(design, xf1, params["parser"], tagged, examples, evaluate)
        params["parser"] = workdir.fit(stage, xf1)
        lead(save_model, Model(design, params, model.decoding), workdir.root / "xf1")
