"""Training the CCG system: taggers, jackknife, greedy parser, expected F1."""

import dataclasses
import logging
from pathlib import Path

from xccg.errors import InputError
from xccg.pipeline.config import Config
from xccg.pipeline.corpus import make_design, oracles, read_examples
from xccg.pipeline.decoding import tag
from xccg.pipeline.model import Decoding, Model, save_model
from xccg.pipeline.parser_stages import dev_scorer, expected_f1_stage, greedy_stage
from xccg.pipeline.tagger_stages import TAGGERS, TaggerTrainer
from xccg.pipeline.workdir import Workdir, checksum

_log = logging.getLogger(__name__)


def _open_workdir(config: Config, train_path: Path, dev_path: Path, root: Path) -> Workdir:
    settings = dataclasses.asdict(config)
    settings["data"] = {"train": checksum(train_path), "dev": checksum(dev_path)}
    if Path(config.words.vectors).is_file():
        settings["words"]["vectors"] = checksum(config.words.vectors)
    sections = {
        "pos": ("system", "data", "words", "pos"),
        "supertagger": ("grammar", "supertagger"),
        "jackknife": ("folds",),
        "greedy": ("conventions", "parser_seed", "parser", "greedy"),
        "xf1": ("xf1",),
    }
    stages = {stage: {key: settings[key] for key in keys} for stage, keys in sections.items()}
    stages["greedy"]["xf1"] = {"beta": config.xf1.beta}  # It is the β of every dev score.
    return Workdir(root, stages, config.seed, config.epochs)


def train(config: Config, train_path: Path, dev_path: Path, root: Path) -> None:
    """Runs or resumes every stage, and writes the models `root/greedy` and `root/xf1`."""
    malformed: list[InputError] = []
    examples = read_examples(train_path, "train", malformed)
    dev = read_examples(dev_path, "dev")
    workdir = _open_workdir(config, train_path, dev_path, root)
    design = make_design(config, examples)

    actions, unusable = oracles(design.inventory, examples)
    _log.info(
        "%d training trees, %d lexical categories, %d rules, %s conventions",
        *(len(examples), len(design.inventory.supertags)),
        *(design.inventory.finish - len(design.inventory.supertags), design.conventions.name),
    )
    if malformed:
        _log.warning("Skipping %d trees: malformed, the first at %s", len(malformed), malformed[0])
    for cause, trees in unusable.most_common():
        _log.info("Skipping %d trees in greedy training: %s", trees, cause)
    if not actions:
        raise InputError(train_path, "none of its trees is usable")

    taggers = TaggerTrainer(workdir, config, design, examples, dev)
    params = {name: taggers.fit(name) for name in TAGGERS}
    jackknifed = min(config.folds, len(examples)) > 1
    tagged = taggers.jackknife() if jackknifed else tag(design, params, taggers.train)
    tagged_dev = tag(design, params, taggers.dev)
    gold = [example.gold(design.conventions) for example in dev]

    workdir.seed += config.parser_seed
    # Epochs are compared by the paper's plain decoding.
    decoding = Decoding(beam=1, beta=config.xf1.beta)
    stage = greedy_stage(
        design,
        config.greedy,
        design.initialise("parser", workdir.key("greedy")),
        tagged,
        taggers.train_tags["supertagger"],
        actions,
        dev_scorer(design, tagged_dev, gold, dataclasses.replace(decoding, whole=False)),
    )
    params["parser"] = workdir.fit(stage, config.greedy)
    save_model(Model(design, params, decoding), root / "greedy")

    if config.xf1.epochs:
        decoding = dataclasses.replace(decoding, beam=config.xf1.beam)
        evaluate = dev_scorer(design, tagged_dev, gold, dataclasses.replace(decoding, whole=False))
        stage = expected_f1_stage(design, config.xf1, params["parser"], tagged, examples, evaluate)
        params["parser"] = workdir.fit(stage, config.xf1)
        save_model(Model(design, params, decoding), root / "xf1")
    _log.info("Finished. Parse with: xccg parse --model %s", root)
