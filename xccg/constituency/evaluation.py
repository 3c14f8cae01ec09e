"""Scoring files of Penn-style trees. This module does not import JAX."""

import contextlib
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from xccg.constituency.treebank import read_trees, refuse_derivations, words_of
from xccg.errors import InputError
from xccg.formats.evalb import COLLINS, read_parameters
from xccg.formats.penn import parse_penn
from xccg.formats.textfile import peek, place, read_lines
from xccg.grammar.tree import Tree
from xccg.metrics.bracket_report import Report, evaluate_trees
from xccg.metrics.punctuation import have_same_words

ParseBest = Callable[[Iterable[Sequence[str]]], Iterable[Tree]]
_NO_PARSE = re.compile(r"[()\s]*")
_log = logging.getLogger(__name__)


def _entries(path: str | Path) -> Iterator[tuple[int, str]]:
    """Each blank line, and each run of lines that closes its brackets, with where it starts."""
    lines: list[str] = []
    start = depth = 0
    for number, line in read_lines(path):
        if not lines and line.startswith(("*x*", "#")):
            continue
        start = start if lines else number
        lines.append(line)
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            yield start, " ".join(lines).strip()
            lines, depth = [], 0
    if lines:
        yield start, " ".join(lines)


def _tree(text: str, where: str) -> Tree | None:
    if _NO_PARSE.fullmatch(text):
        return None
    try:
        return parse_penn(text, where)
    except InputError:
        if text.startswith("("):  # EVALB takes fragments side by side, without a root.
            with contextlib.suppress(InputError):
                return parse_penn(f"({text})", where)
        raise


def read_predicted(path: str | Path, sentences: int) -> list[Tree | None]:
    """A parser's trees. `(())` stands for no tree, as does a blank line if the count needs it."""
    refuse_derivations(file := peek(path))
    entries = list(_entries(file))
    filled = [entry for entry in entries if entry[1]]
    while len(entries) > sentences and not entries[-1][1]:
        entries.pop()
    chosen = entries if len(entries) == sentences else filled
    trees = [_tree(text, place(path, number)) for number, text in chosen]
    if len(trees) != sentences:
        raise InputError(place(path), f"has {len(trees)} trees, and the gold data has {sentences}")
    return trees


def evaluate(
    gold: str | Path,
    predicted: str | Path | ParseBest,
    parameters: str | Path | None = None,
    *,
    split: str = "dev",
    errors: bool = False,
    baseline: str | Path | None = None,
) -> Report:
    """Scores a file of trees, or a parser run on the gold tokens, under an EVALB `.prm` file."""
    settings = COLLINS if parameters is None else read_parameters(parameters)
    truth = read_trees(gold, split)
    if callable(predicted):
        trees: Sequence[Tree | None] = list(predicted(map(words_of, truth)))
    else:
        trees = read_predicted(predicted, len(truth))
    others = None if baseline is None else read_predicted(baseline, len(truth))
    report = evaluate_trees(truth, trees, settings, errors=errors, baseline=others)
    if report["error_sentences"] and not (report["valid_sentences"] or callable(predicted)):
        cause = "none of its trees has the same words as the gold tree"
        if any(map(have_same_words, truth, trees)):
            cause = "the words that it tags as punctuation differ from those"
        raise InputError(predicted, f"{cause} in {place(gold)}")
    if report["error_sentences"]:
        _log.warning(
            "As in EVALB, %d sentences are left out, since they differ from the gold trees in "
            "their words or in which words are tagged as punctuation",
            report["error_sentences"],
        )
    return report
