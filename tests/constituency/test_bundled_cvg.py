import json

import pytest

import xccg
from tests.commands import ROOT
from xccg.formats.penn import format_penn
from xccg.text.forms import is_peculiar


def test_the_bundled_model_is_small_private_and_parses_english():
    folder = ROOT / "xccg" / "models" / "cvg"
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 10_000_000
    forms = json.loads((folder / "grammar.json").read_text("utf-8"))["forms"]
    assert len(forms) > 1000
    assert not any(is_peculiar(form) for form in forms if not form.startswith(" "))
    [[best]] = xccg.load("cvg").parse([["The", "dog", "chased", "a", "cat", "."]])
    assert format_penn(best.tree) == (
        "(TOP (S (NP (DT The) (NN dog)) (VP (VBD chased) (NP (DT a) (NN cat))) (. .)))"
    )


@pytest.mark.parametrize(
    "text", ["The book that she wrote sold well.", "Every owl hunts mice.", "Mice hide."]
)
def test_the_readme_s_examples_are_clauses(text):
    [[best]] = xccg.load("cvg").parse(text)
    [clause] = best.tree.children
    assert [node.label for node in (clause, *clause.children)] == ["S", "NP", "VP", "."]


def test_the_commands_print_and_score_its_trees(command, tmp_path, monkeypatch):
    text = "She eats (fresh) spaghetti."
    status, best, _ = command("parse", "--model=cvg", stdin=text)
    assert status == 0
    assert "(-LRB- -LRB-)" in best
    first, second, blank = command("parse", "--model=cvg", "--nbest=2", stdin=text)[1].splitlines()
    assert first == best.strip() != second
    assert not blank
    record = json.loads(command("parse", "--model=cvg", "--format=json", stdin=text)[1])
    assert (record["tree"], record["complete"]) == (first, True)
    assert command("parse", "--model=cvg", "--beam=2", stdin=text)[0] == 1

    monkeypatch.chdir(tmp_path)
    (tmp_path / "cvg").mkdir()  # It must not hide the default model.
    (tmp_path / "gold.mrg").write_text(best)
    report = json.loads(command("evaluate", "--gold", tmp_path / "gold.mrg", "--json")[1])
    assert (report["precision"], report["recall"], report["f1"]) == (100, 100, 100)
