"""What a treebank will give the parser, found out before any training."""

from collections import Counter
from pathlib import Path
from typing import Any

from xccg.ccg.corpus import BasicSettings, choose_conventions, oracles, read_examples
from xccg.errors import InputError
from xccg.metrics.dependency_scores import analyse, count, percent, scores
from xccg.shift_reduce.inventory import collect


def check_treebank(config: BasicSettings, path: str | Path) -> dict[str, Any]:
    """Figures for a training file, or for the training sections of CCGbank."""
    malformed: list[InputError] = []
    examples = read_examples(path, "train", malformed)
    inventory = collect((example.derivation for example in examples), config.grammar)
    conventions = choose_conventions(config, examples)
    actions, unusable = oracles(inventory, examples)
    unusable += Counter({"malformed tree": len(malformed)})
    categories = Counter(leaf.category for example in examples for leaf in example.leaves)
    against_parg = [
        count(example.gold(conventions), analyse(example.derivation, conventions))
        for example in examples
        if example.dependencies is not None
    ]
    trees, kept = len(examples) + len(malformed), inventory.supertags
    return {
        "trees": trees,
        "words": categories.total(),
        "conventions": conventions.name,
        "categories_seen": len(categories),
        "lexical_categories": len(kept),
        "word_coverage": percent(sum(categories[c] for c in kept), categories.total()),
        "rules": len(inventory.productions) - len(kept),
        "gold_sequences_allowed": percent(len(actions), trees),
        "lf_against_parg": scores(against_parg)["lf"] if against_parg else None,
        "unusable": dict(unusable.most_common()),
        "malformed": list(map(str, malformed)),
    }
