"""The two passes over many sentences: the base parser proposes, and the network scores."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Float, Int, PyTree

from xccg.constituency.model import Design, Model
from xccg.cvg.batch import Steps, schedule
from xccg.cvg.forest import Forest
from xccg.cvg.guide import Guide, Logits
from xccg.cvg.kbest import Size
from xccg.cvg.pcfg import Guidance
from xccg.cvg.pruning import likely_spans
from xccg.cvg.scorer import Scorer
from xccg.layers.numerics import compiled
from xccg.layers.parallel import map_parts
from xccg.text.vocabulary import Words
from xccg.training.batching import Ragged, are_few, coarse_widths, plan_batches
from xccg.training.sharding import shard_locally, stack_parts

Sentences = Sequence[Sequence[str]]
States = Sequence[Float[np.ndarray, "_words dim"] | None]
"""For each sentence, the guide's states if the reranker reads them."""
BATCH_WORDS = 512
_GUIDE_BATCH_WORDS = 512


class Packed(NamedTuple):
    words: Words
    steps: Steps
    slots: list[Int[np.ndarray, " node"]]
    """Of each forest's nodes."""


def runs(lengths: Iterable[int], words: int, rows: int) -> Iterator[slice]:
    """Cuts sentences into runs of at most so many words and rows, and at least one sentence."""
    start = end = total = 0
    for length in lengths:
        if end > start and (total + length > words or end - start == rows):
            yield slice(start, end)
            start, total = end, 0
        end, total = end + 1, total + length
    if end > start:
        yield slice(start, end)


def pack(
    design: Design,
    sentences: Sentences,
    forests: Sequence[Forest],
    size: int,
    k: int,
    states: States = (),
) -> Packed:
    """One batch, padded to `size` words, and to enough steps for most lists of k trees."""
    words = design.encoder(word for sentence in sentences for word in sentence)
    if design.shapes.scorer.contextual:
        words = words._replace(vector=np.hstack([words.vector, np.concatenate(states)]))  # type: ignore[arg-type]
    padded = Words(*(np.zeros((size, *column.shape[1:]), column.dtype) for column in words))
    for column, values in zip(padded, words, strict=True):
        column[: len(values)] = values
    return Packed(padded, *schedule(forests, design.table, size, min_steps=size * (k + 50) // 250))


@compiled(static_argnames="scorer")
def slot_states(scorer: Scorer, params: PyTree, words: Words, steps: Steps) -> Array:
    return scorer.apply(params, words, steps)  # type: ignore[return-value]


@compiled(static_argnames="scorer")
def _slot_scores(scorer: Scorer, params: PyTree, parts: tuple[Words, Steps]) -> Array:
    """A row for each part, of which each of this process's devices takes one."""
    return map_parts(lambda own, part: slot_states(scorer, own, *part)[:, -1], params, parts)


def network_scores(
    design: Design,
    params: PyTree,
    sentences: Sentences,
    forests: Sequence[Forest],
    states: States = (),
) -> Iterator[Float[np.ndarray, " tree"]]:
    """The recursive network's score of each tree of each forest."""
    todo, k = runs(map(len, sentences), BATCH_WORDS, BATCH_WORDS), design.shapes.pcfg.k
    while group := list(itertools.islice(todo, jax.local_device_count())):
        batches = [pack(design, sentences[r], forests[r], BATCH_WORDS, k, states[r]) for r in group]
        parts = stack_parts([(b.words, b.steps) for b in batches], jax.local_device_count())
        rows = np.asarray(_slot_scores(design.scorer, params, shard_locally(parts)))
        for run, batch, scores in zip(group, batches, rows, strict=False):
            for forest, slots in zip(forests[run], batch.slots, strict=True):
                yield scores[slots[forest.roots]]


def encode(design: Design, sentences: Sentences) -> Ragged:
    """The guide's input."""
    words = design.encoder(word for sentence in sentences for word in sentence)
    if design.frozen and sentences:
        words = words._replace(vector=np.hstack([words.vector, design.frozen(sentences)]))
    return Ragged(words, [len(sentence) for sentence in sentences])


@compiled(static_argnames="guide")
def _guide_logits(guide: Guide, params: PyTree, batch: Words) -> Logits:
    logits: Logits = jax.vmap(lambda words: guide.apply(params, words))(batch)  # type: ignore
    return logits._replace(tags=jax.nn.log_softmax(logits.tags))


def guide_logits(design: Design, params: PyTree, data: Ragged) -> Iterator[tuple[int, Any]]:
    """Each sentence's index with its unpadded `Logits` on the host, batch by batch."""
    guide, few = design.guide, are_few(data.lengths, 1)
    widths = coarse_widths(data.lengths, halves=not few)
    for plan in plan_batches(widths, 1 if few else _GUIDE_BATCH_WORDS):
        tags, spans, states = jax.device_get(_guide_logits(guide, params, data.pad(plan)))
        for row, index in enumerate(plan.sentences):
            own = slice(data.lengths[index])
            yield index, Logits(tags[row, own], spans[row, own, own], states[row, own])


def propose(
    model: Model,
    sentences: Sentences,
    given: Sequence[Sequence[str | None]] = (),
    least: int | None = None,
) -> tuple[list[Forest], States]:
    """The base parser's k best trees for each sentence, with any tags that are `given`.

    If only the `least` best trees are wanted, a list may end where no further tree could win.
    """
    states: list[Any] = [None] * len(sentences)
    given = given or [()] * len(sentences)
    design, weighting = model.design, model.weighting
    pcfg, k = design.pcfg, design.shapes.pcfg.k
    size = Size(k, least or k, weighting.reach)
    if "guide" not in model.params or not sentences:
        pairs = zip(sentences, given, strict=True)
        return [pcfg.parse(words, size, None, own) for words, own in pairs], states
    weight, floor = weighting.guide, np.log(weighting.threshold) if weighting.threshold else -np.inf
    forests, data = {}, encode(design, sentences)
    for index, (tags, spans, own) in guide_logits(design, model.params["guide"], data):
        states[index] = own if design.shapes.scorer.contextual else None
        is_open = likely_spans(spans, floor)
        guidance = Guidance(weight * tags, weight * spans, is_open, 1 + abs(weight))
        forests[index] = pcfg.parse(sentences[index], size, guidance, given[index])
    return [forests[index] for index in range(len(sentences))], states
