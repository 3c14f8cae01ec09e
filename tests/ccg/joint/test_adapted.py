"""The joint design over a frozen encoder with adapters, and the sentences that it draws."""

import shutil
from collections import Counter

import numpy as np
import pytest

import xccg
from tests.ccg.joint.test_joint import DATA, TINY
from tests.pretrained.conftest import checkpoint, roberta, tensors  # noqa: F401
from xccg import machine
from xccg.ccg.corpus import Example, read_examples
from xccg.ccg.joint import design as joint
from xccg.ccg.joint.config import JointSettings
from xccg.ccg.joint.mixture import mix
from xccg.ccg.model import load_model
from xccg.formats.auto import parse_auto
from xccg.grammar.derivation import leaves
from xccg.training import history

HYPHENATED = (
    r"(<T N 1 2> (<T N/N 1 2> (<L (N/N)/(N/N) RB RB well (N/N)/(N/N)>) "
    r"(<T N/N 1 2> (<L : HYPH HYPH - :>) (<L N/N VBN VBN known N/N>) ) ) (<L N NN NN dog N>) )"
)


def test_adapters_are_trained_and_saved_without_their_base(
    roberta,  # noqa: F811
    tmp_path_factory,
    command,
    monkeypatch,
):
    root = tmp_path_factory.mktemp("adapted")
    settings = f"pretrained={roberta}", "adapters.rank=2", "words.vectors=none", "xf1.epochs=0"
    settings += (
        "greedy.epochs=2",
        "compute.dtype=bfloat16",
        "compute.remat=true",
        "greedy.max_words=32",
    )
    short = root / "short.auto"
    short.write_text(f"{HYPHENATED}\n" * 30)
    data = f"--train={short}", f"--dev={short}"
    flags = f"--workdir={root}/run", f"--config={TINY}", *(f"--set={s}" for s in settings)
    assert command("train", *data, *flags)[0] == 0
    first, last = history.read(root / "run" / "checkpoints" / "greedy")
    assert last["train"]["loss"] < first["train"]["loss"]

    moved = shutil.move(roberta, root / "moved")
    status, _, message = command("parse", f"--model={root}/run", stdin="dog")
    assert (status, message.count("\n")) == (1, 1) and "--base" in message
    model = load_model(root / "run" / "greedy", moved)
    adapters = model.params["tagger"]["params"]["encoder"]["pretrained"]["layer_0"]
    assert set(adapters["qkv"]) == {"A", "B"} and adapters["qkv"]["B"].any()

    for dtype in ("bfloat16", "float32"):
        monkeypatch.setattr(machine, "multiplies_bfloat16", lambda d=dtype: d == "bfloat16")
        parser = xccg.load(root / "run", base=moved)
        assert (parser.dtype, xccg.load().dtype) == (dtype, "float32")

    words = ["well", "-", "known", "dog"]
    [[alone]], (_, [among], *_) = parser.parse([words]), parser.parse([["a"] * 3, words] * 100)
    assert alone.supertags == among.supertags
    assert alone.score == pytest.approx(among.score, abs=1e-3)

    # After four calls, a sentence of any usual length takes a shape that has been seen.
    shapes, read = [], joint.read_words
    with monkeypatch.context() as patch:
        patch.setattr(joint, "read_words", lambda *a: shapes.append(a[2].word.shape) or read(*a))
        for _ in range(3):
            list(parser.supertag([words]))
        seen = set(shapes)
        list(parser.supertag([["a"] * length for length in (1, 20, 40, 100)]))
    assert set(shapes) == seen

    unfolded = model.design.tag(model.params, model.design.encode([words])).states
    for dtype, tolerance in (("float32", 1e-4), ("bfloat16", 0.1)):
        design = model.design.for_parsing(model.params, dtype)
        states = design.tag(model.params, design.encode([words])).states
        assert states == pytest.approx(unfolded, abs=tolerance)

    again = f"--workdir={root}/more", f"--init={root}/run", f"--base={moved}", "--set=epochs=1"
    assert command("train", *data, *again)[0] == 0
    assert load_model(root / "more" / "greedy", moved).design.base == model.design.base

    # Dependencies alone reach the adapters, with no config and no dev.
    (listed := root / "short.deps").write_text(command("convert", "--to=deps", short)[1])
    assert command("train", f"--train={listed}", f"--workdir={root}/deps", *again[1:])[0] == 0
    tuned = load_model(root / "deps/checkpoints/xf1/1", moved).params["tagger"]["params"]["encoder"]
    assert not np.allclose(tuned["pretrained"]["layer_0"]["qkv"]["B"], adapters["qkv"]["B"])


def test_adapters_need_a_pretrained_encoder(tmp_path, command):
    flags = f"--train={DATA[0]}", f"--dev={DATA[1]}", f"--workdir={tmp_path}", f"--config={TINY}"
    assert "needs an encoder" in command("train", *flags, "--set=adapters.rank=2")[2]


def test_each_epoch_has_one_form_of_each_sentence_and_a_share_of_the_extra_ones():
    tree = parse_auto(HYPHENATED, "here")
    settings = JointSettings(joined_hyphens=0.25, extra=str(DATA[0]), extra_share=0.4)
    mixture = mix([Example("own", tree, leaves(tree), None)], settings, seed=0)
    rng, extra = np.random.default_rng(0), len(read_examples(DATA[0], "train"))
    epochs = [[mixture.examples[i] for i in mixture.draw(rng)] for _ in range(400)]
    assert {sum(example.id == "own" for example in epoch) for epoch in epochs} == {1}
    forms = Counter(" ".join(epoch[0].words) for epoch in epochs)
    assert forms == pytest.approx({"well-known dog": 100, "well - known dog": 300}, abs=30)
    assert np.mean([len(epoch) - 1 for epoch in epochs]) == pytest.approx(0.4 * extra, rel=0.03)
    assert len(mixture.basis) == extra + 2
