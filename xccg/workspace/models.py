"""Model directories: finding the one that a name means, and reading and writing what all have."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import PRNGKeyArray, PyTree

from xccg import checksums
from xccg.caches import cache_folder
from xccg.errors import BadType, InputError
from xccg.formats.vectors import read_vectors, write_vectors
from xccg.text.vocabulary import Vocabulary, WordEncoder
from xccg.training import history
from xccg.training.weights import check_weights
from xccg.workspace import bucket, records, storage
from xccg.workspace.plugins import code_checksum
from xccg.workspace.settings import flatten
from xccg.workspace.storage import MANIFEST, VECTORS, WEIGHTS

BUNDLED_MODELS = Path(__file__).parents[1] / "models"
STAGES = ("guided", "xf1", "greedy", "margin")
"""The models that a run may leave, last first. Each is at least as good on dev as its start."""
START = "start"
"""The model that a stage begins with, which lies beside its checkpoints and describes them."""
SOURCE_CHECKSUM = checksums.crc32(*sorted(Path(__file__).parents[1].rglob("*.py")))
"""Of all xccg's source as bytes, since reading past the comments would add a second to each start.

Taken at import, or a process that outlives an edit would vouch for code that it never ran."""
_log = logging.getLogger(__name__)


class Source(NamedTuple):
    """A model directory, and perhaps a checkpoint whose weights replace some of its own."""

    directory: Path
    checkpoint: Path | None = None

    @property
    def manifest(self) -> Path:
        return self.directory / MANIFEST

    @property
    def is_bundled(self) -> bool:
        return self.directory.parent == BUNDLED_MODELS

    @property
    def name(self) -> Path:
        """What finds it from any working directory, and for a bundled one on any machine."""
        own = self.checkpoint or self.directory.absolute()
        return Path(self.directory.name) if self.is_bundled else own

    @property
    def system(self) -> str | None:
        return storage.read_json(self.manifest).get("system")

    def checksum(self) -> str:
        """Tells one model from another, wherever each is kept."""
        saved = sorted(filter(Path.is_file, self.checkpoint.rglob("*"))) if self.checkpoint else []
        return checksums.crc32(self.manifest, self.directory / WEIGHTS, *saved)

    def network_checksums(self) -> list[str]:
        """Those of the code of any networks of a user's own."""
        shapes = flatten(storage.read_json(self.manifest)["shapes"])
        own = {key: name for key, name in shapes.items() if key.endswith(".network") and name}
        return list(map(code_checksum, own.values(), own))

    def dev_figures(self) -> Mapping[str, float]:
        """What its stage logged for the checkpoint."""
        records = history.read(self.checkpoint.parent) if self.checkpoint else []
        epoch = self.checkpoint and int(self.checkpoint.name)
        return next((record["dev"] for record in records if record["epoch"] == epoch), {})

    def encoder(self, manifest: Mapping[str, Any]) -> WordEncoder:
        vectors = read_vectors(self.directory / VECTORS)
        return WordEncoder(Vocabulary(manifest["words"]), Vocabulary(manifest["suffixes"]), vectors)

    def params(
        self, initialise: Callable[[str, PRNGKeyArray], PyTree], networks: Iterable[str], main: str
    ) -> dict[str, PyTree]:
        """The stored weights, which must be just those that the networks declare.

        Args:
            initialise: Makes fresh weights for a network, given its name and a key.
            networks: The names of the model's networks.
            main: The network of a checkpoint that holds only one, unless its stage is named
                after another.
        """
        params = storage.read_arrays(path := self.directory / WEIGHTS)
        if self.checkpoint:
            from xccg.training.checkpoints import read_weights  # Orbax is slow to import.

            weights, stage = read_weights(path := self.checkpoint), _stage_of(self.checkpoint).name
            name = stage if stage in params else main
            params |= {name: weights} if "params" in weights else weights
        # Tracing the networks would slow each start of a bundled model, so a pass is remembered.
        cache = self.is_bundled and cache_folder("checked")
        shapes = jax.tree.map(np.shape, params)
        key = checksums.short(repr((SOURCE_CHECKSUM, checksums.crc32(self.manifest), shapes)))
        if not (cache and (cache / f"weights-{key}").exists()):
            with storage.reading(self.manifest):
                like = jax.eval_shape(
                    lambda: {n: initialise(n, jax.random.key(0)) for n in networks}
                )
            check_weights(params, like, path)
            with storage.reading(path):
                if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(params)):
                    raise ValueError("some of its weights are not finite")
            if cache:
                with suppress(OSError):
                    (cache / f"weights-{key}").touch()
        return jax.device_put(jax.tree.map(lambda x: np.asarray(x, np.float32), params))


@contextmanager
def writing(
    directory: Path, manifest: Mapping[str, Any], encoder: WordEncoder, params: PyTree, dtype: type
) -> Iterator[Path]:
    """Yields a draft for the model's other files. The directory then appears whole."""
    vocabularies = {"words": encoder.words.items, "suffixes": encoder.suffixes.items}
    with storage.replacing(directory) as draft:
        storage.write_json(draft / MANIFEST, {**manifest, **vocabularies})
        storage.write_arrays(draft / WEIGHTS, jax.tree.map(lambda x: np.asarray(x, dtype), params))
        write_vectors(draft / VECTORS, encoder.vectors, compact=True)
        yield draft


def _first_model(folders: Iterable[Path]) -> Path | None:
    return next((folder for folder in folders if (folder / MANIFEST).exists()), None)


def _stage_of(checkpoint: Path) -> Path:
    parent = checkpoint.parent
    return parent.parent if parent.name.startswith(history.PARTIAL) else parent


def _find(folder: Path) -> Source | None:
    stage = _stage_of(checkpoint := folder.resolve())
    if checkpoint.name.isdigit() and stage.parent.name == "checkpoints" and folder.is_dir():
        run = stage.parents[1]
        # Taggers, and the stages of older runs, have no start of their own.
        if described := _first_model([stage / START, *(run / n for n in (stage.name, *STAGES))]):
            return Source(described, checkpoint)
        raise InputError(folder, "is not a model yet: its run has not trained a parser")
    found = _first_model([folder, *(folder / name for name in STAGES)])
    return Source(found) if found else None


def find_model(name: object) -> Source:
    """Takes a model directory, a work directory, a checkpoint, or the name of a bundled model."""
    if isinstance(name, Source):
        return name
    if not isinstance(name, str | os.PathLike | None):
        raise BadType("model", f"must be a name or a path, not {name!r:.60}")
    folder = bucket.readable(os.fspath(name or "ccg"))
    source = _find(folder) if name else None
    if source and source.directory.parent == folder and records.is_unfinished(folder):
        _log.warning(
            "%s: the run is unfinished, so its %s model is used", folder, source.directory.name
        )
    elif not source and len(folder.parts) == 1 and str(name or folder) == folder.name:
        source = _find(BUNDLED_MODELS / folder)
    if source:
        return source
    if not folder.is_dir():
        raise InputError(folder, "no such model directory")
    saved = sorted(folder.glob("checkpoints/*/[0-9]*"), key=lambda path: path.stat().st_mtime)
    hint = f"; the run is unfinished, and its last checkpoint is {saved[-1]}" if saved else ""
    raise InputError(folder, f"holds no {MANIFEST} and no finished training stage{hint}")
