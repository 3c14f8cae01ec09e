import pytest

from xccg.text.inputs import InputSentence, read_sentences
from xccg.text.lookup import Lookup
from xccg.text.vocabulary import Vocabulary

FILLERS = [f"ord{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]


def test_wide_forms_are_looked_up_as_ascii_unless_the_model_has_them():
    sentence = InputSentence("1", ["（", "ﬁne", "）", "、", "ＯＫ", "？！", "。", "é", "x²"])
    assert " ".join(Lookup(Vocabulary([]))(sentence)) == "( fine ) , OK ?! . é x²"
    assert " ".join(Lookup(Vocabulary(["。", "ｏｋ"]))(sentence)) == "( fine ) , ＯＫ ?! 。 é x²"


def test_only_an_ending_that_was_cut_off_gets_its_apostrophe():
    [sentence] = read_sentences([(1, "shes sure size s isnt 5 m")], "lines", "")
    assert " ".join(Lookup(Vocabulary([]))(sentence)) == "she 's sure size s is n't 5 m"


@pytest.mark.parametrize(
    ("commonest", "mode", "line", "warnings"),
    [
        ("och", "text", "Det regnar.", 1),
        ("och", "lines", "Det regnar.", 1),
        ("och", "jsonl", '{"text": "Det regnar."}', 1),
        ("och", "jsonl", '{"text": ["Det", "regnar"]}', 0),
        ("och", "tokens", "Det regnar .", 0),
        ("och", "conllu", "1\tRegn\t_", 0),
        ("the", "text", "It rains.", 0),
    ],
)
def test_raw_text_for_another_language_gets_one_warning(caplog, commonest, mode, line, warnings):
    look_up = Lookup(Vocabulary([commonest, *FILLERS]))
    sentences = list(read_sentences([(1, line), (2, line)], mode, ""))
    assert [look_up(each) for each in sentences] == [each.words for each in sentences]
    assert (len(sentences), caplog.text.count("use your own tokeniser")) == (2, warnings)
