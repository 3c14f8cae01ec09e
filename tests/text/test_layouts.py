"""Running text as people lay it out, and files that are not in the mode given."""

import re

import pytest

from tests.text.test_inputs import read, words
from xccg.errors import InputError
from xccg.formats.textfile import WAITING, read_lines
from xccg.text.inputs import PAUSE, Shard, read_sentences

FULL = "The keepers counted the owls that nested in the barn"
LAID_OUT = {
    "## Use\nIt needs:\n* a key\n* a very\n  long rope\nThen it works.": (
        "## Use|It needs :|* a key|* a very long rope|Then it works ."
    ),
    "Owls\n====\nThey hunt.": "Owls|====|They hunt .",
    "Steps\n1) mix\n2) bake\n  a. slowly\n3) eat": "Steps|1 ) mix|2 ) bake|a. slowly|3 ) eat",
    "## 2. Cooking\n•eggs\n•ham": "## 2. Cooking|• eggs|• ham",
    "Type\n```\nmake\nls -la\n```\nand wait.": "Type|`` `|make|ls -la|`` `|and wait .",
    "| a | b |\n| c | d |": "| a | b ||| c | d |",
    "Kim wrote:\n> Owls hunt\n> at night.\nYes.": "Kim wrote :|> Owls hunt at night .|Yes .",
    "* two\n> quoted": "* two|> quoted",
    "The mill closed.(4) See src/a.py now.": "The mill closed . (4)|See src/a.py now .",
    "**Stop.** Look.": "** Stop . **|Look .",
    "Barn Owls of Kent\nFarmers there like them a lot.": (
        "Barn Owls of Kent|Farmers there like them a lot ."
    ),
    "We met\nKim at the station.": "We met Kim at the station .",
    f"{FULL}\n- all of them - and got\n12. Then they left.": (
        f"{FULL} - all of them - and got 12 .|Then they left ."
    ),
    "The govern-\n  ment's re-\r\nport came.": "The government 's report came .",
    "an un-\nbeliev-\nable xylo\u00ad\nphonist": "an unbelievable xylophonist",
    "a well-\nknown e-\nmail, Anglo-\nSaxon": "a well - known e-mail , Anglo - Saxon",
    "the \ufb01-\nnal of-\n\ufb01ce": "the \ufb01nal of\ufb01ce",
    "short-\nand long-\n\nterm": "short - and long -|term",
}


@pytest.mark.parametrize(("text", "expected"), LAID_OUT.items())
def test_layout_ends_sentences_and_wrapping_does_not(text, expected):
    assert "|".join(words(text, "text")) == expected


def test_a_broken_words_offsets_take_in_both_halves():
    text = "(A pur-\n  chase, then."
    [found] = read(text, "text")
    assert [text[a:b] for a, b in found.offsets] == ["(", "A", "pur-\n  chase", ",", "then", "."]


def test_a_wait_does_not_break_a_word():
    found = read_sentences([(1, "Go. Pur-"), WAITING, (2, "chase it.")], "text", "-")
    assert [s.words for s in found if s != PAUSE] == [["Go", "."], ["Purchase", "it", "."]]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            "Owls hunt mice\nMice hide\nCats sleep",
            "in.txt:2: lines that do not end in a full stop.*--input lines",
        ),
        ("who is it\nwhere is it\nwhy\nhow", "--input lines"),
        ('{"text": "Owls hunt."}', "--input jsonl"),
        ("\nOwls|NNS hunt|VBP", "in.txt:2: .*--input tagged"),
        ("( (S (NP (NNS Owls))))", "Penn-style trees"),
        ("ID=1 PARSER=GOLD NUMPARSE=1", "CCG derivations"),
        ("ID=1, log probability=-0.5", "CCG derivations"),
        (":- op(601, xfx, (/)).", "CCG derivations"),
        ("(ROOT (S[dcl] (NP We) (S[dcl]\\NP nap)))", "CCG derivations"),
        ("nap_2 S[dcl]\\NP 1 We_1 0", "dependencies"),
        ('<s id="1"> 1', "dependencies"),
        ("Owls_NNS hunt_VBP ._.", r"word\|POS"),
        ("Owls/NNS hunt/VBP mice/NNS", r"word\|POS"),
        ("Owls\tNNS\tB-NP", "a table"),
        ("<!DOCTYPE html>", "HTML"),
        ("id,text\n1,Owls hunt.", "a table"),
    ],
)
def test_a_doubtful_layout_is_parsed_with_one_warning(caplog, text, advice):
    assert read(text, "text")
    [message] = caplog.messages
    assert re.search(advice, message)


def test_prose_has_no_warning(caplog):
    read(
        f"{FULL}\nFarmer Lee built\n\n- milk\n- tea\n- eggs\n- ham\n\n" + f"{FULL}\n".lower() * 5,
        "text",
    )
    list(read_sentences([(1, "# Owls")], "text", "notes.md"))
    assert not caplog.messages


def rows(*pairs):
    return "".join(f"{number}\t{word}" + "\t_" * 8 + "\n" for number, word in pairs)


CONLLU = (
    "# text = Don't go\n"
    + rows(("1-2", "Don't"), (1, "Do"), (2, "n't"), (2.1, "you"), (3, "go"))
    + "\nnonsense\n\n"
    + rows((1, "#"), (2, "10 000"))
    + rows((1, "Yes"))
)


@pytest.mark.parametrize("mode", ["text", "lines", "tokens", "tagged", "jsonl"])
def test_conllu_is_refused_in_other_modes(mode):
    with pytest.raises(InputError, match=r"in\.txt:2: is CoNLL-U; use --input conllu"):
        read(CONLLU, mode)


def test_conllu_gives_its_words():
    found = first, bad, *_ = read(CONLLU, "conllu")
    assert [s.words for s in found] == [["Do", "n't", "go"], [], ["#", "10 000"], ["Yes"]]
    assert [CONLLU[start:end] for start, end in first.offsets] == first.words
    assert (bad.id, bad.fault) == ("2", "line 8 is not a row of CoNLL-U")
    lines = enumerate(CONLLU.split("\n"), 1)
    assert list(read_sentences(lines, "conllu", "in.txt", shard=Shard(1, 2))) == found[1::2]


@pytest.mark.parametrize(
    ("mode", "text"),
    [
        ("text", "owls hunt\n"),
        ("tokens", "owls hunt\n"),
        ("tagged", "# tagged\nowls|NNS hunt|VBP\n"),
        ("conllu", rows((1, "owls"), (2, "hunt"))),
    ],
)
def test_files_joined_with_their_byte_order_marks(tmp_path, mode, text):
    (path := tmp_path / "all").write_bytes(text.encode("utf-8-sig") * 3)
    found, whole = list(read_sentences(read_lines(path), mode, "all")), path.read_text("utf-8-sig")
    assert [list(s.words) for s in found] == [["owls", "hunt"]] * 3
    assert [whole[start:end] for start, end in found[2].offsets] == ["owls", "hunt"]
