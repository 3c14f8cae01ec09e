import itertools
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xccg.errors import InputError
from xccg.text.inputs import MODES, read_sentences


def read(text, mode):
    return list(read_sentences(enumerate(text.split("\n"), 1), mode, "in.txt"))


def words(text, mode):
    return [" ".join(token.word for token in each.tokens) for each in read(text, mode)]


TOKENISED = {
    "I can't, won’t and cannot.": "I ca n't , wo n’t and can not .",
    "She'd've said it's Kim's": "She 'd 've said it 's Kim 's",
    "DON'T, dont, gonna, 'tis": "DO N'T , do nt , gon na , 't is",
    "the owls' nest, O'Neill's o'clock": "the owls ' nest , O'Neill 's o'clock",
    "the '90s and 80's, F-150's": "the '90s and 80's , F-150 's",
    "a well-known 10-year-old": "a well - known 10 - year - old",
    "non-profit e-mail, anti-war T-shirts": "non-profit e-mail , anti-war T-shirts",
    "one-a-day, ten-fold COVID-19": "one - a - day , ten-fold COVID-19",
    "$1,000.50 (5%), US$3, -4 or .5": "$ 1,000.50 ( 5 % ) , US$ 3 , -4 or .5",
    "10-20 km, 5kg at 9:30pm on 1/2/2020": "10 - 20 km , 5 kg at 9:30 pm on 1/2/2020",
    "call 202-555-0100 and/or AT&T": "call 202-555-0100 and / or AT&T",
    "“Yes”—‘no’--maybe...so?!": "“ Yes ” — ‘ no ’ -- maybe ... so ?!",
    "he said 'maybe so'.": "he said ' maybe so ' .",
    "(see https://example.org/a_(b)?c=1).": "( see https://example.org/a_(b)?c=1 ) .",
    "mail kim.lee@example.org, or example.com.": "mail kim.lee@example.org , or example.com .",
    "@kim #owls #1 :-) <3 👍🏽": "@kim #owls # 1 :-) <3 👍🏽",
    "Dr. J. Lee, Ph.D., e.g. the U.S.'s No. 1": "Dr. J. Lee , Ph.D. , e.g. the U.S. 's No. 1",
    "She left the U.S.": "She left the U.S .",
    "1. Say no.": "1. Say no .",
    "cafe\u0301s\u00a0are\u200b naïve": "cafe\u0301s are naïve",
    "`` I do n't -LRB- yet -RRB- , Kim 's ''": "`` I do n't ( yet ) , Kim 's ''",
}


@pytest.mark.parametrize(("text", "expected"), TOKENISED.items())
def test_raw_text_gets_the_treebanks_tokens(text, expected):
    assert words(text, "lines") == [expected]


PARAGRAPHS = [
    ["Owls hunt.", "Do they?", "Yes!", "They do"],
    ["Mr. J. A. Lee saw Fig. 2 at 5 p.m. on Monday.", "So did I.", "Kim said no.", "We left."],
    ["The U.S. Army left the U.S.", "It came back."],
    ['"Why?" she asked.', '"Because."', "(Nobody knew.)", "Oh."],
    ["Well... maybe not...", "Then again."],
    ["it works.", "does it?", "yes! :)", "Good."],
    ["1. Read it.", "2. Sign it."],
]


@pytest.mark.parametrize("width", [1, 20, 200])
@pytest.mark.parametrize("expected", PARAGRAPHS)
def test_sentences_are_found_however_the_paragraph_is_wrapped(expected, width):
    text = textwrap.fill(" ".join(expected), width, break_long_words=False)
    found = [text[each.tokens[0].start : each.tokens[-1].end] for each in read(text, "text")]
    assert [sentence.replace("\n", " ") for sentence in found] == expected


def test_blank_lines_end_paragraphs_and_sentences_are_numbered():
    text = "\nA title\n \t\nOwls\nhunt.Mice hide"
    assert words(text, "text") == ["A title", "Owls hunt .", "Mice hide"]
    assert [each.id for each in read(text, "text")] == ["1", "2", "3"]


@pytest.mark.parametrize("mode", ["lines", "tokens", "tagged"])
def test_a_line_is_a_sentence_with_the_lines_number(mode):
    found = read("\nGo| .| Now|\n  \nb|", mode)
    assert [(each.id, each.tokens[0].start) for each in found] == [("2", 1), ("4", 16)]


@given(st.text(st.sampled_from("aAnst10 \n.'’\"-:@/()?") | st.characters()))
def test_offsets_are_exact_and_nothing_visible_is_lost(text):
    for mode in ("text", "lines", "tokens"):
        tokens = [token for each in read(text, mode) for token in each.tokens]
        assert all(token.word == text[token.start : token.end] != "" for token in tokens)
        assert all(left.end <= right.start for left, right in itertools.pairwise(tokens))
        kept = "".join(token.word for token in tokens)
        assert [c for c in kept if c.isprintable()] == [
            c for c in text if c.isprintable() and c != " "
        ]


@pytest.mark.parametrize("mode", MODES)
def test_sentences_come_before_the_input_ends(mode):
    def lines():
        yield from enumerate(["Owls| hunt| .|", "", "Mice|"], 1)
        raise AssertionError("read too far")

    assert next(read_sentences(lines(), mode, "-")).tokens[0].start == 0


def test_given_tokens_are_kept_but_for_escaped_brackets():
    assert words("a  well-known\t-LRB- can't a|b", "tokens") == ["a well-known ( can't a|b"]


@pytest.mark.parametrize(
    ("text", "word", "pos", "category"),
    [
        ("Owls|", "Owls", None, None),
        ("Owls||", "Owls", None, None),
        ("hunt|VBP", "hunt", "VBP", None),
        ("hunt|VBP|", "hunt", "VBP", None),
        (r"hunt|VBP|S[dcl]\NP", "hunt", "VBP", r"S[dcl]\NP"),
        ("mice||N", "mice", None, "N"),
        (",|,|,", ",", ",", ","),
        ("-LRB-|-LRB-|LRB", "(", "-LRB-", "LRB"),
        ("a|b|NN", "a|b", "NN", None),
        ("a|b|NN|N", "a|b", "NN", "N"),
        ("||SYM", "|", "SYM", None),
        ("|||NFP", "||", "NFP", None),
        ("||SYM|N", "|", "SYM", "N"),
        ("runs|VERB|S|NP", "runs", "VERB", "S|NP"),
        ("runs|V|T/U", "runs", "V", "T/U"),
    ],
)
def test_tagged_fields(text, word, pos, category):
    [token] = read(text, "tagged")[0].tokens
    assert (token.word, token.pos, token.category and token.category.text) == (word, pos, category)
    assert token.end == len("-LRB-" if word == "(" else word)


@pytest.mark.parametrize(
    ("token", "cause"),
    [("hunt", "is not word"), ("|NN", "is not word"), (r"hunt|VBP|(S\NP", "malformed category")],
)
def test_a_bad_tagged_token_is_reported_with_its_line(token, cause):
    with pytest.raises(InputError, match=f"in.txt:2: .*{cause}"):
        read(f"Owls|NNS\nOwls|NNS {token}", "tagged")


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="not an input mode"):
        read("Owls", "words")
