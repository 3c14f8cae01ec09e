import re
from collections import Counter

import numpy as np
import pytest

from xccg.ccg.paper.config import Config
from xccg.errors import InputError
from xccg.text.words import WordSettings, choose_vectors
from xccg.workspace.settings import apply, read_settings


def config(path=None, *overrides):
    return apply(Config(), read_settings(path, overrides))


def test_the_paper_s_config_is_found_from_anywhere_and_has_its_recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper = config("configs/ccgbank.toml")
    assert (paper.folds, paper.greedy.bptt, paper.parser.dropout) == (10, 9, 0.3)
    for stage in (paper.supertagger, paper.greedy, paper.xf1):
        assert (stage.optimiser, stage.learning_rate, stage.batch_words) == ("sgd", 0.0025, 1)


def test_a_user_s_config_can_extend_one_of_the_project_s(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "configs/paper.toml"')
    assert config(tmp_path / "mine.toml").folds == 10


def test_overrides_win_over_a_file_which_wins_over_its_base(tmp_path):
    (tmp_path / "base.toml").write_text("seed = 1\nfolds = 5\n[xf1]\nbeam = 2\n")
    (tmp_path / "mine.toml").write_text('extends = "base.toml"\nseed = 2\nfolds = 6\n')
    result = config(tmp_path / "mine.toml", "seed=3", "words.vectors=my vectors.txt", "xf1.scale=2")
    assert (result.seed, result.folds, result.xf1.beam, result.xf1.scale) == (3, 6, 2, 2.0)
    assert result.words.vectors == "my vectors.txt"


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("xf1.baem=2", "unknown config key 'xf1.baem'; did you mean 'xf1.beam'?"),
        ("xf1=2", "unknown config key 'xf1'"),
        ("epochs", "expected key=value"),
        ("epochs=0", "'epochs' must be a whole number from 1 up, not 0"),
        ("greedy.epochs=0", "'greedy.epochs' must be a whole number from 1 up"),
        ("folds=2.5", "'folds' must be a whole number"),
        ("folds=true", "'folds' must be a whole number"),
        ("xf1.beta=nan", "'xf1.beta' must be a number from 0 to 1"),
        ("parser.dropout=1", "'parser.dropout' must be a number from 0 to 0.9"),
        ("parser.activation=gelu", "'parser.activation' must be one of sigmoid, tanh, relu"),
    ],
)
def test_a_bad_setting_is_named(override, cause):
    with pytest.raises(InputError, match=re.escape(f"--set {override}: {cause}")):
        config(None, override)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed = 1\n[xf1\n", r"malformed TOML.*line 2"),
        ("[xf1]\nwidth = 1\n", "unknown config key 'xf1.width'"),
        ('extends = "bad.toml"', "extends itself"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml: {cause}"):
        config(tmp_path / "bad.toml")


def test_a_user_s_vectors_are_scaled_and_cut_to_the_first_and_the_seen(tmp_path):
    (tmp_path / "glove.txt").write_text("the 2 -2\n1999 2 2\n2001 -2 2\nowl -2 -2\nyak 2 -2\n")
    settings = WordSettings(vectors=str(tmp_path / "glove.txt"), max_vectors=3)
    vectors = choose_vectors(settings, Counter(["Yak"]))
    assert vectors.words == ("the", "0000", "yak")
    np.testing.assert_allclose(vectors.matrix, [[1, -1], [1, 1], [1, -1]], atol=0.01)
