"""The recipes that need CCGbank or RoBERTa-large, as far as they can be tried without either."""

import json
import re
import shlex

import pytest

from tests.commands import ROOT
from tests.pretrained.conftest import checkpoint, roberta, tensors  # noqa: F401
from tests.treebank.test_ccgbank import MINIATURE
from xccg.ccg.corpus import read_examples
from xccg.ccg.joint.mixture import mix
from xccg.experiments.report.output import read_report
from xccg.experiments.report.sections import ablation
from xccg.experiments.training import configure
from xccg.workspace.models import BUNDLED_MODELS

JOINT = ROOT / "configs" / "joint"
SMALL = {
    "configs/ccgbank.toml": "epochs=1 folds=0 words.max_vectors=100",
    "configs/joint/ccgbank.toml": "greedy.epochs=1 pretrained={encoder} revision=''",
}


def documented(config, workdir):
    """The arguments of the two commands that docs/ccgbank.md gives for a config."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/ccgbank.md").read_text("utf-8"), re.S)
    [block] = (block for block in blocks if f"--config {config} " in block)
    paths = {"ccgbank_1_1": MINIATURE, config: ROOT / config}
    return [
        [workdir if word.startswith("runs/") else paths.get(word, word) for word in words]
        for _, *words in map(shlex.split, block.splitlines())
    ]


@pytest.mark.parametrize("config", SMALL)
def test_two_commands_lead_from_ccgbank_to_a_score(config, roberta, command, tmp_path):  # noqa: F811
    train, evaluate = documented(config, run := tmp_path / "run")
    small = (each.format(encoder=roberta) for each in SMALL[config].split())
    flags = (f"--set={setting}" for setting in ("grammar.min_category_count=1", *small))
    status, _, messages = command(*train, *flags)
    assert status == 0, messages
    figures = json.loads(command(*evaluate, "--json")[1])
    assert (figures["sentences"], figures["coverage"]) == (2, 100)
    assert figures["conventions"] == "ccgbank"

    options = {"beams": ["1"], "betas": ["1"], "peers": [], "parsed_only": True}
    [table] = ablation(read_report(MINIATURE, ["test"], [str(run)], **options))
    assert table.name.endswith("whole") == ("--plain" not in evaluate)
    row = dict(zip(table.header, table.rows[0], strict=True))
    assert (row["LF"].value, row["CAT"].value) == pytest.approx((figures["lf"], figures["cat"]))


def test_the_joint_recipe_is_xlarge_s_design_on_the_training_sections_alone():
    own, xlarge = (configure(JOINT / f"{name}.toml") for name in ("ccgbank", "xlarge"))
    for key in ("pretrained", "revision", "adapters", "encoder", "parser"):
        assert getattr(own, key) == getattr(xlarge, key)
    treebank = read_examples(MINIATURE, "train")
    assert mix(treebank, own.greedy, own.seed).examples == treebank


def test_xlarge_fits_in_15_megabytes():
    assert sum(path.stat().st_size for path in (BUNDLED_MODELS / "xlarge").iterdir()) < 15e6
