"""The check of an accelerator, with the CPU standing in for one."""

import pytest

from xccg.errors import XccgError
from xccg.experiments.benchmark.accelerator import conclude
from xccg.experiments.benchmark.run import measure
from xccg.experiments.benchmark.timing import Bench
from xccg.treebank.corpora import SAMPLE


def test_a_cpu_agrees_with_itself(workdir):
    figures = measure(Bench(str(SAMPLE / "dev.auto"), str(workdir), "none", 1), "agreement")
    assert figures["lf"] > 10
    assert (figures["lf_difference"], figures["same_percent"]) == (0, 100)


def test_a_device_that_loses_accuracy_fails_after_its_table(capsys):
    rate = {"sentences_per_second": 1234.0}
    figures = {"device": {}, "default": rate, "training": rate}
    conclude("1 × A", figures | {"agreement": {"lf": 80.0, "lf_difference": -0.04}})
    with pytest.raises(XccgError, match=r"-0\.06"):
        conclude("1 × B", figures | {"agreement": {"lf": 80.0, "lf_difference": -0.06}})
    assert capsys.readouterr().out.count("| In expected-F1 training | 1,234 |") == 2
