import itertools
import json
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xccg.bounds import MAX_TOKENS
from xccg.errors import InputError
from xccg.formats.textfile import WAITING, split_lines
from xccg.streaming.sources import from_tokens
from xccg.text.inputs import PAUSE, Fields, Shard, over_limit, read_sentences
from xccg.text.tokens import Token


def read(text, mode):
    return list(read_sentences(enumerate(text.split("\n"), 1), mode, "in.txt"))


def words(text, mode):
    return [" ".join(each.words) for each in read(text, mode)]


TOKENISED = {
    "I can't, won’t and cannot.": "I ca n't , wo n’t and can not .",
    "She'd've said it's Kim's": "She 'd 've said it 's Kim 's",
    "DON'T, dont, gonna, 'tis": "DO N'T , do nt , gon na , 't is",
    "Shes sure theyve left, whos there": "She s sure they ve left , who s there",
    "we havent, youll see, couldntve": "we have nt , you ll see , could nt ve",
    "well, the shed were ill at HES": "well , the shed were ill at HES",
    "I bet its a fox in its den": "I bet it s a fox in its den",
    "its a priori cost, its not-so-new lid": "its a priori cost , its not - so - new lid",
    "Lets go, if she lets go": "Let s go , if she lets go",
    "ill call if the ill call": "i ll call if the ill call",
    "Isn＇t it １，２００？！": "Is n＇t it １，２００ ？！",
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
    "Tom couldn 't or could n't": "Tom couldn 't or could n't",
    "\x1b[1;31mDr\x1b[0m. Lee hun\x1b[01m\x1b[Kts\x1b[m.": "Dr. Lee hunts .",
    "her B.Eng.'s, an LL.B., a D.Phil. too": "her B.Eng. 's , an LL.B. , a D.Phil. too",
    "the Intl.'s fee at Mfg., Dr.Lee": "the Intl. 's fee at Mfg. , Dr. Lee",
    "#️⃣ *️⃣ 2️⃣3⃣ ℹ️ 🐈‍⬛": "#️⃣ *️⃣ 2️⃣ 3⃣ ℹ️ 🐈‍⬛",
    "a&gt;b &#8212; &#x41;&nbsp;R&D; x": "a &gt; b &#8212; &#x41; &nbsp; R&D ; x",
    "AT&amp;T's caf&eacute; isn&#39;t": "AT&amp;T 's caf&eacute; is n&#39;t",
    "see ../a/b.c, ~/.ssh or /usr/bin.": "see ../a/b.c , ~/.ssh or /usr/bin .",
    r"(src/main.py), C:\tmp\a.txt, .gitignore": r"( src/main.py ) , C:\tmp\a.txt , .gitignore",
    "use `--dry-run`, -v or --beam=4--or not": "use ` --dry-run ` , -v or --beam=4 -- or not",
    "in $HOME/bin/x or US$5/day": "in $HOME/bin/x or US$ 5 / day",
    "two LL.M.s &check; &AMP; &colon": "two LL.M.s &check; &AMP; & colon",
    "wait--no, his/her turn": "wait -- no , his / her turn",
    "un\u200bseen al\u2060so": "unseen also",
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
    ["Pack these: I. a torch, II. a map and III. a pen.", "So did Henry II.", "Kings pack."],
    ["1. Read it.", "2. Sign it."],
    ["(i). Read it.", "[2]. Sign it."],
    ["It follows from (1).", "So does (2).", "It fell (see table 1).", "then it rose."],
    ["It is issue #1.", "Dundee won 2 -- 1.", "Fans (<3.5 Million) cheered."],
    ["See ch. IV, pp. xii and Fig. S2 in vol. I of it.", "She said no.", "I left."],
    ["Take exit gate C.", "Kim waits.", "He got an A.", "Teachers cheered."],
    ["It is by J. Smith and T. Young, not John F. Kennedy.", "We ate at 6 p.m.", "People left."],
    ["It fell.[1][2]", 'He said "no."[citation needed]', "It rose.²", "It sank.12", "Why?†", "Oh."],
    ["It may be . . . or not . . .", "Then it ended. . . .", "We left."],
    ["She has an M.Phil. in law and a B.Sc.", "He has none."],
]


@pytest.mark.parametrize("width", [1, 20, 200])
@pytest.mark.parametrize("expected", PARAGRAPHS)
def test_sentences_are_found_however_the_paragraph_is_wrapped(expected, width):
    text = textwrap.fill(" ".join(expected), width, break_long_words=False)
    found = [text[each.offsets[0][0] : each.offsets[-1][1]] for each in read(text, "text")]
    assert [sentence.replace("\n", " ") for sentence in found] == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Bring: 1. The tent; 2. The pegs; and 3. Food.", "Then go."],
        ["Pack (a). a torch, (b). Ordnance maps and (c). 20 pegs.", "Then go."],
        ["Do this: 1). Wash; 2). Dry; 3). Fold.", "Rest."],
        ["（Is it late？）", "「It is．」", "Go！？", "Now．"],
        ["Choose a. tea, b. milk or c. water."],
        ["Do this: i. wash, ii. dry."],
        ["1. Turn to page 2.", "Read it."],
        ["He won!—", "Everyone cheered.--", '"Well done," I said.'],
        ['"Why?"--she asked.'],
        [
            "It cost 40.",
            "Sales fell at NASA.",
            "Then came a café.",
            "Émile left in 1990.",
            "I too.",
        ],
    ],
)
def test_lists_dashes_and_missing_spaces(expected):
    text = (" " if expected[0][0] == "1" else "").join(expected)
    assert [text[s.offsets[0][0] : s.offsets[-1][1]] for s in read(text, "text")] == expected


@pytest.mark.parametrize("mode", ["text", "lines"])
def test_decomposed_accents_are_cut_as_composed_ones_are_and_kept(mode):
    text = "Chloé’s fiancée didn't.Élodie'll mail rené@example.org à-la-carte.\nAndré's naïve ≠ 1."
    decomposed = unicodedata.normalize("NFD", text)
    assert words(text, mode)[0].startswith("Chloé ’s fiancée did n't .")
    assert words(decomposed, mode) == [unicodedata.normalize("NFD", s) for s in words(text, mode)]
    for sentence in read(decomposed, mode):
        assert [decomposed[start:end] for start, end in sentence.offsets] == sentence.words


def test_blank_lines_end_paragraphs_and_sentences_are_numbered():
    text = "\nA title\n \t\nOwls\nhunt.Mice hide"
    assert words(text, "text") == ["A title", "Owls hunt .", "Mice hide"]
    assert [each.id for each in read(text, "text")] == ["1", "2", "3"]


@pytest.mark.parametrize("mode", ["lines", "tokens", "tagged"])
def test_a_line_is_a_sentence_with_the_lines_number(mode):
    found = read("\nGo| .| Now|\n  \nb|", mode)
    assert [(each.id, each.offsets[0][0]) for each in found] == [("2", 1), ("4", 16)]


def seen(text):
    """Without the signs that wrapping a line may add."""
    return [c for c in text if c.isprintable() and c not in " -‐>"]


@given(st.text(st.sampled_from("aAnst10 \n.'’\"-:@/()?") | st.characters()))
def test_offsets_are_exact_and_nothing_visible_is_lost(text):
    for mode in ("text", "lines", "tokens"):
        tokens = [
            Token(word, *span)
            for s in read(text, mode)
            for word, span in zip(s.words, s.offsets, strict=True)
        ]
        assert all(seen(t.word) == seen(text[t.start : t.end]) and t.word for t in tokens)
        assert all(left.end <= right.start for left, right in itertools.pairwise(tokens))
        kept = "".join(token.word for token in tokens)
        assert seen(kept) == seen(text)
        if mode != "text" and text.isprintable():
            assert all(token.word == text[token.start : token.end] for token in tokens)
            assert kept == text.replace(" ", "")


@pytest.mark.parametrize("mode", ["text", "lines", "tokens", "tagged"])
def test_sentences_come_before_the_input_ends(mode):
    def lines():
        yield from enumerate(["Owls| hunt| .|", "", "Mice|"], 1)
        raise AssertionError("read too far")

    assert next(read_sentences(lines(), mode, "-")).offsets[0][0] == 0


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
    [found] = read(text, "tagged")
    [tags] = found.given
    assert (*found.words, tags.pos, tags.category and tags.category.text) == (word, pos, category)
    assert found.offsets == [(0, len("-LRB-" if word == "(" else word))]


@pytest.mark.parametrize(
    ("token", "cause"),
    [("hunt", "is not word"), ("|NN", "is not word"), (r"hunt|VBP|(S\NP", "malformed category")],
)
def test_a_bad_tagged_token_spoils_only_its_line(token, cause):
    before, bad, after = read(f"Owls|NNS\nOwls|NNS {token}\nmice|NNS", "tagged")
    assert (before.fault, bad.place, after.fault) == (None, "in.txt:2", None)
    assert cause in bad.fault


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="not an input mode"):
        read("Owls", "words")


def test_offsets_count_colour_codes():
    text = "\x1b[31mOwls\x1b[0m hunt"
    assert [text[start:end] for start, end in read(text, "text")[0].offsets] == [
        "Owls\x1b[0m",
        "hunt",
    ]


def test_a_comment_is_skipped_in_tagged_text_and_is_text_elsewhere(caplog):
    assert words("# made by a tagger\n\n#|# 1|CD", "tagged") == ["# 1"]
    assert not caplog.messages
    assert words("# 1 fan", "tokens") == ["# 1 fan"]
    assert caplog.messages == ["in.txt:1: parsed as text, though it may be a comment"]


@pytest.mark.parametrize(
    ("line", "answered"),
    [
        ("Owls hunt.", 1),
        ('Owls hunt. "Do they?"', 2),
        ("Owls hunt. Mice", 1),
        ("They met Dr.", 0),
        ("Owls hunt", 0),
    ],
)
def test_a_wait_ends_a_sentence_only_after_a_stop(line, answered):
    found = list(read_sentences([(1, line), WAITING, (2, "Lee")], "text", "-"))
    assert found.index(PAUSE) == answered
    assert found[-1].offsets[-1] == (len(line) + 1, len(line) + 4)


def in_pieces(text, mode):
    blocks = (text[start : start + 8] for start in range(0, len(text), 8))
    return list(read_sentences(split_lines(blocks, 30), mode, "in.txt"))


def test_running_text_on_one_long_line_is_read_in_pieces():
    text = " ".join(itertools.chain.from_iterable(PARAGRAPHS))
    assert in_pieces(text, "text") == read(text, "text")


@pytest.mark.parametrize("mode", ["lines", "tokens", "tagged"])
def test_a_long_line_spoils_only_itself(mode):
    first, long, last = in_pieces("a|\n" + "b| " * 100 + "\nc|", mode)
    assert (first.fault, long.id, last.id, last.offsets[0][0]) == (None, "2", "3", 304)
    assert "its line has more than" in long.fault


def test_a_sentence_without_end_is_not_held_whole():
    endless, after = read("word " * (2 * MAX_TOKENS + 500) + 'end." Owls hunt.', "text")
    assert len(endless.words) < 2 * MAX_TOKENS
    assert over_limit(endless.words, MAX_TOKENS) == "it has more than 10,000 tokens"
    assert after.words == ["Owls", "hunt", "."]


@pytest.mark.parametrize("mode", ["text", "tokens"])
def test_shards_share_out_the_sentences_with_their_ids_and_offsets(mode):
    text = "One.\n\nTwo. Three.\nFour.\nFive."
    lines = list(enumerate(text.split("\n"), 1))
    shards = [list(read_sentences(lines, mode, "in.txt", shard=Shard(i, 3))) for i in range(3)]
    assert sorted(itertools.chain(*shards)) == read(text, mode)
    assert [each.id for each in shards[0]] == ["1", "4"]


def test_records_carry_their_ids_and_offsets():
    records = [{"id": "a", "text": "Hi.\nOwls hunt."}, {"id": 7, "text": ["x y", "\ud83d"]}]
    hi, owls, tokens = read("\n\n".join(map(json.dumps, records)), "jsonl")
    assert [(s.id, s.record) for s in (hi, owls, tokens)] == [
        ("1.1", "a"),
        ("1.2", "a"),
        ("3.1", 7),
    ]
    assert owls.offsets == [(4, 8), (9, 13), (13, 14)]
    assert tokens.words == ["x y", "\ufffd"]


@pytest.mark.parametrize(
    "line", ["{", "[" * 100_000, "[]", '{"body": "a"}', '{"text": [1]}'], ids=range(5)
)
def test_a_bad_record_spoils_only_its_line(line):
    bad, good = read(line + '\n{"text": "Hi"}', "jsonl")
    assert (bad.id, good.id, good.words) == ("1", "2.1", ["Hi"])
    assert bad.fault.startswith("its line is not")
    assert line != "{" or "--input jsonl needs" in bad.fault


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_record_may_have_any_line_ending(end):
    text = f"Owls{end}{end}Mice{end}hide"
    first, second = read_sentences([(1, json.dumps({"text": text}))], "jsonl", "in")
    assert first.words == ["Owls"]
    assert [text[start:stop] for start, stop in second.offsets] == ["Mice", "hide"]


@pytest.mark.parametrize("line", ["Owls hunt", b"Owls hunt"])
def test_a_line_is_not_taken_for_a_list_of_tokens(line):
    with pytest.raises(TypeError, match="list of tokens"):
        list(from_tokens([line]))


def test_a_records_spans_count_only_in_a_field_that_is_named():
    record = {"text": "Ada met Bo. They left.", "spans": [[0, 3], [8, 10, "PER"]], "np": [[2, 3]]}
    lines = [(1, json.dumps(record))]
    unasked = list(read_sentences(lines, "jsonl", "in"))
    assert [(len(s.words), s.spans, s.fault) for s in unasked] == [(4, (), None), (3, (), None)]
    [asked] = read_sentences(lines, "jsonl", "in", Fields(spans="np"))
    assert (len(asked.words), asked.spans) == (7, ((2, 3, None),))
