import io
import json
import sys
from xml.etree import ElementTree

import pytest

from tests.treebank.test_ccgbank import MINIATURE
from xccg.cli.main import main
from xccg.formats.writers import FORMATS
from xccg.text.inputs import read_sentences

AUTO = MINIATURE / "data/AUTO/00/wsj_0001.auto"
PENN = "( (S (NP-SBJ (PRP We)) (VP (VBP nap)) (. .)) )\n"
NO_WORDS = "( (S (NP-SBJ (-NONE- *))) )\n"
SHAPE = r"(<T S 1 2> (<L NP X X we NP>) (<L S\NP X X nap S\NP>) )" + "\n"


@pytest.fixture
def convert(capsys):
    def convert(*arguments):
        return main(["convert", *map(str, arguments)]), *capsys.readouterr()

    return convert


def test_auto_is_a_fixed_point(convert, tmp_path):
    status, once, err = convert(AUTO, "--to", "auto")
    (tmp_path / "once").write_text(once)
    assert (status, err, once.count("ID=wsj_0001.")) == (0, "", 4)
    assert convert(tmp_path / "once", "--to", "auto") == (0, once, "")


@pytest.mark.parametrize("text", [PENN, "ID=1\n" + SHAPE])
def test_standard_input(convert, monkeypatch, text):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
    )
    record = json.loads(convert("--to", "json")[1])
    assert (record["id"], record["tokens"][1]["word"]) == ("1", "nap")


def test_conventions_are_detected_in_each_file_unless_given(convert, tmp_path):
    (tmp_path / "shape").write_text(SHAPE)
    adverb_takes_subject = r"slowly_5 (S\NP)\(S\NP) 1 Boats_1 0"
    detected = convert(*[tmp_path / "shape"] * 9, AUTO, "--to", "deps")[1]
    assert r"slowly_5 (S\NP)\(S\NP) 2 sank_4 0" in detected
    assert adverb_takes_subject not in detected
    assert adverb_takes_subject in convert(AUTO, "--to", "deps", "--conventions", "shape")[1]


def test_penn_trees_are_converted_and_failures_reported_by_cause(convert, tmp_path):
    (tmp_path / "my doc.mrg").write_text(NO_WORDS + PENN)
    status, out, err = convert(tmp_path / "my doc.mrg", "--to", "auto")
    assert status == 0
    assert out.startswith("ID=my_doc.2 ")
    assert r"(<L S[dcl]\NP VBP VBP nap S[dcl]\NP>)" in out
    assert "converted 1 of 2 trees; failures: the tree has no words (1)" in err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("We nap.\n", "bad: holds neither derivations (AUTO, XML, Prolog or xccg's JSON) nor"),
        (SHAPE + SHAPE[:-3], "bad:2: malformed tree"),
        (PENN[:-3], "bad:1: malformed tree"),
        (NO_WORDS, "bad: converted 0 of 1 trees"),
    ],
)
def test_bad_input_ends_in_one_clear_line(convert, tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    status, _, err = convert(tmp_path / "bad", "--to", "deps")
    assert status == 1
    assert message in err.splitlines()[-1]


@pytest.mark.parametrize("name", ["json", "xml", "jigg", "prolog"])
def test_each_format_is_recognised_by_its_content(convert, tmp_path, name):
    (tmp_path / "file").write_text(convert(AUTO, AUTO, "--to", name)[1])
    assert convert(tmp_path / "file", "--to", "deps") == convert(AUTO, AUTO, "--to", "deps")


def test_the_trees_before_a_malformed_one_make_a_whole_document(convert, tmp_path):
    (path := tmp_path / "cut").write_text(SHAPE + SHAPE[:30])
    status, out, err = convert(path, "--to", "xml")
    assert (status, len(ElementTree.fromstring(out))) == (1, 1)
    assert "cut:2: malformed tree" in err


@pytest.mark.parametrize("name", ["json", "xml", "jigg"])
def test_an_unparsed_sentence_keeps_its_record(convert, tmp_path, name):
    (path := tmp_path / "gap").write_text(
        "".join(FORMATS[name].document([FORMATS[name].unparsed("2.1", "too long", "doc-7")]))
    )
    gap = json.loads(convert(path, "--to", "json")[1])
    assert (gap["id"], gap["record"], gap["error"]) == ("2.1", "doc-7", "too long")
    assert "# record = doc-7\n" in convert(path, "--to", "conllu")[1]


@pytest.mark.parametrize("first", ["", "(ROOT (NP (N Owls)))\n"])
def test_ccg_categories_are_not_taken_for_penn_tags(convert, tmp_path, first):
    tree = r"(S[dcl] (NP We) (S[dcl]\NP nap))"
    (path := tmp_path / "trees").write_text(first + tree)
    status, _, error = convert(path, "--to=tagged")
    assert (status, "has CCG categories" in error) == (1, True)
    path.write_text(f"ID=1\n{first}(ROOT {tree})")
    assert convert(path, "--to=tagged")[1].endswith("We|XX|NP nap|XX|S[dcl]\\NP\n")


def tagged(command, text):
    return command("convert", "--to=tagged", stdin=text)


def test_a_tree_without_a_parse_keeps_its_place(command):
    status, out, err = tagged(command, f"(())\n{PENN}(ROOT)\n{PENN}")
    assert (status, [line[:2] for line in out.splitlines()], err) == (0, ["", "We", "", "We"], "")


def test_ids_and_markup_are_no_words(command):
    marked = "( (S (CODE <P_7>) (NP-SBJ (PRP We)) (VP (VBP nap)) (. .)) (ID NAPS,7.1))"
    assert tagged(command, marked) == tagged(command, PENN)


@pytest.mark.parametrize(
    ("phrase", "warns"),
    [
        ("(VP (VBP know) (SBAR (WHNP (WP who)) (S (NP (PRP he)) (VP (VBD met)))))", True),
        ("(VP (VBD were) (VP (VBN seen)))", True),
        ("(VP (VBP hope) (S (VP (TO to) (VP (VB win)))))", True),
        ("(VP (VBP have) (VP (VBN won)))", False),
        ("(VP (VBD were) (VP (VBN seen) (NP (-NONE- *))))", False),
    ],
)
def test_trees_that_lack_their_traces_get_one_warning(command, phrase, warns):
    status, _, err = tagged(command, PENN + f"(ROOT (S (NP (PRP We)) {phrase}))\n" * 2)
    assert (status, err.count("tree 2 needs a trace"), err.count("\n")) == (0, warns, warns)


@pytest.mark.parametrize("space", "\xa0\u2009\u202f\u3000")
def test_a_space_in_a_word_does_not_split_it(command, tmp_path, space):
    tree = PENN.replace("(PRP We)", f"(CD 10{space}000)")
    [sentence] = read_sentences([(1, tagged(command, tree)[1].strip())], "tagged", "")
    assert (sentence.words, sentence.fault) == (["10_000", "nap", "."], None)
    for name in ("auto", "deps"):
        (tmp_path / name).write_text(command("convert", "--to", name, stdin=tree)[1], "utf-8")
    files = "--gold", tmp_path / "auto", "--predicted", tmp_path / "deps"
    assert json.loads(command("evaluate", *files, "--json")[1])["lf"] == 100


def test_standard_output_has_lf_where_the_system_has_cr_lf(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), newline="\r\n"))
    assert main(["convert", str(AUTO), "--to=tagged"]) == 0
    written = sys.stdout.buffer.getvalue()
    assert (written.count(b"\n"), written.count(b"\r")) == (4, 0)


def test_auto_may_have_no_break_spaces_throughout(command):
    assert tagged(command, SHAPE.replace(" ", "\xa0")) == tagged(command, SHAPE)
