import re
from pathlib import Path

import pytest

from xccg.formats.penn import parse_penn
from xccg.grammar.category import parse_category
from xccg.grammar.ccgbank import CCGbankConventions
from xccg.grammar.dependencies import extract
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


@pytest.mark.parametrize(
    ("tree", "conjunct"),
    [
        ("(NP (NNP Kim) (CC and) (NNP Lee))", "NP"),
        ("(NP (NML (NNP Kim) (, ,) (NML (NNP Jo) (NNP Lee)) (CC or) (NNP Ann)))", "NP"),
        ("(NP (NNP Kim) (CC and) (NNS colleagues))", "NP"),
        ("(NP (NNS cats) (CC and) (NNS dogs))", "N"),
        ("(NP (DT the) (NNPS Kims) (CC and) (NNPS Lees))", "N"),
    ],
)
def test_proper_names_are_coordinated_as_noun_phrases(tree, conjunct):
    derivation = convert_tree(parse_penn(tree))
    found = {node.category.text for node in postorder(derivation)}
    assert {text for text in found if text.endswith("[conj]")} == {f"{conjunct}[conj]"}
    assert leaves(derivation)[-1].category.text == "N"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("amount after a verb of change", "fell.1>Rents 12.3>% %.2>fell"),
        ("month and year, with MASC's tag", "since.1>March 2003.1>March"),
        ("measure before an adjective", "is.1>It is.2>deep six.1>feet deep.1>It deep.2>feet"),
        ("else", "else.1>Nobody came.1>Nobody"),
        ("such before a bare noun phrase", "such.1>dogs old.1>dogs"),
        ("inverted parenthetical clause", "says.2>Kim works.1>It"),
    ],
)
def test_a_construction_has_ccgbanks_dependencies(name, expected):
    derivation = convert_tree(parse_penn(next(entry[1] for entry in ENTRIES if entry[0] == name)))
    words = [leaf.word for leaf in leaves(derivation)]
    found = extract(derivation, CCGbankConventions())
    assert [f"{words[d.predicate]}.{d.slot}>{words[d.argument]}" for d in found] == expected.split()
