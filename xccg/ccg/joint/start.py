"""The model that training starts from: a fresh one, or a trained one grown to fit new data."""

import copy
import dataclasses
import itertools
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TypeVar

import jax
import numpy as np

from xccg.ccg.corpus import Example, design_basis, tag_dictionary
from xccg.ccg.design import Design
from xccg.ccg.joint.config import JointConfig, JointSettings
from xccg.ccg.joint.design import JointDesign, JointShapes, Pretrained
from xccg.ccg.labels import read_labels
from xccg.ccg.model import Model, load_model
from xccg.pretrained.base import adopt
from xccg.pretrained.source import load_pretrained
from xccg.shift_reduce.inventory import Inventory
from xccg.shift_reduce.tables import RARE_CATEGORY, number_categories, number_units
from xccg.text import forms
from xccg.text.vocabulary import UNKNOWN, Vocabulary, WordEncoder, by_frequency
from xccg.workspace.driver import random_key

T = TypeVar("T", bound=Hashable)
_NEW = -1


def _union(old: Sequence[T], new: Sequence[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys([*old, *new]))


def _sources(old: Sequence[Hashable], new: Sequence[Hashable], missing: int = _NEW) -> np.ndarray:
    """Where each of the new names was among the old."""
    places = {name: place for place, name in enumerate(old)}
    return np.array([places.get(name, missing) for name in new])


def _words(design: Design) -> list[Hashable]:
    return [*range(UNKNOWN + 1), *design.encoder.words.items]


def _categories(design: Design) -> list[Hashable]:
    names = [*range(RARE_CATEGORY + 1), *number_categories(design.inventory)]
    return names[: design.parser.tables.embedded]


def _units(design: Design) -> list[Hashable]:
    return [*number_units(design.inventory), None]


def extend(model: Model, config: JointConfig, examples: Sequence[Example]) -> Model:
    """A new word starts as an unknown one, a new category as a rare one, and new outputs at 0."""
    old = model.design
    assert isinstance(old, JointDesign)
    no_vectors = dataclasses.replace(config.words, vectors="none")
    encoder, pos_tags, inventory, _ = design_basis(
        dataclasses.replace(config, words=no_vectors), examples
    )
    words = Vocabulary(_union(old.encoder.words.items, encoder.words.items))
    productions = _union(old.inventory.productions, inventory.productions)
    inventory = Inventory(sorted(productions, key=lambda p: bool(p.children)))
    pos_tags, seen = _union(old.pos_tags, pos_tags), tag_dictionary(inventory, examples)
    new = dataclasses.replace(
        old,
        encoder=WordEncoder(words, old.encoder.suffixes, old.encoder.vectors),
        pos_tags=pos_tags,
        inventory=inventory,
        dictionary={t: _union(old.dictionary.get(t, ()), seen.get(t, ())) for t in pos_tags},
    )
    params = copy.deepcopy(jax.device_get(model.params))
    tagger, parser = params["tagger"]["params"], params["parser"]["params"]

    def move(layer: dict, sources: np.ndarray, **axes: int) -> None:
        for name, axis in axes.items():
            rows = np.moveaxis(layer[name], axis, 0)
            rows = np.concatenate([rows, np.zeros_like(rows[:1])])  # Which `_NEW` selects.
            layer[name] = np.moveaxis(rows[sources], 0, axis)

    supertags = _sources(old.inventory.supertags, new.inventory.supertags)
    if "word" in tagger["encoder"]:
        move(tagger["encoder"]["word"], _sources(_words(old), _words(new), UNKNOWN), embedding=0)
    move(tagger["pos"], _sources(old.pos_tags, new.pos_tags), kernel=1, bias=0)
    move(tagger["supertags"], supertags, kernel=1, bias=0)
    move(parser, supertags, V_shift=0, bias_shift=0)
    move(parser, _sources(_units(old), _units(new)), V=1, bias=0)
    move(parser, _sources(_categories(old), _categories(new), RARE_CATEGORY), category_embedding=0)
    return Model(new, jax.device_put(params), model.decoding)


def _reopen(config: JointConfig) -> Model:
    model, replace = load_model(config.init, config.base), dataclasses.replace
    shapes, wanted = model.design.shapes, config.parser
    encoder = replace(shapes.encoder, dropout=config.init_dropout or shapes.encoder.dropout)
    parser = replace(
        shapes.parser,
        prior_weight=wanted.prior_weight,
        bracket_weight=wanted.bracket_weight,
        bracket_size=shapes.parser.bracket_size or wanted.bracket_size,
    )
    design = replace(model.design, shapes=replace(shapes, encoder=encoder, parser=parser))
    fresh = design.initialise("parser", random_key(config.seed, "parser"))["params"]
    params = model.params | {"parser": {"params": fresh | model.params["parser"]["params"]}}
    return Model(design, params, config.decoding)


def _with_silver_words(encoder: WordEncoder, settings: JointSettings) -> WordEncoder:
    counts = Counter[str]()
    for word, count in Counter(read_labels(Path(settings.silver)).labels.words.tolist()).items():
        counts[forms.normalise(word).lower()] += count
    common = (word for word in by_frequency(counts) if not forms.is_peculiar(word))
    words = _union(encoder.words.items, list(itertools.islice(common, settings.silver_words)))
    return WordEncoder(Vocabulary(words), encoder.suffixes, encoder.vectors)


def first_model(config: JointConfig, examples: Sequence[Example]) -> Model:
    if config.init:
        return (
            extend(_reopen(config), config, examples) if config.greedy.epochs else _reopen(config)
        )
    pretrained = weights = None
    if config.adapters.rank:
        base, (shape, frozen, pieces) = adopt(config.pretrained, config.revision)
        pretrained = Pretrained(shape, pieces, base, frozen)
    elif config.pretrained:
        shape, weights, pieces = load_pretrained(config.pretrained, config.revision)
        pretrained = Pretrained(shape, pieces)
    shapes = JointShapes(config.encoder, config.parser, config.adapters)
    encoder, tags, inventory, conventions = design_basis(config, examples)
    if config.greedy.silver_words:
        encoder = _with_silver_words(encoder, config.greedy)
    dictionary = tag_dictionary(inventory, examples)
    design = JointDesign(encoder, tags, inventory, conventions, shapes, dictionary, pretrained)
    params = {n: design.initialise(n, random_key(config.seed, n)) for n in design.networks}
    if weights is not None:
        params["tagger"]["params"]["encoder"]["pretrained"] = weights
    return Model(design, params, config.decoding)
