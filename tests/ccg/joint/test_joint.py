"""The joint system, trained once on the sample."""

import dataclasses
import json
import re
import shutil
from pathlib import Path

import jax
import numpy as np
import pytest

from tests.pretrained.conftest import checkpoint, tensors  # noqa: F401
from xccg.ccg.corpus import Example, read_dependencies, read_examples
from xccg.ccg.decoding import search
from xccg.ccg.joint.config import JointConfig
from xccg.ccg.joint.start import extend, first_model
from xccg.ccg.model import load_model
from xccg.errors import InputError
from xccg.experiments.labelling import label_text
from xccg.experiments.silver import HeldOut, Job
from xccg.experiments.training import train
from xccg.formats.auto import parse_auto
from xccg.grammar.derivation import leaves
from xccg.training import history
from xccg.treebank.corpora import SAMPLE

TINY = Path(__file__).with_name("tiny.toml")
DATA = SAMPLE / "train.auto", SAMPLE / "dev.auto"
SENTENCES = [example.words for example in read_examples(DATA[1], "dev")]
NOVEL = (
    r"(<T S[new] 1 2> (<L Z ZZ ZZ zorp Z>) "
    r"(<T S[new]\Z 0 1> (<L S[odd]\Z ZZ ZZ zorp S[odd]\Z>) ) )"
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("joint")
    train(*DATA, root, TINY)
    return root


def parse(model, sentences=SENTENCES, **decoding):
    tagged = model.design.tag(model.params, model.design.encode(sentences))
    settings = dataclasses.replace(model.decoding, **decoding)
    return [best for best, *_ in search(model.design, model.params["parser"], tagged, settings)]


def test_every_part_learns_and_the_saved_model_scores_as_it_did_in_training(run, command, tmp_path):
    first, *_, last = history.read(run / "checkpoints" / "greedy")
    halved = {part for part, loss in first["train"].items() if last["train"][part] < loss / 2}
    assert halved >= {"loss", "supertags", "pos", "actions"}
    [final] = history.read(run / "checkpoints" / "xf1")
    assert final["dev"]["lf"] > 50
    model = load_model(run)  # Training scores whole derivations, whatever the model's default.
    whole = dataclasses.replace(model.decoding, whole=True)
    dataclasses.replace(model, decoding=whole).save(tmp_path / "whole")
    _, report, _ = command("evaluate", f"--gold={DATA[1]}", "--model", tmp_path / "whole")
    assert re.search(rf"LF +{max(history.scores(run / 'checkpoints' / 'xf1')):.2f}", report)


def test_only_the_global_stage_trains_the_critic_and_it_leaves_the_encoder(run):
    greedy, xf1 = (load_model(run / stage).params for stage in ("greedy", "xf1"))
    assert not greedy["parser"]["params"]["critic"].any()
    assert xf1["parser"]["params"]["critic"].any()
    jax.tree.map(np.testing.assert_array_equal, greedy["tagger"], xf1["tagger"])


@pytest.mark.parametrize("stage", ["greedy", "xf1"])
def test_a_checkpoint_is_a_model(run, stage):
    scores = history.scores(run / "checkpoints" / stage)
    best = load_model(run / "checkpoints" / stage / str(scores.index(max(scores)) or "start"))
    jax.tree.map(np.testing.assert_array_equal, best.params, load_model(run / stage).params)


def test_an_upgraded_run_keeps_its_vocabulary_and_names_a_key_that_is_gone(
    run, tmp_path, monkeypatch, caplog
):
    root = shutil.copytree(run, tmp_path / "run")
    for path in root.glob("checkpoints/*/settings.json"):
        record = json.loads(path.read_text())
        record["sources"] = [{"version": "earlier", "modules": {}}]
        record["settings"]["xf1.recall_weight"] = 2.0
        path.write_text(json.dumps(record))
    other = read_examples(DATA[1], "dev")
    monkeypatch.setattr(
        "xccg.ccg.joint.train.first_model", lambda config, _: first_model(config, other)
    )
    train(*DATA, root, TINY)
    assert "the key xf1.recall_weight no longer exists" in caplog.text
    before, after = load_model(run), load_model(root)
    assert before.design.encoder.words.items == after.design.encoder.words.items
    jax.tree.map(np.testing.assert_array_equal, before.params, after.params)


def test_a_user_s_encoder_is_named_in_a_config(tmp_path, monkeypatch):
    (tmp_path / "own_encoder.py").write_text(
        "import flax.linen as nn\n"
        "class Bag(nn.Module):\n"
        "    shape: object\n"
        "    words: int\n"
        "    @nn.compact\n"
        "    def __call__(self, spelling, table, train):\n"
        "        states = nn.Embed(self.words, 11, name='bag')(spelling.word)\n"
        "        return states * (spelling.word > 0)[..., None]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings = "encoder.network=own_encoder:Bag", "epochs=1", "xf1.epochs=0", "greedy.max_words=6"
    train(*DATA, tmp_path / "run", TINY, settings)
    assert list(load_model(tmp_path / "run").params["tagger"]["params"]["encoder"]) == ["bag"]


def test_a_sentence_is_parsed_alike_alone_and_packed_among_others(run):
    model = load_model(run / "xf1")
    for sentence, together in list(zip(SENTENCES, parse(model), strict=True))[:5]:
        [alone] = parse(model, [sentence])
        assert alone.actions == together.actions
        assert alone.score == pytest.approx(together.score, abs=1e-4)


def test_a_root_constraint_is_obeyed_or_reported(run):
    model = load_model(run / "xf1")

    def roots(root, sentences=SENTENCES):
        found = zip(sentences, parse(model, sentences, root=root), strict=True)
        replay = model.design.inventory.replay
        return {str(replay(best.actions, s, s).category) for s, best in found if best.complete}

    assert "S[dcl]" in roots("S")
    assert all(root.startswith("S[") and root.endswith("]") for root in roots("S"))
    phrases = [["the", "dog"], ["a", "cat"], *SENTENCES]
    assert roots("NP", phrases) == {"NP"}
    with pytest.raises(InputError, match="the model has no category Q"):
        roots("S Q")


def test_growing_a_model_keeps_what_it_knew(run):
    model, derivation = load_model(run / "xf1"), parse_auto(NOVEL, "here")
    example = Example("1", derivation, leaves(derivation), None)
    grown = extend(model, JointConfig(), [example])
    assert grown.design.inventory.oracle(derivation)
    assert "ZZ" in grown.design.pos_tags
    assert grown.design.encoder.words.items == (*model.design.encoder.words.items, "zorp")

    for sentence, old, new in zip(SENTENCES, parse(model), parse(grown), strict=True):
        before, after = (
            m.design.inventory.replay(best.actions, sentence, sentence)
            for m, best in ((model, old), (grown, new))
        )
        assert before == after
        assert new.score == pytest.approx(old.score, abs=0.01)


def test_the_bundled_model_tags_and_parses_as_it_did_once_it_has_grown():
    """It hashes pairs of words, and most of its logits are below zero."""
    model, rare = load_model("ccg"), ["The", "zorp", "blicked", "a", "zinc-based", "wug", "."]
    trees = [parse_auto(NOVEL.replace("zorp", word), "here") for word in rare]
    grown = extend(model, JointConfig(), [Example("1", t, leaves(t), None) for t in trees])
    assert "zorp" in grown.design.encoder.words.items
    sentences = [rare, *SENTENCES[:8]]
    old, new = (m.design.tag(m.params, m.design.encode(sentences)) for m in (model, grown))
    np.testing.assert_allclose(old.states, new.states, atol=1e-5)
    np.testing.assert_array_equal(old.pos, new.pos)
    quick = grown.design.tagging(grown.params)(grown.design.encode(sentences))
    np.testing.assert_allclose(old.states, quick.states, atol=1e-3)
    np.testing.assert_array_equal(*(t.tokens(0.001, 4).values.candidates for t in (old, new)))
    before, after = (
        [
            m.design.inventory.auto(b.actions, s, s)
            for s, b in zip(sentences, parse(m, sentences), strict=True)
        ]
        for m in (model, grown)
    )
    assert before == after


def test_init_learns_a_new_category(run, tmp_path, command):
    trees = tmp_path / "new.auto"
    trees.write_text(f"{NOVEL}\n" * 200)
    flags = f"--train={trees}", f"--dev={trees}", f"--workdir={tmp_path}/run", f"--init={run}"
    flags += "--set=greedy.learning_rate=0.03", "--set=greedy.batch_words=16"
    flags += "--set=init_dropout=0.01", "--set=decoding.beam=3", "--set=encoder.layers=7"
    status, _, messages = command("train", *flags)
    assert status == 0
    assert "--set encoder.layers=7: encoder.layers stays" in messages
    adapted = load_model(tmp_path / "run" / "greedy")
    assert adapted.design.shapes.encoder.dropout == 0.01
    assert adapted.decoding == dataclasses.replace(load_model(run).decoding, beam=3)
    skipping = "--set=greedy.epochs=0", "--set=xf1.epochs=1"
    assert "has a greedy stage" in command("train", *flags, *skipping)[2]
    assert "<T S[new] " in command("parse", f"--model={tmp_path}/run", stdin="zorp zorp")[1]


def test_gold_dependencies_alone_train_as_their_derivations_do(run, tmp_path, command):
    def adapt(name, data, *settings):
        flags = f"--train={data}", f"--dev={data}", f"--workdir={tmp_path / name}"
        own = "greedy.epochs=0", *settings
        init = f"--init={run / 'greedy'}", f"--config={TINY}"
        return command("train", *flags, *init, *(f"--set={setting}" for setting in own))

    listed = tmp_path / "train.deps"
    listed.write_text(command("convert", "--to=deps", DATA[0])[1])
    assert adapt("listed", listed, "greedy.variations=0")[0] == 0
    assert adapt("derived", DATA[0], "greedy.variations=0")[0] == 0
    start, a, b = (load_model(p) for p in (run / "greedy", *tmp_path.glob("*/xf1")))
    jax.tree.map(np.testing.assert_array_equal, a.params, b.params)
    assert (a.params["parser"]["params"]["W"] != start.params["parser"]["params"]["W"]).any()

    assert "later stages" in adapt("derived", DATA[0], "greedy.variations=0", "greedy.epochs=1")[2]

    through = "xf1.encoder=true", "xf1.local_weight=0", "xf1.max_words=8", "greedy.variations=0"
    assert adapt("live", listed, *through)[0] == 0
    moved = load_model(tmp_path / "live/checkpoints/xf1/1").params
    inputs = (p["tagger"]["params"]["encoder"]["input"]["kernel"] for p in (moved, start.params))
    assert not np.allclose(*inputs)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("hunt_2 (S\\NP)/NP 2 mice_3\n", ":1: does not list all of the sentence's words"),
        ('<s id="a"> 1\n0 5 S\\NP 1 Owls hunt\n<\\s>\n', ":2: a dependency names word 6"),
        ("<c>\n", ": holds no sentences"),
    ],
)
def test_dependencies_without_their_words_are_refused(tmp_path, text, fault):
    (tmp_path / "gold").write_text(text)
    with pytest.raises(InputError, match=f"gold{fault}"):
        read_dependencies(tmp_path / "gold", "train")


def test_silver_trees_teach_the_model_and_leave_its_vocabulary(run, tmp_path):
    unknown = re.sub(r"(<L \S+ \S+ \S+) \S+", r"\1 zorp", DATA[1].read_text(), count=3)
    (tmp_path / "silver.auto").write_text(unknown + DATA[1].read_text() * 8)
    train(*DATA, tmp_path, TINY, [f"greedy.silver={tmp_path}/silver.auto", "xf1.epochs=0"])
    without, taught = (history.read(r / "checkpoints" / "greedy")[0] for r in (run, tmp_path))
    assert taught["dev"]["cat"] > without["dev"]["cat"]
    words = (load_model(root / "greedy").design.encoder.words.items for root in (run, tmp_path))
    assert next(words) == next(words)


@pytest.fixture(scope="module")
def student(run, tmp_path_factory):
    """Gains a bracketer, and learns from a teacher's labels: locally, then for expected F1."""
    root = tmp_path_factory.mktemp("student")
    label_text(Job(str(run), [DATA[0], SAMPLE / "test.auto"], 999, HeldOut([])), root / "labels")
    settings = f"""init={run} parser.bracket_size=8 greedy.silver={root}/labels greedy.epochs=2
    greedy.silver_unseen=0.5 greedy.max_words=8 xf1.max_words=8 xf1.encoder=true xf1.local_weight=0
    keep_checkpoints=all""".split()
    train(*DATA, root / "run", TINY, settings)
    return root, settings


def test_expected_f1_reaches_the_supertagger_and_the_encoder(student):
    before, after = (
        load_model(student[0] / "run/checkpoints/xf1" / n).params for n in ("start", "1")
    )
    moved = jax.tree.map(lambda a, b: not np.allclose(a, b), before, after)
    tagger = moved["tagger"]["params"]
    assert tagger["supertags"]["kernel"] and tagger["encoder"]["input"]["kernel"]
    assert not tagger["pos"]["kernel"]
    taught = load_model(student[0] / "run/checkpoints/greedy/2").params
    assert taught["parser"]["params"]["bracket_output"].any()
    assert not taught["parser"]["params"]["bracket_emphasis"].any()
    assert moved["parser"]["params"]["bracket_emphasis"]
    [record] = history.read(student[0] / "run/checkpoints/xf1")
    assert -1 < record["train"]["global"] < -0.5


def test_the_control_has_the_same_text_and_updates_under_the_local_loss(student):
    root, settings = student
    train(*DATA, root / "control", TINY, [*settings, "xf1.loss=local", f"start_from={root}/run"])
    [ours], [theirs] = (
        history.read(root / name / "checkpoints/xf1") for name in ("control", "run")
    )
    assert "global" not in ours["train"]
    assert ours["train"]["supertags"] == pytest.approx(theirs["train"]["supertags"], rel=0.5)


def test_a_pretrained_encoder_is_tuned_and_saved_whole(checkpoint, tmp_path_factory):  # noqa: F811
    root = tmp_path_factory.mktemp("pretrained")
    settings = f"pretrained={checkpoint}", "words.vectors=none", "greedy.epochs=2", "xf1.epochs=0"
    train(*DATA, root, TINY, settings)
    for file in checkpoint.iterdir():
        file.unlink()
    first, last = history.read(root / "checkpoints" / "greedy")
    assert last["train"]["loss"] < first["train"]["loss"]

    model = load_model(root / "greedy")
    words = model.design.spell(["abc", "Dog", "a", "", "", "", "", ""])
    words = jax.tree.map(lambda leaf: np.concatenate([leaf[:3], 0 * leaf[3:]]), words)
    ids, _, _, first = model.design.tagger.network.encoder.lay_out(words)
    pieces = model.design.pretrained.pieces
    expected = [pieces.start, *pieces.split("abc"), *pieces.split("dog"), *pieces.split("a")]
    assert ids.tolist() == [*expected, pieces.end, 0]
    assert first[:3].tolist() == [1, 4, 5]
    [best] = parse(model, [["a", "dog"] * 6], beam=1)  # Longer than its table of positions.
    assert len(leaves(model.design.inventory.replay(best.actions, ["x"] * 12, ["x"] * 12))) == 12
