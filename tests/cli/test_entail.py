import gzip
import json
import re
import subprocess
import sys

import pytest

import xccg
from tests.commands import ROOT
from xccg.errors import BadType, BadValue

OWLS = {"premises": ["Every owl hunts.", "Olga is an owl."], "hypothesis": "Olga hunts."}


def lines(*records):
    return "".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records)


def test_the_guide_s_examples(command, tmp_path):
    guide = (ROOT / "docs" / "logic.md").read_text("utf-8")
    runs = re.findall(r"\$ echo [\"'](.*)[\"'] \| xccg (.*)\n(.*\n)", guide)
    assert [command(*flags.split(), stdin=text)[1] for text, flags, _ in runs] == [
        output for *_, output in runs
    ]
    (path := tmp_path / "own.toml").write_text(re.search(r"```toml\n(.*?)```", guide, re.S)[1])
    assert len(runs) == 2
    assert xccg.entail("Olga is a vixen.", "Olga is a fox.", lexicon=path).answer == "yes"


def test_scenes_are_read_only_when_asked_for(command):
    problem = {"premises": ["A goat is not grazing."], "hypothesis": "A goat is grazing."}
    runs = [command("entail", *flags, stdin=lines(problem))[1] for flags in ([], ["--scenes"])]
    assert [json.loads(output)["answer"] for output in runs] == ["unknown", "no"]
    assert xccg.entail(**problem).answer == "unknown"


def test_a_text_without_words_is_not_proved():
    assert "has no words" in xccg.entail("Olga hunts.", "?").error


def test_a_bad_line_affects_only_itself(command):
    bad = ["{", "[1]", {"premises": [1], "hypothesis": "A."}, {"premises": []}]
    unparsed = [OWLS | {"hypothesis": " "}, OWLS | {"hypothesis": "owl " * 1100}]
    text = lines(OWLS | {"id": "first"}, *bad, "", *unparsed, OWLS)
    status, output, messages = command("entail", stdin=text)
    found = [json.loads(line) for line in output.splitlines()]
    assert [(r["id"], r["answer"]) for r in found] == [
        ("first", "yes"),
        *((number, "error") for number in (2, 3, 4, 5, 7, 8)),
        (9, "yes"),
    ]
    assert found[0] == {"id": "first", "answer": "yes", "premises": [0, 1], "axioms": []}
    assert "<stdin>:4: premises must be a list of strings, not [1]" in messages
    assert (status, messages.splitlines()[-1]) == (3, "xccg: error: 6 of 8 problems have an error")


def test_gold_answers_are_scored(command):
    denied = OWLS | {"hypothesis": "Olga does not hunt.", "answer": "neutral"}
    text = lines(OWLS | {"answer": "yes"}, denied, OWLS)
    assert "accuracy 50.0 (1/2), precision 50.0 (1/2)" in command("entail", stdin=text)[2]
    assert "accuracy 100.0 (2/2), precision 100.0" in command("entail", "--two-way", stdin=text)[2]


def test_a_text_may_have_several_sentences():
    assert xccg.entail("Every owl hunts. Olga is an owl.", "Olga hunts.").premises == [0]


def test_bad_arguments_are_named():
    with pytest.raises(BadType, match="hypothesis: must be a string"):
        xccg.entail([], ["Olga hunts."])
    with pytest.raises(BadValue, match="timeout: must be a positive number"):
        xccg.entail([], "Olga hunts.", timeout=0)


def test_convert_takes_a_lexicon(command, tmp_path):
    (path := tmp_path / "own.toml").write_text(
        "word = [{words='nap', category='S\\NP', term='\\S k. Bind(S, \\x. asleep(x))'}]"
    )
    auto = r"(<T S[dcl] 1 2> (<L NP PRP PRP We NP>) (<L S[dcl]\NP VBP VBP nap S[dcl]\NP>) )"
    assert command("convert", "--to=logic", "--lexicon", path, stdin=auto)[1] == "asleep(we)\n"
    assert (
        "<td>asleep(we)</td>" in command("convert", "--to=html", "--lexicon", path, stdin=auto)[1]
    )


def test_a_parse_that_needs_no_logic_does_not_import_it():
    code = "import sys, xccg.cli.parse; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "xccg.formats.formulas" in modules
    assert not {"xccg.logic.lexicon", "z3", "nltk"} & set(modules.split())


@pytest.mark.parametrize(
    ("name", "step", "flags", "accuracy", "precision"),
    [
        ("fracas", 1, [], 82, 90),
        ("med-dev", 13, ["--two-way"], 76, 88),
        ("sick-train", 23, [], 72, 93),
    ],
)
def test_scores_on_reference_problems(command, shared, name, step, flags, accuracy, precision):
    with gzip.open(shared / "entailment" / f"{name}.jsonl.gz", "rt") as file:
        problems = list(map(json.loads, file))[::step]
    problems = [p for p in problems if p.get("kind") not in ("anaphora", "ellipsis", "time")]
    messages = command("entail", *flags, stdin=lines(*problems))[2]
    found = re.search(r"accuracy ([\d.]+) .*, precision ([\d.]+) ", messages)
    assert float(found[1]) >= accuracy
    assert float(found[2]) >= precision
