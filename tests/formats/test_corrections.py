import copy
import json

import pytest

from xccg.errors import InputError
from xccg.formats.auto import parse_auto
from xccg.formats.corrections import DependencyMark, SpanMark, read_corrections
from xccg.formats.jsonl import unparsed_json
from xccg.formats.writers import FORMATS
from xccg.grammar.category import parse_category
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Sentence

TREE = parse_auto(
    r"(<T S[dcl] 1 2> (<L NP NNS NNS Owls NP>) (<T S[dcl]\NP 0 2> "
    r"(<L (S[dcl]\NP)/NP VBP VBP hunt (S[dcl]\NP)/NP>) (<L NP NNS NNS mice NP>) ) )"
)
VERB, CCGBANK = parse_category(r"(S[dcl]\NP)/NP"), CONVENTIONS["ccgbank"]
PARSE = json.loads(FORMATS["json"].write([Sentence("1", TREE)], CCGBANK))


def marked():
    record = copy.deepcopy(PARSE)
    record["dependencies"][0]["correct"] = False
    record["dependencies"].append({"predicate": 0, "argument": 1, "correct": True})
    record["derivation"][3]["correct"] = True
    record["tokens"][0] |= {"category": "N/N", "correct": True}
    return record | {"spans": [{"span": [0, 2], "correct": False}]}


def read(tmp_path, text):
    (path := tmp_path / "marks.jsonl").write_bytes(
        text if isinstance(text, bytes) else text.encode()
    )
    return read_corrections(path)


def test_only_what_is_marked_is_judged(tmp_path):
    text = (
        json.dumps(PARSE).replace("mice", "voles")
        + "\n"
        + unparsed_json("2", "too long")
        + json.dumps(marked())
    )
    unmarked, own = read(tmp_path, text)
    assert (unmarked.size, own.words, own.place[-2:]) == (0, ["Owls", "hunt", "mice"], ":3")
    assert own.dependencies == [
        DependencyMark(1, VERB, 1, 0, False),
        DependencyMark(0, None, None, 1, True),
    ]
    assert own.spans == [
        SpanMark(0, 1, parse_category("N/N"), True, lexical=True),
        SpanMark(1, 3, VERB.result, True),
        SpanMark(0, 2, None, False),
    ]
    assert own.supertags == {0: parse_category("N/N")}
    assert own.agreements(TREE, extract(TREE, CCGBANK)) == 2


def test_the_parses_of_one_sentence_share_their_marks(tmp_path):
    [own] = read(tmp_path, "\n".join(map(json.dumps, [PARSE, marked(), PARSE])))
    assert (own.size, own.place[-2:]) == (5, ":2")


def test_a_mark_on_a_word_is_about_its_leaf_and_a_bare_s_has_any_feature():
    tree, phrase = parse_auto("(<T NP 0 1> (<L N NNS NNS Owls N>) )"), parse_category("NP")
    assert [SpanMark(0, 1, phrase, False, each).is_in(tree) for each in (True, False)] == [
        False,
        True,
    ]
    assert SpanMark(1, 3, parse_category(r"S\NP"), True).is_in(TREE)


def test_a_whole_parse_can_be_marked_right(tmp_path):
    [own] = read(tmp_path, json.dumps(PARSE | {"correct": True}))
    assert own.agreements(TREE, extract(TREE, CCGBANK)) == own.size == 2
    assert len(own.supertags) == 3


@pytest.mark.parametrize(
    "save",
    [
        lambda records: json.dumps(records, indent=2),
        lambda records: "\n".join(json.dumps(r, indent=4) for r in records).replace("\n", "\r\n"),
        lambda records: ("# Mine\n\n" + "\n\n".join(map(json.dumps, records))).encode("utf-8-sig"),
        lambda records: "\n".join(map(json.dumps, records)).encode("utf-16"),
    ],
)
def test_a_file_as_an_editor_saves_it_reads_alike(tmp_path, save):
    plain = read(tmp_path, f"{json.dumps(marked())}\n" * 2)
    assert [own[1:] for own in read(tmp_path, save([marked()] * 2))] == [own[1:] for own in plain]


@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ({"predicate": 0, "argument": 2}, 'needs "correct": true or'),
        (
            {"predicate": 0, "argument": 2, "correct": "yes"},
            '"yes" is not a mark; it needs "correct": true or',
        ),
        ({"predicate": 0, "argument": 2, "rule": 0, "corect": True}, '"corect" is not a mark'),
        ({"predicate": 0, "argument": 2, "rule": 0, "wrong": True}, '"wrong" is not a mark'),
        (
            {"predicate": 3, "argument": 2, "correct": True},
            '"predicate" must be a number from 0 to 2',
        ),
        ({"predicate": 0, "argument": "mice", "correct": True}, '"argument" must be a number'),
        ({"predicate": 0, "argument": 1, "correct": False}, "both right and wrong"),
        ({"predicate": 0, "argument": 2, "category": "S/S", "correct": True}, "both S/S and N/N"),
        ({"predicate": 1, "argument": 2, "category": "S/S", "slot": 2, "correct": True}, "1 to 1"),
        ({"predicate": 1, "argument": 2, "category": "N", "correct": True}, "takes no argument"),
        ({"predicate": 1, "argument": 2, "category": "(S/", "correct": True}, "category"),
        ({"predicate": 0, "argument": 2, "cat": "S/S", "correct": True}, '"cat" is not among'),
        (7, "expected an object"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, added, cause):
    (record := marked())["dependencies"].append(added)
    with pytest.raises(InputError, match=f"marks.jsonl:2: .*{cause}"):
        read(tmp_path, f"{json.dumps(PARSE)}\n{json.dumps(record)}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(PARSE), "has no corrections"),
        (json.dumps(PARSE | {"correct": False}), "mark the parts that are wrong"),
        (json.dumps(PARSE | {"spans": [{"span": [2, 2], "correct": True}]}), '"end" must be'),
        ('\n{"tokens": [],\n "correct": True}', ":3: malformed JSON"),
        ('{"text": "Owls hunt."}', "'tokens' is missing"),
        (json.dumps(PARSE | {"span": [{"span": [0, 2], "correct": True}]}), '"span" holds marks'),
        ('{"dependencies": [], ' + json.dumps(PARSE)[1:], '"dependencies" comes twice'),
        ("[" * 100_000, "malformed JSON"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_teach_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
