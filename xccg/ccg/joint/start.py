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
from jaxtyping import Float, Int

from xccg.ccg.corpus import Example, design_basis, tag_dictionary
from xccg.ccg.design import Design
from xccg.ccg.joint.config import JointConfig, JointSettings
from xccg.ccg.joint.design import JointDesign, JointShapes
from xccg.ccg.labels import read_labels
from xccg.ccg.model import Model, load_model
from xccg.ccg.stages import gold_tags
from xccg.encoding import Pretrained
from xccg.pretrained.source import adopt, load_pretrained
from xccg.shift_reduce.inventory import Inventory
from xccg.shift_reduce.tables import RARE_CATEGORY, number_categories, number_units
from xccg.tagger.tagging import Ranking
from xccg.text import forms
from xccg.text.vocabulary import UNKNOWN, Vocabulary, WordEncoder, by_frequency
from xccg.training.weights import check_weights
from xccg.workspace.driver import random_key

T = TypeVar("T", bound=Hashable)
_NEW = -1
_MARGIN = 7.0
"""A new supertag starts so many logits below the best, which is just outside a β of 0.001."""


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


def _mixtures(
    guesses: Ranking, gold: Int[np.ndarray, " words"], old: int, new: int
) -> Float[np.ndarray, "new old"]:
    """Each tag as a mixture of the old tags. A new tag mixes those that its words now get.

    A mixture of logits is never above their maximum, yet comes close where the new tag belongs.
    """
    mixtures, is_new = np.eye(new, old, dtype=np.float32), gold >= old
    np.add.at(mixtures, (gold[is_new, None], guesses.tags[is_new]), guesses.probability[is_new])
    return mixtures / mixtures.sum(axis=1, keepdims=True)


def _grown_design(
    old: JointDesign, config: JointConfig, examples: Sequence[Example]
) -> JointDesign:
    replace = dataclasses.replace
    no_vectors = replace(config, words=replace(config.words, vectors="none"))
    encoder, pos_tags, inventory, _ = design_basis(no_vectors, examples)
    # An unknown word with a hyphen is read by its last part, which an entry of its own would undo.
    plain = [word for word in encoder.words.items if "-" not in word]
    words = Vocabulary(_union(old.encoder.words.items, plain))
    productions = _union(old.inventory.productions, inventory.productions)
    inventory = Inventory(sorted(productions, key=lambda p: bool(p.children)))
    pos_tags, seen = _union(old.pos_tags, pos_tags), tag_dictionary(inventory, examples)
    paired = old.shapes.encoder.paired_words or len(old.encoder.words)
    return replace(
        old,
        encoder=WordEncoder(words, old.encoder.suffixes, old.encoder.vectors),
        pos_tags=pos_tags,
        inventory=inventory,
        shapes=replace(old.shapes, encoder=replace(old.shapes.encoder, paired_words=paired)),
        dictionary={t: _union(old.dictionary.get(t, ()), seen.get(t, ())) for t in pos_tags},
    )


def extend(model: Model, config: JointConfig, examples: Sequence[Example]) -> Model:
    """Adds the words, tags and rules of new trees to a model, which goes on parsing as it did.

    A new word is read as an unknown one, and a new category as a rare one. A new tag starts just
    behind the tags that stand in for it, from where a short run can bring it to the front.

    Args:
        model: A trained joint model.
        config: Says which words, categories and rules are common enough to add.
        examples: The new trees.
    """
    old = model.design
    assert isinstance(old, JointDesign)
    new = _grown_design(old, config, examples)
    params = copy.deepcopy(jax.device_get(model.params))
    tagger, parser = params["tagger"]["params"], params["parser"]["params"]

    added = {*new.pos_tags, *new.inventory.supertags} - {*old.pos_tags, *old.inventory.supertags}
    novel = [e for e in examples if any({x.pos, x.category} & added for x in e.leaves)]
    examples = novel or examples[:1]  # The other trees need not be tagged.
    pos, supertags = (gold_tags(new, name, examples) for name in ("pos", "supertagger"))
    tags, shifts = len(old.pos_tags), len(old.inventory.supertags)
    tagged = old.tag(model.params, old.encode([example.words for example in examples]))
    best_pos = Ranking(tagged.pos[:, None], np.ones((len(pos), 1)))
    like_pos = _mixtures(best_pos, pos, tags, len(new.pos_tags))
    like = _mixtures(tagged.supertags, supertags, shifts, len(new.inventory.supertags))
    for name, mixtures in (("pos", like_pos), ("supertags", like)):
        tagger[name] = {key: weights @ mixtures.T for key, weights in tagger[name].items()}
    tagger["pos"]["bias"][tags:] -= 1
    tagger["supertags"]["bias"][shifts:] -= _MARGIN
    parser |= {name: like @ parser[name] for name in ("V_shift", "bias_shift")}

    if words := tagger["encoder"].get("word"):
        words["embedding"] = words["embedding"][_sources(_words(old), _words(new), UNKNOWN)]
    categories = _sources(_categories(old), _categories(new), RARE_CATEGORY)
    parser["category_embedding"] = parser["category_embedding"][categories]
    for name in ("V", "bias"):  # A new unit is the mean of all, most of which are seldom right.
        columns = np.concatenate([parser[name], parser[name].mean(-1, keepdims=True)], axis=-1)
        parser[name] = columns[..., _sources(_units(old), _units(new))]
    return Model(new, jax.device_put(params), model.decoding, calibration=model.calibration)


def _reopen(config: JointConfig) -> Model:
    model, replace = load_model(config.init, config.base), dataclasses.replace
    shapes, wanted = model.design.shapes, config.parser
    encoder = replace(shapes.encoder, dropout=config.init_dropout or shapes.encoder.dropout)
    parser = replace(
        shapes.parser,
        prior_weight=wanted.prior_weight,
        bracket_weight=wanted.bracket_weight,
        bracket_size=shapes.parser.bracket_size or wanted.bracket_size,
        network=shapes.parser.network or wanted.network,
    )
    design = replace(model.design, shapes=replace(shapes, encoder=encoder, parser=parser))
    fresh = design.initialise("parser", random_key(config.seed, "parser"))["params"]
    check_weights(kept := fresh | model.params["parser"]["params"], fresh, config.init)
    params = model.params | {"parser": {"params": kept}}
    return Model(design, params, config.decoding, calibration=model.calibration)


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
