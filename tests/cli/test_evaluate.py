import json

import pytest

from tests.treebank.test_ccgbank import MINIATURE
from xccg.cli.main import main

TEST = MINIATURE / "data/AUTO/23/wsj_2301.auto"


@pytest.fixture
def evaluate(capsys):
    def evaluate(*arguments):
        return main(["evaluate", *map(str, arguments)]), *capsys.readouterr()

    return evaluate


@pytest.fixture
def half(tmp_path):
    """The first of the test split's two sentences, which has 4 of its 9 dependencies."""
    (tmp_path / "half.auto").write_text("".join(TEST.read_text().splitlines(keepends=True)[:2]))
    return tmp_path / "half.auto"


def test_json(evaluate, half):
    arguments = "--gold", MINIATURE, "--split", "test", "--predicted", half, "--json"
    status, out, err = evaluate(*arguments)
    report = json.loads(out)
    assert (status, err) == (0, "")
    assert report.keys() >= {"lp", "lr", "lf", "uf", "cat", "coverage", "complete"}
    assert (report["lp"], report["lr"], report["coverage"]) == pytest.approx((100, 400 / 9, 50))
    assert json.loads(evaluate(*arguments, "--parsed-only")[1])["lr"] == 100
    assert json.loads(evaluate(*arguments, "--conventions", "shape")[1])["conventions"] == "shape"


def test_text_with_a_breakdown_and_a_baseline(evaluate, half):
    out = evaluate("--gold", TEST, "--predicted", TEST, "--baseline", half, "--by", "relation")[1]
    rows = [line.split() for line in out.splitlines()]
    assert rows[1] == ["NP[nb]/N", "1", "100.00", "100.00", "100.00", "2", "2"]
    assert ["LF", "100.00"] in rows
    assert ["baseline", "LF", "61.54"] in rows
    assert rows[-1][:2] == ["difference", "+38.46"]


@pytest.mark.parametrize("option", ["--predicted", "--model"])
def test_a_missing_file_or_model_is_one_line(evaluate, tmp_path, option):
    status, out, err = evaluate("--gold", TEST, option, tmp_path / "absent")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "absent" in err


def test_search_flags_need_a_model(evaluate):
    status, _, err = evaluate("--gold", TEST, "--predicted", TEST, "--beam", "8")
    assert status == 1
    assert "and not to --predicted" in err


def test_a_penn_treebank_may_have_its_names_in_capitals(evaluate, tmp_path):
    (trees := tmp_path / "WSJ_2201.MRG").write_text("( (S (NP (PRP We)) (VP (VBP nap))))")
    assert json.loads(evaluate("--gold", tmp_path, "--predicted", trees, "--json")[1])["f1"] == 100
