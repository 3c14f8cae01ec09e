import csv
import json
import shutil
import subprocess
import sys

import pytest

from tests.commands import ROOT
from xccg.errors import InputError
from xccg.experiments.report.output import read_report, write_report
from xccg.experiments.report.sections import SECTIONS, gain
from xccg.experiments.report.table import FORMATS, Table, mean
from xccg.metrics.dependency_scores import Counts
from xccg.training import history
from xccg.treebank.corpora import SAMPLE

OPTIONS = {"beams": ["4"], "betas": ["0.09"], "peers": [f"Gold={SAMPLE}/{{}}.auto"]}


def test_the_three_formats():
    table = Table("t", ["Run", "F1"], [["a_b|β", mean([1, 2, 3])], ["one, seed", mean([4])]])
    assert FORMATS["md"](table).splitlines()[2:] == [
        r"| a_b\|β | 2.00 ± 1.00 |",
        "| one, seed | 4.00 |",
    ]
    assert FORMATS["csv"](table) == 'Run,F1,F1 sd\na_b|β,2,1\n"one, seed",4,\n'
    assert r"a\_b$|$$\beta$ & 2.00 $\pm$ 1.00 \\" in FORMATS["tex"](table).splitlines()


def test_a_gain_is_averaged_over_seeds_and_paired_within_them():
    def seeds(*correct):
        return [[Counts(10, 10, each)] * 5 for each in correct]

    difference, interval, p = gain(seeds(6, 9), seeds(5, 6))
    assert (str(difference), interval) == ("+20.00 ± 14.14", "+20.00 to +20.00")
    assert p.value < 0.001
    assert str(gain(seeds(6, 9), seeds(5))[0]) == "+25.00"


@pytest.fixture(scope="module")
def reported(workdir, tmp_path_factory):
    pytest.importorskip("matplotlib")
    root = tmp_path_factory.mktemp("report")
    run = shutil.copytree(workdir, root / "run")
    runs = [f"Ours={run}", f"Ours={run}", f"Again={run}"]
    report = read_report(SAMPLE, ["dev"], runs, **OPTIONS, speed=True)
    write_report(report, list(SECTIONS), out=root)
    return root


def rows(root, name):
    lines = (root / f"{name}.csv").read_text("utf-8").splitlines()
    return {next(iter(row.values())): row for row in csv.DictReader(lines)}


def test_the_tables_agree_with_evaluate_and_with_training(reported, command):
    options = "--gold", SAMPLE / "dev.auto", "--model", reported / "run", "--plain", "--json"
    lf = pytest.approx(json.loads(command("evaluate", *options)[1])["lf"], abs=1e-3)
    final, again = rows(reported, "final"), rows(reported, "ablation-dev")["Again"]
    assert float(final["Expected F1, beam 4, β 0.09"]["Dev LF"]) == lf
    assert (float(again["LF"]), again["Gain"], again["p"]) == (lf, "0", "1")
    assert max(float(row["Ours"]) for row in rows(reported, "epochs-xf1").values()) == lf
    assert final["Gold"]["Dev LF"] == "100"
    assert final["Greedy, beam 1 (Xu et al. 2016, on CCGbank)"]["Dev LF"] == "84.61"
    assert rows(reported, "beams")["4"]["β = 0.09"] == final["Greedy, beam 4, β 0.09"]["Dev LF"]

    best = max(r["dev"]["accuracy"] for r in history.read(reported / "run/checkpoints/supertagger"))
    accuracy = float(rows(reported, "supertaggers")["Ours"]["Dev accuracy"])
    assert accuracy == pytest.approx(best, abs=1e-3)
    curve = [float(row["Ours accuracy"]) for row in rows(reported, "ambiguity").values()]
    assert [accuracy, *curve] == sorted([accuracy, *curve])
    assert "Supertags a word" in (reported / "ambiguity.svg").read_text()


def test_the_older_script_prints_the_same_table(reported):
    flags = (
        "--workdir",
        reported / "run",
        "--data",
        SAMPLE,
        "--splits=dev",
        "--beams=4",
        "--nowhole",
    )
    script = [sys.executable, ROOT / "launch" / "report_ccg.py", *flags]
    printed = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    assert f"| 4 | {float(rows(reported, 'beams')['4']['β = 0.09']):.2f} |" in printed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"beams": ["x"]}, "--beams: 'beam' must be a whole number"),
        ({"betas": []}, "--betas: is empty"),
        ({"peers": ["file"]}, "--peer file: expected NAME=FILE"),
        ({}, "gone: no such work directory"),
    ],
)
def test_bad_flags_are_named(change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_report(
            SAMPLE, ["dev"], [str(tmp_path / ("." if change else "gone"))], **OPTIONS | change
        )
