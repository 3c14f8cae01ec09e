"""Reference parses from a user's corrections.

Corrections are mostly of the model's errors. A model that learns from those alone learns to
distrust itself, and ends far worse than it began. So each sentence is parsed again under its marks,
and that parse is the reference: it follows the marks, and elsewhere holds to the model's own view.
That view has errors which nobody marked. After training on many corrections it has fewer, so the
references of a large file are then sought again for a second round.
"""

import dataclasses
import itertools
import logging
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from xccg.ccg.agreement import Agreement
from xccg.ccg.constraints import Constraints
from xccg.ccg.corpus import Example
from xccg.ccg.decoding import Decoder
from xccg.ccg.design import Design
from xccg.ccg.model import Model
from xccg.ccg.nbest import full_list
from xccg.errors import InputError
from xccg.formats.corrections import Corrections
from xccg.grammar.category import Category, matches
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, leaves
from xccg.grammar.spellings import known_spelling
from xccg.text.forms import respell_negations
from xccg.text.inputs import InputSentence
from xccg.text.lookup import Lookup
from xccg.text.spans import read_spans

REHEARSAL = Path(__file__).with_name("rehearsal.txt")
_LISTS = 1, 16, 128
"""A parse that meets all the marks is sought in lists of these lengths in turn."""
_MOST_SOUGHT = 200
"""The longest lists are slow to make, and are skipped if more sentences than this need them."""
_LEAST_CORRECTED = 48
"""An epoch repeats the corrected sentences until it has so many."""
_log = logging.getLogger(__name__)


def _constraints(marks: Corrections) -> Constraints:
    """The spans that are marked right."""
    # A span may be both an N and an NP, and a constraint can name only one of them.
    spans = {mark[:2]: mark[:3] for mark in marks.spans if mark.correct and not mark.lexical}
    try:
        return Constraints(spans=read_spans(list(spans.values()), len(marks.words)))
    except ValueError as error:
        raise InputError(
            marks.place, f"no parse can have all the spans that are marked right: {error}"
        ) from None


def _best_parses(
    model: Model, sentences: Sequence[Corrections], nbest: int, steered: bool
) -> Iterator[tuple[Derivation, int] | None]:
    """Of each sentence's list, the first parse that misses the fewest marks, and how many.

    If `steered`, the categories and spans that are marked right are forced, which may allow none.
    """
    design, decoding = model.design, dataclasses.replace(model.decoding, nbest=nbest, whole=True)
    words = design.encode([marks.words for marks in sentences])
    tagged, constraints = design.tag(model.params, words), {}
    supertags = design.inventory.supertags
    for i, marks in enumerate(sentences if steered else ()):
        constraints[i] = _constraints(marks)
        for word, category in marks.supertags.items():
            # Of the supertags that fit a category without features, the tagger's best is taken.
            shifts = [*tagged.supertags.tags[words.starts[i] + word], *range(len(supertags))]
            exact = design.inventory.shift(category)
            fitting = (shift for shift in shifts if matches(supertags[shift], category))
            tagged.supertags.force(
                words.starts[i] + word, next(fitting) if exact is None else exact
            )
    lists = Decoder(design, model.params["parser"])(tagged, decoding, constraints)
    tags = np.array(design.pos_tags, object)[tagged.pos]
    agree = Agreement.of(design)

    for i, (marks, found, start) in enumerate(zip(sentences, lists, words.starts, strict=True)):
        end, best = start + len(marks.words), None
        if found and nbest > 1:
            ranking, asked = (
                tagged.supertags.of_words(start, end),
                constraints.get(i, Constraints()),
            )
            found = full_list(design, marks.words, ranking, found, asked, decoding)
        for each in found:
            own_tags = agree(marks.words, tags[start:end].tolist(), each)
            derivation = each.inventory.replay(each.actions, marks.words, own_tags)
            missed = marks.size - marks.agreements(
                derivation, extract(derivation, design.conventions)
            )
            if not best or missed < best[1]:
                best = derivation, missed
            if not missed:
                break
        yield best


def _closest(
    model: Model, sentences: Sequence[Corrections], defaults: Iterable[Any]
) -> list[tuple[Derivation, int]]:
    """Improves on the `model`'s default parses, which come as `_best_parses` gives them."""
    best, unsteerable = list(defaults), set[int]()
    for nbest, steered in itertools.product(_LISTS, (True, False)):
        unmet = [
            i for i, (_, missed) in enumerate(best) if missed and (i in unsteerable) != steered
        ]
        if unmet and (nbest < _LISTS[-1] or len(unmet) <= _MOST_SOUGHT):
            _log.info(
                "Looking for parses of %d corrected sentences in their %d-best lists",
                len(unmet),
                nbest,
            )
            parses = _best_parses(model, [sentences[i] for i in unmet], nbest, steered)
            for i, parse in zip(unmet, parses, strict=True):
                if not parse:
                    unsteerable.add(i)
                elif parse[1] < best[i][1]:
                    best[i] = parse
    return best


def reparse(
    model: Model, sentences: Sequence[Corrections], adapted: Model | None = None
) -> list[Derivation | None]:
    """For each sentence, the parse that best suits its marks.

    It is None if the `model`'s default parse misses marks, and none is found that misses fewer.

    Args:
        model: The model whose parses were corrected.
        sentences: The sentences, with their marks.
        adapted: If it is given, its parses are preferred, unless they meet fewer marks.
    """
    defaults: list[Any] = list(_best_parses(model, sentences, 1, steered=False))
    best = defaults.copy()
    if adapted:
        best = _closest(adapted, sentences, _best_parses(adapted, sentences, 1, steered=False))
    unmet = [i for i, (_, missed) in enumerate(best) if missed]
    own = _closest(model, [sentences[i] for i in unmet], (defaults[i] for i in unmet))
    for i, parse in zip(unmet, own, strict=True):
        best[i] = min(best[i], parse, key=lambda each: each[1])
    trees = []
    for marks, (tree, missed), (_, before) in zip(sentences, best, defaults, strict=True):
        trees.append(None if missed and missed >= before else tree)
        if missed and not adapted:
            message = "%s: no parse was found that meets more than %d of its %d marks%s"
            fate = "" if trees[-1] else ", so it is left out"
            _log.warning(message, marks.place, marks.size - missed, marks.size, fate)
    return trees


def _within(known: Sequence[Category], marks: Corrections, warn: bool) -> Corrections:
    """The marks in the spelling of the `known` supertags, less any category that none of them fits.

    A dependency then keeps its two words.
    """
    usable: dict[Category | None, Category | None] = {}
    for category in set(marks.supertags.values()):
        spelt = known_spelling(category, known.__contains__)
        usable[category] = spelt if any(matches(own, spelt) for own in known) else None
        if warn and not usable[category]:
            _log.warning(
                "%s: the model lacks %s, and can learn a new category only from trees",
                marks.place,
                category,
            )

    def respelt(mark: Any) -> Any:
        return (
            mark._replace(category=usable.get(mark.category, mark.category))
            if mark.correct
            else mark
        )

    return marks._replace(
        dependencies=[
            mark._replace(slot=None) if old.category and not mark.category else mark
            for old, mark in zip(marks.dependencies, map(respelt, marks.dependencies), strict=True)
        ],
        spans=[respelt(mark) if mark.lexical else mark for mark in marks.spans],
        supertags={word: own for word, c in marks.supertags.items() if (own := usable[c])},
    )


def looked_up(design: Design, sentences: Sequence[Corrections]) -> list[list[str]]:
    """The words that parsing looks up for the `sentences`, such as `'s` for the end of *shes*.

    Args:
        design: That of the model which parsed them.
        sentences: The sentences of a corrected file.
    """
    look_up = Lookup(design.encoder.words)
    inputs = (InputSentence("", s.words, s.offsets, is_raw=bool(s.offsets)) for s in sentences)
    return [list(respell_negations(look_up(each))) for each in inputs]


def corrected_examples(
    model: Model, sentences: Sequence[Corrections], seed: int, adapted: Model | None = None
) -> list[Example]:
    """What a model learns from: the corrected sentences, and others that it should parse as before.

    Args:
        model: The model that training starts from.
        sentences: A file's sentences, of which some have marks.
        seed: Chooses among those that have none, which may be far more.
        adapted: For the second round, the model that the first gave. It parses the marked ones.
    """
    pairs = zip(sentences, looked_up(model.design, sentences), strict=True)
    sentences = [marks._replace(words=words) for marks, words in pairs]
    known = model.design.inventory.supertags
    marked = [_within(known, marks, warn=not adapted) for marks in sentences if marks.size]
    if not (trees := list(filter(None, reparse(model, marked, adapted)))):
        cause = (
            "no parse meets more marks than the model's first parse; try giving a word's category "
            "or a span as well"
        )
        raise InputError(marked[0].place, cause)
    trees *= math.ceil(_LEAST_CORRECTED / len(trees))
    unmarked = [marks for marks in sentences if not marks.size]
    others = random.Random(seed).sample(unmarked, min(len(unmarked), len(trees)))
    lines = (line for line in REHEARSAL.read_text("utf-8").splitlines() if not line.startswith("#"))
    others += [Corrections("", line.split(), [], [], {}) for line in lines]
    trees += filter(None, reparse(model, others))
    return [Example("", tree, leaves(tree), None) for tree in trees]
