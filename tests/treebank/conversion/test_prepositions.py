import pytest

from xccg.formats.penn import format_penn, parse_penn
from xccg.treebank.conversion.prepositions import tag_complements


@pytest.mark.parametrize(
    ("verb", "label", "preposition", "tagged"),
    [
        ("relied", "PP", "on", "PP-CLR"),
        ("Spoken", "PP", "of", "PP-CLR"),
        ("began", "PP", "with", "PP-CLR"),
        ("rides", "PP", "of", "PP"),
        ("slept", "PP", "on", "PP"),
        ("sent", "PP", "to", "PP"),
        ("relied", "PP-TMP", "on", "PP-TMP"),
        ("put", "PP-LOC", "under", "PP-LOC-CLR"),
    ],
)
def test_the_verb_and_the_preposition_together_decide(verb, label, preposition, tagged):
    tree = "(VP (VBD {}) ({} (IN {}) (NP (PRP it))))"
    found = tag_complements(parse_penn(tree.format(verb, label, preposition)))
    assert format_penn(found) == format_penn(parse_penn(tree.format(verb, tagged, preposition)))


def test_a_verb_that_has_a_tagged_complement_gains_no_other():
    tree = parse_penn("(VP (VB talk) (PP-CLR (TO to) (NP (PRP us))) (PP (IN of) (NP (PRP it))))")
    assert tag_complements(tree) == tree
