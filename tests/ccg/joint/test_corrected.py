"""Learning from corrections, with the bundled model."""

import json
import logging
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import xccg
from tests.commands import ROOT
from xccg.ccg.joint import corrected, train
from xccg.ccg.joint.corrected import corrected_examples, reparse
from xccg.ccg.model import load_model
from xccg.errors import InputError
from xccg.formats.corrections import Corrections, DependencyMark, SpanMark, read_corrections
from xccg.grammar.category import parse_category
from xccg.grammar.dependencies import extract
from xccg.workspace.settings import Setting

WORDS = ["The", "owl", "saw", "mice", "in", "the", "barn", "."]


@pytest.fixture(scope="module")
def model():
    return load_model("ccg")


def marked(*marks, supertags=None):
    dependencies = [mark for mark in marks if isinstance(mark, DependencyMark)]
    spans = [mark for mark in marks if isinstance(mark, SpanMark)]
    return Corrections("line 1", WORDS, dependencies, spans, supertags or {})


def test_each_kind_of_mark_moves_an_attachment_either_way(model):
    on_noun, on_verb = parse_category(r"(NP\NP)/NP"), parse_category(r"((S\NP)\(S\NP))/NP")
    cases = [
        (3, marked(DependencyMark(4, None, None, 3, True))),
        (2, marked(DependencyMark(4, None, None, 2, True))),
        (3, marked(DependencyMark(4, None, None, 2, False), SpanMark(2, 4, None, False))),
        (2, marked(DependencyMark(4, on_noun, 1, 3, False), SpanMark(2, 4, None, True))),
        (3, marked(SpanMark(3, 7, parse_category("NP"), True))),
        (2, marked(SpanMark(4, 5, on_verb, True, True), supertags={4: on_verb})),
    ]
    for (head, marks), tree in zip(cases, reparse(model, [m for _, m in cases]), strict=True):
        found = extract(tree, model.design.conventions)
        assert marks.agreements(tree, found) == marks.size
        assert {(4, head), (2, 1), (2, 3)} <= {(d.predicate, d.argument) for d in found}


def test_what_is_not_marked_has_no_effect(model, tmp_path):
    record = json.loads(next(xccg.load().parse([WORDS]))[0].format("json"))
    mark = {"predicate": 4, "argument": 3, "correct": True}
    wrong = [each | {"argument": 7} for each in record["dependencies"]]
    learnt = []
    for unmarked in (record["dependencies"], wrong, []):
        (path := tmp_path / "marks").write_text(
            json.dumps(record | {"dependencies": [*unmarked, mark]})
        )
        learnt.append([e.derivation for e in corrected_examples(model, read_corrections(path), 0)])
    assert learnt[0] == learnt[1] == learnt[2]
    assert learnt[0].count(learnt[0][0]) == 48 and len(set(learnt[0])) > 100


def test_a_model_learns_the_words_that_it_looks_up_when_it_parses(model, tmp_path):
    [[parse]] = xccg.load().parse("Shes here\uff01")
    (path := tmp_path / "marks").write_text(
        json.dumps(json.loads(parse.format("json")) | {"correct": True})
    )
    learnt = corrected_examples(model, read_corrections(path), 0)[0].leaves
    assert [leaf.word for leaf in learnt] == ["She", "'s", "here", "!"] != list(parse.tokens)
    assert [leaf.category for leaf in learnt] == list(parse.supertags)


def test_a_category_without_features_stands_for_the_likeliest_with_them(model):
    words, bare = ["Our", "lab", "ships", "samples", "."], parse_category(r"(S\NP)/NP")
    marks = Corrections("", words, [], [SpanMark(2, 3, bare, True, True)], {2: bare})
    assert str(corrected_examples(model, [marks], 0)[0].leaves[2].category) == r"(S[dcl]\NP)/NP"


def test_a_second_round_keeps_a_sentence_whose_marks_only_the_first_model_meets(model, monkeypatch):
    search, stubborn = corrected._best_parses, object()

    def best_parses(own, sentences, nbest, steered):
        return search(model, sentences, *((1, False) if own is stubborn else (nbest, steered)))

    monkeypatch.setattr(corrected, "_best_parses", best_parses)
    sentences = [marked(DependencyMark(4, None, None, head, True)) for head in (2, 3)]
    trees = reparse(model, sentences, stubborn)
    assert all(trees) and trees == reparse(model, sentences)


def test_marks_that_cannot_be_met_are_reported(model, caplog):
    with caplog.at_level(logging.WARNING):
        assert reparse(model, [marked(SpanMark(0, 2, parse_category("S[new]"), True))]) == [None]
    assert "line 1: no parse was found that meets more than 0 of its 1 marks, so" in caplog.text
    with pytest.raises(InputError, match=r"line 1: no parse can have .* cross"):
        reparse(model, [marked(SpanMark(0, 3, None, True), SpanMark(2, 5, None, True))])


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ('{"tokens": []}', [], "to learn from corrections, name a model in --init"),
        ("<c> Yes|UH|S", [], "to learn from dependencies, name a model in --init"),
        ("<c> Yes|UH|S", ["--init=ccg", "--set=greedy.epochs=1"], "greedy.epochs must be 0"),
        ("(<L S UH UH Yes S>)", [], "--dev: is needed"),
    ],
)
def test_a_run_that_cannot_start_says_why(command, tmp_path, text, flags, cause):
    (path := tmp_path / "train").write_text(text)
    status, _, messages = command("train", "--train", path, "--workdir", tmp_path / "run", *flags)
    assert status == 1 and cause in messages


def test_many_corrections_are_parsed_again_by_the_first_round_s_model(tmp_path, monkeypatch):
    [[parse]] = xccg.load().parse([WORDS])
    (path := tmp_path / "marks.jsonl").write_text(
        json.dumps(json.loads(parse.format("json")) | {"correct": True})
    )
    settings = {"init": "ccg", "greedy.epochs": 0, "xf1.epochs": 1, "xf1.encoder": True}
    config = train.configure({key: Setting(value, "test") for key, value in settings.items()})
    tasks, seekers = [], []

    def fit(task, *_, **__):
        tasks.append(task)
        return dict(task.params)

    def seek(start, marks, seed, adapted):
        seekers.append(adapted)
        return corrected_examples(start, marks, seed, adapted)

    monkeypatch.setattr(train, "corrected_examples", seek)
    monkeypatch.setattr(train, "TWO_ROUNDS", 1)
    run = train.Training(config, path, path)
    run.xf1(SimpleNamespace(fit=fit))
    assert [task.name for task in tasks] == ["first-xf1", "xf1"]
    assert tasks[0].params is tasks[1].params is run.model.params
    assert seekers[0] is None and seekers[1].params is not run.model.params
    assert run.mixture.examples[0] is run.examples[0]


def test_the_guide_teaches_the_model_a_verb(tmp_path):
    guide = (ROOT / "docs/adapting.md").read_text("utf-8").partition("### Marks")[0]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in re.findall(r"```(\w+)\n(.*?)```", guide, re.S):
        program = [sys.executable, "-c"] if language == "python" else ["bash", "-ec"]
        env = os.environ | {"PATH": path}
        output = subprocess.check_output([*program, code], cwd=tmp_path, env=env, text=True)
    verb, noun = (line.split()[2].split("|")[2] for line in output.splitlines())
    assert (verb, noun) == (r"(S[dcl]\NP)/NP", "N")
    for name, wanted in [("ccg", [r"S[dcl]\NP", "N"]), (tmp_path / "runs/mine", [verb] * 2)]:
        parses = xccg.load(name).parse(
            "Our lab ships cargo by sea. The port ships freight to Spain."
        )
        assert [str(best.supertags[2]) for best, *_ in parses] == wanted
