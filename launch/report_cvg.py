"""Prints the CVG's results as JSON lines: each model and its base parser, and oracle F1 by k.

    python -m launch.report_cvg --gold data/masc/dev.mrg --models runs/cvg/margin,runs/cvg/xf1

Models with the same base parser share one pass of it. --baseline adds a paired test.
"""

import json
from collections import defaultdict
from collections.abc import Sequence

import jax
import numpy as np
from absl import flags

from xccg.cli.main import run_script
from xccg.constituency.evaluation import read_predicted
from xccg.constituency.model import Model, load_model
from xccg.constituency.parser import CvgParser
from xccg.constituency.passes import network_scores, propose
from xccg.constituency.treebank import read_trees, words_of
from xccg.cvg.binarisation import binarise
from xccg.cvg.forest import select, unbinarise
from xccg.cvg.lists import Judge
from xccg.cvg.pcfg import MAX_WORDS, Derivation
from xccg.grammar.tree import Tree
from xccg.metrics.bracket_report import evaluate_trees
from xccg.workspace import runtime

GOLD = flags.DEFINE_string("gold", None, "Penn-style trees.", required=True)
SPLIT = flags.DEFINE_enum("split", "dev", ["dev", "test"], "If --gold is the Penn Treebank.")
MODELS = flags.DEFINE_list("models", ["cvg"], "CVG models.")
ORACLE = flags.DEFINE_list("oracle", [], "The values of k at which to give the oracle's F1.")
K = flags.DEFINE_list("k", [], "Also rerank only the first k trees, for these values.")
ERRORS = flags.DEFINE_bool("errors", False, "Whether to count errors by type.")
BASELINE = flags.DEFINE_string("baseline", None, "Another parser's trees.")
for flag in (ORACLE, K):
    flags.register_validator(flag, lambda ks: all(k.isdecimal() and int(k) for k in ks), "from 1")


def base_key(model: Model) -> object:
    """Equal for models whose base parsers give the same lists."""
    if "guide" in model.params:
        return model
    counts = model.design.counts
    return (
        model.design.shapes.pcfg,
        frozenset(counts.rules.items()),
        frozenset(counts.words.items()),
    )


def systems(models: dict[str, Model], gold: list[Tree]) -> dict[str, list[Tree]]:
    """The trees of models that share a base parser, of that parser alone, and of its oracles."""
    first, model = next(iter(models.items()))
    pcfg, sentences = model.design.pcfg, [words_of(tree) for tree in gold]
    fitting = [i for i, words in enumerate(sentences) if 0 < len(words) <= MAX_WORDS]
    inputs = [sentences[i] for i in fitting]
    forests = propose(model, inputs)
    choices = {f"base parser of {first}": [0] * len(forests)}
    rerankers = dict(models)
    for name, each in models.items():
        scores = network_scores(each.design, each.params["scorer"], inputs, forests)
        totals = [s + each.weighting.base * f.scores for s, f in zip(scores, forests, strict=True)]
        choices[name] = [int(total.argmax()) for total in totals]
        for k in K.value:
            row = f"{name} on {k}-best lists"
            choices[row], rerankers[row] = [int(t[: int(k)].argmax()) for t in totals], each
    judge = Judge(pcfg.labels)
    for i, forest in zip(fitting, forests, strict=True) if ORACLE.value else ():
        derivation = Derivation(sentences[i], binarise(gold[i], model.design.shapes.pcfg))
        _, _, correct, predicted = judge(sentences[i], forest, pcfg.forest_of(derivation))
        f1 = correct[:-1] / np.maximum(predicted[:-1] + predicted[-1], 1)
        for k in ORACLE.value:
            choices.setdefault(f"{k}-best oracle of {first}", []).append(int(f1[: int(k)].argmax()))

    # A sentence beyond the chart is parsed in pieces; for the base parser, with a mute network.
    mute = {"scorer": jax.tree.map(np.zeros_like, model.params["scorer"])}
    base_alone = Model(model.design, model.params | mute, model.weighting)
    found = {}
    for name, picks in choices.items():
        trees = {
            i: unbinarise(select(forest, np.array([pick])), pcfg.labels, sentences[i])[0]
            for i, forest, pick in zip(fitting, forests, picks, strict=True)
        }
        in_pieces = CvgParser(rerankers.get(name, base_alone)).parse
        found[name] = [
            trees.get(i) or next(in_pieces([s]))[0].tree for i, s in enumerate(sentences)
        ]
    return found


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    gold = read_trees(GOLD.value, SPLIT.value)
    baseline = read_predicted(BASELINE.value, len(gold)) if BASELINE.value else None
    groups: dict[object, dict[str, Model]] = defaultdict(dict)
    for name in MODELS.value:
        model = load_model(name)
        groups[base_key(model)][name] = model
    for models in groups.values():
        for name, trees in systems(models, gold).items():
            report = evaluate_trees(gold, trees, errors=ERRORS.value, baseline=baseline)
            print(json.dumps({"system": name, **report}), flush=True)


if __name__ == "__main__":
    run_script(main)
