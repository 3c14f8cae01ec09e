import re
from pathlib import Path

import pytest

from xccg.formats.penn import parse_penn
from xccg.grammar.category import parse_category
from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.conversion import convert_tree
from xccg.treebank.conversion.rules import rule_name

ENTRIES = [
    entry.splitlines()
    for entry in (Path(__file__).parent / "constructions.txt").read_text().split("\n\n")[1:]
]


def expand(category):
    return parse_category(re.sub(r"VP(\[\w+\])?", r"(S\1\\NP)", category))


@pytest.mark.parametrize(
    ("tree", "categories", "rules"), [pytest.param(*entry[1:], id=entry[0]) for entry in ENTRIES]
)
def test_a_construction_has_ccgbanks_analysis(tree, categories, rules):
    derivation = convert_tree(parse_penn(tree))
    assert [leaf.category for leaf in leaves(derivation)] == list(map(expand, categories.split()))
    used = {
        rule_name(node.category, *node.child_categories)
        for node in postorder(derivation)
        if isinstance(node, Node) and node.child_categories != (expand("N"),)
    }
    assert used - {"fa", "ba", "lp", "rp"} == set(rules.split()) - {"-"}
