"""The slides' transfer experiment: does learning "with a fork" settle "with a spoon"?"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import jax

from xccg.bounds import Positive
from xccg.constituency.model import Model
from xccg.constituency.parser import CvgParser
from xccg.constituency.stages import training_batch
from xccg.constituency.treebank import words_of
from xccg.cvg.binarisation import binarise
from xccg.cvg.forest import unbinarise
from xccg.cvg.lists import Judge
from xccg.cvg.objectives import RerankingLoss
from xccg.cvg.pcfg import Derivation, count
from xccg.errors import InputError
from xccg.formats.penn import parse_penn
from xccg.grammar.tree import Tree, subtrees
from xccg.training.optimiser import Schedule, differentiate, start, update
from xccg.workspace.settings import Setting, apply, read_settings

_BATCH_WORDS = 64


@dataclass(frozen=True)
class Pair:
    """Two sentences to adapt on and two to test, which differ in what follows "with"."""

    verb: str = "eats"
    object: str = "spaghetti"
    train_verb: str = "a fork"
    """Attaches to the verb, as `test_verb` does. The other two attach to the object."""
    train_noun: str = "pork"
    test_verb: str = "a spoon"
    test_noun: str = "meat"


@dataclass(frozen=True)
class Adaptation:
    seed: int = 0
    updates: Positive = 30
    learning_rate: float = 0.1
    kappa: float = 0.5


class Outcome(NamedTuple):
    pair: str
    sentence: str
    is_training: bool
    gold: str
    attachments: dict[str, str]
    """`verb`, `noun` or `other`, under `pcfg_before`, `cvg_after` and so on."""


def read_experiment(
    path: str | Path, overrides: Sequence[str] = ()
) -> tuple[Adaptation, dict[str, Pair]]:
    """A config with the keys of `Adaptation`, and a table `pairs` of named pairs."""
    settings = read_settings(path, overrides)
    pairs: dict[str, dict[str, Setting]] = defaultdict(dict)
    for key in [key for key in settings if key.startswith("pairs.")]:
        name, _, field = key.removeprefix("pairs.").partition(".")
        pairs[name][field] = settings.pop(key)
    if not pairs:
        raise InputError(path, "has no table of pairs")
    return apply(Adaptation(), settings), {name: apply(Pair(), own) for name, own in pairs.items()}


def _noun_phrase(text: str) -> str:
    def tag(word: str) -> str:
        is_plural = word.endswith("s") and not word.endswith("ss")
        return "DT" if word in ("a", "an", "the") else "NNS" if is_plural else "NN"

    return f"(NP {' '.join(f'({tag(word)} {word})' for word in text.split())})"


def gold_tree(subject: str, pair: Pair, complement: str, attachment: str) -> Tree:
    both = f"{_noun_phrase(pair.object)} (PP (IN with) {_noun_phrase(complement)})"
    rest = both if attachment == "verb" else f"(NP {both})"
    return parse_penn(f"(TOP (S (NP (PRP {subject})) (VP (VBZ {pair.verb}) {rest}) (. .)))")


def attachment(tree: Tree) -> str:
    """What the prepositional phrase that starts with "with" modifies."""
    for phrase in subtrees(tree):
        if any(child.label == "PP" and words_of(child)[0] == "with" for child in phrase.children):
            return {"VP": "verb", "NP": "noun"}.get(phrase.label, "other")
    return "other"


def adapt(model: Model, trees: Sequence[Tree], settings: Adaptation) -> Model:
    """Adds the trees to the PCFG's counts, then trains the network on them by the margin."""
    design, k = model.design, model.design.shapes.pcfg.k
    gold = [Derivation(words_of(tree), binarise(tree, design.shapes.pcfg)) for tree in trees]
    if not {node.symbol for each in gold for node in each.nodes} <= set(design.counts.symbols):
        raise InputError("the model", "its grammar lacks labels that the experiment's trees use")
    counts = design.counts + count(gold, design.counts.symbols, lambda form: True)
    design = dataclasses.replace(design, counts=counts)
    pcfg, judge = design.pcfg, Judge(design.pcfg.labels)
    lists = [judge(each.words, pcfg.parse(each.words, k), pcfg.forest_of(each)) for each in gold]
    size = max(_BATCH_WORDS, sum(len(each.words) for each in gold))
    batch = training_batch(design, lists, size, len(lists), k)

    schedule = Schedule(optimiser="adagrad", embedding_rate=1.0, clip=0.0, average=0.0)
    objective = RerankingLoss(design.scorer, "gold", 0.0, model.weighting.base, settings.kappa)
    state = start(schedule, model.params["scorer"])
    for key in jax.random.split(jax.random.key(settings.seed), settings.updates):
        gradient, loss = differentiate(objective, state.params, batch, key)
        state, _ = update(schedule, state, gradient, loss, settings.learning_rate)
    return Model(design, {"scorer": state.params}, model.weighting)


def _attachments(model: Model, words: Sequence[str]) -> tuple[str, str]:
    pcfg = model.design.pcfg
    [base] = unbinarise(pcfg.parse(words, 1), pcfg.labels, words)
    [[best]] = CvgParser(model).parse([words])
    return attachment(base), attachment(best.tree)


def run(model: Model, settings: Adaptation, pairs: dict[str, Pair]) -> Iterator[Outcome]:
    """Adapts a fresh copy of the model to each pair."""
    if "guide" in model.params:
        raise InputError("the model", "has a guide; the experiment needs a `margin` or `xf1` model")
    for name, pair in pairs.items():
        cases = [
            ("He", pair.train_verb, "verb"),
            ("She", pair.train_noun, "noun"),
            ("He", pair.test_verb, "verb"),
            ("He", pair.test_noun, "noun"),
        ]
        trees = [gold_tree(subject, pair, complement, to) for subject, complement, to in cases]
        adapted = adapt(model, trees[:2], settings)
        for i, tree in enumerate(trees):
            words, found = words_of(tree), {}
            for when, each in (("before", model), ("after", adapted)):
                found[f"pcfg_{when}"], found[f"cvg_{when}"] = _attachments(each, words)
            yield Outcome(name, " ".join(words), i < 2, attachment(tree), found)
