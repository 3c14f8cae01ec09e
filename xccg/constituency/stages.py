"""What the reranker and the guide each hand to the training loop."""

from collections.abc import Callable, Sequence

import jax
import numpy as np
from jaxtyping import Float, PyTree

from xccg.constituency.model import Design
from xccg.constituency.passes import encode, guide_logits, network_scores, pack, runs
from xccg.cvg.batch import ABSENT
from xccg.cvg.binarisation import NO_CHILD
from xccg.cvg.forest import Forest, select
from xccg.cvg.guide import Example, GuideLoss
from xccg.cvg.lists import KBestList
from xccg.cvg.objectives import Batch, Candidates, DividedLoss, RerankingLoss
from xccg.cvg.pcfg import span_classes
from xccg.metrics.dependency_scores import percent
from xccg.training.batching import Plan, fitted_widths, plan_batches
from xccg.training.loop import Stage
from xccg.training.sharding import own_share, stack_parts, summed

Evaluate = Callable[[PyTree], dict[str, float]]
Scores = Sequence[Float[np.ndarray, "_tree"]]
BASE_WEIGHTS = tuple(round(0.02 * 1.4**i, 3) for i in range(17))
"""Those tried on dev."""
_WORDS_A_ROW = 6
"""Well under a sentence's mean length, so that batches seldom run out of rows before words."""


def gold_tree(each: KBestList) -> Forest:
    return select(each.forest, slice(-1, None))


def _fraction(lists: Sequence[KBestList], scores: Scores) -> tuple[int, int]:
    picks = [(each, score[:-1].argmax()) for each, score in zip(lists, scores, strict=True)]
    correct = sum(int(each.correct[pick]) for each, pick in picks)
    return 2 * correct, sum(int(e.predicted[i] + e.predicted[-1]) for e, i in picks)


def list_f1(lists: Sequence[KBestList], scores: Scores) -> float:
    """The F1 of each list's best-scoring candidate."""
    return percent(*_fraction(lists, scores))


def reranking_scorer(
    design: Design, dev: Sequence[KBestList], weights: Sequence[float]
) -> Evaluate:
    """Gives the best dev F1 under any of these weights of the base score, and that weight."""
    dev = own_share(dev)
    sentences, forests = [each.words for each in dev], [each.forest for each in dev]

    def evaluate(params: PyTree) -> dict[str, float]:
        scores = network_scores(design, params, sentences, forests, [each.states for each in dev])
        both = list(zip(scores, forests, strict=True))
        own = [_fraction(dev, [s + w * f.scores for s, f in both]) for w in weights]
        f1, weight = max((percent(*each), w) for each, w in zip(summed(own), weights, strict=True))
        return {"f1": f1, "pcfg_weight": weight}

    return evaluate


def training_batch(
    design: Design, lists: Sequence[KBestList], size: int, rows: int, k: int
) -> Batch:
    sentences, forests, _, _, states = zip(*lists, strict=True)
    packed = pack(design, sentences, forests, size, k, states)
    root, correct, predicted = np.full((3, rows, k + 1), ABSENT, np.int32)
    candidates = Candidates(root, np.zeros(root.shape, np.float32), correct, predicted)
    for row, (each, slots) in enumerate(zip(lists, packed.slots, strict=True)):
        forest = each.forest
        own = slots[forest.roots], forest.scores - forest.scores[0], each.correct, each.predicted
        for column, values in zip(candidates, own, strict=True):
            column[row, : len(values) - 1], column[row, -1] = values[:-1], values[-1]
    return Batch(packed.words, packed.steps, candidates)


def reranking_stage(
    name: str,
    design: Design,
    params: PyTree,
    objective: RerankingLoss,
    train: Sequence[KBestList],
    batch_words: int,
    evaluate: Evaluate,
) -> Stage:
    lengths = np.array([len(each.words) for each in train])
    size, rows = max(batch_words, int(lengths.max())), batch_words // _WORDS_A_ROW + 1
    k = max(len(each.correct) for each in train) - 1

    def plan(rng: np.random.Generator) -> list[np.ndarray]:
        order = rng.permutation(len(train))
        return [order[run] for run in runs(lengths[order], batch_words, rows)]

    def batch(chosen: np.ndarray) -> Batch:
        return training_batch(design, [train[i] for i in chosen], size, rows, k)

    def divided(chosen: np.ndarray) -> Batch:
        """Dealt out longest first, no part is over the mean by more than one sentence."""
        order = chosen[np.argsort(-lengths[chosen], kind="stable")]
        room = min(size, batch_words // devices + int(lengths.max()))
        parts = ([train[i] for i in order[d::devices]] for d in range(min(devices, len(order))))
        return stack_parts([training_batch(design, own, room, rows, k) for own in parts], devices)

    if (devices := jax.device_count()) > 1:
        return Stage(name, params, DividedLoss(objective), plan, divided, evaluate)
    return Stage(name, params, objective, plan, batch, evaluate)


def guide_stage(
    design: Design,
    params: PyTree,
    train: Sequence[KBestList],
    dev: Sequence[KBestList],
    batch_words: int,
    extra: Sequence[tuple[Sequence[str], Forest]] = (),
    extra_ratio: float = 0.0,
) -> Stage:
    classes, dev = span_classes(design.pcfg.labels), own_share(dev)

    def answers(tree: Forest) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        """The gold tags, and the first word, last word and class of each gold phrase."""
        nodes = tree.nodes
        is_tag = nodes["left"] == NO_CHILD
        phrases = nodes[~is_tag]
        return nodes["label"][is_tag], (
            phrases["start"],
            phrases["end"] - 1,
            classes[phrases["label"]],
        )

    sentences, trees = zip(*((each.words, gold_tree(each)) for each in train), *extra, strict=True)
    data, gold = encode(design, sentences), list(map(answers, trees))
    dev_data = encode(design, [each.words for each in dev])
    dev_gold = [answers(gold_tree(each)) for each in dev]
    widths = fitted_widths(data.lengths)

    def batch(plan: Plan) -> Example:
        tags = np.zeros((plan.rows, plan.width), np.int32)
        spans = np.zeros((*tags.shape, plan.width, classes.max() + 1), bool)
        for row, index in enumerate(plan.sentences):
            own_tags, phrases = gold[index]
            tags[row, : len(own_tags)], spans[row][phrases] = own_tags, True
        return Example(data.pad(plan), tags, spans)

    def evaluate(params: PyTree) -> dict[str, float]:
        """Of the guide alone, which answers for each span without regard to the others."""
        correct = total = tagged = words = 0
        for index, logits in guide_logits(design, params, dev_data):
            tags, phrases = dev_gold[index]
            chosen = np.asarray(logits.spans) > 0
            correct += int(chosen[phrases].sum())
            total += int(np.triu(chosen.sum(-1)).sum()) + len(phrases[0])
            tagged, words = tagged + int((logits.tags.argmax(1) == tags).sum()), words + len(tags)
        correct, total, tagged, words = summed([correct, total, tagged, words])
        return {"span_f1": percent(2 * correct, total), "tags": percent(tagged, words)}

    def plan(rng: np.random.Generator) -> list[Plan]:
        drawn = len(train) + rng.permutation(len(extra))[: round(extra_ratio * len(train))]
        return plan_batches(widths, batch_words, [*range(len(train)), *drawn], rng)

    return Stage("guide", params, GuideLoss(design.guide), plan, batch, evaluate, from_scratch=True)
