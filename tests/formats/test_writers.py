import json

import pytest

from tests.grammar.notation import tree
from xccg.formats.writers import WRITERS
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.derivation import Sentence, glue

CCGBANK = CONVENTIONS["ccgbank"]


def test_json():
    sentence = Sentence("7", tree("{ {NP Zoë=N } naps=VP[dcl] }"), -0.5, [(0, 3), (5, 9)])
    text = WRITERS["json"](sentence, CCGBANK)
    assert text.count("\n") == 1
    assert json.loads(text) == {
        "id": "7",
        "score": -0.5,
        "complete": True,
        "tokens": [
            {"word": "Zoë", "pos": "XX", "category": "N", "start": 0, "end": 3},
            {"word": "naps", "pos": "XX", "category": r"S[dcl]\NP", "start": 5, "end": 9},
        ],
        "derivation": [
            {"category": "N", "span": [0, 1], "children": []},
            {"category": "NP", "span": [0, 1], "children": [0], "rule": "lex", "head": 0},
            {"category": r"S[dcl]\NP", "span": [1, 2], "children": []},
            {"category": "S[dcl]", "span": [0, 2], "children": [1, 2], "rule": "ba", "head": 1},
        ],
        "dependencies": [
            {"predicate": 1, "category": r"S[dcl]\NP", "slot": 1, "argument": 0, "rule": 0}
        ],
    }


def test_json_stays_standard_and_flat_for_any_parse():
    sentence = Sentence("1", glue([tree("it=NP")] * 2000), float("-inf"))
    record = json.loads(WRITERS["json"](sentence, CCGBANK))
    assert (record["score"], record["complete"]) == (None, False)
    assert record["derivation"][-1]["span"] == [0, 2000]
    assert "start" not in record["tokens"][0]


@pytest.mark.parametrize("name", WRITERS)
def test_each_writer_ends_its_last_line(name):
    assert WRITERS[name](Sentence("1", tree("it=NP")), CCGBANK).endswith("\n")


def test_auto_extracts_no_dependencies():
    assert WRITERS["auto"](Sentence("1", tree("it=NP")), None).startswith("ID=1 ")
