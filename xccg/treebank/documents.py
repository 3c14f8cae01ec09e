"""Corpora that keep one file of Penn-style trees per document."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from xccg.checksums import sha256
from xccg.errors import InputError
from xccg.formats.auto import format_auto
from xccg.formats.penn import format_penn, read_penn
from xccg.grammar.derivation import Sentence
from xccg.grammar.tree import Tree, preterminals
from xccg.treebank.conversion import ConversionError, convert_tree
from xccg.treebank.conversion.prepositions import tag_complements

_log = logging.getLogger(__name__)

Splits = dict[str, list[tuple[str, Tree]]]
"""Each split's trees with their ids, such as `chZ.12` for the twelfth tree of document `chZ`."""
Normalise = Callable[[Tree], Tree]

SQUARE_BRACKETS = {"-LSB-": "[", "-RSB-": "]"}


class Document(NamedTuple):
    split: str
    file: str
    sha256: str
    """Tells the pinned release's file from others of the same name."""
    folder: str = ""
    """Which of the corpus's folders it is published in, if there are several."""


def listed_documents(corpus: str) -> list[Document]:
    listing = Path(__file__).parent / "splits" / f"{corpus}.tsv"
    return [Document(*line.split("\t")) for line in listing.read_text("utf-8").splitlines()]


def _locate(folder: Path, documents: Sequence[Document]) -> list[Path]:
    copies = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        copies[path.name].append(path)
    if missing := [document.file for document in documents if document.file not in copies]:
        cause = f"lacks {len(missing)} of the corpus's {len(documents)} files, such as {missing[0]}"
        raise InputError(folder, cause)
    paths, changed = [], []
    for document in documents:
        pinned = [path for path in copies[document.file] if sha256(path) == document.sha256]
        paths.append((pinned or copies[document.file])[0])
        if not pinned:
            changed.append(document.file)
    if changed:
        _log.warning(
            "files that differ from the pinned release: %d, such as %s", len(changed), changed[0]
        )
    return paths


def read_documents(
    folder: Path, documents: Sequence[Document], normalise: Normalise
) -> tuple[Splits, list[InputError]]:
    """The trees that have words, from files at any depth, and an error for each malformed one."""
    splits: Splits = {}
    malformed: list[InputError] = []
    for document, path in zip(documents, _locate(folder, documents), strict=True):
        trees = enumerate(map(normalise, read_penn(path, malformed.append)), 1)
        splits.setdefault(document.split, []).extend(
            (f"{path.stem}.{number}", tree) for number, tree in trees if preterminals(tree)
        )
    return splits, malformed


def lay_out(documents: Sequence[Document], normalise: Normalise, folder: Path) -> dict[str, bytes]:
    """Each split's trees and derivations, and `failures.tsv`: the id and cause of each failure.

    The trees are written with the `-CLR` tags that they gain, so that they convert alike later.
    """
    splits, malformed = read_documents(folder, documents, lambda t: tag_complements(normalise(t)))
    failures = [f"{Path(error.place).name}\t{error.cause}\n" for error in malformed]
    if malformed:
        _log.info("Skipped %d malformed trees", len(malformed))
    files = {}
    for split, trees in splits.items():
        entries, causes = [], Counter[str]()
        for name, tree in tqdm(trees, split, unit="tree", leave=False, disable=None):
            try:
                entries.append(format_auto(Sentence(name, convert_tree(tree))))
            except ConversionError as error:
                causes[str(error)] += 1
                failures.append(f"{name}\t{error}\n")
        _log.info("%s: converted %d of %d trees", split, len(entries), len(trees))
        for cause, count in causes.most_common():
            _log.info("%6d  %s", count, cause)
        files[f"{split}.mrg"] = "".join(f"{format_penn(tree)}\n" for _, tree in trees).encode()
        files[f"{split}.auto"] = "".join(entries).encode()
    return files | {"failures.tsv": "".join(failures).encode()}
