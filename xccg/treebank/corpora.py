"""The corpora that `xccg data` knows, and how one gets from its source to a folder of splits."""

import contextlib
import functools
import logging
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from xccg.checksums import sha256
from xccg.errors import InputError
from xccg.treebank import craft, documents, masc, ud2ccg
from xccg.treebank.archives import ARCHIVE_SUFFIXES, unpack, write_files
from xccg.treebank.download import Remote, download

_log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parent / "sample"
DOWNLOADS = ".downloads"
"""The folder, inside the output, that keeps what has come until the corpus is laid out."""


class Corpus(NamedTuple):
    credit: str
    remotes: tuple[Remote, ...]
    """What to download: its source files, or archives of them."""
    suffix: str
    """How the names of its source files end. Only these are unpacked."""
    lay_out: Callable[[Path], Mapping[str, bytes]]
    """From a folder with the source files at any depth, the contents of `train.auto` and so on."""
    bundled: Path | None = None
    """The source folder of a corpus that ships with the package."""


def _sample_splits(folder: Path) -> dict[str, bytes]:
    names = ("train.auto", "dev.auto", "test.auto")
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise InputError(folder, f"lacks {missing[0]}")
    return {name: (folder / name).read_bytes() for name in names}


def _ud2ccg(treebank: str | None) -> Corpus:
    archive = ud2ccg.ARCHIVES[treebank or ud2ccg.ENGLISH]
    lay_out = functools.partial(ud2ccg.lay_out, treebank=treebank)
    return Corpus(ud2ccg.CREDIT, (archive,), ".auto", lay_out)


_MASC = functools.partial(documents.lay_out, masc.DOCUMENTS, masc.normalise)
_CRAFT = functools.partial(documents.lay_out, craft.DOCUMENTS, craft.normalise)
CORPORA = {
    "sample": Corpus("xccg's own sample, model-labelled", (), ".auto", _sample_splits, SAMPLE),
    "ud2ccg": _ud2ccg(None),
    "ud2ccg-en": _ud2ccg(ud2ccg.ENGLISH),
    "ud2ccg-sv": _ud2ccg(ud2ccg.SWEDISH),
    "masc": Corpus(masc.CREDIT, masc.FILES, ".mrg", _MASC),
    "craft": Corpus(craft.CREDIT, craft.FILES, ".tree", _CRAFT),
}


def prepare(corpus: Corpus, out: Path, source: Path | None = None) -> list[Path]:
    """Writes the corpus's splits in `out`, from a local archive or folder or else a download."""
    if out.exists() and not out.is_dir():
        raise InputError(out, "is not a folder")
    if source := source or corpus.bundled:
        files = _lay_out(corpus, source, _local_archives(corpus, source))
        write_files(files, out)
    else:
        files = _lay_out(corpus, out / DOWNLOADS, _fetch(corpus, out / DOWNLOADS))
        write_files(files, out)
        shutil.rmtree(out / DOWNLOADS)
    return [out / name for name in files]


def _lay_out(corpus: Corpus, source: Path, archives: list[Path]) -> Mapping[str, bytes]:
    if not archives:
        return corpus.lay_out(source)
    with tempfile.TemporaryDirectory(prefix="xccg-") as unpacked:
        for archive in archives:
            unpack(archive, Path(unpacked), corpus.suffix)
        try:
            return corpus.lay_out(Path(unpacked))
        except InputError as error:
            # The user knows the source, and has never seen the scratch folder.
            raise InputError(error.place.replace(unpacked, str(source)), error.cause) from error


def _fetch(corpus: Corpus, folder: Path) -> list[Path]:
    """Downloads into `folder`, and lists the archives there."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    _log.info("Downloading from %s", corpus.remotes[0].url.rpartition("/")[0])
    try:
        paths = download(corpus.remotes, folder)
    except InputError:
        with contextlib.suppress(OSError):  # Folders stay only if there is something to resume.
            for path in made:
                path.rmdir()
        raise
    return [path for path in paths if path.name.endswith(ARCHIVE_SUFFIXES)]


def _local_archives(corpus: Corpus, source: Path) -> list[Path]:
    """The archives that `source` stands for: none if it is a folder of unpacked files."""
    if not source.exists():
        raise InputError(source, "no such file or folder")
    pinned = {r.name: r.sha256 for r in corpus.remotes if r.name.endswith(ARCHIVE_SUFFIXES)}
    if not source.is_dir():
        archives = [source]
    else:
        archives = [path for name in pinned if (path := min(source.rglob(name), default=None))]
        if not archives and not any(source.rglob(f"*{corpus.suffix}")):
            found = [p for p in source.rglob("*") if p.name.endswith(ARCHIVE_SUFFIXES)]
            archives = sorted([path for path in found if path.parent == source] or found)
    for path in archives:
        if pinned.get(path.name) and sha256(path) != pinned[path.name]:
            _log.warning("%s: the checksum differs from the pinned release's", path)
    return archives
