"""Stored files: a JSON manifest with a format version, and weights as plain arrays."""

import contextlib
import json
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import traverse_util
from jaxtyping import PyTree

from xccg.errors import InputError
from xccg.formats.vectors import DAMAGE

MANIFEST, WEIGHTS, VECTORS = "model.json", "weights.npz", "vectors.npz"
BUNDLED_MODELS = Path(__file__).parents[1] / "models"
STAGES = ("guided", "xf1", "greedy", "margin")
"""The models that either system may leave in a work directory, best first."""
_FAULTS = (*DAMAGE, LookupError, TypeError, AttributeError, ArithmeticError)
_IMPOSTORS = {
    b"<": "it holds a web page, which may be all that a download fetched",
    b"version https://git-lfs": "it holds a Git LFS pointer in place of the file",
}


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Reports whatever goes wrong in making sense of a stored file as damage to that file."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(path, "this file is missing") from None
    except _FAULTS as error:
        detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        with contextlib.suppress(OSError), path.open("rb") as file:
            head = file.read(100).lstrip()
            detail = next(
                (what for start, what in _IMPOSTORS.items() if head.startswith(start)), detail
            )
        raise InputError(path, f"damaged file: {' '.join(detail.split())[:200]}") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write a file or folder under, and gives it the real name once whole.

    Other files in a folder stay. Its manifest goes in last, so it is never a mix of two models.
    """
    draft = path.with_name(f".draft-{path.name}")
    _discard(draft)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
    except BaseException:
        _discard(draft)  # The disk may be full.
        raise
    if not path.is_dir():
        draft.replace(path)
        return
    (path / MANIFEST).unlink(missing_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == MANIFEST):
        file.replace(path / file.name)
    draft.rmdir()


def _discard(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()


def checksum(directory: Path) -> str:
    """Tells one model from another, wherever each is kept."""
    value = 0
    for name in (MANIFEST, WEIGHTS):
        with (directory / name).open("rb") as file:
            while block := file.read(1 << 20):
                value = zlib.crc32(block, value)
    return f"{value:08x}"


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", "utf-8")


def read_json(path: Path, version: int | None = None) -> dict[str, Any]:
    """Reads an object, and checks that its `format` is no later than `version`."""
    with reading(path):
        content = dict(json.loads(path.read_bytes()))
        if version is not None and content["format"] > version:
            cause = f"format {content['format']} needs a newer xccg; this one reads up to {version}"
            raise InputError(path, cause)
        return content


def write_arrays(path: Path, tree: PyTree) -> None:
    """Stores nested dictionaries of arrays."""
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **traverse_util.flatten_dict(jax.device_get(tree), sep="/"))


def read_arrays(path: Path, like: PyTree | None = None) -> PyTree:
    """The inverse of `write_arrays`. The arrays must be finite, and shaped as `like`'s are."""
    with reading(path), path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        arrays = dict(archive)
        for name, wanted in traverse_util.flatten_dict(like or {}, sep="/").items():
            if arrays[name].shape != wanted.shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"{name} is not a finite array of shape {wanted.shape}")
        return traverse_util.unflatten_dict(arrays, sep="/")


def find_model(name: str | Path | None) -> Path:
    """A model directory, given itself, its work directory, or the name of a bundled model."""
    folder = Path(name or "ccg")
    bundled = BUNDLED_MODELS / folder.name
    if name is None or (str(name) == folder.name and not folder.exists() and bundled.is_dir()):
        folder = bundled
    if not folder.is_dir():
        raise InputError(folder, "no such model directory")
    for candidate in (folder, *(folder / stage for stage in STAGES)):
        if (candidate / MANIFEST).exists():
            return candidate
    raise InputError(folder, f"holds no {MANIFEST} and no finished training stage")
