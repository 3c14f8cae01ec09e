"""The joint design's stages: everything on gold derivations, then the parser for expected F1."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.corpus import read_dependencies, read_examples
from xccg.ccg.joint.config import JointConfig
from xccg.ccg.joint.design import JointDesign
from xccg.ccg.joint.lessons import Lessons, from_labels, from_trees
from xccg.ccg.joint.mixture import Mixture, mix, varied
from xccg.ccg.joint.stages import CONTROL, Draw, global_stage, local_stage
from xccg.ccg.joint.start import first_model
from xccg.ccg.labels import Labelled, read_labels
from xccg.ccg.model import Model
from xccg.ccg.stages import Evaluate, dev_scorer, expected_f1_stage, find_loss
from xccg.errors import InputError
from xccg.training.batching import Indices
from xccg.training.checkpoints import has_checkpoint
from xccg.training.sharding import own_share
from xccg.workspace import storage
from xccg.workspace.driver import Session, Stage
from xccg.workspace.identity import Checksum, comparable
from xccg.workspace.models import find_model
from xccg.workspace.settings import Setting, apply, bundled_config, flatten, read_settings

ADJUSTABLE = "parser.prior_weight", "parser.bracket_weight"
"""The shapes of a model that may change as it goes on training. It may also gain a bracketer."""
BRACKETER = "parser.bracket_size"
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
        kept = {key: value for key, value in shapes.items() if key not in ADJUSTABLE}
        if not shapes.get(BRACKETER):
            kept.pop(BRACKETER, None)
        for key, (value, source) in settings.items():
            if kept.get(key, value) != value:
                _log.warning("%s: %s stays %s, as in the model of --init", source, key, shapes[key])
        defaults = read_settings(bundled_config("configs/joint/adapt.toml"))
        inherited = decoding | {key: shapes[key] for key in ADJUSTABLE if key in shapes}
        defaults |= {key: Setting(value, str(path)) for key, value in inherited.items()}
        config = apply(JointConfig(), {**defaults, **settings})
    elif config.adapters.rank and not config.pretrained:
        raise InputError("adapters.rank", "needs an encoder to adapt: name one in 'pretrained'")
    _check(config)
    return config


def _check(config: JointConfig) -> None:
    greedy, xf1 = config.greedy, config.xf1
    if not greedy.epochs and not (
        config.init
        and xf1.epochs
        and bool(greedy.silver) <= (xf1.encoder or greedy.silver_unseen > 0)
    ):
        raise InputError(
            "greedy.epochs", "0 needs --init, some xf1.epochs and no unused greedy.silver"
        )
    for key in ("silver_unseen", "silver_words"):
        if getattr(greedy, key) and not greedy.has_labels:
            raise InputError(f"greedy.{key}", "needs a folder of labels as greedy.silver")
    if xf1.encoder and (xf1.reward, xf1.lists) != ("labelled", "fresh"):
        raise InputError("xf1.encoder", "needs a labelled reward and fresh lists")
    if not (xf1.encoder and xf1.loss == CONTROL):
        find_loss(xf1.loss)  # A wrong name should not wait for the last stage.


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
        compute = self.config.compute
        return dataclasses.replace(self.model.design, dtype=compute.dtype, remat=compute.remat)

    def scorer(self, params: PyTree) -> Evaluate:
        """For weights of the parser, over the rest of these."""
        design, decoding, dev = self.design, self.model.decoding, own_share(self.dev)
        tagged = design.tag(params, design.encode([example.words for example in dev]))
        gold = [example.gold(design.conventions) for example in dev]
        return dev_scorer(
            design, tagged, gold, dataclasses.replace(decoding, whole=self.config.xf1.whole)
        )

    def evaluate(self, params: PyTree) -> dict[str, float]:
        return self.scorer(params)(params["parser"])

    def labels(self, unseen: bool) -> Labelled:
        return read_labels(
            Path(self.config.greedy.silver), self.config.greedy.silver_unseen, unseen
        )

    def lessons(
        self, labelled: Labelled | None, own_share: float, share: float
    ) -> tuple[Lessons, Draw]:
        """The mixture and then any labels, and how an epoch draws these shares of them."""
        lessons, own = from_trees(self.design, self.mixture.examples), len(self.mixture.examples)
        if labelled:
            lessons = lessons.with_teacher(from_labels(self.design, labelled))

        def draw(rng: np.random.Generator) -> Indices:
            parts = (
                (self.mixture.draw(rng), own_share),
                (np.arange(own, len(lessons.words.lengths)), share),
            )
            return np.concatenate([x if p == 1 else x[rng.random(len(x)) < p] for x, p in parts])

        return lessons, draw

    def greedy(self, session: Session) -> Model:
        settings = self.config.greedy
        data = self.lessons(
            self.labels(False) if settings.has_labels else None, 1, settings.silver_share
        )
        task = local_stage(self.design, settings, self.model.params, *data, self.evaluate)
        task = dataclasses.replace(task, from_scratch=not self.config.init)
        self.model = dataclasses.replace(self.model, params=session.fit(task, self.model))
        return self.model

    def xf1(self, session: Session) -> Model:
        design, greedy, settings, params = (
            self.design,
            self.config.greedy,
            self.config.xf1,
            self.model.params,
        )
        unseen = self.labels(True) if greedy.silver_unseen else None
        if settings.encoder:
            lessons, draw = self.lessons(unseen, settings.seen_share, 1)
            both = itertools.chain(self.mixture.examples, unseen.examples() if unseen else ())
            task = global_stage(
                design, settings, greedy, params, lessons, both, draw, self.evaluate
            )
            return dataclasses.replace(self.model, params=session.fit(task, self.model))
        examples = (
            list(unseen.examples())
            if unseen
            else self.examples + varied(self.examples, greedy, self.config.seed)
        )
        # On trees that the encoder has seen, its dropout stands in for the jackknife.
        words = design.encode([example.words for example in examples])
        tagged = design.tag(params, words, None if unseen else session.key("xf1"))
        task = expected_f1_stage(
            design, settings, params["parser"], tagged, examples, self.scorer(params)
        )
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
    for free in ("epochs", "decoding", "start_from", "keep_checkpoints", "base", "compute"):
        del settings[free]
    settings["xf1.whole"] = config.xf1.whole  # It is the search of every dev score.
    xf1, greedy = {"xf1": settings.pop("xf1")}, config.greedy
    return [
        Stage("greedy", settings, [], greedy, skipped=not greedy.epochs, train=run.greedy),
        Stage("xf1", xf1, ["greedy"], config.xf1, skipped=not config.xf1.epochs, train=run.xf1),
    ]
