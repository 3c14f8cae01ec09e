import pytest

from tests.grammar.notation import cat
from xccg.formats.auto import read_auto
from xccg.grammar.candc import binary_results, unary_results
from xccg.grammar.category import featureless
from xccg.grammar.derivation import Node, postorder


@pytest.mark.parametrize(
    ("children", "results"),
    [
        ("DET N", "NP"),
        ("NP VP[dcl]", "S[dcl]"),
        ("S/VP VP[dcl]/NP", "S[dcl]/NP"),
        ("ADV ADV", "ADV"),
        ("VP[dcl]/NP ADV", "VP[dcl]/NP"),
        ("VP[dcl]/VP[b] (VP[b]/PP)/NP", "(VP[dcl]/PP)/NP"),
        ("(VP[dcl]/PP)/NP ADV", "(VP[dcl]/PP)/NP"),
        (r"(S[dcl]\S[dcl])\NP S\S", r"(S[dcl]\S[dcl])\NP"),
        ("conj PP", "PP[conj]"),
        ("conj N", "N[conj] N"),
        ("NP NP[conj]", "NP"),
        ("NP NP", "NP"),
        ("S[dcl] S[dcl]", "S[dcl]"),
        (", NP", "NP[conj] NP ADV"),
        (", PP", "PP"),
        ("; VP[b]", "VP[b][conj] VP[b]"),
        ("; N", "N"),
        (", NP[conj]", "NP[conj]"),
        ("NP[conj] ,", "NP[conj]"),
        ("NP ,", "NP S/S"),
        ("S[dcl]/S[dcl] ,", r"S[dcl]/S[dcl] S/S VP/VP ADV S\S"),
        ("S[dcl] .", "S[dcl]"),
        # What the rules forbid:
        (r"NP\NP NP\NP", ""),
        (r"N/N N\N", ""),
        ("S/S VP[dcl]", ""),
        ("S/S (S[dcl]/NP)/NP", ""),
        ("VP/VP (VP/VP)/NP", ""),
        ("PP/(S/VP) S/VP", ""),
        ("conj S/VP", ""),
        ("conj NP[conj]", ""),
        ("conj ,", ""),
        (", conj", ""),
        (". NP", ""),
        (", .", ""),
        ("N N", ""),
        ("NP S[dcl]", ""),
    ],
)
def test_binary_rules(children, results):
    assert list(binary_results(*map(cat, children.split()))) == list(map(cat, results.split()))


@pytest.mark.parametrize(
    ("child", "results"),
    [
        ("N", "NP"),
        ("VP[pss]", r"NP\NP ADV S/S"),
        ("VP[to]", r"NP\NP N\N ADV S/S VP\(VP/VP[to])"),
        ("PP", r"VP\(VP/PP)"),
        ("VP[b]", ""),
        ("N[conj]", ""),
    ],
)
def test_unary_rules(child, results):
    assert list(unary_results(cat(child))) == list(map(cat, results.split()))


def test_the_rules_allow_the_trees_that_candc_itself_built(shared):
    sentences = read_auto(shared / "dependencies" / "fracas-candc.auto.gz")
    nodes = [n for s in sentences for n in postorder(s.derivation) if isinstance(n, Node)]
    rules = {1: unary_results, 2: binary_results}
    allowed = sum(
        featureless(n.category) in map(featureless, rules[len(n.children)](*n.child_categories))
        for n in nodes
    )
    assert allowed / len(nodes) > 0.99
