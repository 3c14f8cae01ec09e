"""The entries of docs/api.md, read from the source as MkDocs reads them, and their examples."""

import doctest
import functools
import pkgutil
import re

import griffe
import numpy as np
import yaml

from tests.commands import ROOT
from xccg.cli.main import main

_INTRODUCTION, *_SECTIONS = (ROOT / "docs/api.md").read_text("utf-8").split("\n## ")
SECTIONS = {
    text.partition("\n")[0]: {
        name: yaml.safe_load(options) or {}
        for name, options in re.findall(r"^::: (\S+)(?:\n +options: (.*))?", text, re.M)
    }
    for text in _SECTIONS
}
"""Under each heading, the names with their options."""
INTEGRATIONS = "Use xccg in lambeq or spaCy"


@functools.cache
def _package():
    return griffe.load("xccg", search_paths=[ROOT], allow_inspection=False)


def described(name, options):
    """The object of this name, and then those of its members that the page shows."""
    found = _package()[name.removeprefix("xccg.")]
    members = found.all_members if options.get("inherited_members") else found.members
    if (shown := options.get("members", [])) is None:
        shown = [each for each in members if not each.startswith("_")]
    return [found, *(members[each] for each in shown)]


@functools.cache
def _first_lines():
    names = {}
    exec(re.search(r"```python\n(.*?)```", _INTRODUCTION, re.S)[1], names)
    return names


def run_examples(section):
    """Runs a section's examples in order, in the current folder. Failures are printed."""
    assert main(["data", "sample", "--out", "data/sample"]) == 0
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    names = _first_lines()
    for name, options in SECTIONS[section].items():
        names = names | {name.rpartition(".")[2]: pkgutil.resolve_name(name)}
        text = "\n\n".join(e.docstring.value for e in described(name, options) if e.docstring)
        test = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
        with np.printoptions(precision=3):
            runner.run(test, clear_globs=False)
        names = test.globs
    assert runner.tries
    assert not runner.failures
