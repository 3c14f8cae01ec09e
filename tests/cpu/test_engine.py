"""What a researcher edits is what runs."""

import dataclasses
import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import xccg
from tests.commands import ROOT
from xccg.ccg.model import load_model
from xccg.cpu.engine import beam_loops
from xccg.cpu.verified import edited_files
from xccg.formats.auto import read_auto
from xccg.grammar.derivation import leaves
from xccg.shift_reduce.contextual import ContextualShape
from xccg.treebank.corpora import SAMPLE

SENTENCES = [[x.word for x in leaves(s.derivation)][:16] for s in read_auto(SAMPLE / "train.auto")]
FEW = 12
PROGRAM = f"""
import dataclasses
import json, xccg
sentences = {SENTENCES}
def best(parser, batch):
    return [(p[0].format("auto").splitlines()[1], p[0].score) for p in parser.parse(batch)][:{FEW}]
default = xccg.load()
alone = [best(default, [words])[0] for words in sentences[:{FEW}]]
print(json.dumps([best(xccg.load(engine="jax"), sentences), best(default, sentences), alone]))
"""
EDITS = {
    "activation": ("shift_reduce/contextual.py", 'activation="relu"', 'activation="tanh"'),
    "feature": (
        "shift_reduce/contextual.py",
        "(front) for role in POSITIONS},",
        "(front) for role in POSITIONS} | {S2: 3 * front[..., :size]},",
    ),
    "residual": (
        "tagger/shared.py",
        "states += merge(",
        "states += 0.8 * merge(",
    ),
}


def run_edited(folder, program, file, old, new):
    """Runs a program on a copy of the source, in one of whose files `new` replaces `old`."""
    copy = shutil.copytree(ROOT / "xccg", folder / "xccg")
    source = (copy / file).read_text("utf-8")
    assert source.count(old) == 1
    (copy / file).write_text(source.replace(old, new), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_the_loops_have_been_checked_against_this_source():
    assert not edited_files(), "bring xccg/cpu into line, and then run launch/verify_loops.sh"


@pytest.mark.parametrize("edit", EDITS)
def test_every_engine_gives_the_edited_models_parses(edit, tmp_path):
    assert sum(map(len, SENTENCES)) > 600  # Or they would be parsed one by one.
    done = run_edited(tmp_path, PROGRAM, *EDITS[edit])
    (trees, scores), *others = (zip(*way, strict=True) for way in json.loads(done.stdout))
    for own_trees, own_scores in others:
        assert own_trees == trees
        assert own_scores == pytest.approx(scores, abs=2e-3)
    unedited = [parses[0].score for parses in xccg.load().parse(SENTENCES[:FEW])]
    assert np.abs(np.subtract(unedited, scores)).mean() > 0.02
    [line] = done.stderr.splitlines()
    assert line.startswith("JAX runs") and f"xccg/{EDITS[edit][0]} has been edited" in line


def test_a_comment_or_a_docstring_is_no_edit(tmp_path):
    program = "from xccg.cpu.verified import edited_files; print(edited_files())"
    edit = "TRUSTING = 4.0\n", '# Mine.\n\nTRUSTING = 4.0\n"""Also\nmine."""\n'
    assert run_edited(tmp_path, program, "shift_reduce/contextual.py", *edit).stdout == "[]\n"


def test_an_edit_that_numba_could_not_compile_runs_in_the_chart(tmp_path):
    program = "import xccg; print(xccg.load().parse('Owls hunt mice', root=['PP'])[0][0].complete)"
    edit = "    offers = [", "    print(f'{type(problem).__name__!r}')\n    offers = ["
    done = run_edited(tmp_path, program, "shift_reduce/chart.py", *edit)
    assert done.stdout.startswith("'Problem'") and "runs as plain Python" in done.stderr


def test_the_second_step_obeys_an_edit_to_the_transitions(tmp_path):
    program = f"""import xccg
lists = xccg.load().parse({[*SENTENCES[:FEW], ["Owls", "hunt", "mice"]]})
print(sum(" 0 1> " in parses[0].format("auto") for parses in lists))"""
    edit = "(state.unary_run < MAX_UNARY_RUN)", "(state.unary_run < 0)"
    assert run_edited(tmp_path, program, "shift_reduce/state.py", *edit).stdout == "0\n"
    assert " 0 1> " in xccg.load().parse("Owls hunt mice")[0][0].format("auto")


def test_a_setting_or_a_weight_that_the_loops_do_not_read_rules_them_out(caplog):
    @dataclasses.dataclass(frozen=True)
    class WithActivation(ContextualShape):
        activation: str = "relu"

    def loops(params, **settings):
        shape = WithActivation(**dataclasses.asdict(design.shapes.parser), **settings)
        return beam_loops("auto", design.parser.network.clone(shape=shape), params, design.grammar)

    model = load_model("ccg")
    design, params = model.design, model.params["parser"]
    assert loops(params) and not loops(params, activation="tanh")
    assert not loops({"params": params["params"] | {"gate": np.ones(3)}})
    assert "the setting activation" in caplog.text and "the weight gate" in caplog.text


def test_jax_can_be_asked_for(command, monkeypatch):
    def forbidden(*arguments):
        raise AssertionError("the loops ran")

    _, usual, _ = command("parse", "--format=tagged", stdin="Owls hunt mice.")
    for loops in ("decoder.ScalarDecoder", "tagger.ScalarTagger"):
        monkeypatch.setattr(f"xccg.cpu.{loops}.__call__", forbidden)
    asked = command("parse", "--format=tagged", "--engine=jax", stdin="Owls hunt mice.")
    assert asked == (0, usual, "")
    assert command("tag", "--engine=jax", stdin="Owls hunt mice.")[0] == 0
    assert pickle.loads(pickle.dumps(xccg.load(engine="jax"))).parse("Owls hunt mice.")[0]
    with pytest.raises(AssertionError, match="the loops ran"):
        xccg.load().parse("Owls hunt mice.")
    with pytest.raises(xccg.XccgError, match="engine: must be auto or jax"):
        xccg.load(engine="numba")


@pytest.mark.parametrize(("model", "network"), [("ccg", "parser"), ("cvg", "scorer")])
def test_a_parser_gives_its_weights(model, network):
    parser = xccg.load(model)
    weights = parser.params[network]["params"]
    with np.load(ROOT / "xccg" / "models" / model / "weights.npz") as stored:
        name = next(name for name in weights if f"{network}/params/{name}" in stored)
        np.testing.assert_array_equal(weights[name], stored[f"{network}/params/{name}"])
    weights.clear()
    assert parser.params[network]["params"]
