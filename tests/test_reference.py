"""Each public name has its arguments, its result and an example that runs."""

import re

import pytest

from tests.commands import ROOT
from tests.reference import INTEGRATIONS, SECTIONS, described, run_examples

ENTRIES = {name: options for entries in SECTIONS.values() for name, options in entries.items()}
UNLISTED = {"S0_START", "formats", "rater", "place"}
"""`Features` describes the first. The others are internal fields of public classes."""


def missing_parts(found, options):
    parsed = found.docstring.parse("google", warnings=False) if found.docstring else []
    sections = {section.kind.value: section.value for section in parsed}
    wanted = {"parameters": [], "attributes": []}
    if found.is_function or options.get("merge_init_into_class"):
        wanted["parameters"] = [p.name for p in found.parameters if p.name != "self"]
    elif found.is_class and options.get("members", []) is not None:
        fields = (each for each in found.members.values() if each.is_attribute)
        declared = [f.name for f in fields if f.annotation and "property" not in f.labels]
        wanted["attributes"] = sorted(set(declared) - UNLISTED)
    for kind, names in wanted.items():
        listed = {entry.name.lstrip("*") for entry in sections.get(kind, [])}
        yield from (name for name in names if name not in listed)
    if (
        found.is_function
        and str(found.returns) != "None"
        and not {"returns", "yields"} & {*sections}
    ):
        yield "a result"
    is_field = found.is_attribute and found.parent.is_class
    if ("text" if is_field else "examples") not in sections:
        yield "a description" if is_field else "an example"


def test_each_entry_has_its_arguments_its_result_and_an_example():
    missing = [
        f"{found.path} lacks {part}"
        for name, options in ENTRIES.items()
        for found in described(name, options)
        for part in missing_parts(found, options)
    ]
    assert not missing


def test_each_name_that_the_manual_imports_has_an_entry():
    pages = "".join(p.read_text("utf-8") for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    imported = {
        f"{module}.{name}"
        for module, names in re.findall(r"^from (xccg\S*) import (.+)", pages, re.M)
        for name in set(names.split(", ")) - UNLISTED
    }
    assert "xccg.training.loop.fit" in imported
    modules = {name.rpartition(".")[0] for name in ENTRIES}
    assert not imported - ENTRIES.keys() - modules


@pytest.mark.parametrize("section", [name for name in SECTIONS if name != INTEGRATIONS])
def test_the_examples_give_what_they_show(section, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(section)
