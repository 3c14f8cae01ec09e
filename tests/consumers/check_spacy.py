"""spaCy's documents, and the pipeline component."""

import spacy

import xccg
import xccg.spacy

TEXT = "The owl saw a mouse.  It\nran away."
WORDS = [["The", "owl", "saw", "a", "mouse", "."], ["It", "ran", "away", "."]]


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
