"""spaCy's documents, and the pipeline component."""

import subprocess
import sys

import spacy
from spacy.tokens import Doc

import xccg
import xccg.spacy

TEXT = "The owl saw a mouse.  It\nran away."
WORDS = [["The", "owl", "saw", "a", "mouse", "."], ["It", "ran", "away", "."]]


def test_other_pipelines_do_not_import_jax():
    program = """
import sys, spacy
nlp = spacy.blank("en")
spacy.tokens.Doc(nlp.vocab).from_bytes(nlp("Owls hunt.").to_bytes())
print("xccg.spacy" in sys.modules, "jax" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"True", b"False"]


def test_a_document_without_boundaries_is_cut_and_keeps_its_tokens():
    parses = [best for best, *_ in xccg.load().parse(spacy.blank("en")(TEXT))]
    assert [parse.tokens for parse in parses] == WORDS
    assert [TEXT[start:end] for start, end in parses[1].offsets] == WORDS[1]


def test_the_component_puts_a_parse_on_each_sentence():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("xccg")
    for doc in (nlp(TEXT), *nlp.pipe([TEXT, TEXT])):
        assert [sentence._.ccg.tokens for sentence in doc.sents] == WORDS
        assert str(next(doc.sents)._.ccg.derivation.category) == "S[dcl]"


def test_the_component_needs_no_other_and_its_parses_are_saved_with_the_document():
    nlp = spacy.blank("en")
    nlp.add_pipe("xccg")
    doc = nlp(TEXT)
    saved = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert [list(sentence._.ccg.tokens) for sentence in saved.sents] == WORDS
    ours, theirs = (next(each.sents)._.ccg for each in (doc, saved))
    assert theirs.format("json") == ours.format("json")
    assert theirs.dependencies[-1].confidence == ours.dependencies[-1].confidence
