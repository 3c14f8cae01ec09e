"""What a stage was made from, in a form that two runs can compare wherever their files lie."""

import ast
import dataclasses
import functools
import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from xccg.checksums import sha256, short
from xccg.formats.textfile import read_lines
from xccg.formats.vectors import is_archive
from xccg.workspace.plugins import code_checksum, imported_names

_TREEBANK_SUFFIXES = {".auto", ".parg", ".mrg"}
_PACKAGE = Path(__file__).parents[1]
_BOOKKEEPING = (
    *("xccg.caches", "xccg.cpu.engine", "xccg.errors"),
    *("xccg.training.termination", "xccg.training.weights"),
    *(f"xccg.workspace.{name}" for name in ("bucket", "identity", "locks", "records", "workdir")),
)
"""Training runs these modules, but they have no say in the weights that it ends with."""
_FREE = "epochs", "start_from", "keep_checkpoints", "ignore_edits", "compute"
"""A run may resume under other values of these."""


@functools.cache
def _module(name: str) -> tuple[str, list[str]] | None:
    """The checksum of one of xccg's modules and the names that it imports, if there is one."""
    top, *parts = name.split(".")
    path = _PACKAGE.joinpath(*parts)
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if top != "xccg" or not parts or not path.is_file():
        return None
    tree = ast.parse(path.read_bytes())
    package = ".".join(path.relative_to(_PACKAGE.parent).parent.parts)
    return short(repr(_meaning(tree))), list(imported_names(tree, package))


def _meaning(node: Any) -> Any:
    """A syntax tree without its docstrings, in a form that each version of Python gives alike."""
    if isinstance(node, list):
        return [_meaning(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        return type(node).__name__, [(name, _meaning(value)) for name, value in fields]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def source_modules(*roots: str, without: Collection[str] = ()) -> dict[str, str]:
    """A checksum for each of xccg's own modules that some piece of work can run.

    Comments, docstrings and layout do not count.

    Args:
        roots: The modules that do the work. All that they import from xccg is covered too, even
            inside a function.
        without: Modules that the work never calls. Their imports are not followed.
    """
    checksums, pending = dict[str, str](), list(roots)
    assert all(map(_module, roots)), f"not all of {roots} are modules of xccg"
    while pending:
        name = pending.pop()
        if name not in checksums and name not in without and (found := _module(name)):
            checksums[name], imports = found
            pending += imports
    return dict(sorted(checksums.items()))


def source_checksum(*roots: str, without: Collection[str] = ()) -> str:
    """One checksum for all the `source_modules`, to key a cache with."""
    return short(repr(source_modules(*roots, without=without)))


def training_source(root: str, without: Collection[str] = ()) -> dict[str, str]:
    """The `source_modules` that can change what the module `root` trains."""
    return source_modules(root, without=(*_BOOKKEEPING, *without))


def _files(path: Path) -> list[Path]:
    inside = (p for p in path.rglob("*") if _TREEBANK_SUFFIXES & {s.lower() for s in p.suffixes})
    return sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]


def _combined(digests: Iterable[str]) -> str:
    return short(bytes.fromhex("".join(digests)))


def _of_text(path: Path) -> str:
    """Blank lines at the end do not count."""
    digest, last = hashlib.sha256(), 0
    for number, line in read_lines(path):
        if line:
            digest.update(("\n" * (number - last - 1) + f"{line}\n").encode())
            last = number
    return digest.hexdigest()


class Checksum(str):
    """Of text, however it is saved: a file, or the treebank files in a folder."""

    files: list[Path]

    @classmethod
    def of(cls, path: str | Path) -> "Checksum":
        files = _files(Path(path))
        checksum = cls(_combined(map(_of_text, files)))
        checksum.files = files
        return checksum

    @functools.cached_property
    def of_bytes(self) -> str:
        """What older records hold. For plain UTF-8 with Unix line ends, it is the same."""
        return _combined(map(sha256, self.files))


def matches(stored: Any, value: Any) -> bool:
    return stored == value or (isinstance(value, Checksum) and stored == value.of_bytes)


def comparable(config: Any, train: Path, dev: Path) -> dict[str, Any]:
    """A config's settings and data, with checksums for files and for the user's own code."""
    settings = {key: value for key, value in dataclasses.asdict(config).items() if key not in _FREE}
    if (vectors := Path(config.words.vectors)).is_file():
        settings["words"]["vectors"] = (
            _combined([sha256(vectors)]) if is_archive(vectors) else Checksum.of(vectors)
        )
    for section, values in settings.items():
        for key in ("loss", "network") if isinstance(values, dict) else ():
            if ":" in values.get(key, ""):
                values[f"{key}_code"] = code_checksum(values[key], f"{section}.{key}")
    return settings | {"data": {"train": Checksum.of(train), "dev": Checksum.of(dev)}}
