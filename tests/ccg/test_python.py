"""What Python users reach for, with the bundled model."""

import io
import multiprocessing
import pickle

import numpy as np
import pytest

import xccg
from xccg.grammar.category import parse_category
from xccg.grammar.derivation import postorder
from xccg.grammar.spellings import known_spelling

WORDS = ["The", "owl", "saw", "mice", "in", "the", "barn", "."]


@pytest.fixture(scope="module")
def parser():
    return xccg.load()


@pytest.fixture(scope="module")
def best(parser):
    return next(parser.parse([WORDS]))[0]


def test_supertags_come_best_first_within_beta(parser, command):
    empty, words = parser.supertag([[], WORDS], beta=0.01)
    assert (empty, len(words), str(words[1][0][0])) == ([], len(WORDS), "N")
    for tags in words:
        shares = [share for _, share in tags]
        assert shares == sorted(shares, reverse=True)
        assert 0.01 * shares[0] <= shares[-1] <= sum(shares) < 1.001
    assert len(words[4]) > 1
    printed = command("tag", "--input=tokens", "--beta=0.01", stdin=" ".join(WORDS))[1].split("\n")
    word, *rest = printed[4].split("\t")
    assert (word, rest[::2], printed[8:]) == ("in", [str(tag) for tag, _ in words[4]], ["", ""])


def test_supertags_obey_the_tags_of_the_input(parser):
    text = "Owls| hunt|VBP\nOwls||(N/N)/(PP/PP) hunt|NN ends||N"
    [_, verb], [owls, noun, ends] = parser.supertag(text, mode="tagged")
    assert [(str(tag), share) for tag, share in owls + ends] == [("(N/N)/(PP/PP)", 1), ("N", 1)]
    assert str(verb[0][0]) == r"S[dcl]\NP"
    assert "N" in [str(tag) for tag, _ in noun]
    assert not any("S[" in str(tag) for tag, _ in noun)
    assert sum(share for _, share in noun) == pytest.approx(1, abs=0.01)


def test_a_base_of_the_wrong_type_is_not_blamed_on_the_model():
    with pytest.raises(xccg.XccgError, match="base: must be a path"):
        xccg.load("large", base=5)


def test_other_parsers_spellings_of_categories_are_understood(parser):
    [[parse]] = parser.parse(
        r"The|DT|NP/N owl|NN|N woke|VBD|(S[dcl]\NP)/PR up|RP|PR", mode="tagged"
    )
    assert list(map(str, parse.supertags)) == ["NP/N", "N", r"S[dcl]\NP", r"(S\NP)\(S\NP)"]
    assert parse.complete
    plain, marked = map(parse_category, ("NP/N", "NP[nb]/N"))
    assert known_spelling(plain, {marked}.__contains__) == marked
    assert parse.complete


def test_nodes_know_their_span_rule_and_head(best):
    nodes = {node.span: node for node in postorder(best.derivation)}
    assert best.derivation.span == (0, 8)
    assert (str(nodes[0, 2].rule), nodes[0, 2].children[nodes[0, 2].head].word) == ("fa", "owl")
    assert best.lemmas[:4] == ["the", "owl", "see", "mouse"]


def test_spans_steer_a_parse(parser):
    wishes = [[(3, 7)], [(2, 4)], [(3, 7, "NP"), (4, 7)], [(0, 2, "S[new]")]]
    *found, impossible = parser.parse([WORDS] * 4, spans=wishes)
    noun, verb, again = ([(d.predicate, d.argument) for d in p[0].dependencies] for p in found)
    assert (4, 3) in noun == again
    assert (4, 2) in verb
    assert impossible.error.startswith("no derivation has all of its spans")


def test_a_parse_pickles_small_and_whole(parser):
    [[parse]] = parser.parse([WORDS[:-1] + ["and", "a", "very", "old", "dog", "ran", "off"] * 5])
    confidences = [d.confidence for d in parse.dependencies]
    assert len(pickled := pickle.dumps(parse)) < 20_000  # noqa: RUF018
    again = pickle.loads(pickled)
    assert again.format("json") == parse.format("json")
    assert [d.confidence for d in again.dependencies] == pytest.approx(confidences)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (None, {}),
        (7, {}),
        (b"Owls hunt.", {}),
        (io.BytesIO(b"Owls"), {}),
        ([["Owls", None]], {}),
        ([7], {}),
        ([["Owls"]], {"mode": "lines"}),
        ("Owls", {"nbest": "2"}),
        ("Owls", {"root": 7}),
        ("Owls", {"beam": "wide"}),
    ],
)
def test_a_wrong_type_gets_our_own_error(parser, source, options):
    with pytest.raises(xccg.XccgError):
        list(parser.parse(source, **options))


@pytest.mark.parametrize("name", [3, b"ccg", ["ccg"]])
def test_a_name_of_a_wrong_type_gets_our_own_error(best, name):
    for call in (xccg.load, best.format):
        with pytest.raises(xccg.XccgError):
            call(name)


def test_numpy_numbers_serve_as_settings(parser):
    own, plain = (
        {"beam": whole(4), "beta": real(0.125)}
        for whole, real in ((np.int64, np.float32), (int, float))
    )
    assert (
        next(parser.parse([WORDS], **own))[0].score == next(parser.parse([WORDS], **plain))[0].score
    )


def test_a_parser_works_in_a_pool_that_spawns(parser, best):
    assert len(pickle.dumps(parser)) < 1000
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        [[parse]] = pool.apply_async(parser.parse, [" ".join(WORDS)]).get(300)
    assert parse.derivation == best.derivation


@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_fork_it_says_to_spawn(parser):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for task in (parser.parse, xccg.load):
            with pytest.raises(xccg.XccgError, match="spawn"):
                pool.apply_async(task, ["ccg"]).get(60)
