"""Measures a converted treebank: its share of the trees, its rules and its categories.

    python launch/report_conversion.py --data data/masc

The folder is one that `xccg data masc` or `xccg data craft` wrote.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.cli.main import run_script
from xccg.formats.auto import read_auto
from xccg.formats.textfile import read_lines
from xccg.grammar.category import Category, is_modifier
from xccg.grammar.derivation import Leaf, postorder
from xccg.treebank.conversion.rules import rule_name

DATA = flags.DEFINE_string("data", None, "A folder that `xccg data` wrote.", required=True)

FREQUENT = 10


def main(_: Sequence[str]) -> None:
    folder = Path(DATA.value)
    lexical = {split: Counter[Category]() for split in ("train", "dev", "test")}
    rules = {arity: Counter[str]() for arity in (1, 2)}
    trees = derivations = loose = 0
    for split, categories in lexical.items():
        trees += sum(1 for _ in read_lines(folder / f"{split}.mrg"))
        for sentence in read_auto(folder / f"{split}.auto"):
            derivations += 1
            for node in postorder(sentence.derivation):
                if isinstance(node, Leaf):
                    categories[node.category] += 1
                else:
                    name = rule_name(node.category, *node.child_categories)
                    rules[len(node.children)][name or "unlisted"] += 1
                    is_noun = [category.text[:2] for category in node.child_categories] == ["NP"]
                    loose += is_noun and is_modifier(node.category)
    print(f"converted: {derivations} of {trees} ({derivations / trees:.2%})")
    for arity, counts in rules.items():
        for name, count in counts.most_common():
            print(f"{name}: {count} ({count / counts.total():.2%} of nodes of arity {arity})")
    words = sum(lexical.values(), Counter[Category]())
    nested = sum(count for category, count in words.items() if category.text == "(N/N)/(N/N)")
    print(f"unary rules from NP to a modifier: {1e4 * loose / words.total():.1f} in 10,000 words")
    print(f"(N/N)/(N/N): {1e3 * nested / words.total():.1f} in 1,000 words")
    frequent = [category for category, count in lexical["train"].items() if count >= FREQUENT]
    covered = sum(lexical["dev"][category] for category in frequent) / lexical["dev"].total()
    print(f"lexical categories in train: {len(lexical['train'])}")
    print(f"seen {FREQUENT} times or more: {len(frequent)}, covering {covered:.2%} of dev tokens")


if __name__ == "__main__":
    run_script(main)
