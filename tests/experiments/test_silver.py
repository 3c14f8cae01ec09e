import pytest

import xccg
from xccg.experiments.silver import HeldOut, label, sample, sentences_of
from xccg.grammar.derivation import is_complete, leaves
from xccg.treebank.corpora import SAMPLE

LONG = "the price of gas in the west rose again last week"
HELD_OUT = HeldOut([LONG.split(), ["I", "ca", "n't", "go", "."]])


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (f"{LONG.upper()} !", True),
        ("He said , `` the price of gas in the west rose ''", True),
        ("He said the price of gas in the west fell", False),
        ("i can't go", True),
        ("I ca n't go home .", False),
    ],
)
def test_a_held_out_sentence_is_known_in_another_spelling_or_inside_another(text, held):
    assert (text.split() in HELD_OUT) is held


def test_a_sample_is_seeded_and_has_no_repeat_scrap_or_held_out_sentence():
    pool = [["a", "dog", "saw", str(i % 20)] for i in range(40)] + [LONG.split(), ["Yes"]]
    assert len(list(sample(pool, 1000, HELD_OUT, seed=0))) == 20
    first, again, other = (list(sample(pool, 18, HELD_OUT, seed)) for seed in (0, 0, 1))
    assert len(first) == 5
    assert first == again != other


def test_text_is_read_from_lines_or_from_trees(tmp_path):
    (tmp_path / "text").write_text("Owls don't sing.\nMice run\n")
    assert list(map(list, sentences_of(tmp_path / "text"))) == [
        ["Owls", "do", "n't", "sing", "."],
        ["Mice", "run"],
    ]
    trees = (SAMPLE / "dev.auto").read_text()
    assert sum(map(len, sentences_of(SAMPLE / "dev.auto"))) == trees.count("<L ")


def test_paragraphs_without_stops_are_not_joined(tmp_path, caplog):
    lines = ["who is it", "where is it", "why not", "how so", "what then"]
    (tmp_path / "text").write_text("\n".join(lines))
    assert list(map(" ".join, sentences_of(tmp_path / "text", paragraphs=True))) == lines
    assert not caplog.records


@pytest.mark.parametrize("text", ["", "(S (NP (NNS Owls)) (VP (VBP hunt)))", "<c> Owls|NNS|N"])
def test_other_formats_are_not_taken_for_text(tmp_path, text):
    (tmp_path / "dev").write_text(text)
    with pytest.raises(xccg.XccgError, match="dev: holds neither AUTO"):
        sentences_of(tmp_path / "dev")


def test_labels_are_complete_parses_of_the_text():
    [tree] = label(xccg.load(), [[], ["Owls", "hunt", "mice", "."]])
    assert is_complete(tree)
    assert [leaf.word for leaf in leaves(tree)] == ["Owls", "hunt", "mice", "."]
