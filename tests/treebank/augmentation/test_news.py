"""A made sentence has the derivation that the converter gives a Penn tree of its construction."""

import functools

import pytest

from xccg.formats.penn import parse_penn
from xccg.grammar.derivation import postorder
from xccg.treebank.augmentation import Stock, news
from xccg.treebank.augmentation.sentences import CONSTRUCTIONS, attempt
from xccg.treebank.conversion import convert_tree

KIM, FEE = "(NNP Dr.) (NNP Kim)", "(DT the) (NN fee)"
SHARE, SUM = "(CD 12) (NN %)", "(QP ($ $) (CD 8))"
DATE = "(PP-TMP (IN in) (NP (NNP March) (CD 2003)))"
SOLD = "(VBD sold) (NP (DT a) (NN pen))"


def clause(subject, predicate):
    return f"(S (NP-SBJ {subject}) (VP {predicate}))"


TREES = [
    clause(FEE, f"(VBD declined) {DATE}"),
    clause(KIM, f"(VBD paid) (NP {SHARE}) (NP-TMP (NN yesterday))"),
    clause(FEE, "(VBD reached) (NP (CD 20) (NN %))"),
    clause(FEE, f"(VBD reached) (NP {SUM})"),
    clause(FEE, "(VBD lasted) (NP (CD two) (NNS days))"),
    clause("(PRP he)", SOLD),
    clause(KIM, f"(VBD said) (SBAR (-NONE- 0) {clause('(PRP he)', SOLD)})"),
]
RANGE = f"(NP (QP {SHARE} (TO to) {SHARE}))"
EARLIER = "(ADVP (NP (CD two) (NNS days)) (RB ago))"
SAID = clause(KIM, "(VBD said) (S (-NONE- *?*))")
INVERTED = f"(SINV (VP (VBD said)) (NP-SBJ {KIM}))"


def shape(derivation):
    return tuple(node.category for node in postorder(derivation))


@functools.cache
def shapes(kind):
    stock = Stock([convert_tree(parse_penn(tree)) for tree in TREES], 0)
    return set(map(shape, attempt(stock, kind, 1000)))


@pytest.mark.parametrize(
    ("kind", "tree"),
    [
        (news.amount_of_change, clause(FEE, f"(VBD rose) (NP-EXT {SHARE}) {DATE}")),
        (news.amount_of_change, clause(FEE, f"(VBD rose) (NP-EXT {SUM}) (PP (TO to) (NP {SUM}))")),
        (
            news.amount_of_change,
            clause(FEE, f"(VBD rose) (NP-EXT {SHARE}) (PP (IN from) {EARLIER})"),
        ),
        (news.amount_range, clause(FEE, f"(VBD was) {RANGE}")),
        (
            news.amount_range,
            clause(KIM, f"(VBD paid) (NP (NP (DT a) (NN fee)) (PP (IN of) {RANGE}))"),
        ),
        (news.dated, clause(KIM, f"{SOLD} {DATE}")),
        (news.dated, f"(S {DATE} (, ,) (NP-SBJ {KIM}) (VP {SOLD}))"),
        (news.company, clause("(NNP Kim) (CC &) (NNP Lee) (NNP Co.)", SOLD)),
        (news.company, clause("(NNP Kim) (POS 's)", SOLD)),
        (news.interrupted, f"(S (NP-SBJ {KIM}) (, ,) (PRN {SAID}) (, ,) (VP {SOLD}))"),
        (news.interrupted, f"(S (NP-SBJ {KIM}) (, ,) (PRN {INVERTED}) (, ,) (VP {SOLD}))"),
    ],
)
def test_a_made_sentence_is_derived_as_the_converter_derives_it(kind, tree):
    assert shape(convert_tree(parse_penn(tree))) in shapes(kind)


def test_a_treebank_without_figures_or_names_gives_none():
    stock = Stock([convert_tree(parse_penn(clause("(PRP he)", SOLD)))], 0)
    kinds = [kind for kind in CONSTRUCTIONS if kind.__module__ == news.__name__]
    assert [list(attempt(stock, kind, 20)) for kind in kinds] == [[]] * 5
