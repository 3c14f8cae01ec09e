import csv
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.commands import ROOT
from xccg.errors import InputError
from xccg.experiments.report.output import read_report, write_report
from xccg.experiments.report.scoring import own_decoding
from xccg.experiments.report.sections import ablation, gain
from xccg.experiments.report.table import FORMATS, Table, mean
from xccg.formats.auto import format_auto, read_auto
from xccg.formats.penn import parse_penn
from xccg.grammar.derivation import Sentence
from xccg.metrics.dependency_scores import Counts, scores
from xccg.training import history
from xccg.treebank.conversion import convert_tree
from xccg.treebank.corpora import SAMPLE

OPTIONS = {"beams": ["4"], "betas": ["0.09", "1"], "peers": [f"Gold={SAMPLE}/{{}}.auto"]}


def test_the_three_formats():
    table = Table("t", ["Run", "F1"], [["a_b|β", mean([1, 2, 3])], ["one, seed", mean([4])]])
    assert FORMATS["md"](table).splitlines()[2:] == [
        r"| a_b\|β | 2.00 ± 1.00 |",
        "| one, seed | 4.00 |",
    ]
    assert FORMATS["csv"](table) == 'Run,F1,F1 sd\na_b|β,2,1\n"one, seed",4,\n'
    assert r"a\_b$|$$\beta$ & 2.00 $\pm$ 1.00 \\" in FORMATS["tex"](table).splitlines()


@pytest.mark.parametrize("name", ["+a", "@a", "=1+1", "-a", " =a"])
def test_a_name_stays_text_in_a_spreadsheet(name):
    table = Table("t", ["Run", name], [[name, mean([-1])]])
    assert FORMATS["csv"](table) == f"Run,'{name}\n'{name},-1\n"


def test_a_failed_run_gets_a_marked_row_and_an_unfinished_one_too(workdir, tmp_path, capsys):
    (tmp_path / "broken").mkdir()
    killed = shutil.copytree(workdir, tmp_path / "killed")
    shutil.rmtree(killed / "xf1")
    record = json.loads((killed / "run.json").read_text())
    (killed / "run.json").write_text(json.dumps(record | {"finished": False}))
    damaged = shutil.copytree(workdir, tmp_path / "damaged")
    (damaged / "xf1" / "weights.npz").write_bytes(b"PK")
    runs = [str(tmp_path / "broken"), str(killed), str(damaged)]
    write_report(read_report(SAMPLE, ["dev"], runs, **OPTIONS), ["ablation"])
    names = [line.split(" | ")[0] for line in capsys.readouterr().out.splitlines()[2:5]]
    failed = [f"| {name} (failed or unfinished)" for name in ("broken", "damaged")]
    assert names == ["| killed (unfinished)", *failed]
    write_report(
        read_report(SAMPLE, ["dev"], [f"A={killed}", f"A={workdir}"], **OPTIONS), ["final"]
    )
    assert "(without 1 of 2 runs, unfinished)" in capsys.readouterr().out


def test_the_sections_about_a_treebank_need_no_run(tmp_path, capsys):
    tree = "(TOP (S (NP-SBJ (NNS Owls)) (VP (VBP do) (RB n't) (VP (VB sing))) (. .)))\n"
    for split in ("train", "dev", "test"):
        (tmp_path / f"{split}.mrg").write_text(tree * 2)
        derivation = convert_tree(parse_penn(tree))
        (tmp_path / f"{split}.auto").write_text(format_auto(Sentence("1", derivation)))
    write_report(read_report(tmp_path, ["dev"], [], **OPTIONS), ["conversion", "tokeniser"])
    printed = capsys.readouterr().out
    assert "| Trees with a derivation, % | 50 |" in printed
    assert "| Tokens | 10 | 100.00 | 100.00 | 100.00 |" in printed


def test_categories_are_scored_against_tagged_files(workdir, command, tmp_path, capsys):
    text = command("parse", f"--model={workdir}", "--format=tagged", stdin="the dog saw cats")[1]
    (tmp_path / "pets.stagged").write_text(f"{text}the|DT|wrong {text.partition(' ')[2]}")
    write_report(read_report(tmp_path, ["dev"], [f"A={workdir}"], **OPTIONS), ["categories"])
    assert capsys.readouterr().out.rstrip().endswith(" | 87.50 |")


def test_a_gain_that_differs_by_seed_is_not_certain():
    def seeds(*correct):
        return [[Counts(10, 10, each)] * 5 for each in correct]

    difference, interval, p = gain(seeds(6, 9), seeds(5, 6))
    low, high = map(float, interval.split(" to "))
    assert str(difference) == "+20.00 ± 14.14"
    assert low < 0 < high
    assert p.value == pytest.approx(0.295, abs=0.02)  # Of t = 2 with one degree of freedom.
    assert str(gain(seeds(6, 9), seeds(5))[0]) == "+25.00"


@pytest.fixture(scope="module")
def reported(workdir, tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    run = shutil.copytree(workdir, root / "run")
    runs = [f"Ours={run}", f"Ours={run}", f"Again={run}"]
    report = read_report(SAMPLE, ["dev"], runs, **OPTIONS, plain=True)
    write_report(report, ["ablation", "supertaggers", "beams", "final", "epochs"], out=root)
    return root


def rows(root, name):
    """Whether the tiny run's last stage beats its start rests on rounding."""
    lines = (root / f"{name}.csv").read_text("utf-8").replace(" (start kept)", "").splitlines()
    return {next(iter(row.values())): row for row in csv.DictReader(lines)}


def test_the_tables_agree_with_evaluate_and_with_training(reported, command):
    options = "--gold", SAMPLE / "dev.auto", "--model", reported / "run", "--plain", "--json"
    lf = pytest.approx(json.loads(command("evaluate", *options)[1])["lf"], abs=1e-3)
    final, again = rows(reported, "final"), rows(reported, "ablation-dev")["Again"]
    assert float(final["Expected F1, beam 4, β 0.09"]["Dev LF"]) == lf
    assert (float(again["LF"]), again["Gain"], again["p"]) == (lf, "0", "1")
    logged = history.scores(reported / "run/checkpoints/xf1")
    by_epoch = [float(row["Ours"]) for row in rows(reported, "epochs-xf1").values()]
    assert by_epoch == pytest.approx(logged[1:], abs=1e-3)
    assert final["Gold"]["Dev LF"] == "100"
    assert final["Greedy, beam 1 (Xu et al. 2016, on CCGbank)"]["Dev LF"] == "84.61"
    wide, narrow = (float(rows(reported, "beams")["4"][f"β = {beta}"]) for beta in (0.09, 1))
    [chosen] = (row for name, row in final.items() if name.startswith("Greedy, best epoch"))
    assert float(chosen["Dev LF"]) >= max(wide, narrow)
    assert 0 < float(final["Start of expected F1, beam 4, β 0.09"]["Dev LF"]) <= 100
    step = rows(reported, "beam-gains")["beam 4, β 0.09"]
    assert float(step["Dev gain"]) == pytest.approx(wide - narrow, abs=1e-3)

    best = max(r["dev"]["accuracy"] for r in history.read(reported / "run/checkpoints/supertagger"))
    accuracy = float(rows(reported, "supertaggers")["Ours"]["Dev accuracy"])
    assert accuracy == pytest.approx(best, abs=1e-3)
    assert rows(reported, "supertagger-gains")["Again"]["Dev gain"] == "0"
    curve = [float(row["Ours accuracy"]) for row in rows(reported, "ambiguity").values()]
    assert [accuracy, *curve] == sorted([accuracy, *curve])
    assert "Supertags a word" in (reported / "ambiguity.svg").read_text()


def test_the_default_search_is_reported_as_evaluate_scores_it(workdir, command, tmp_path):
    run = shutil.copytree(workdir, tmp_path / "run")
    options = "--gold", SAMPLE / "dev.auto", "--model", run, "--json"
    figures = json.loads(command("evaluate", *options)[1])
    report = read_report(SAMPLE, ["dev"], [f"A={run}"], **OPTIONS)
    write_report(report, ["ablation", "search"], out=tmp_path)
    search = rows(tmp_path, "search-dev")["A"]
    found = rows(tmp_path, "ablation-dev-whole")["A"]["LF"], search["One root, %"]
    assert [*map(float, found)] == pytest.approx([figures["lf"], figures["complete"]], abs=1e-3)
    assert float(search["LF of the best"]) > float(search["LF of the first"])
    assert search["Distinct, %"] == "100"


def titles(*runs, **options):
    report = read_report(SAMPLE, ["dev"], list(map(str, runs)), **OPTIONS, **options)
    return [table.header[0] for table in ablation(report)]


def test_the_default_table_decodes_as_the_epochs_were_chosen(reported, tmp_path):
    whole, plain = reported / "run", shutil.copytree(reported / "run", tmp_path / "plain")
    record = json.loads((plain / "run.json").read_text())
    record["starts"][-1]["config"]["xf1"]["whole"] = False
    (plain / "run.json").write_text(json.dumps(record))
    assert titles("ccg") == ["Dev, whole"]
    assert titles(whole) == titles(plain, whole / "checkpoints/xf1/2") == ["Dev, whole"]
    assert titles(plain) == titles(whole, plain=True) == ["Dev"]
    assert titles(plain, whole=True) == ["Dev", "Dev, whole"]


def test_kept_counts_serve_until_the_source_is_edited(workdir, tmp_path, monkeypatch):
    run = shutil.copytree(workdir, tmp_path / "run")
    [table] = ablation(read_report(SAMPLE, ["dev"], [str(run)], **OPTIONS))
    assert table.rows[0][3].value > 0
    monkeypatch.setattr("xccg.experiments.report.scoring.Parser", None)
    assert [table] == list(ablation(read_report(SAMPLE, ["dev"], [str(run)], **OPTIONS)))

    shutil.copytree(ROOT / "xccg", tmp_path / "fork/xccg", ignore=shutil.ignore_patterns("*.npz"))
    edited = tmp_path / "fork/xccg/metrics/dependency_scores.py"
    edited.write_text(edited.read_text().replace("correct=len(wanted & found)", "correct=0"))
    script = [sys.executable, ROOT / "launch/report.py", "--format=csv", "--data", SAMPLE, run]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "fork")}
    printed = subprocess.check_output(script, env=environment, text=True)
    assert next(csv.DictReader(printed.splitlines()))["LF"] == "0"


def test_unparsed_sentences_count_against_recall_unless_they_are_left_out(reported, tmp_path):
    _, *parsed = read_auto(SAMPLE / "dev.auto")
    (tmp_path / "dev.auto").write_text("".join(map(format_auto, parsed)))
    options = OPTIONS | {"peers": [f"Most={tmp_path}/{{}}.auto"], "plain": True}
    run = reported / "run"
    for parsed_only in (False, True):
        report = read_report(SAMPLE, ["dev"], [str(run)], **options, parsed_only=parsed_only)
        write_report(report, ["final"], out=tmp_path)
        peer = rows(tmp_path, "final")["Most"]
        assert (peer["Dev LP"], peer["Dev LR"] == "100") == ("100", parsed_only)
    _, *ours = report.scorer.dependencies(run, own_decoding(run, whole=False), "dev")
    difference = float(rows(tmp_path, "gains")["Most"]["Dev gain"])
    assert difference == pytest.approx(scores(ours)["lf"] - 100, abs=1e-3)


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
