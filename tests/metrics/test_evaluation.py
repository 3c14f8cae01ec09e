import re

import pytest

from tests.grammar.notation import tree
from tests.treebank.test_ccgbank import MINIATURE
from xccg.errors import InputError
from xccg.formats.writers import FORMATS
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.derivation import Sentence
from xccg.metrics.alignment import read_gold, read_predicted
from xccg.metrics.evaluation import evaluate, parse_gold

FIRST = "{ { the=DET dog=N } naps=VP[dcl] }"
SECOND = "{ we=NP { saw=VP[dcl]/NP { big=NP/NP cats=NP } } }"
# Of its three dependencies, one is right, one has the wrong label, and one is missing.
SECOND_WRONG = "{GLUE we=NP { saw=VP[b]/NP { big=NP/NP cats=NP } } }"


@pytest.fixture
def write(tmp_path):
    def write(name, *sentences):
        """Each sentence is an id and a tree, or else literal text."""
        writer = FORMATS[name.split(".")[-1]].write
        texts = (
            s
            if isinstance(s, str)
            else writer([Sentence(s[0], tree(s[1]))], CONVENTIONS["ccgbank"])
            for s in sentences
        )
        (tmp_path / name).write_text("".join(texts))
        return tmp_path / name

    return write


@pytest.fixture
def gold(write):
    return read_gold(write("gold.auto", ("a", FIRST), ("b", SECOND)))


def score(gold, path, **options):
    return evaluate(gold, read_predicted(path, gold), **options)


def test_scores_worked_out_on_paper(gold, write):
    assert score(gold, write("p.auto", ("a", FIRST), ("b", SECOND_WRONG))) == pytest.approx(
        {
            "lp": 100 * 3 / 4,
            "lr": 100 * 3 / 5,
            "lf": 100 * 6 / 9,
            "uf": 100 * 8 / 9,
            "cat": 100 * 6 / 7,
            "coverage": 100,
            "complete": 50,
            "sentences": 2,
            "conventions": "ccgbank",
        }
    )


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("by-id.auto", [("b", SECOND)]),
        ("by-number.auto", [("2", SECOND)]),
        ("depccg.auto", [("1", "FAILED=NP"), ("2", SECOND)]),
        ("blank.deps", ["\n", ("", SECOND), "\n\n"]),
    ],
)
def test_an_unparsed_sentence_counts_against_recall_unless_left_out(gold, write, name, sentences):
    path = write(name, *sentences)
    for parsed_only, recall in ((False, 60), (True, 100)):
        report = score(gold, path, parsed_only=parsed_only)
        assert (report["lp"], report["lr"], report["coverage"]) == (100, recall, 50)


@pytest.mark.parametrize(
    "sentences",
    [
        [("b", SECOND), ("a", FIRST)],
        [("x", FIRST), ("y", SECOND)],
        [("b", FIRST), ("a", SECOND)],
        [("1", FIRST), ("1", SECOND)],
        [("1", FIRST), ("2", SECOND), ("2", SECOND_WRONG)],
    ],
    ids=["reordered", "other ids", "misleading ids", "one id", "n-best"],
)
def test_alignment(gold, write, sentences):
    assert score(gold, write("p.auto", *sentences))["lf"] == 100


@pytest.mark.parametrize(
    ("name", "sentences", "message"),
    [
        ("p.auto", [("a", FIRST.replace("dog", "cat"))], "sentence a: word 2 is 'cat', but 'dog'"),
        ("p.auto", [("a", "{ the=DET dog=N }")], "has 2 words, but 3 in the gold"),
        ("p.auto", [("a", FIRST), ("b", SECOND), ("c", FIRST)], "sentence c: the gold data has no"),
        ("p.deps", [("", FIRST)], "has 1 sentences, but the gold data has 2"),
        ("p.deps", ["x_9 N/N 1 dog_2\n\n", ("", SECOND)], "has at least 9 words, but 3"),
        ("p.deps", [], "has 0 sentences"),
        ("p.json", [("a", FIRST)], "is not an AUTO, PARG or C&C dependency file"),
    ],
)
def test_files_that_do_not_match_are_refused(gold, write, name, sentences, message):
    with pytest.raises(InputError, match=message):
        read_predicted(write(name, *sentences), gold)


def test_brackets_may_be_spelt_as_other_parsers_spell_them(write):
    gold = read_gold(write("gold.auto", ("1", "{ [=LRB <b>=NP }")))
    assert score(gold, write("p.auto", ("1", "{ -LSB-=LRB -LAB-b-RAB-=NP }")))["cat"] == 100


def test_the_filter_drops_predicted_dependencies_and_never_gold_ones(write):
    lines = ["and_1 conj 1 b_2", "a_3 N/N 1 b_2"]
    raw = write("raw.deps", *(f"{line} 0\n" for line in lines))
    gold = write("gold.deps", *(f"{line}\n" for line in lines))
    for path in (raw, gold):
        report = score(read_gold(path), raw)
        assert (report["lp"], report["lr"]) == (100, 50)
        assert report["cat"] is report["complete"] is None
    assert score(read_gold(gold), gold)["lf"] == 100


AUTO, PARG = MINIATURE / "data/AUTO/00/wsj_0001.auto", MINIATURE / "data/PARG/00/wsj_0001.parg"


@pytest.mark.parametrize("gold_format", ["folder", "auto", "parg", "deps"])
@pytest.mark.parametrize("predicted_format", ["auto", "parg", "deps"])
def test_every_format_on_either_side(write, gold_format, predicted_format):
    sentences = (Sentence("", item.derivation) for item in read_gold(AUTO))
    deps = write("p.deps", *(FORMATS["deps"].write([s], CONVENTIONS["ccgbank"]) for s in sentences))
    paths = {"folder": MINIATURE, "auto": AUTO, "parg": PARG, "deps": deps}
    report = score(read_gold(paths[gold_format]), paths[predicted_format])
    assert (report["lf"], report["sentences"], report["conventions"]) == (100, 4, "ccgbank")
    assert report["cat"] == (None if "parg" in (gold_format, predicted_format) else 100)


def test_breakdowns(gold, write):
    path = write("p.auto", ("a", FIRST), ("b", SECOND_WRONG))
    report = score(gold, path, by=["relation", "length", "distance"])
    relations = {row["name"]: (row["gold"], row["predicted"]) for row in report["by_relation"]}
    assert relations[r"(S[dcl]\NP)/NP 2"] == (1, 0)
    assert relations[r"(S[b]\NP)/NP 2"] == (0, 1)
    assert len(relations) == 6
    whole = {key: report[key] for key in ("lp", "lr", "lf")} | {"gold": 5, "predicted": 4}
    assert report["by_length"] == [{"name": "1-10", **whole}]
    assert report["by_distance"] == [{"name": "1-5", **whole}]


def test_the_edges_of_the_bands(write):
    gold = read_gold(write("g.deps", *(f"a_1 N/N 1 b_{n}\n\n" for n in (51, 6, 50, 10, 11, 21))))
    report = evaluate(gold, gold, by=["length", "distance"])
    assert [(row["name"], row["gold"]) for row in report["by_length"]] == [
        ("1-10", 2),
        ("11-20", 1),
        ("21-30", 1),
        ("41-50", 1),
        ("51+", 1),
    ]
    assert [row["name"] for row in report["by_distance"]] == ["1-5", "6-10", "16-20", "21+"]


def test_a_baseline_is_compared_on_the_same_sentences(gold, write):
    baseline = read_predicted(write("b.auto", ("b", SECOND_WRONG)), gold)
    compared = evaluate(gold, gold, baseline=baseline)["baseline"]
    assert (compared["lf"], compared["difference"]) == pytest.approx((200 / 7, 500 / 7))
    compared = evaluate(gold, gold, baseline=baseline, parsed_only=True)["baseline"]
    assert (compared["lf"], compared["low"], compared["high"]) == pytest.approx((40, 60, 60))


def test_a_parser_is_given_the_gold_words(gold):
    def parse(sentences):
        assert sentences == [["the", "dog", "naps"], ["we", "saw", "big", "cats"]]
        return [[], [Sentence("2", tree(SECOND)), Sentence("2", tree(SECOND_WRONG))]]

    assert evaluate(gold, parse_gold(gold, parse))["lr"] == 60
    with pytest.raises(InputError, match="does not list all of the sentence's words"):
        parse_gold(read_gold(PARG), parse)


def test_an_empty_gold_file_is_refused(write):
    with pytest.raises(InputError, match="holds no sentences"):
        read_gold(write("gold.auto", "\n\n"))


@pytest.mark.parametrize(
    ("name", "system"),
    [
        ("fracas-easyccg", "fracas-candc"),
        ("sick-easyccg", "sick-candc"),
        ("sick-easyccg", "sick-depccg"),
    ],
)
def test_candcs_evaluate_is_reproduced(shared, name, system):
    folder = shared / "dependencies"
    gold = read_gold(folder / f"{name}.gold_deps.gz", supertags=folder / f"{name}.stagged.gz")
    path = folder / f"{system}.aligned-to-{name}.deps.gz"
    report = score(gold, path, parsed_only=True, by=["relation"])
    printed = (folder / f"evaluate.gold-{name}.test-{system}.txt").read_text()
    theirs = dict(re.findall(r"^(\w+): +([\d.]+)%", printed, re.MULTILINE))
    names = {"lp": "lp", "lr": "lr", "lf": "lf", "uf": "uf", "cat": "cats", "coverage": "cover"}
    assert {key: f"{report[key]:.2f}" for key in names} == {k: theirs[v] for k, v in names.items()}
    rows = re.findall(r"^(\S+ \d) *: +\S+% +\S+% +(\S+)% +(\d+) +(\d+)$", printed, re.MULTILINE)
    ours = {r["name"]: (f"{r['lf']:.2f}", r["predicted"], r["gold"]) for r in report["by_relation"]}
    assert len(rows) > 100
    assert all(ours[row] == (lf, int(found), int(wanted)) for row, lf, found, wanted in rows)
