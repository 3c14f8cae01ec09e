"""The examples of the API reference that need lambeq and spaCy."""

from tests.reference import INTEGRATIONS, run_examples


def test_the_examples_give_what_they_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(INTEGRATIONS)
