"""Stored files: a JSON manifest with a format version, and weights as plain arrays."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import traverse_util
from jaxtyping import PyTree

from xccg.errors import InputError
from xccg.formats import drafts
from xccg.formats.vectors import DAMAGE

MANIFEST, WEIGHTS, VECTORS = "model.json", "weights.npz", "vectors.npz"
_OF_CODE = (TypeError, AttributeError)
_FAULTS = (*DAMAGE, *_OF_CODE, LookupError, ArithmeticError)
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
        # A user's own network, or a library, raises these as readily as a wrong value does.
        doubt = ", or a fault in the code that uses it" * isinstance(error, _OF_CODE)
        with contextlib.suppress(OSError), path.open("rb") as file:
            head = file.read(100).lstrip()
            detail = next(
                (what for start, what in _IMPOSTORS.items() if head.startswith(start)), detail
            )
        raise InputError(path, f"damaged file{doubt}: {' '.join(detail.split())[:200]}") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write a file or folder under, and gives it the real name once whole.

    Other files in a folder stay. Its manifest goes in last, so it is never a mix of two models.
    """
    draft = path.with_name(f".draft-{path.name}")
    _discard(draft)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file():
        drafts.create(draft, path)
    try:
        yield draft
    except BaseException:
        _discard(draft)  # The disk may be full.
        raise
    if not path.is_dir():
        drafts.publish(draft, path)
        return
    (path / MANIFEST).unlink(missing_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == MANIFEST):
        if file.is_dir():
            _discard(path / file.name)
        drafts.publish(file, path / file.name)
    draft.rmdir()


def _discard(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()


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


def write_arrays(path: Path, tree: PyTree, compressed: bool = False) -> None:
    """Stores nested dictionaries of arrays."""
    with replacing(path) as draft, draft.open("wb") as file:
        save = np.savez_compressed if compressed else np.savez
        save(file, **traverse_util.flatten_dict(jax.device_get(tree), sep="/"))


def read_arrays(path: Path) -> PyTree:
    """The inverse of `write_arrays`."""
    with reading(path), path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        return traverse_util.unflatten_dict(dict(archive), sep="/")
