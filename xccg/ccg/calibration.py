"""Fitting a trained model's confidences on dev."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from xccg.ccg.confidence import Judged, default_calibration
from xccg.ccg.corpus import Example, read_dependencies
from xccg.ccg.decoding import search
from xccg.ccg.evidence import Evidence
from xccg.ccg.model import Model, load_model
from xccg.errors import InputError
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import fragments


def _judged(model: Model, examples: Sequence[Example]) -> Iterator[Judged]:
    design = model.design
    tagged = design.tag(model.params, design.encode([example.words for example in examples]))
    lists = search(design, model.params["parser"], tagged, model.decoding)
    for example, (best, *_), end in zip(examples, lists, np.cumsum(tagged.lengths), strict=True):
        words = example.words
        derivation = best.inventory.replay(best.actions, words, words)
        dependencies = extract(derivation, design.conventions)
        evidence = Evidence(
            best, design.inventory, tagged.supertags.of_words(end - len(words), end)
        )
        gold = {each[:4] for each in example.gold(design.conventions).dependencies}
        signs = evidence.signs(dependencies, len(words))
        yield Judged(dependencies, signs, len(fragments(derivation)) - 1, gold)


def calibrated(model: Model, dev: Sequence[Example], train: Sequence[Example] = ()) -> Model:
    """The model with confidences that are fitted to its default decoding.

    Args:
        model: A trained model. It keeps its calibration if no sentence of `dev` can be used.
        dev: Sentences with all their dependencies. Those with only a few marks are left out.
        train: What the model has learnt. A dev sentence that is among these is left out too,
            since it would make the model too sure of itself.
    """
    seen = {tuple(example.words) for example in train}
    unseen = [each for each in dev if not each.marks and tuple(each.words) not in seen]
    if not unseen:
        return model
    start = model.calibration or default_calibration()
    return dataclasses.replace(model, calibration=start.fitted(_judged(model, unseen)))


def recalibrate(name: str, dev: str, base: str | None = None) -> None:
    """Fits a stored model's confidences afresh, and writes them into its directory.

    Args:
        name: The model, as `xccg.load` takes it.
        dev: A file of trees or of dependencies.
        base: A folder with the model's pretrained encoder.
    """
    model = load_model(name, base)
    assert model.source
    if model.source.checkpoint:
        raise InputError(
            name, "is a checkpoint, which cannot store confidences; name a model directory"
        )
    fitted = calibrated(model, read_dependencies(dev, "dev")).calibration
    if fitted is None or fitted is model.calibration:
        raise InputError(dev, "has no sentence for which all the gold dependencies are given")
    fitted.save(model.source.directory)
