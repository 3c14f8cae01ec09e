"""Which folder may import which, and the imports that released documents have shown."""

import ast
import importlib
import re

import pytest

from tests.commands import ROOT

PACKAGE = ROOT / "xccg"
PLAIN = [
    "errors",
    "bounds",
    "checksums",
    "caches",
    "machine",
    "version",
    "grammar",
    "logic",
    "formats",
    "treebank",
    "metrics",
    "text",
]
ORDER = [
    *PLAIN,
    *("kernels", "search", "layers", "pretrained"),
    *("tagger", "shift_reduce", "cvg"),
    *("training", "workspace", "encoding", "streaming", "cpu"),
    *("ccg", "constituency"),
    *("experiments", "api", "entailment", "__init__", "lambeq", "spacy", "cli", "__main__"),
]
"""Each part imports only from those before it."""
STRANGERS = [{"tagger", "shift_reduce", "cvg"}, {"ccg", "constituency"}]
JAX = {"jax", "jaxlib", "flax", "optax", "orbax", "chex"}
RELEASED = {
    "xccg": "entail load XccgError",
    "xccg.formats.vectors": "read_vectors write_vectors",
    "xccg.layers.basic": "pad_words",
    "xccg.metrics.alignment": "read_gold read_predicted",
    "xccg.metrics.evaluation": "evaluate",
    "xccg.search.beam": "beam_search",
    "xccg.search.lattice": "accumulate k_best rescore",
    "xccg.search.losses": "expected_f1 f1_score",
    "xccg.search.system": "Choice Policy System",
    "xccg.shift_reduce.network": "ParserNetwork",
    "xccg.shift_reduce.policy": "Recurrent",
    "xccg.shift_reduce.state": "S0_START",
    "xccg.training.loop": "fit Stage",
    "xccg.treebank.conversion": "convert_tree ConversionError",
}
"""`xccg.lambeq.XccgParser` needs lambeq, so `consumers/check_lambeq.py` imports it."""


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(part):
    """The place and the dotted name of each import in a part, those inside functions included."""
    paths = [path for path in sorted(PACKAGE.rglob("*.py")) if part_of(path) == part]
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                place = f"{path.relative_to(ROOT)}:{node.lineno}"
                assert not getattr(node, "level", 0), f"{place}: a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((place, (prefix + alias.name).split(".")) for alias in node.names)


def test_each_part_has_its_place():
    assert {part_of(path) for path in PACKAGE.rglob("*.py")} == set(ORDER)


@pytest.mark.parametrize("part", ORDER)
def test_a_part_imports_only_from_those_before_it(part):
    strangers = next((group for group in STRANGERS if part in group), set())
    allowed = set(ORDER[: ORDER.index(part)]) - strangers | {part}
    targets = {
        (place, rest[0] if rest and rest[0] in ORDER else "__init__")
        for place, (package, *rest) in imports(part)
        if package == "xccg"
    }
    assert not sorted(f"{place} imports {to}" for place, to in targets if to not in allowed)


@pytest.mark.parametrize("part", [*PLAIN, "search"])
def test_the_plain_parts_are_free_of_jax(part):
    places = [place for place, (package, *_) in imports(part) if package in JAX]
    assert bool(places) == (part not in PLAIN), places


def test_each_folder_says_in_one_sentence_what_belongs_in_it():
    folders = {path.parent for path in PACKAGE.glob("*/**/*.py")}
    assert PACKAGE / "formats" / "drawing" in folders
    sources = {f: (f / "__init__.py").read_text("utf-8") for f in folders}
    texts = {f.name: ast.get_docstring(ast.parse(source)) or "" for f, source in sources.items()}
    assert not {f: t for f, t in texts.items() if not re.fullmatch(r"(?:(?!\.\s).)+\.", t, re.S)}


@pytest.mark.parametrize("name", RELEASED)
def test_what_the_released_documents_import_is_still_there(name):
    module = importlib.import_module(name)
    assert not [each for each in RELEASED[name].split() if not hasattr(module, each)]
