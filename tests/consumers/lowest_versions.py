"""A brief use of each dependency, which `.ci/lowest` runs with their lowest versions."""

from tests.commands import training


def test_a_model_trains_and_parses(command, tmp_path):
    brief = "--set=epochs=1", "--set=folds=0", "--set=xf1.epochs=0"
    status, _, messages = command("train", *training(tmp_path), *brief)
    assert status == 0, messages
    parse = "parse", "--model", tmp_path, "--format=conllu"
    assert "\tdogs\t" in command(*parse, stdin="The dogs sleep.")[1]


def test_the_default_model_parses(command):
    status, output, _ = command("parse", "--format=conllu", stdin="Owls hunt mice.")
    assert (status, "\tmice\tmouse\tNOUN\t" in output) == (0, True)
