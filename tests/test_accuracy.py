"""Each bundled model on 300 sentences of MASC's dev split, and on hard constructions."""

import json
import re

import pytest

import xccg
from tests.commands import ROOT

# Labelled dependencies (`lf`) or brackets (`f1`), a few points under what each model scores.
FLOORS = {
    "ccg": ("lf", 80),
    "cvg": ("f1", 84),
    "cvg-large": ("f1", 89),
    "large": ("lf", 84),
    "xlarge": ("lf", 86),
}


def test_each_has_a_floor():
    assert {path.parent.name for path in ROOT.glob("xccg/models/*/model.json")} == set(FLOORS)


@pytest.mark.parametrize("model", FLOORS)
def test_it_stays_above_its_floor(command, shared, tmp_path, model):
    measure, floor = FLOORS[model]
    gold = shared / "evalb" / "dev300.gld"
    if measure == "lf":
        derivations = command("convert", "--to=auto", gold.with_name("dev300.traces.gld"))[1]
        (gold := tmp_path / "dev.auto").write_text(derivations, "utf-8")
    status, output, messages = command("evaluate", "--json", "--gold", gold, "--model", model)
    assert status == 0, messages
    report = json.loads(output)
    assert report["sentences"] > 280
    assert report[measure] > floor


@pytest.mark.parametrize(("model", "floor"), [("ccg", 25), ("large", 27)])
def test_it_gets_most_constructions(shared, model, floor):
    _, *lines = (shared.parent / "inputs/constructions.tsv").read_text("utf-8").splitlines()
    _, sentences, wanted = zip(*(line.split("\t") for line in lines), strict=True)
    right = 0
    for (best, *_), own in zip(
        xccg.load(model).parse(map(str.split, sentences)), wanted, strict=True
    ):
        words = best.tokens
        found = {f"{words[d.predicate]}:{d.slot}:{words[d.argument]}" for d in best.dependencies}
        right += best.complete and found >= set(own.split())
    assert right >= floor


def test_xlarge_follows_ccgbank_on_an_amount_and_a_date(command, shared):
    text = "Sales climbed 4 percent in May 1990."
    status, output, messages = command("parse", "--model=xlarge", "--format=auto", stdin=text)
    assert status == 0, messages
    adverb = r"(S\NP)\(S\NP)"
    amount, date = [f"({adverb})/({adverb})", adverb], [f"({adverb})/NP", "N", r"N\N"]
    assert re.findall(r"<L (\S+)", output) == ["N", r"S[dcl]\NP", *amount, *date, "."]


def test_large_extracts_from_a_clause_inside_a_question(command, shared):
    question = "What did she say that he wanted to buy?"
    status, output, messages = command("parse", "--model=large", "--format=auto", stdin=question)
    assert status == 0, messages
    assert re.findall(r"<L (\S+)", output) == [
        "S[wq]/(S[q]/NP)",
        "(S[q]/(S[b]\\NP))/NP",
        "NP",
        "(S[b]\\NP)/S[em]",
        "S[em]/S[dcl]",
        "NP",
        "(S[dcl]\\NP)/(S[to]\\NP)",
        "(S[to]\\NP)/(S[b]\\NP)",
        "(S[b]\\NP)/NP",
        ".",
    ]
    assert re.findall(r"<T (\S+)", output)[0] == "S[wq]"
