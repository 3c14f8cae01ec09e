"""The joint design's stages: everything on gold derivations, then the parser for expected F1."""

import dataclasses
import functools
import logging
from collections.abc import Mapping
from pathlib import Path

from jaxtyping import PyTree

from xccg.ccg.corpus import read_dependencies, read_examples
from xccg.ccg.joint.config import JointConfig
from xccg.ccg.joint.design import JointDesign
from xccg.ccg.joint.loss import joint_stage
from xccg.ccg.joint.mixture import Mixture, mix, varied
from xccg.ccg.joint.start import first_model
from xccg.ccg.model import Model
from xccg.ccg.stages import Evaluate, dev_scorer, expected_f1_stage, find_loss
from xccg.errors import InputError
from xccg.training.checkpoints import has_checkpoint
from xccg.workspace import storage
from xccg.workspace.driver import Session, Stage
from xccg.workspace.identity import Checksum, comparable
from xccg.workspace.models import find_model
from xccg.workspace.settings import Setting, apply, bundled_config, flatten, read_settings

_log = logging.getLogger(__name__)


def configure(settings: Mapping[str, Setting]) -> JointConfig:
    """Under `init`, the defaults are those of `adapt.toml`, and the model's own decoding."""
    config = apply(JointConfig(), settings)
    if config.init:
        with storage.reading(path := find_model(config.init).manifest):
            stored = storage.read_json(path)
            if stored.get("design") != "joint":
                raise InputError(config.init, "is not a joint model, which --init needs")
            shapes, decoding = flatten(stored["shapes"]), flatten({"decoding": stored["decoding"]})
        for key, (value, source) in settings.items():
            if shapes.get(key, value) != value:
                _log.warning("%s: %s stays %s, as in the model of --init", source, key, shapes[key])
        defaults = read_settings(bundled_config("configs/joint/adapt.toml"))
        defaults |= {key: Setting(value, str(path)) for key, value in decoding.items()}
        config = apply(JointConfig(), {**defaults, **settings})
    elif config.adapters.rank and not config.pretrained:
        raise InputError("adapters.rank", "needs an encoder to adapt: name one in 'pretrained'")
    if not config.greedy.epochs and (
        config.greedy.silver or not (config.init and config.xf1.epochs)
    ):
        raise InputError("greedy.epochs", "0 needs --init, some xf1.epochs and no greedy.silver")
    find_loss(config.xf1.loss)  # A wrong name should not wait for the last stage.
    return config


class Training:
    """What the stages hand on to one another."""

    def __init__(self, config: JointConfig, train: Path, dev: Path) -> None:
        read = read_examples if config.greedy.epochs else read_dependencies
        self.config, self.examples, self.dev = config, read(train, "train"), read(dev, "dev")

    @functools.cached_property
    def mixture(self) -> Mixture:
        return mix(self.examples, self.config.greedy, self.config.seed)

    @functools.cached_property
    def model(self) -> Model:
        return first_model(self.config, self.mixture.basis)

    @functools.cached_property
    def design(self) -> JointDesign:
        assert isinstance(self.model.design, JointDesign)
        return self.model.design.multiplying(self.config.greedy.products)

    def scorer(self, params: PyTree, beam: int) -> Evaluate:
        design = self.design
        tagged = design.tag(params, design.encode([example.words for example in self.dev]))
        gold = [example.gold(design.conventions) for example in self.dev]
        decoding = dataclasses.replace(self.model.decoding, beam=beam, whole=False)
        return dev_scorer(design, tagged, gold, decoding)

    def greedy(self, session: Session) -> Model:
        def evaluate(params: PyTree) -> dict[str, float]:
            return self.scorer(params, beam=1)(params["parser"])

        task = joint_stage(
            self.design, self.config.greedy, self.model.params, self.mixture, evaluate
        )
        task = dataclasses.replace(task, from_scratch=not self.config.init)
        self.model = dataclasses.replace(self.model, params=session.fit(task, self.model))
        return self.model

    def xf1(self, session: Session) -> Model:
        design, settings, params = self.design, self.config.xf1, self.model.params
        examples = self.examples + varied(self.examples, self.config.greedy, self.config.seed)
        # The encoder stays as it is. Its dropout stands in for the jackknife.
        words = design.encode([example.words for example in examples])
        tagged, evaluate = (
            design.tag(params, words, session.key("xf1")),
            self.scorer(params, settings.beam),
        )
        task = expected_f1_stage(design, settings, params["parser"], tagged, examples, evaluate)
        return dataclasses.replace(
            self.model, params=params | {"parser": session.fit(task, self.model)}
        )


def stages(config: JointConfig, train: Path, dev: Path, root: Path) -> list[Stage]:
    run, settings = Training(config, train, dev), comparable(config, train, dev)
    if not config.greedy.epochs and has_checkpoint(root / "checkpoints" / "greedy"):
        raise InputError(root, "has a greedy stage, which greedy.epochs = 0 would leave out")
    for name in ("silver", "extra"):
        if path := settings["greedy"][name]:
            settings["greedy"][name] = Checksum.of(path)
    if config.init:
        settings["init"] = find_model(config.init).checksum()
    for free in ("epochs", "decoding", "start_from", "keep_checkpoints", "base"):
        del settings[free]
    xf1, greedy = {"xf1": settings.pop("xf1")}, config.greedy
    return [
        Stage("greedy", settings, [], greedy, skipped=not greedy.epochs, train=run.greedy),
        Stage("xf1", xf1, ["greedy"], config.xf1, skipped=not config.xf1.epochs, train=run.xf1),
    ]
