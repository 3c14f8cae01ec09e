"""Scoring a model or a file of parses, for either system. Only a model needs JAX."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xccg.constituency import evaluation as trees
from xccg.errors import InputError, XccgError
from xccg.formats.penn import PENN_FILES, is_penn
from xccg.formats.textfile import peek
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.tree import ROOT, Tree
from xccg.metrics import bracket_report, evaluation
from xccg.metrics.alignment import read_gold, read_predicted


def _refuse_search(request: Namespace, what: str) -> None:
    if request.beam is not None or request.beta is not None or request.plain or request.root:
        flags = "--beam, --beta, --plain and --root"
        raise XccgError(f"{flags} apply only to a CCG model, and not to {what}")


def _dependencies(request: Namespace, path: str) -> str:
    if request.prm or request.errors:
        cause = "holds no Penn-style trees, which --prm and --errors need"
        raise InputError(path, cause)
    gold = read_gold(path, request.split, request.supertags)
    baseline = read_predicted(request.baseline, gold, request.split) if request.baseline else None
    conventions = CONVENTIONS.get(request.conventions or "")
    if request.predicted is None:
        from xccg.ccg.parser import load
        from xccg.streaming.parser import search_flags

        parser = load(request.model, request.base, engine=request.engine)
        decoding = parser.search_with(search_flags(vars(request)))
        conventions = conventions or parser.conventions
        predicted = evaluation.parse_gold(gold, lambda text: parser.parse_tokens(text, decoding))
    else:
        predicted = read_predicted(request.predicted, gold, request.split)
    report = evaluation.evaluate(
        gold,
        predicted,
        conventions,
        parsed_only=request.parsed_only,
        by=request.by,
        baseline=baseline,
    )
    return json.dumps(report) + "\n" if request.json else evaluation.format_report(report)


def _brackets(request: Namespace, path: str) -> str:
    _refuse_search(request, "Penn-style trees")
    if request.by or request.parsed_only or request.conventions or request.supertags:
        flags = "--by, --parsed-only, --conventions and --supertags"
        raise InputError(path, f"holds Penn-style trees, and {flags} are for dependencies")

    def parse(sentences: Iterable[Sequence[str]]) -> Iterator[Tree]:
        from xccg.constituency.parser import load
        from xccg.workspace.models import BUNDLED_MODELS

        for parses in load(request.model or BUNDLED_MODELS / "cvg").parse(sentences):
            if parses.sentence.fault:
                raise InputError(path, f"tree {parses.id} cannot be parsed: {parses.error}")
            yield parses[0].tree if parses else Tree(ROOT, ())

    report = trees.evaluate(
        *(path, request.predicted or parse, request.prm),
        split=request.split,
        errors=request.errors,
        baseline=request.baseline,
    )
    return json.dumps(report) + "\n" if request.json else bracket_report.format_report(report)


def evaluate(request: Namespace) -> str:
    """What `xccg evaluate` prints. `request` has the flags that `xccg.cli.evaluate` declares."""
    if request.predicted is None:
        from xccg.workspace import runtime

        runtime.prepare()
    else:
        _refuse_search(request, "--predicted")
    if (folder := Path(path := request.gold)).is_dir():
        has_trees = any(folder.rglob(PENN_FILES)) and not any(folder.rglob("*.auto"))
    else:
        has_trees = is_penn((path := peek(path)).first)
    return (_brackets if has_trees else _dependencies)(request, path)
