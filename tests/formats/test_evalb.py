import pytest

from xccg.errors import InputError
from xccg.formats.evalb import COLLINS, read_parameters


def read(tmp_path, text):
    (tmp_path / "a.prm").write_text(text)
    return read_parameters(tmp_path / "a.prm")


def test_the_built_in_settings_are_those_of_collins_prm(shared):
    assert read_parameters(shared / "evalb" / "COLLINS.prm") == COLLINS


def test_settings_comments_and_chains_of_equal_labels(tmp_path):
    text = "# a\nLABELED 0 \r\n\nCUTOFF_LEN\t9\nDELETE_LABEL #\nEQ_LABEL A B\nEQ_LABEL C B\n"
    found = read(tmp_path, text)
    assert (found.labelled, found.cutoff, found.deleted) == (False, 9, {"#"})
    assert len({found.equal_labels.get(label, label) for label in "ABC"}) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("DEBUG 0\nLABELLED 1", "a.prm:2: 'LABELLED' is not an EVALB parameter"),
        ("EQ_LABEL A", "a.prm:1: EQ_LABEL takes two values, not 1"),
        ("CUTOFF_LEN forty", "a.prm:1: CUTOFF_LEN takes a number"),
        ("", "holds no EVALB parameters"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
