import pytest

from xccg.errors import InputError
from xccg.formats.penn import format_penn, indent_penn, parse_penn, read_penn
from xccg.grammar.tree import Tree

GOOD = "( (S (NP (PRP We))\n     (VP (VBP nap))))\n"
LINE = "(TOP (S (NP (PRP We)) (VP (VBP nap))))"


def read(tmp_path, text, on_error=None):
    path = tmp_path / "trees.mrg"
    path.write_bytes(text.encode())
    return [format_penn(tree) for tree in read_penn(path, on_error)]


@pytest.mark.parametrize(
    "text",
    [
        GOOD * 2,
        GOOD.replace("\n", "\r\n") * 2,
        GOOD.replace(" ", "\xa0") * 2,
        GOOD.replace("     ", "") * 2,
        GOOD.replace("( (", "(\n(") * 2,
        "*x* A banner (in brackets) *x*\n\n" + GOOD * 2,
        f"{LINE} {LINE}",
        GOOD.replace("))))", ")))\n  (ID NAPS,4.12))") * 2,
        GOOD.replace("( (", "( (METADATA (AUTHOR Lee) (YEAR 1700))\n  (") * 2,
    ],
)
def test_layout_does_not_matter(tmp_path, text):
    assert read(tmp_path, text) == [LINE, LINE]


@pytest.mark.parametrize("word", ["(", ":-)", "1(415)", "{x}", "a\u2009b"])
def test_words_survive_writing(word):
    tree = Tree("NP", (Tree("NN", word=word),))
    assert parse_penn(format_penn(tree)) == tree


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("( (NP (NN a))", "a bracket is not closed"),
        ("( (NP (NN a))))", "')' follows the tree"),
        ("( (NP (NN a) b))", "the word 'b' has no tag"),
        ("( (NP (NN a b)))", "the word 'b' has no tag"),
        ("( (NP (NN)))", "a bracket is empty"),
        ("( (NP\n  ( (NN a))))", "a phrase has no label"),
    ],
)
def test_a_malformed_tree_spoils_only_itself(tmp_path, bad, cause):
    text, errors = f"{bad}\n{GOOD}", []
    assert read(tmp_path, text, errors.append) == [LINE]
    assert [str(error) for error in errors] == [f"{tmp_path}/trees.mrg:1: malformed tree: {cause}"]
    with pytest.raises(InputError):
        read(tmp_path, text)


@pytest.mark.parametrize("empty", ["(())", "()", "( ( ) )", "(TOP)", "(ROOT ())"])
def test_a_sentence_without_a_parse_is_a_root_without_children(tmp_path, empty):
    assert read(tmp_path, f"{GOOD}{empty}\n{GOOD}") == [LINE, "(TOP )", LINE]


def test_a_word_tagged_id_stays():
    assert format_penn(parse_penn("(NP (ID x) (NP (ID y)))")) == "(NP (ID x) (NP (ID y)))"


def test_an_indented_tree_is_read_back():
    text = "(TOP\n  (S\n    (NP (DT The) (NN -LRB-))\n    (VP (VBP nap))\n    (. .)))"
    assert indent_penn(parse_penn(text)) == text
