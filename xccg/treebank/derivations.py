"""A file of Penn-style trees, read as derivations."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.auto import CCG_LABEL
from xccg.formats.penn import read_penn
from xccg.formats.textfile import STDIN, place
from xccg.grammar.derivation import Sentence
from xccg.grammar.tree import preterminals
from xccg.treebank.conversion import ConversionError, convert_tree

_log = logging.getLogger(__name__)


def read_converted(path: str) -> Iterator[Sentence]:
    """The twelfth tree of `wsj_0001.mrg` is `wsj_0001.12`. Failures are logged by cause."""
    document = "_".join(Path(re.sub(r"\.(gz|xz|bz2)$", "", path)).stem.split())
    prefix = "" if path == STDIN else f"{document}."
    failures: Counter[str] = Counter()
    number = 0
    for number, tree in enumerate(read_penn(path), 1):
        if any(CCG_LABEL.match(leaf.label) for leaf in preterminals(tree)):
            advice = "to read it as CCG, give one tree a line, under ROOT, below a line ID=1"
            raise InputError(place(path), f"tree {number} has CCG categories as tags; {advice}")
        try:
            yield Sentence(f"{prefix}{number}", convert_tree(tree))
        except ConversionError as error:
            _log.warning("%s: tree %d not converted: %s", place(path), number, error)
            failures[str(error)] += 1
    if failures:
        causes = "; ".join(f"{cause} ({count})" for cause, count in failures.most_common())
        summary = f"converted {number - failures.total()} of {number} trees; failures: {causes}"
        if failures.total() == number:
            raise InputError(place(path), summary)
        _log.warning("%s: %s", place(path), summary)
