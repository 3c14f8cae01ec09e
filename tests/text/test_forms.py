import pytest

from xccg.text import forms


@pytest.mark.parametrize(
    ("form", "spellings"),
    [
        ('"', ['"', "“", "”", "``", "''", "«"]),
        ("'", ["'", "‘", "’", "`"]),
        ("n't", ["n't", "n’t"]),
        ("--", ["--", "—", "-----"]),
        ("-", ["-", "‑", "–"]),
        ("...", ["...", "…", "..", "....."]),
        ("(", ["(", "-LRB-"]),
        ("]", ["]", "-RSB-"]),
        ("0/0", ["1/2", r"1\/2"]),
        ("0000", ["1999", "٢٠٢٠"]),
        ("00000", ["12345", "123456789"]),
        ("Café", ["Caf\u00e9", "Cafe\u0301", "Ca\u00adf\u00e9"]),
        ("\u00ad", ["\u00ad"]),
        ("<url>", ["https://example.org/a?b=1", "www.example.org", "example.com/a"]),
        ("<email>", ["kim@example.org", "<kim.lee@mail.example.org>"]),
    ],
)
def test_spellings_share_one_stable_form(form, spellings):
    assert {forms.normalise(word) for word in [form, *spellings]} == {form}


def test_suffixes_are_of_the_normal_form():
    assert [forms.suffix(word) for word in ["WALKED", "I", "n’t"]] == ["ed", "i", "'t"]


def test_each_capitalisation_has_its_class():
    groups = [["12", "-LRB-"], ["owl", "é"], ["Owl", "I"], ["OWL", "U.S."], ["iPod", "McCoy"]]
    classes = [{forms.capitalisation(word) for word in group} for group in groups]
    assert classes == [{index} for index in range(forms.CAPITALISATIONS)]


@pytest.mark.parametrize(
    "word",
    [
        *["kim@example.org", "http://example.org", "example.com", "@kim", "#owls", "555-0100"],
        *["(202)555-0100", "202.555.0100", "1234567", "kim_lee", "a1b2c3", "kim1984", "notes.doc"],
    ],
)
def test_identifying_strings_are_peculiar_in_either_form(word):
    form = forms.normalise(word)
    assert forms.is_peculiar(word)
    assert forms.is_peculiar(form) or form in (forms.URL_PLACEHOLDER, forms.EMAIL_PLACEHOLDER)


@pytest.mark.parametrize(
    "word", ["owl", "U.S.", "e-mail", "1999", "1990s", "3.14", "100,000", "@", "<url>", "<email>"]
)
def test_ordinary_words_are_not_peculiar(word):
    assert not forms.is_peculiar(word)


@pytest.mark.parametrize(
    ("tokens", "respelt"),
    [
        ("Tom couldn't swim", "Tom could swim"),
        ("Tom couldn ’t swim", "Tom could n't swim"),
        ("Tom could n't swim", "Tom could n't swim"),
        ("'t is so", "'t is so"),
    ],
)
def test_negations_are_looked_up_as_the_treebank_splits_them(tokens, respelt):
    assert list(forms.respell_negations(tokens.split())) == respelt.split()
