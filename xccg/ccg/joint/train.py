"""The joint design's stages: everything on gold derivations, then the parser for expected F1."""

import dataclasses
import functools
import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.calibration import calibrated
from xccg.ccg.corpus import Example, annotation_of, oracles, read_dependencies, usable_oracles
from xccg.ccg.expected_f1 import LiveEncoder, expected_f1_stage, find_loss
from xccg.ccg.joint.config import JointConfig
from xccg.ccg.joint.corrected import corrected_examples, looked_up
from xccg.ccg.joint.data import TrainingData, from_labels, from_trees
from xccg.ccg.joint.design import JointDesign
from xccg.ccg.joint.loss import JointLoss
from xccg.ccg.joint.mixture import Mixture, mix, varied
from xccg.ccg.joint.start import first_model
from xccg.ccg.joint.taught import short_trees, with_restyled
from xccg.ccg.joint.whole_model import WholeModelLoss
from xccg.ccg.labels import Labelled, read_labels
from xccg.ccg.model import Model, load_model
from xccg.ccg.stages import Draw, Evaluate, Planner, dev_scorer, planner
from xccg.errors import InputError
from xccg.shift_reduce.objectives import ExpectedF1Loss
from xccg.training import loop
from xccg.training.batching import Indices
from xccg.training.checkpoints import has_checkpoint
from xccg.training.sharding import own_share
from xccg.workspace import storage
from xccg.workspace.driver import Session, Stage
from xccg.workspace.identity import Checksum, comparable, training_source
from xccg.workspace.models import find_model
from xccg.workspace.settings import Setting, apply, bundled_config, flatten, read_settings

ADJUSTABLE = "parser.prior_weight", "parser.bracket_weight"
"""The shapes of a model that may change as it goes on training."""
GAINABLE = "parser.bracket_size", "parser.network"
"""Those that it may gain if it lacks them."""
CONTROL = "local"
TWO_ROUNDS = 1000
"""With this many corrected sentences, a first round improves the references enough to pay."""
_ONLY_XF1 = "xccg.ccg.expected_f1", "xccg.ccg.joint.whole_model", "xccg.shift_reduce.objectives"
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
        kept = {key: value for key, value in kept.items() if value or key not in GAINABLE}
        for key, (value, source) in settings.items():
            if kept.get(key, value) != value:
                _log.warning(
                    "%s: %s stays %s, since the model of --init fixes that setting",
                    source,
                    key,
                    shapes[key],
                )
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
            "greedy.epochs",
            "may be 0 only with --init and with xf1.epochs above 0; greedy.silver then also needs "
            "xf1.encoder or greedy.silver_unseen",
        )
    for key in ("silver_unseen", "silver_words", "silver_restyled", "silver_stock"):
        if getattr(greedy, key) and not greedy.has_labels:
            raise InputError(f"greedy.{key}", "needs a folder of labels as greedy.silver")
    if xf1.encoder and xf1.lists != "fresh":
        raise InputError("xf1.encoder", "needs xf1.lists = fresh")
    if not (xf1.encoder and xf1.loss == CONTROL):
        find_loss(xf1)  # A wrong name should not wait for the last stage.


class Training:
    """What the stages hand on to one another."""

    def __init__(self, config: JointConfig, train: Path, dev: Path) -> None:
        if config.greedy.epochs and annotation_of(train) == "dependencies":
            raise InputError(train, "has dependencies and no trees, so greedy.epochs must be 0")
        self.config, self.given = config, read_dependencies(train, "train")
        self.marks = [example.marks for example in self.given if example.marks]
        self.dev = [e for e in read_dependencies(dev, "dev") if not e.marks or e.marks.size]

    @functools.cached_property
    def examples(self) -> list[Example]:
        """The training file's sentences, or the trees that its corrections lead to."""
        return self.corrected() if self.marks else self.given

    def corrected(self, adapted: Model | None = None) -> list[Example]:
        start = load_model(self.config.init, self.config.base)
        return corrected_examples(start, self.marks, self.config.seed, adapted)

    @functools.cached_property
    def mixture(self) -> Mixture:
        settings, seed, taught = self.config.greedy, self.config.seed, []
        if settings.silver_stock:
            taught = short_trees(self.labels(not settings.epochs), settings.silver_stock, seed)
        return mix(self.examples, settings, seed, taught)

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
        marks = [example.marks for example in dev if example.marks]
        words = looked_up(design, marks) or [example.words for example in dev]
        tagged = design.tag(params, design.encode(words))
        return dev_scorer(
            design, tagged, dev, dataclasses.replace(decoding, whole=self.config.xf1.whole)
        )

    def evaluate(self, params: PyTree) -> dict[str, float]:
        return self.scorer(params)(params["parser"])

    def labels(self, unseen: bool) -> Labelled:
        settings = self.config.greedy
        return read_labels(Path(settings.silver), settings.silver_unseen, unseen)

    def styled_labels(self, unseen: bool) -> Labelled:
        count = self.config.greedy.silver_restyled
        return with_restyled(self.labels(unseen), count, self.config.seed)

    def data(
        self, labelled: Labelled | None, gold_share: float, labelled_share: float
    ) -> tuple[TrainingData, Draw]:
        """The mixture and then any labels, and how an epoch draws these shares of them."""
        design, examples = self.design, self.mixture.examples
        if self.config.greedy.epochs:
            actions = usable_oracles(design.inventory, examples, "--train")
        else:  # Dependencies without derivations are enough.
            actions, _ = oracles(design.inventory, examples)
        data = from_trees(design, examples, actions)
        if labelled:
            data = data.with_teacher(from_labels(design, labelled))
        taught = np.arange(len(examples), len(data.words.lengths))

        def draw(rng: np.random.Generator) -> Indices:
            parts = (self.mixture.draw(rng), gold_share), (taught, labelled_share)
            return np.concatenate([x if p == 1 else x[rng.random(len(x)) < p] for x, p in parts])

        return data, draw

    def plan(self, stage: str, data: TrainingData, draw: Draw) -> Planner:
        settings, room = getattr(self.config, stage), self.design.encoding.room(data.spelling)
        return planner(stage, settings, room, draw, stage == "greedy", bool(self.design.base))

    def local_loss(self) -> JointLoss:
        design, settings = self.design, self.config.greedy
        return JointLoss(design.tagger, design.parser, settings.candidates, settings.pos_weight)

    def greedy(self, session: Session) -> Model:
        settings, is_new = self.config.greedy, not self.config.init
        if start := session.foreign_start:  # Made sentences, and so the vocabulary, may differ now.
            stored = load_model(start, self.config.base)
            self.model = Model(stored.design, stored.params, self.config.decoding)
        labelled = self.styled_labels(unseen=False) if settings.has_labels else None
        data, draw = self.data(labelled, 1, settings.silver_share)
        loss, plan = self.local_loss(), self.plan("greedy", data, draw)
        task = loop.Stage(
            "greedy", self.model.params, loss, plan, data.batch, self.evaluate, is_new
        )
        self.model = dataclasses.replace(self.model, params=session.fit(task, self.model))
        return calibrated(self.model, self.dev, self.examples)

    def whole_model_stage(self, unseen: Labelled | None) -> loop.Stage:
        """Expected F1 through the encoder, or its control."""
        settings, (data, draw) = self.config.xf1, self.data(unseen, self.config.xf1.seen_share, 1)
        is_control, local = settings.loss == CONTROL, self.local_loss()

        def objective(loss: ExpectedF1Loss, forced: bool) -> WholeModelLoss:
            search = settings.candidates, settings.beta, forced, settings.dropout
            return WholeModelLoss(
                local, settings.local_weight, None if is_control else loss, *search
            )

        if is_control:
            settings = dataclasses.replace(settings, loss="expected_f1")
        encoder = LiveEncoder(self.plan("xf1", data, draw), data.batch, objective)
        examples = [*self.mixture.examples, *(unseen.examples() if unseen else ())]
        params = self.model.params
        return expected_f1_stage(self.design, settings, params, encoder, examples, self.evaluate)

    def first_round(self, session: Session, unseen: Labelled | None) -> None:
        """Learns from corrections once, only to find better references for the stage.

        The stage starts from the original weights again, or it would forget twice as much.
        """
        task = dataclasses.replace(self.whole_model_stage(unseen), name="first-xf1")
        params = session.fit(task, schedule=self.config.xf1)
        self.examples = self.corrected(dataclasses.replace(self.model, params=params))
        del self.mixture

    def xf1(self, session: Session) -> Model:
        design, model, greedy = self.design, self.model, self.config.greedy
        unseen = self.styled_labels(unseen=True) if greedy.silver_unseen else None
        if self.config.xf1.encoder:
            if sum(bool(marks.size) for marks in self.marks) >= TWO_ROUNDS:
                self.first_round(session, unseen)
            params = session.fit(self.whole_model_stage(unseen), model)
            return calibrated(dataclasses.replace(model, params=params), self.dev, self.examples)
        if unseen:
            examples, noise = list(unseen.examples()), None
        else:  # On trees that the encoder has seen, its dropout stands in for the jackknife.
            examples = self.examples + varied(self.examples, greedy, self.config.seed)
            noise = session.key("xf1")
        tagged = design.tag(model.params, design.encode([each.words for each in examples]), noise)
        parser, evaluate = model.params["parser"], self.scorer(model.params)
        task = expected_f1_stage(design, self.config.xf1, parser, tagged, examples, evaluate)
        params = model.params | {"parser": session.fit(task, model)}
        return calibrated(dataclasses.replace(model, params=params), self.dev, self.examples)


def stages(config: JointConfig, train: Path, dev: Path, root: Path) -> list[Stage]:
    run, settings = Training(config, train, dev), comparable(config, train, dev)
    if not config.greedy.epochs and has_checkpoint(root / "checkpoints" / "greedy"):
        raise InputError(
            root,
            "has a greedy stage, which greedy.epochs = 0 would leave out; use another work "
            "directory",
        )
    for name in ("silver", "extra"):
        if path := settings["greedy"][name]:
            settings["greedy"][name] = Checksum.of(path)
    if config.init:
        settings["init"] = find_model(config.init).checksum()
    settings["xf1.whole"] = config.xf1.whole  # It is the search of every dev score.
    xf1 = {"xf1": settings.pop("xf1")}
    for free in ("decoding", "base"):
        del settings[free]
    local = training_source(__name__, without=_ONLY_XF1)
    return [
        Stage("greedy", settings, [], config.greedy, source=local, train=run.greedy),
        Stage("xf1", xf1, ["greedy"], config.xf1, source=training_source(__name__), train=run.xf1),
    ]
