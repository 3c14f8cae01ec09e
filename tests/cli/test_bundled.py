"""The bundled English model, as a new user meets it."""

import json

import pytest

import xccg
from tests.commands import ROOT
from xccg.text.forms import is_peculiar

MODEL = ROOT / "xccg" / "models" / "ccg"


@pytest.mark.parametrize(
    ("ending", "subject"),
    [
        ("is good.", r"is_6 (S[dcl]\NP)/(S[adj]\NP) 1 book_2 0"),
        ("sold well.", r"sold_6 S[dcl]\NP 1 book_2 0"),
    ],
)
def test_it_finds_a_long_range_object(command, ending, subject):
    text = f"The book that she wrote {ending}"
    status, output, messages = command("parse", "--format=deps", stdin=text)
    assert (status, messages) == (0, "")
    assert {subject, r"wrote_5 (S[dcl]\NP)/NP 2 book_2 0"} <= set(output.splitlines())


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Owls hunt mice.", {"hunt 1 Owls", "hunt 2 mice"}),
        ("Mice hide.", {"hide 1 Mice"}),
        (
            "The book that she wrote sold well.",
            {"The 1 book", "that 1 book", "that 2 wrote", "wrote 1 she", "wrote 2 book"}
            | {"sold 1 book", "well 2 sold"},
        ),
    ],
)
def test_the_readme_s_examples_parse_rightly(text, wanted):
    assert text in (ROOT / "README.md").read_text("utf-8")
    [[best]] = xccg.load().parse(text)
    words = best.tokens
    found = {f"{words[d.predicate]} {d.slot} {words[d.argument]}" for d in best.dependencies}
    assert (str(best.derivation.category), found) == ("S[dcl]", wanted)


@pytest.mark.parametrize(
    ("typed", "treebank"),
    [
        ("“We can’t go,” she said.", "`` We ca n't go , '' she said ."),
        ("Figs (dried) keep well.", "Figs -LRB- dried -RRB- keep well ."),
        ("See https://example.org/a for more", "See www.example.com for more"),
    ],
)
def test_typed_text_parses_as_treebank_text_does(command, typed, treebank):
    def categories(text, mode):
        tags = command("parse", "--format=deps", f"--input={mode}", stdin=text)[1].split("<c> ")[1]
        return [token.split("|")[1:] for token in tags.split()]

    assert categories(typed, "text") == categories(treebank, "tokens")


def test_it_is_small_and_keeps_no_peculiar_string():
    assert sum(path.stat().st_size for path in MODEL.iterdir()) < 20e6
    words = json.loads((MODEL / "model.json").read_text("utf-8"))["words"]
    assert len(words) > 1000
    assert not any(map(is_peculiar, words))


@pytest.mark.parametrize(("tag", "category"), [("VBP", r"(S[dcl]\NP)/NP"), ("NN", "N/N")])
def test_a_given_pos_tag_steers_the_supertag(command, tag, category):
    output = command("parse", "--input=tagged", stdin=f"Owls| hunt|{tag} mice|")[1]
    assert f"(<L {category} {tag} {tag} hunt " in output
