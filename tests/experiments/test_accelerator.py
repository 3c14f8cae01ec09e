"""The check of an accelerator, with the CPU standing in for one."""

from collections import Counter

import numpy as np
import pytest

from xccg.ccg.model import load_model
from xccg.errors import XccgError
from xccg.experiments.benchmark import updates
from xccg.experiments.benchmark.accelerator import conclude
from xccg.experiments.benchmark.run import measure
from xccg.experiments.benchmark.timing import Bench
from xccg.treebank.corpora import SAMPLE


def test_a_cpu_agrees_with_itself(workdir):
    figures = measure(Bench(str(SAMPLE / "dev.auto"), str(workdir), "none", 1), "agreement")
    assert figures["lf"] > 10
    assert (figures["lf_difference"], figures["same_percent"]) == (0, 100)


def test_training_fills_a_larger_batch_with_copies(workdir, monkeypatch):
    def taken(scale):
        monkeypatch.setenv("XCCG_BATCH_SCALE", str(scale))
        updates.training(Bench(str(SAMPLE / "dev.auto"), str(workdir), "none", 1))
        (stage, timed), rng = seen.pop(), np.random.default_rng(0)
        sentences = Counter(i for plan in stage.plan(rng) for i in plan.sentences.tolist())
        assert sentences.total() == timed
        return sentences

    def rate(self, work, sentences):
        seen.append((work(), len(sentences)))
        return {}

    seen = []
    monkeypatch.setattr(updates, "_epoch", lambda stage, _: stage)
    monkeypatch.setattr(Bench, "rate", rate)
    monkeypatch.setattr(Bench, "model", load_model(workdir))
    assert taken(3) == dict.fromkeys(taken(1), 3)


def test_a_device_that_loses_accuracy_fails_after_its_table(capsys):
    rate = {"sentences_per_second": 1234.0}
    figures = {"device": {}, "default": rate, "training": rate}
    conclude("1 × A", figures | {"agreement": {"lf": 80.0, "lf_difference": -0.04}})
    with pytest.raises(XccgError, match=r"-0\.06"):
        conclude("1 × B", figures | {"agreement": {"lf": 80.0, "lf_difference": -0.06}})
    assert capsys.readouterr().out.count("| In expected-F1 training | 1,234 |") == 2
