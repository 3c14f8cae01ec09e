import pytest

from xccg.formats.penn import parse_penn
from xccg.metrics.bracket_report import evaluate_trees, format_report
from xccg.metrics.brackets import count, scores

GOLD = parse_penn(
    "(TOP (S (NP-SBJ (PRP I)) (VP (VB give) (PRT (RP up)) (NP (-NONE- *T*)) (NP (NN tea))) (. .)))"
)
WORSE = parse_penn("(TOP (S (X (PRP I) (VB give)) (ADVP (RB up)) (NP (NN tea) (. .))))")
MISPUNCTUATED = parse_penn("(TOP (S (PRP I) (VB give) (RP up) (NN tea) (NN .)))")


def test_traces_function_tags_and_punctuation_do_not_count_and_prt_is_advp():
    counts = count(GOLD, WORSE)
    assert (counts.gold, counts.predicted, counts.correct, counts.crossing) == (5, 4, 3, 1)
    assert (counts.length, counts.words, counts.correct_tags) == (5, 4, 3)


def test_a_repeated_bracket_matches_only_as_often_as_the_gold_tree_has_it():
    counts = count(parse_penn("(NP (NN a))"), parse_penn("(NP (NP (NN a)))"))
    assert (counts.correct, counts.predicted, counts.exact) == (1, 2, False)


def test_unparsed_and_mismatched_sentences_are_left_out():
    summary = scores(count(GOLD, tree) for tree in (GOLD, None, MISPUNCTUATED))
    assert (summary["f1"], summary["skipped_sentences"], summary["error_sentences"]) == (100, 1, 1)


def test_no_sentences_score_zero():
    assert set(scores([]).values()) == {0}


def test_a_report_with_errors_and_a_baseline():
    report = evaluate_trees([GOLD] * 2, [GOLD, WORSE], errors=True, baseline=[WORSE, None])
    assert report["f1"] == report["short"]["f1"] == pytest.approx(100 * 16 / 19)
    assert sum(report["errors"].values()) == 3 / 2
    assert report["baseline"]["difference"] == pytest.approx(100 - 100 * 6 / 9)
    assert "f1                     84.21   84.21\n" in format_report(report)


@pytest.mark.parametrize("label", ["ROOT", "TOP", "S1", ""])
def test_every_name_of_the_root_is_the_same(label):
    gold, predicted = (parse_penn(f"({name} (S (NN go)))") for name in ("ROOT", label))
    assert scores([count(gold, predicted)])["f1"] == 100
    assert count(gold, predicted).gold == 1
