"""The stages of the paper's design: taggers, jackknife, greedy parser, expected F1."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jaxtyping import PyTree

from xccg.ccg.calibration import calibrated
from xccg.ccg.config import Decoding
from xccg.ccg.corpus import Example, design_basis, read_examples, usable_oracles
from xccg.ccg.design import Tagged
from xccg.ccg.expected_f1 import expected_f1_stage, find_loss
from xccg.ccg.model import Model
from xccg.ccg.paper.config import Config
from xccg.ccg.paper.design import PaperDesign, Shapes
from xccg.ccg.paper.taggers import TaggerTrainer, fold_names
from xccg.ccg.stages import Evaluate, dev_scorer, greedy_stage
from xccg.shift_reduce.network import ParserShape
from xccg.tagger.network import TaggerShape
from xccg.training import history, loop
from xccg.training.checkpoints import read_weights, saved_epochs
from xccg.training.schedule import Schedule
from xccg.training.sharding import own_share
from xccg.workspace.driver import Session, Stage
from xccg.workspace.identity import comparable, training_source
from xccg.workspace.settings import Setting, apply, part

_ONLY_XF1 = ("xccg.ccg.expected_f1",)
_ONLY_PARSER = (
    "xccg.ccg.calibration",
    "xccg.ccg.decoding",
    "xccg.shift_reduce.greedy",
    "xccg.shift_reduce.network",
)
"""An edit to these modules, or to those that only they import, leaves earlier stages valid."""
_log = logging.getLogger(__name__)


def configure(settings: Mapping[str, Setting]) -> Config:
    config = apply(Config(), settings)
    find_loss(config.xf1)  # A wrong name should not wait for the last stage.
    return config


def make_design(config: Config, examples: Sequence[Example]) -> PaperDesign:
    taggers = part(TaggerShape, config.pos), part(TaggerShape, config.supertagger)
    shapes = Shapes(*taggers, part(ParserShape, config.parser))
    return PaperDesign(*design_basis(config, examples), shapes)


class Training:
    """What the stages hand on to one another."""

    def __init__(self, config: Config, train: Path, dev: Path) -> None:
        self.config, self.params = config, dict[str, PyTree]()
        self.examples, self.dev = read_examples(train, "train"), read_examples(dev, "dev")
        self.design = design = make_design(config, self.examples)
        _log.info(
            "%d training trees, %d lexical categories, %d rules, %s conventions",
            *(len(self.examples), len(design.inventory.supertags)),
            *(design.inventory.finish - len(design.inventory.supertags), design.conventions.name),
        )
        self.oracles = usable_oracles(design.inventory, self.examples, train)
        self.taggers = TaggerTrainer(config, design, self.examples, self.dev)

    @functools.cached_property
    def tagged(self) -> Tagged:
        """The parser's training data, unless the jackknife has set it."""
        return self.design.tag(self.params, self.taggers.train)

    def model(self, parser: PyTree, decoding: Decoding) -> Model:
        return Model(self.design, self.params | {"parser": parser}, decoding)

    def scorer(self, decoding: Decoding) -> Evaluate:
        dev = own_share(self.dev)
        tagged = self.design.tag(self.params, self.design.encode([each.words for each in dev]))
        return dev_scorer(self.design, tagged, dev, replace(decoding, whole=self.config.xf1.whole))

    def fit(
        self, session: Session, task: loop.Stage, start: Model, schedule: Schedule | None = None
    ) -> PyTree:
        if not self.config.parser.network:
            task = replace(task, words=lambda batch: batch.tokens.words.word)
        return session.fit(task, start, schedule)

    def tagger(self, session: Session) -> None:
        name = session.stage.name
        self.params[name] = session.fit(self.taggers.stage(name, name, session.key(name)))

    def jackknife(self, session: Session) -> None:
        self.tagged = self.taggers.jackknife(session)

    def fit_greedy(self, session: Session, schedule: Schedule | None = None) -> Model:
        design, settings, tags = self.design, self.config.greedy, self.taggers.train_tags
        decoding = Decoding(1, self.config.xf1.beta)
        narrow = self.scorer(decoding)
        wide = settings.watch_beam and self.scorer(replace(decoding, beam=settings.watch_beam))

        def evaluate(weights: PyTree) -> dict[str, float]:
            return narrow(weights) | ({"beam_lf": wide(weights)["lf"]} if wide else {})

        fresh = design.initialise("parser", session.key("greedy"))
        gold = tags["supertagger"], self.oracles
        task = greedy_stage(design, settings, fresh, self.tagged, *gold, evaluate)
        self.params["parser"] = self.fit(session, task, self.model(fresh, decoding), schedule)
        return self.model(self.params["parser"], decoding)

    def greedy(self, session: Session) -> Model:
        return calibrated(self.fit_greedy(session), self.dev, self.examples)

    def rewind_greedy(self, session: Session, epochs: int) -> None:
        """Takes the best of the first greedy `epochs`, and trains them anew if it was not kept."""
        folder, schedule = session.workdir.directory("greedy"), self.config.greedy
        scores = {record["epoch"]: record["dev"]["lf"] for record in history.read(folder)}
        kept = saved_epochs(folder)  # The last is among them.
        first = range(1, min(epochs, max(kept, default=epochs)) + 1)
        # An annealed rate depends on the number of epochs, so a shorter run would differ.
        if scores.keys() >= set(first) and not schedule.anneal:
            best = max(first, key=scores.__getitem__)
            if best in kept:
                self.params["parser"] = read_weights(folder / str(best))
                return
        self.fit_greedy(session, replace(schedule, epochs=epochs))

    def xf1(self, session: Session) -> Model:
        if epochs := self.config.xf1.greedy_epochs:
            self.rewind_greedy(session, epochs)
        settings, start = self.config.xf1, self.params["parser"]
        decoding = Decoding(settings.beam, settings.beta, candidates=settings.candidates)
        evaluate = self.scorer(decoding)
        task = expected_f1_stage(self.design, settings, start, self.tagged, self.examples, evaluate)
        model = self.model(self.fit(session, task, self.model(start, decoding)), decoding)
        return calibrated(model, self.dev, self.examples)


def stages(config: Config, train: Path, dev: Path, root: Path) -> list[Stage]:
    run, settings = Training(config, train, dev), comparable(config, train, dev)

    def keys(*names: str) -> dict[str, object]:
        return {name: settings[name] for name in ("system", "data", "words", *names)}

    folds = [f"{name}.npz" for name in fold_names(config, len(run.examples))]
    # The last stage's β and search are those of every dev score.
    greedy = keys("conventions", "parser_seed", "parser", "greedy")
    greedy |= {"xf1.beta": config.xf1.beta, "xf1.whole": config.xf1.whole}
    tagging = functools.partial(Stage, source=training_source(__name__, _ONLY_XF1 + _ONLY_PARSER))
    parsing = functools.partial(Stage, seed=config.parser_seed)
    local, whole = training_source(__name__, _ONLY_XF1), training_source(__name__)
    supertagger, taggers = keys("grammar", "supertagger"), ["pos", "supertagger"]
    return [
        tagging("pos", keys("pos"), [], config.pos, train=run.tagger),
        tagging("supertagger", supertagger, [], config.supertagger, train=run.tagger),
        tagging(
            "jackknife", keys("folds"), taggers, None, folds, len(folds) < 2, train=run.jackknife
        ),
        parsing("greedy", greedy, ["jackknife"], config.greedy, source=local, train=run.greedy),
        parsing("xf1", keys("xf1"), ["greedy"], config.xf1, source=whole, train=run.xf1),
    ]
