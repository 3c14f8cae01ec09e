import re

import pytest

from xccg.constituency.evaluation import evaluate
from xccg.constituency.treebank import read_trees, words_of
from xccg.errors import InputError
from xccg.formats.penn import parse_penn

PEERS = ["berkeley", "stanford-good", "stanford-plain", "stanford-simple"]
TREE = "(TOP (S (NP (PRP I)) (VP (VB go))))"


@pytest.mark.parametrize(
    ("gold", "test", "parameters", "results"),
    [
        ("sample", "sample", "sample", "sample"),
        ("sample", "sample", "COLLINS", "sample.collins"),
        ("dev300.traces", "berkeley", "COLLINS", "berkeley"),
        *(("dev300", peer, "COLLINS", peer) for peer in PEERS),
    ],
)
def test_every_summary_of_evalb_is_reproduced(shared, gold, test, parameters, results):
    folder = shared / "evalb"
    report = evaluate(folder / f"{gold}.gld", folder / f"{test}.tst", folder / f"{parameters}.prm")
    short = report.pop("short")
    del short["max_words"]
    expected = re.findall(r" = +([\d.]+)", (folder / f"{results}.rsl").read_text())
    found = [*report.values(), *short.values()]
    assert [f"{value:.2f}" for value in found] == [f"{float(text):.2f}" for text in expected]


def score(tmp_path, predicted):
    (tmp_path / "gold").write_text(f"{TREE}\n" * 3)
    (tmp_path / "test").write_text(predicted)
    return evaluate(tmp_path / "gold", tmp_path / "test")


@pytest.mark.parametrize(
    ("predicted", "skipped"),
    [
        (f"{TREE}\n\n{TREE}\n", 1),
        (f"{TREE}\n(())\n(TOP )\n\n\n", 2),
        (f"{TREE}\n\n{TREE}\n\n{TREE}\n\n", 0),
        (f"{TREE}\n\n{TREE}\n{TREE}", 0),
        ("( (S (NP (PRP I))\n\n   (VP (VB go))))\n" * 3, 0),
    ],
)
def test_layouts_of_a_parsers_output(tmp_path, predicted, skipped):
    report = score(tmp_path, predicted)
    assert (report["f1"], report["skipped_sentences"]) == (100, skipped)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (f"{TREE}\n", "has 1 trees, and the gold data has 3"),
        (f"{TREE}\n{TREE[:-1]}\n{TREE}\n", "test:2: malformed tree"),
        ("I go\n" * 3, "test:1: malformed tree"),
        ("(S (NN other))\n" * 3, "none of its trees has the same words"),
    ],
)
def test_faults_are_named(tmp_path, predicted, message):
    with pytest.raises(InputError, match=message):
        score(tmp_path, predicted)


def test_a_parser_is_given_the_gold_tokens(tmp_path):
    (tmp_path / "gold").write_text(TREE)

    def flat(sentences):
        return (parse_penn(f"(S (X {a}) (X {b}))") for a, b in sentences)

    report = evaluate(tmp_path / "gold", flat)
    assert (report["precision"], report["f1"]) == (100, 50)


def test_a_folder_is_split_by_the_sections_of_the_wall_street_journal(tmp_path):
    for section in ("00", "02", "21", "22", "23", "24"):
        (tmp_path / "wsj" / section).mkdir(parents=True)
        (tmp_path / "wsj" / section / f"WSJ_{section}01.MRG").write_text(f"( (NP (CD {section})))")
    found = [[*map(words_of, read_trees(tmp_path, s))] for s in ("train", "dev", "test")]
    assert found == [[["02"], ["21"]], [["22"]], [["23"]]]
    with pytest.raises(InputError, match="without the Penn Treebank's dev files"):
        read_trees(tmp_path / "wsj" / "00", "dev")


GOLD = "(TOP (S (NP (NNS Owls) ({} ')) (VP (VBP nap)) ({} .)))"


def compare(tmp_path, gold, predicted, parameters=None):
    for name, text in {"gold": gold, "test": predicted, "prm": parameters or ""}.items():
        (tmp_path / name).write_text(text)
    files = tmp_path / "gold", tmp_path / "test", parameters and tmp_path / "prm"
    return evaluate(*files, baseline=tmp_path / "test")


@pytest.mark.parametrize("tag", ["_", "XX", "PUNCT"])
def test_trees_without_punctuation_tags_take_the_golds_punctuation(tmp_path, tag):
    untagged = f"(TOP (S (NP ({tag} Owls)) (VP ({tag} ') ({tag} nap) ({tag} .))))"
    report = compare(tmp_path, GOLD.format("''", "."), untagged)
    assert (report["f1"], report["baseline"]["f1"], report["tagging_accuracy"]) == (100, 100, 0)


def test_other_punctuation_is_blamed_on_the_tags(tmp_path):
    with pytest.raises(InputError, match="the words that it tags as punctuation differ"):
        compare(tmp_path, GOLD.format("POS", "."), GOLD.format("''", "."))


@pytest.mark.parametrize("tags", [("POS", "''"), ("''", "POS")])
def test_quote_labels_keep_a_quote_that_one_tree_would_lose(tmp_path, tags):
    parameters = "DELETE_LABEL TOP\nDELETE_LABEL .\nDELETE_LABEL ''\nQUOTE_LABEL ''\n"
    trees = [GOLD.format(tag, ".") for tag in tags]
    report = compare(tmp_path, *trees, parameters + "QUOTE_LABEL POS")
    assert (report["f1"], report["tagging_accuracy"]) == (100, pytest.approx(200 / 3))
    with pytest.raises(InputError, match="punctuation"):
        compare(tmp_path, *trees, parameters)


def test_ccg_derivations_are_named_as_such(tmp_path):
    auto = "ID=1\n(<L N NN NN owls N>)\n"
    for files in ((auto, TREE), (TREE, auto)):
        with pytest.raises(InputError, match="holds CCG derivations"):
            compare(tmp_path, *files)
