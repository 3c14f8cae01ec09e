import json
import pickle
import shutil

import numpy as np
import pytest

import xccg
from tests.commands import ROOT
from xccg.ccg.confidence import FILE, TERMS, Calibration, Judged, read_calibration
from xccg.ccg.evidence import SIGNS
from xccg.grammar.category import parse_category
from xccg.grammar.coindexation import Dependency
from xccg.metrics.calibration import auroc, calibration_error
from xccg.workspace.models import BUNDLED_MODELS

CLEAR, JUMBLED = "The owl saw mice in the barn .", "of saw the barn in . the and which mice"


@pytest.fixture(scope="module")
def parser():
    return xccg.load()


def test_the_measures_agree_with_cases_worked_by_hand():
    confidence, right = np.array([0.95, 0.95, 0.5, 0.15]), np.array([True, False, True, False])
    assert auroc(confidence, right) == (0.5 + 1 + 0 + 1) / 4
    assert calibration_error(confidence, 1.0 * right) == pytest.approx((0.9 + 0.5 + 0.15) / 4)
    assert np.isnan(auroc(confidence, right | True))


def made_up(rng, sentences):
    """The first sign and the slot decide how often a dependency is right."""
    category = parse_category(r"(S\NP)/NP")
    for _ in range(sentences):
        dependencies = [Dependency(i, category, 1 + i % 2, 0) for i in range(10)]
        signs = rng.normal(size=(10, len(SIGNS)))
        truth = 1 / (1 + np.exp(-(1 + 2 * signs[:, 0] - np.arange(10) % 2)))
        right = rng.random(10) < truth
        gold = {d[:4] if ok else ("other", d) for d, ok in zip(dependencies, right, strict=True)}
        cuts = int(rng.integers(2))
        yield Judged(dependencies, signs, cuts, gold | set(range(3 * cuts))), truth


@pytest.mark.parametrize("start", [0.0, 3.0])
def test_fitting_finds_the_true_probabilities_from_any_start(start, tmp_path):
    rng = np.random.default_rng(0)
    before = Calibration(start * (np.arange(len(TERMS)) < 5), {}, [0, 0])
    before.fitted(parse for parse, _ in made_up(rng, 2000)).save(tmp_path)
    fitted = read_calibration(tmp_path)
    errors = [fitted.probabilities(*parse[:2]) - truth for parse, truth in made_up(rng, 100)]
    assert np.abs(errors).mean() < 0.03
    assert fitted.missing == pytest.approx([0, 3], abs=0.05)


def test_what_is_ambiguous_or_garbled_gets_less_confidence(parser):
    [clear], [jumbled] = parser.parse([CLEAR.split(), JUMBLED.split()])
    confidence = {(d.predicate, d.argument): d.confidence for d in clear.dependencies}
    assert 0.2 < (confidence.get((4, 2)) or confidence[4, 3]) < 0.9 < confidence[0, 1] < 1
    assert clear.confidence == pytest.approx(np.mean(list(confidence.values())), abs=0.02)
    assert jumbled.confidence + 0.1 < clear.confidence


def test_a_parse_without_dependencies_has_a_confidence(parser):
    [[parse]] = parser.parse([["Thanks"]])
    assert not parse.dependencies and 0 < parse.confidence <= 1


def test_json_and_conllu_carry_them_and_convert_keeps_them(parser, command):
    [[parse]] = parser.parse([CLEAR.split()])
    record, conllu = json.loads(text := parse.format("json")), parse.format("conllu")
    assert record["confidence"] == round(parse.confidence, 4)
    rounded = [round(d.confidence, 4) for d in parse.dependencies]
    assert [d["confidence"] for d in record["dependencies"]] == rounded
    owl = ",".join(f"{d.confidence:.4f}" for d in parse.dependencies if d.argument == 1)
    assert f"ArgOf=1:1,3:1|Confidence={owl}\n" in conllu
    assert f"# confidence = {parse.confidence:.4f}\n" in conllu
    assert command("convert", "--to=json", stdin=text)[1] == text
    assert command("convert", "--to=conllu", stdin=text)[1] == conllu


def test_the_least_certain_sentences_can_come_first(command):
    text = f"{CLEAR}\n{'x' * 3000}\n{JUMBLED}\n"
    flags = "parse", "--input=tokens", "--format=json", "--least-certain-first"
    status, output, _ = command(*flags, stdin=text)
    assert (status, [json.loads(line)["id"] for line in output.splitlines()]) == (
        3,
        ["3", "1", "2"],
    )
    assert "only a CCG model has" in command("parse", "--model=cvg", flags[-1], stdin=CLEAR)[2]


def test_training_fits_them_and_a_model_without_them_takes_the_default(workdir, tmp_path):
    shutil.copytree(workdir / "xf1", tmp_path / "older", ignore=shutil.ignore_patterns(FILE))
    own, default = (
        xccg.load(m).parse("Owls hunt mice.")[0][0] for m in (workdir, tmp_path / "older")
    )
    assert own.derivation == default.derivation
    assert 0 < default.confidence != own.confidence < 1


def test_each_bundled_ccg_model_has_its_own():
    names = {path.parent.name for path in BUNDLED_MODELS.glob(f"*/{FILE}")}
    assert names == {"ccg", "large", "xlarge"}


def test_a_parse_that_an_earlier_release_pickled_has_confidences():
    parse = pickle.loads((ROOT / "tests/released/format-3.pickle").read_bytes())
    confidence = {(d.predicate, d.argument): d.confidence for d in parse.dependencies}
    assert list(parse.tokens) == CLEAR.split() and parse.format("conllu")
    assert 0.1 < (confidence.get((4, 2)) or confidence[4, 3]) < confidence[0, 1] < 1
