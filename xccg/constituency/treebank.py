"""Penn-style trees from a file, or from a split of the Penn Treebank's Wall Street Journal."""

import re
from collections.abc import Callable
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.auto import is_auto
from xccg.formats.penn import read_penn
from xccg.formats.textfile import Peeked, peek, place
from xccg.grammar.tree import Tree, preterminals

SECTIONS = {"train": range(2, 22), "dev": range(22, 23), "test": range(23, 24)}
_WSJ_FILE = re.compile(r"wsj_(\d\d)\d\d\.mrg(\.gz|\.xz|\.bz2)?", re.IGNORECASE)


def tree_files(path: str | Path, split: str) -> list[str | Path]:
    """The file itself, or a folder's `wsj_*.mrg` files in the sections of that split."""
    if not Path(path).is_dir():
        return [path]
    sections = SECTIONS[split]
    files: dict[str, str | Path] = {
        file.name.lower()[:8]: file
        for file in sorted(Path(path).rglob("*"), reverse=True)
        if (match := _WSJ_FILE.fullmatch(file.name)) and int(match[1]) in sections
    }
    if not files:
        wanted = f"wsj_{sections[0]:02}00.mrg to wsj_{sections[-1]:02}99.mrg"
        raise InputError(path, f"is a folder without the Penn Treebank's {split} files, {wanted}")
    return [files[name] for name in sorted(files)]


def refuse_derivations(file: Peeked) -> None:
    if is_auto(file.first):
        raise InputError(place(file), "holds CCG derivations, where Penn-style trees are needed")


def read_trees(
    path: str | Path, split: str, on_error: Callable[[InputError], None] | None = None
) -> list[Tree]:
    trees: list[Tree] = []
    for file in map(peek, tree_files(path, split)):
        refuse_derivations(file)
        trees += read_penn(file, on_error)
    if not any(map(preterminals, trees)):
        raise InputError(place(path), "holds no Penn-style tree with words")
    return trees


def words_of(tree: Tree) -> list[str]:
    return [leaf.word or "" for leaf in preterminals(tree)]
