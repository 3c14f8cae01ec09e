import pytest

from xccg.formats.penn import parse_penn, read_penn
from xccg.metrics.brackets import bracketing, count
from xccg.metrics.error_types import error_types

NP = "(NP (DT the) (NN dog))"
PP = f"(PP (IN with) {NP})"
CLAUSE = "(SBAR (IN if) (S (NP (PRP it)) (VP (VB goes))))"
ADVERB = "(ADVP (RB very) (RB often))"


def attached(phrase):
    """The phrase under the outer verb, and two levels lower."""
    template = "(VP (VB try) (S (VP (TO to) (VB go) {low})) {high})"
    return template.format(high=phrase, low=""), template.format(high="", low=phrase)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (f"(VP (VB see) {NP} {PP})", f"(VP (VB see) (NP {NP} {PP}))", {"pp_attachment": 1}),
        (*attached(PP), {"pp_attachment": 4}),
        (*attached(CLAUSE), {"clause_attachment": 4}),
        (*attached(ADVERB), {"modifier_attachment": 4}),
        (*attached(NP), {"np_attachment": 4}),
        (*attached(f"(CC and) {NP}"), {"coordination": 4}),
        (f"(VP (VB go) {PP})", f"(VP (VB go) (SBAR (IN with) {NP}))", {"different_label": 2}),
        ("(VP (VB go) (RB on))", "(VP (VB go) (ADVP (RB on)))", {"one_word_span": 1}),
        (f"(S (VP (VB see) {NP}))", f"(VP (VB see) {NP})", {"unary": 1}),
        ("(NP (NML (NN a) (NN b)) (NN c))", "(NP (NN a) (NN b) (NN c))", {"np_internal": 1}),
        ("(S (UH a) (INTJ (UH b) (UH c)))", "(S (UH a) (UH b) (UH c))", {"other": 1}),
        (NP, NP, {}),
    ],
)
def test_each_type_in_both_directions(one, other, expected):
    a, b = bracketing(parse_penn(one)), bracketing(parse_penn(other))
    assert error_types(a, b) == error_types(b, a) == expected


def test_every_bracket_error_of_a_real_parser_gets_exactly_one_type(shared):
    files = (read_penn(shared / "evalb" / name) for name in ("dev300.gld", "berkeley.tst"))
    valid = [pair for pair in zip(*files, strict=True) if count(*pair).is_valid]
    assert len(valid) > 250
    for gold, guess in valid:
        counts, found = count(gold, guess), error_types(bracketing(gold), bracketing(guess))
        assert found.total() == counts.gold + counts.predicted - 2 * counts.correct
