import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

from tests.formats.samples import (
    CCGBANK,
    PRINTABLE,
    RULES,
    UNPRINTABLE,
    WE_NAP,
    awkward,
    document,
    phrase,
    treebank,
)
from tests.grammar.notation import cat, tree
from tests.grammar.strategies import derivations
from xccg.formats.upos import upos
from xccg.formats.writers import FORMATS
from xccg.grammar.derivation import Leaf, Sentence, Unparsed, glue
from xccg.grammar.lemmas import lemma

PARSE = Sentence("7", WE_NAP, -0.5, [(0, 2), (2, 8)], "r1")


def test_json():
    sentence = Sentence("7", tree("{ {NP Zoë=N } naps=VP[dcl] }"), -0.5, [(0, 3), (5, 9)])
    text = document("json", [[sentence]])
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
    record = json.loads(document("json", [[sentence]]))
    assert (record["score"], record["complete"]) == (None, False)
    assert record["derivation"][-1]["span"] == [0, 2000]
    assert "start" not in record["tokens"][0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tagged", "We|PRP|NP napped|VBD|S[dcl]\\NP\n"),
        ("parg", '<s id="7"> 1\n0\t1\tS[dcl]\\NP\t1\tWe\tnapped\n<\\s>\n'),
        (
            "conllu",
            "# sent_id = 7\n# record = r1\n# text = Wenapped\n# score = -0.5\n"
            "1\tWe\twe\tPRON\tPRP\t_\t2\tdep\t_\tCat=NP|ArgOf=2:1|SpaceAfter=No|TokenRange=0:2\n"
            "2\tnapped\tnap\tVERB\tVBD\t_\t0\troot\t_\tCat=S[dcl]\\NP|TokenRange=2:8\n\n",
        ),
        (
            "prolog",
            "ccg(7,\n ba(s:dcl,\n  t(np, 'We', 'we', 'PRP', 'O', 'O'),\n"
            "  t(s:dcl\\np, 'napped', 'nap', 'VBD', 'O', 'O'))).\n\n",
        ),
        (
            "xml",
            '<ccg sentence="7" id="1" score="-0.5" record="r1">\n <rule type="ba" cat="S[dcl]">\n'
            '  <lf start="0" span="1" word="We" lemma="we" pos="PRP" chunk="O" entity="O"'
            ' cat="NP"/>\n'
            '  <lf start="1" span="1" word="napped" lemma="nap" pos="VBD" chunk="O" entity="O"'
            ' cat="S[dcl]\\NP"/>\n </rule>\n</ccg>\n',
        ),
    ],
)
def test_layout(name, expected):
    assert FORMATS[name].write([PARSE], CCGBANK) == expected


@pytest.mark.parametrize("name", FORMATS)
def test_every_entry_is_written_as_whole_lines_of_utf8(name):
    text = document(name, awkward()).encode().decode()
    assert text.endswith("\n")
    assert len(text.splitlines()) == text.count("\n")


FORMULAS = ("logic", "tptp", "smt")
"""These refuse so deep a tree, with a warning."""


@pytest.mark.parametrize("name", FORMATS)
def test_a_tree_may_be_a_thousand_deep(name):
    words = [f"w{i}x" for i in range(1100)]
    deep, pieces = phrase(words), glue(phrase([word]) for word in words)
    for derivation in (deep, pieces):
        text = document(name, [[Sentence("1", derivation)]])
        found = set(re.findall(r"w\d+x", text))
        assert found == set(words) or (name, derivation) == ("parg", pieces) or name in FORMULAS


@settings(max_examples=40)
@given(derivations)
def test_a_tree_need_follow_no_rule(derivation):
    for name in FORMATS:
        assert document(name, [[Sentence("1", derivation)]]).endswith("\n")


@pytest.mark.parametrize("name", FORMATS)
def test_an_unparsed_sentence_keeps_its_place(name):
    with_gap = document(name, [[PARSE], Unparsed("8", "too long"), [PARSE]])
    assert len(with_gap) > len(document(name, [[PARSE], [PARSE]]))


@pytest.mark.parametrize("name", ["xml", "jigg", "svg", "html"])
def test_markup_is_well_formed_and_words_stay_text(name):
    ElementTree.fromstring(document(name, []))
    elements = list(ElementTree.fromstring(document(name, awkward())).iter())
    texts = {text for element in elements for text in (element.text, *element.attrib.values())}
    assert texts >= {*PRINTABLE, "a b", "␀", "␛[2J"}
    assert not any(element.tag.endswith("script") for element in elements)


@pytest.mark.parametrize("name", ["json", "lambeq"])
def test_json_keeps_every_character(name):
    for word in PRINTABLE + UNPRINTABLE:
        record = json.loads(document(name, [[Sentence("1", phrase([word]))]]).encode())
        assert (record["text"] if name == "lambeq" else record["tokens"][0]["word"]) == word


def test_jigg_meets_the_needs_of_ccg2lambda():
    derivation = tree("{NP { the=NP/N figs=N } {NP[conj] and=conj nuts=NP } }")
    parses = [Sentence('a"b', derivation, score) for score in (-1.0, -2.0)]
    root = ElementTree.fromstring(document("jigg", [parses]))
    ids = [element.get("id") for element in root.iter() if element.tag in ("token", "span", "ccg")]
    assert len(ids) == len(set(ids)) == 4 + 2 * (1 + 7)
    assert all(re.fullmatch(r"\w+", name) for name in ids)
    assert all({"surf", "base", "pos"} <= token.attrib.keys() for token in root.iter("token"))
    first, second = root.iter("ccg")
    for ccg in (first, second):
        assert [span.get("id") for span in ccg if span.get("root") == "true"] == [ccg.get("root")]
    spans = {(span.get("rule"), span.get("category")) for span in first}
    assert spans >= {("ba", "NP"), ("conj", r"NP\NP"), (None, "NP[nb=true]/N")}


@pytest.mark.parametrize(
    ("name", "raised"), [("jigg", r"S[X=true]/(S[X=true]\NP)"), ("xml", r"S[X]/(S[X]\NP)")]
)
def test_a_raised_category_has_its_variable(name, raised):
    assert f'"{raised}"' in document(name, [[Sentence("1", RULES[5])]])


def test_prolog_has_the_features_that_each_node_resolves_to():
    derivation = tree("{ we=NP { { can=VP[dcl]/VP[b] { go=VP[b] far=ADV } } now=ADV } }")
    text = document("prolog", [[Sentence("1", derivation)]])
    assert r"t((s:b\np)\(s:b\np), 'far'" in text
    assert r"t((s:dcl\np)\(s:dcl\np), 'now'" in text


def test_prolog_shares_no_variable_between_strangers():
    text = document("prolog", [[Sentence("1", glue([tree("so=S/S"), tree("then=S/S")]))]])
    (a, b), (c, d) = re.findall(r"s:(X\d+)/s:(X\d+)", text)
    assert a == b != c == d


def test_prolog_coordinates_only_as_candc_does():
    derivation = tree("{NP figs=NP {NP[conj] --=: dry=VP[adj] } }")
    text = re.sub(r"\s+", " ", document("prolog", [[Sentence("1", derivation)]]))
    assert r"conj(np\np, np, t(conj, '--', '--', 'XX', 'O', 'O'), lx(np, s:adj\np, t(" in text


@pytest.mark.parametrize(
    "example",
    [
        *("is VBZ VP[dcl]/NP AUX", r"is VBZ (S[dcl]\NP[thr])/NP VERB", "has VBZ VP[dcl]/NP VERB"),
        *("has VBZ VP[dcl]/VP[pt] AUX", "did VBD (S[q]/VP[b])/NP AUX", "n't RB ADV PART"),
        *("to TO VP[to]/VP[b] PART", "to TO PP/NP ADP", "if IN (S/S)/S[dcl] SCONJ"),
        *("this DT NP PRON", "this DT DET DET", r"that WDT (NP\NP)/VP[dcl] PRON"),
        *("är AUX NP AUX", "? FRAGE . PUNCT", "ja ITJ NP X"),
    ],
)
def test_universal_tags(example):
    word, pos, category, expected = example.split()
    assert upos(Leaf(cat(category), word, pos)) == expected


def test_conllu_has_no_repeated_id_and_no_empty_sentence():
    text = document("conllu", [[PARSE, PARSE], Unparsed("a/8", "too long")])
    assert re.findall("# sent_id = (.*)", text) == ["7", "7-rank2", "a_8"]
    assert text.endswith("# error = too long\n1\t_\t_\tX\t_\t_\t0\troot\t_\t_\n\n")


def test_boxers_special_forms():
    text = document("prolog", [[Sentence("1", derivation)] for derivation in RULES])
    assert "conj(n\\n, n,\n" in text
    assert "lx(np, n,\n" in text
    assert "bxc((s:dcl\\np)/(s:b\\np),\n" in text
    assert "gbxc(((s:dcl\\np)/np)/np, 2,\n" in text
    assert "tr(s:dcl/(s:dcl\\np),\n" in text
    assert "t(period, '.'," in text


def test_conllu_heads_form_one_tree():
    for sentence in [*treebank()[:20], *awkward()[-1]]:
        lines = document("conllu", [[sentence]]).strip().splitlines()
        heads = {row[0]: row[6] for line in lines if len(row := line.split("\t")) == 10}
        assert list(heads.values()).count("0") == 1
        reached = {"0"}
        for _ in heads:
            reached |= {word for word, head in heads.items() if head in reached}
        assert reached > heads.keys()


def test_lambeq_is_told_why_fragments_make_no_diagram():
    record = json.loads(document("lambeq", [awkward()[-1]]))
    assert (record["rule"], record["error"]) == ("UNK", "the parse is in 3 fragments")


@pytest.mark.parametrize(
    "example",
    [
        *("Mice NNS mouse", "was VBD be", "saw VBD see", "saw NN saw", "greatest JJS great"),
        *("’s VBZ be", "'s POS 's", "n't RB not", "Smiths NNP Smiths", "co-wrote VBD co-write"),
        *("blorping VBG blorp", "1990s NNS 1990s", "x- NNS x-", "Bilar NOUN bilar"),
        *("Most JJS most", "more RBR more", "least RBS least", "fewer JJR fewer"),
        *("re\xadject\xaded VBD reject", "Lon\xaddon NNP London", "\xad NN \xad"),
    ],
)
def test_lemmas(example):
    word, pos, expected = example.split()
    assert lemma(word, pos) == expected


def test_auto_extracts_no_dependencies():
    assert FORMATS["auto"].write([Sentence("1", tree("it=NP"))], None).startswith("ID=1 ")
