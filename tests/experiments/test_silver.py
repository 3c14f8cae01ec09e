import pytest

import xccg
from xccg.experiments.silver import HeldOut, Job, sample, sentences_of, write_trees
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


def test_tagged_sentences_are_held_out_by_their_words(tmp_path):
    (tmp_path / "set").write_text("# A comment\n\nOwls|NNS|N sing|VBP|S[dcl]\\NP .|.|.\n")
    assert ["Owls", "sing", "."] in HeldOut.of([tmp_path / "set"])


def test_a_ccg_teacher_is_sent_to_a_folder_of_labels(tmp_path):
    with pytest.raises(xccg.XccgError, match="give a CCG teacher --labels"):
        write_trees(Job("ccg", [SAMPLE / "dev.auto"], 9, HELD_OUT), tmp_path / "trees")
    assert not list(tmp_path.iterdir())
