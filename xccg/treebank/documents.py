"""Corpora that keep one file of Penn-style trees per document."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.penn import read_penn
from xccg.grammar.tree import Tree, preterminals

_log = logging.getLogger(__name__)

Splits = dict[str, list[tuple[str, Tree]]]
"""Each split's trees with their ids, such as `chZ.12` for the twelfth tree of document `chZ`."""
OnError = Callable[[InputError], None]

SQUARE_BRACKETS = {"-LSB-": "[", "-RSB-": "]"}


def read_documents(
    folder: Path,
    documents: Mapping[str, Sequence[str]],
    suffix: str,
    normalise: Callable[[Tree], Tree],
    on_error: OnError | None = None,
) -> Splits:
    """Finds each split's documents at any depth. Trees without words are dropped.

    A malformed tree is skipped, and handed to `on_error` or else logged.
    """
    paths = {path.stem: path for path in sorted(folder.rglob(f"*{suffix}"), reverse=True)}
    missing = [name for names in documents.values() for name in names if name not in paths]
    if missing:
        cause = f"lacks {len(missing)} of the corpus's files, such as {missing[0]}{suffix}"
        raise InputError(folder, cause)
    report = on_error or (lambda error: _log.warning("%s; skipped", error))
    return {
        split: [
            (f"{name}.{number}", tree)
            for name in names
            for number, tree in enumerate(map(normalise, read_penn(paths[name], report)), 1)
            if preterminals(tree)
        ]
        for split, names in documents.items()
    }
