from xml.etree import ElementTree

import pytest

from tests.formats.samples import UNPRINTABLE, WE_NAP, document, phrase, treebank
from tests.grammar.notation import tree
from xccg.formats.drawing.layout import cells, lay_out, panels
from xccg.grammar.derivation import Sentence, Unparsed, glue


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")


def drawn(derivation):
    return document("text", [[Sentence("1", derivation)]]).splitlines()


def test_text():
    assert drawn(tree("{ {NP 猫達=N } { { did=VP[dcl]/PP n't=ADV } so=PP } }"))[2:] == [
        "猫達     [did n't]     so",
        "-----  --------------  --",
        r"  N    (S[dcl]\NP)/PP  PP",
        "--lex  ----------------->",
        r" NP        S[dcl]\NP",
        "------------------------<",
        "         S[dcl]",
        "",
        "     did             n't",
        "--------------  -------------",
        r"(S[dcl]\NP)/PP  (S\NP)\(S\NP)",
        "--------------------------<Bx",
        r"       (S[dcl]\NP)/PP",
    ]


def test_fragments_stand_side_by_side():
    lines = drawn(glue([WE_NAP, WE_NAP]))
    assert lines[0] == "Sentence 1, 2 fragments"
    assert lines[-1].split() == ["S[dcl]", "S[dcl]"]


def test_a_terminal_is_sent_no_control_character():
    assert {line.isprintable() for line in drawn(phrase(UNPRINTABLE))} == {True}


def test_panels_fit_and_show_each_step_once():
    def steps(layout):
        return [(step.symbol, step.category) for row in layout.rows[1:] for step in row]

    for sentence in treebank()[:50]:
        whole, parts = lay_out(sentence.derivation), panels(sentence.derivation, 70)
        assert sorted(step for part in parts for step in steps(part)) == sorted(steps(whole))
        for part in parts:
            assert part.extent(0, len(part.words))[1] <= 70 or len(part.words) <= 2
            for step in (step for row in part.rows for step in row):
                left, right = part.extent(step.start, step.end)
                assert right - left >= cells(step.category)


def test_one_image_holds_every_sentence():
    parses = [Sentence("1", WE_NAP)]
    root = ElementTree.fromstring(document("svg", [parses, Unparsed("2", "too long"), parses * 2]))
    pictures = [group[0] for group in root]
    assert len(pictures) == 3
    assert int(root.get("height")) == sum(int(picture.get("height")) for picture in pictures)
    assert int(root.get("width")) == max(int(picture.get("width")) for picture in pictures)
