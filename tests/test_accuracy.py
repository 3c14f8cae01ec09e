"""Each bundled model, on 300 sentences of MASC's dev split."""

import json

import pytest

from tests.commands import ROOT

# Labelled dependencies (`lf`) or brackets (`f1`), a few points under what each model scores.
FLOORS = {
    "ccg": ("lf", 75),
    "cvg": ("f1", 84),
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
