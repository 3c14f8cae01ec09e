import contextlib
import gzip
import json
import math
import os
import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.samples import (
    CCGBANK,
    PRINTABLE,
    RULES,
    WE_NAP,
    awkward,
    document,
    phrase,
    treebank,
)
from tests.grammar.notation import cat, tree
from tests.grammar.strategies import derivations
from xccg.errors import InputError
from xccg.formats.auto import escape, read_auto
from xccg.formats.deps import read_deps, read_supertags
from xccg.formats.dialect import spelt_out
from xccg.formats.noun_phrases import with_coordinated_noun_phrases
from xccg.formats.parg import read_parg
from xccg.formats.penn import format_penn, is_penn, parse_penn, read_penn
from xccg.formats.readers import nbest_lists, read_entries
from xccg.formats.textfile import peek
from xccg.grammar.category import featureless
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Leaf, Node, Sentence, Unparsed, leaves, postorder
from xccg.grammar.tree import Tree, preterminals

READ = ["auto", "json", "xml", "jigg", "prolog"]
OLD_PROLOG = r"""
ccg(4, ba('NP', lex('N','NP', lf(4,1,'N')),
  conj('conj','NP','NP\NP', lf(4,2,'conj'), lf(4,3,'NP')))).
w(4, 1, 'figs', 'XX', 'N').
w(4, 2, 'and', 'and', 'XX', 'O', 'O', 'conj').
w(4, 3, 'Bo\'s', 'XX', 'NP').
"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("readers") / "file"

    def save(text):
        path.write_bytes(text.encode())
        return path

    return save


def read(path):
    return list(read_entries(peek(path)))


def as_written(name, derivation):
    return with_coordinated_noun_phrases(derivation) if name == "jigg" else derivation


def outline(derivation, view=spelt_out):
    return [
        (view(n.category), (n.word, n.pos) if isinstance(n, Leaf) else len(n.children))
        for n in postorder(derivation)
    ]


@pytest.mark.parametrize("name", READ)
@settings(max_examples=40)
@given(derivation=derivations, label=st.text("a1.é'\"<&\\,=", min_size=1, max_size=4))
def test_any_tree_is_read_back(save, name, derivation, label):
    (back,) = read(save(document(name, [[Sentence(label, derivation)]])))
    written = as_written(name, derivation)
    # Jigg's format marks each determiner.
    view = (lambda c: featureless(spelt_out(c))) if name == "jigg" else spelt_out
    assert (back.id, outline(back.derivation, view)) == (label, outline(written, view))


@pytest.mark.parametrize("name", READ)
def test_real_awkward_and_deep_trees_are_read_back_exactly(save, name):
    extra = [*RULES, phrase(PRINTABLE), phrase(["very"] * 1100)]
    sentences = treebank()[:40] + [Sentence(f"x{i}", d) for i, d in enumerate(extra)]
    back = read(save(document(name, [[sentence] for sentence in sentences])))
    assert back == [s._replace(derivation=as_written(name, s.derivation)) for s in sentences]


@pytest.mark.parametrize("name", READ)
def test_nbest_lists_and_unparsed_sentences_are_read_back(save, name):
    entries = awkward()
    back = list(nbest_lists(read(save(document(name, entries)))))
    assert [(type(entry), len(entry)) for entry in back] == [(type(e), len(e)) for e in entries]
    assert back[-3].id == "7"
    if name != "prolog":
        assert [parse.score for parse in back[-2]] == [-1, -2]
    if name == "json":
        assert back == entries


@settings(max_examples=40)
@given(derivations)
def test_dependencies_and_tags_are_read_back(save, derivation):
    entry, tokens = [[Sentence("a", derivation)]], leaves(derivation)
    expected = sorted((d[:4] for d in extract(derivation, CCGBANK)), key=str)
    (listing,) = read_parg(save(document("parg", entry)))
    assert sorted((d[:4] for d in listing.dependencies), key=str) == expected
    if any("|" in leaf.category.text for leaf in tokens):
        return  # `9|NN|N|S` is ambiguous. Only ud2ccg's undirected categories are recognised.
    (listing,) = read_deps(save(document("deps", entry)))
    assert sorted((d[:4] for d in listing.dependencies), key=str) == expected
    (listing,) = read_supertags(save(document("tagged", entry)))
    assert listing.categories == [leaf.category for leaf in tokens]
    assert list(listing.words.values()) == [leaf.word.replace("\xa0", "_") for leaf in tokens]


@settings(max_examples=60)
@given(st.lists(st.text("a(){}\\#é \n\xa0", max_size=4), min_size=1, max_size=4))
def test_penn_trees_are_read_back(words):
    written = Tree("S", tuple(Tree("NN", word=word) for word in words))
    back = [escape(leaf.word) for leaf in preterminals(parse_penn(format_penn(written)))]
    assert [word.replace("\xa0", "_") for word in back] == [
        escape(word).replace("\xa0", "_") for word in words
    ]


def test_a_deep_penn_tree_is_read_back():
    text = "(NP (JJ big) " * 1100 + "(NN dog)" + ")" * 1100
    assert format_penn(parse_penn(text)) == text


def test_extended_auto_and_depccgs_escapes(save):
    extended = r"(<T N fa 0 2> (<L N/N -LSB- x JJ O I-NP N/N>) (<L N a-RAB-b y NNS O I-NP N>) )"
    (back,) = read(save(f"ID=1, log probability=-1.5e-05\n{extended}\n"))
    assert back == Sentence("1", phrase(["[", "a>b"]), -1.5e-05)


def test_the_peers_failures_are_not_parses(save):
    lines = [
        "ID=1",
        "(<L NP NN NN fail N>)",
        "ID=2, log probability=-inf",
        "(<L NP X X FAILED NP>)",
    ]
    path = save("\n".join([*lines, "ID=3, log probability=-1.0", "(<L NP NN NN fail NP>)"]))
    assert read(path) == [
        Unparsed("1"),
        Unparsed("2"),
        Sentence("3", Leaf(cat("NP"), "fail", "NN"), -1),
    ]
    assert read(save("<candc><failed/><deps/></candc>")) == [Unparsed("1")]


def test_an_error_in_xml_keeps_its_number(save):
    text = "<candc><error>too\n long</error><ccg><lf cat='N' word='figs'/></ccg></candc>"
    assert read(save(text)) == [Unparsed("1", "too long"), Sentence("2", tree("figs=N"))]


def test_depccgs_older_header(save):
    (back,) = read(save("ID=4, Prob=-0.5\n(<L N XX XX -LSB- N>)"))
    assert back == Sentence("4", tree("[=N"), -0.5)


@pytest.mark.parametrize("header", ["", "ID=1, log probability=-0.5\n"])
def test_depccgs_brackets(save, header):
    line = r"(ROOT (S[dcl] (NP (N Owls)) (S[dcl]\NP ((S[dcl]\NP)/NP eat) (NP (LRB () (NP mice)))))"
    expected = tree("{ {NP Owls=N } { eat=VP[dcl]/NP { (=LRB mice=NP } } }")
    assert [back.derivation for back in read(save(header + line))] == [expected]
    assert not is_penn(line)
    assert is_penn("(ROOT (S (NP (N and/or)) (VP (V [sic]))))")


def test_depccgs_brackets_hold_the_derivations_it_was_given(shared):
    def outlines(name):
        return [
            [(n.category, getattr(n, "word", None)) for n in postorder(s.derivation)]
            for s in read(shared / "formats" / name)
        ]

    assert outlines("depccg.ptb.gz") == outlines("depccg.auto.gz")


def test_the_pmbs_prolog(save):
    text = r"""ccg(1, rp(n,
      t(n, 'Figs', [lemma:'fig', from:0, pos:'NNS', verbnet:['A', 'B']]),
      t(., '.', [lemma:'.']))).% The end."""
    children = Leaf(cat("N"), "Figs", "NNS"), tree(".=.")
    assert read(save(text)) == [Sentence("1", Node(cat("N"), children))]


def test_easyccgs_raising_names_the_child_first(save):
    text = r"ccg(1, tr('NP', 'S[X]/(S[X]\NP)', lf(1, 1, 'NP'))). w(1, 1, 'we', 'XX', 'NP')."
    assert read(save(text)) == [Sentence("1", tree("{S/VP we=NP }"))]


@pytest.mark.parametrize("name", READ)
def test_several_named_features_are_read_back(save, name):
    text = r"{S[mod=nm,fin=t] 猫が=NP[case=ga,mod=nm] 眠る=S[mod=nm,fin=t]\NP[case=ga,mod=nm] }"
    root, *tokens = text.strip("{ }").split()
    children = (Leaf(cat(c), word, "XX") for word, c in (t.split("=", 1) for t in tokens))
    sentence = Sentence("1", Node(cat(root), tuple(children)))
    assert read(save(document(name, [[sentence]]))) == [sentence]


@pytest.mark.parametrize("token", ["We|we|PRP|I-NP|O|NP", "We||NP", "We|PRP|NP"])
def test_the_fields_of_a_c_line(save, token):
    (listing,) = read_deps(save(f"<c> {token}\n"))
    assert (listing.words, listing.categories) == ({0: "We"}, [cat("NP")])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (r"nap_2 S[dcl]\NP 2 We_1 0", r":1: S\[dcl\]\\NP has no slot 2"),
        (r"nap_2 S[dcl]\NP 0 We_1 0", "has no slot 0"),
        (r"nap_2 S[dcl]\NP 1 They_1 0", ":1: word 1 is 'They' here, but 'We'"),
        (r"nap_2 S[b]\NP 1 We_1 0", ":1: word 2 is S.b..NP here, but S.dcl..NP on the <c> line"),
        (r"nap_2 S[dcl]\NP 1 We_3 0", ":1: a dependency names word 3, but the sentence has only 2"),
    ],
)
def test_a_dependency_is_checked_against_its_sentence(save, line, message):
    with pytest.raises(InputError, match=message):
        list(read_deps(save(f"{line}\n<c> We|PRP|NP nap|VBP|S[dcl]\\NP\n")))


def test_parg_has_no_impossible_slot(save):
    with pytest.raises(InputError, match=":2: N/N has no slot 2"):
        list(read_parg(save('<s id="a"> 1\n1 0 N/N 2 figs dry\n<\\s>'), check=True))


def test_candcs_older_prolog(save):
    expected = tree("{NP {NP figs=N } {NP[conj] and=conj Bo's=NP } }")
    assert read(save(OLD_PROLOG)) == [Sentence("4", expected)]


@pytest.mark.parametrize(
    "name",
    [
        *("candc.auto", "candc.prolog", "candc.xml"),
        *("depccg.auto", "depccg.auto_extended", "depccg.jigg.xml", "depccg.xml"),
    ],
)
def test_the_peers_files_hold_the_derivations_they_were_given(shared, name):
    def outlines(path):
        # C&C works out the features of inner nodes for itself.
        return [
            (s.id, outline(s.derivation, featureless), leaves(s.derivation)) for s in read(path)
        ]

    assert outlines(shared / f"formats/{name}.gz") == outlines(shared / "formats/input.auto.gz")


def test_boxers_prolog_is_written_as_it_was_read(shared):
    def rules(text):
        return [line.strip().split("(")[0] for line in text.splitlines() if line.startswith(" ")]

    path = shared / "formats/boxer-langpro.pl.gz"
    written = document("prolog", [[sentence] for sentence in read(path)])
    assert rules(written) == rules(gzip.decompress(path.read_bytes()).decode())


def test_lambeqs_json_is_as_lambeq_writes_it(shared):
    ours = document("lambeq", [[s] for s in read_auto(shared / "formats/input.auto.gz")])
    theirs = gzip.decompress((shared / "formats/lambeq.jsonl.gz").read_bytes())
    for mine, expected in zip(ours.splitlines(), theirs.splitlines(), strict=True):
        assert json.loads(mine) | {"id": None} == json.loads(expected) | {"id": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n<candc>\n<ccg>", ":3: malformed XML: no element found"),
        ("<?xml version='1.0'?>\n<html/>", ":2: <html> is not the root element"),
        ("<candc>\n<ccg><lf cat='N'/></ccg></candc>", ":2: malformed tree: <lf> has no word"),
        ("<candc><ccg><rule cat='N'/></ccg></candc>", "N has 0 children"),
        (
            "<root><sentence><ccg root='a'><span id='a' child='a'/></ccg></sentence></root>",
            "'a' is missing, or is used twice",
        ),
        ("%\nccg(1, t(n, 'a', 'a', 'NN')", ":2: malformed Prolog: the file ends inside"),
        ("ccg(1, t(n, 'a, 'a', 'NN')).", "quotation mark is not closed"),
        ("ccg(1, lf(1, 1, 'N')).", "fact gives word 1"),
        ("ccg(1, t(n/, 'a', 'a', 'NN')).", "malformed category"),
        ("(ROOT (S[dcl] (NP a) (N b) (N c)))", r":1: malformed tree: S\[dcl\] has 3 children"),
        ("(ROOT (S[dcl] (NP a)", "the line ends inside the tree"),
        ("(ROOT (S[dcl]/ a))", "malformed category"),
        ("(ROOT (S[dcl] a) (N b))", "ROOT has 2 children"),
        ("(ROOT (S[dcl] a))!", r"text follows the tree \(column 18\)"),
        ('{"derivation": []}', ":1: not a parse: 'id' is missing"),
        ('{"derivation": [', ":1: malformed JSON"),
        (document("json", [[Sentence("1", WE_NAP)]]).replace('"PRP"', "null"), "not a string"),
    ],
)
def test_a_fault_is_named_with_its_line(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


def mutated(text, chance):
    pieces = [*"()<>[]{}'\"\\/|,.:;=&%# \n\0", "é", "9" * 5000, "-1", "null", "[]", "nan", "[conj]"]
    for _ in range(chance.randint(1, 3)):
        start, source = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        copied = text[source : source + chance.randrange(60)]
        new = chance.choice(["", chance.choice(pieces), copied])
        text = text[:start] + new + text[start + chance.choice([0, 1, 1, 5, 40]) :]
    return text


def rewritten(path):
    entries = list(nbest_lists(read_entries(peek(path)) or ()))
    return [document(name, entries).encode() for name in ("deps", "lambeq", "prolog", "text")]


@pytest.mark.parametrize("name", [*READ, "old prolog", "ptb", "deps", "parg", "tagged", "penn"])
def test_a_damaged_file_gives_results_or_an_input_error(save, name):
    """Tries 150 files, or as many as fit into XCCG_FUZZ_SECONDS."""
    entries = [[Sentence("1", RULES[0], -1.0)], Unparsed("2"), [Sentence("3", WE_NAP)]]
    written = {"old prolog": OLD_PROLOG, "penn": "( (S (NP (PRP We))\n  (VP (VBP nap))))\n" * 2}
    written["ptb"] = "ID=1\n(ROOT (S[dcl] (NP (N Owls)) (S[dcl]\\NP sleep)))\n"
    text = written.get(name) or document(name, entries)
    others = {"deps": read_deps, "parg": read_parg, "tagged": read_supertags, "penn": read_penn}
    reader = others.get(name, rewritten)
    assert list(reader(save(text)))

    seconds = float(os.environ.get("XCCG_FUZZ_SECONDS", "inf"))
    left, deadline = 150 if math.isinf(seconds) else math.inf, time.monotonic() + seconds
    chance = random.Random(name)
    while (left := left - 1) >= 0 and time.monotonic() < deadline:
        with contextlib.suppress(InputError):
            list(reader(save(mutated(text, chance))))
