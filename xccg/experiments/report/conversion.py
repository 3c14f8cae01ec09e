"""A converted treebank: its share of the trees, its rules and its categories."""

from collections import Counter
from collections.abc import Iterator

from xccg.experiments.report.scoring import Report
from xccg.experiments.report.table import Mean, Table
from xccg.formats.auto import read_auto
from xccg.formats.textfile import read_lines
from xccg.grammar.category import Category, is_modifier, parse_category
from xccg.grammar.derivation import Leaf, postorder
from xccg.treebank.conversion.rules import rule_name

_FREQUENT = 10


def conversion(report: Report) -> Iterator[Table]:
    """For a folder that `xccg data masc` or `xccg data craft` wrote."""
    lexical = {split: Counter[Category]() for split in ("train", "dev", "test")}
    folder, rules = report.scorer.data, Counter[str]()
    trees = derivations = loose = 0
    for split, categories in lexical.items():
        trees += sum(1 for _ in read_lines(folder / f"{split}.mrg"))
        for sentence in read_auto(folder / f"{split}.auto"):
            derivations += 1
            for node in postorder(sentence.derivation):
                if isinstance(node, Leaf):
                    categories[node.category] += 1
                else:
                    rules[rule_name(node.category, *node.child_categories) or "unlisted"] += 1
                    is_noun = [category.text[:2] for category in node.child_categories] == ["NP"]
                    loose += is_noun and is_modifier(node.category)
    words, dev = sum(lexical.values(), Counter[Category]()), lexical["dev"]
    frequent = [category for category, count in lexical["train"].items() if count >= _FREQUENT]
    nested = words[parse_category("(N/N)/(N/N)")]
    figures = {
        "Trees with a derivation, %": 100 * derivations / trees,
        "Unary rules from NP to a modifier, in 10,000 words": 1e4 * loose / words.total(),
        "(N/N)/(N/N), in 1,000 words": 1e3 * nested / words.total(),
        "Lexical categories in train": len(lexical["train"]),
        f"Those seen {_FREQUENT} times or more": len(frequent),
        "Dev tokens that those cover, %": 100 * sum(dev[c] for c in frequent) / dev.total(),
    }
    rows = [[name, Mean(value, None, ".4g")] for name, value in figures.items()]
    yield Table("conversion", ["Measure", folder.name], rows)  # type: ignore[arg-type]
    yield Table("rules", ["Rule", "Nodes"], [[name, str(n)] for name, n in rules.most_common()])
