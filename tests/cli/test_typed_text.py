"""Text as people type it, through the bundled models."""

import re

import pytest

import xccg

WIDE = str.maketrans("?;():,!", "？；（）：，！")


@pytest.fixture(scope="module")
def parser():
    return xccg.load()


def best(parser, text, mode="lines", **options):
    return [parses[0] for parses in parser.parse(text, mode=mode, **options)]


def analysis(parse):
    return parse.tags, parse.supertags


@pytest.mark.parametrize("text", ["Here's my key", "Who's at the door", "You're very kind"])
def test_an_apostrophe_may_be_left_out(parser, text):
    with_it, without = best(parser, "\n".join([text, text.replace("'", "")]))
    assert (analysis(without), without.lemmas) == (analysis(with_it), with_it.lemmas)


def test_full_width_punctuation_parses_as_ascii_does(parser):
    text = "Well, is the bus (the red one) late?\nHe wrote: come soon; bring figs!"
    ascii, wide = best(parser, text), best(parser, text.translate(WIDE))
    assert list(map(analysis, wide)) == list(map(analysis, ascii))
    assert wide[0].tokens[-1] == "？"


def test_the_cvg_reads_full_width_punctuation_and_prints_a_tree():
    text = "Is the bus (the red one) late?"
    ascii, wide = best(xccg.load("cvg"), f"{text}\n{text.translate(WIDE)}")
    assert str(ascii).startswith("(TOP\n  (S")
    assert str(ascii).split() == ascii.format("penn").split()
    spelt = str(ascii).replace(" -LRB-)", " （)").replace(" -RRB-)", " ）)").replace("?", "？")
    assert str(wide) == spelt


def test_the_lemma_of_s_follows_its_category(parser):
    parses = best(parser, "It's rained all day.\nIt's raining.")
    assert [parse.lemmas[1] for parse in parses] == ["have", "be"]


def test_a_tag_follows_the_category_unless_it_was_given(parser):
    text = "Water||N levels|\nWater||(S[b]\\NP)/NP levels|\nWater|NN|(S[b]\\NP)/NP levels|"
    assert [parse.tags[0][:2] for parse in best(parser, text, "tagged")] == ["NN", "VB", "NN"]
    assert best(parser, "Water levels", root=[r"S[b]\NP"])[0].tags[0] == "VB"


def test_the_reported_inputs(shared, parser, command, tmp_path, monkeypatch):
    monkeypatch.chdir(shared.parent / "inputs")

    def parse(name, mode="lines", **options):
        return best(parser, (shared.parent / "inputs" / name).read_text("utf-8"), mode, **options)

    def tagged(name):
        status, output, messages = command("convert", "--to=tagged", name)
        assert status == 0
        return [line.split() for line in output.splitlines()], messages

    found = parse("no-apostrophe.txt")
    assert [each.tokens[1] for each in found] == ["s", "s", "s", "re", "s", "s"]
    assert [each.derivation.category.text for each in found] == ["S[dcl]"] * 4 + ["S[wq]"] * 2
    found = parse("fullwidth-punctuation.txt")
    narrow = "\n".join(" ".join(each.tokens) for each in found)
    narrow = narrow.translate({wide: code for code, wide in WIDE.items()})
    assert list(map(analysis, found)) == list(map(analysis, best(parser, narrow)))
    rows = [each.format("conllu") for each in parse("has-lemma.txt")]
    assert re.findall(r"\t's\t(\w+)\tAUX", "".join(rows)) == ["have", "have", "have", "be"]
    for each in parse("tag-against-category.txt", root=[r"S[b]\NP"]):
        assert re.search(r"\n1\t\w+\t\w+\tVERB\tVB\t", each.format("conllu"))
    assert len(parse("inline-enumeration.txt", "text")) == 1
    names, comma, faster = (each.format("jigg") for each in parse("jigg.txt", "tokens"))
    assert re.search(r'category="NP\\NP" begin="1" end="3" rule="conj"', names)
    assert re.search(r'begin="2" end="6" rule="conj"', comma)
    assert 'base="faster"' in faster

    gold = "evaluate", "--json", "--gold=untagged.gold.mrg"
    assert '"f1": 100.0' in command(*gold, "--predicted=untagged.pred.mrg")[1]
    assert (
        '"f1": 100.0' in command(*gold, "--predicted=untagged.gold.mrg", "--prm=quote-label.prm")[1]
    )
    files = "--train=penn-to-train.mrg", "--dev=penn-to-train.mrg", f"--workdir={tmp_path}"
    for arguments in (("train", *files), ("check", "penn-to-train.mrg")):
        assert "configs/cvg" in command(*arguments)[2]
    assert "needs a trace" in tagged("no-traces.mrg")[1]
    assert list(map(len, tagged("id-node.psd")[0])) == [4, 4]
    assert list(map(len, tagged("empty-tree.mrg")[0])) == [6, 0, 5]
    assert list(map(len, tagged("jigg-fragments.xml")[0])) == [2, 2]
    [tokens], _ = tagged("nbsp-in-word.mrg")
    assert best(parser, " ".join(tokens), "tagged")[0].tokens[2] == "3_1/2"
