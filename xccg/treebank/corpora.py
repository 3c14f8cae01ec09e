"""The corpora that `xccg data` knows, and how one gets from its source to a folder of splits."""

import functools
import logging
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from xccg.checksums import sha256
from xccg.errors import InputError
from xccg.treebank import craft, documents, masc, ud2ccg
from xccg.treebank.download import (
    ARCHIVE_SUFFIXES,
    Archive,
    download,
    unpack,
    write_files,
)

_log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parent / "sample"


class Corpus(NamedTuple):
    credit: str
    archives: tuple[Archive, ...]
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


CORPORA = {
    "sample": Corpus("xccg's own sample, model-labelled", (), ".auto", _sample_splits, SAMPLE),
    "ud2ccg": _ud2ccg(None),
    "ud2ccg-en": _ud2ccg(ud2ccg.ENGLISH),
    "ud2ccg-sv": _ud2ccg(ud2ccg.SWEDISH),
    "masc": Corpus(
        masc.CREDIT, masc.ARCHIVES, ".mrg", functools.partial(documents.lay_out, masc.read_splits)
    ),
    "craft": Corpus(
        craft.CREDIT,
        craft.ARCHIVES,
        ".tree",
        functools.partial(documents.lay_out, craft.read_splits),
    ),
}


def prepare(corpus: Corpus, out: Path, source: Path | None = None) -> list[Path]:
    """Writes the corpus's splits in `out`, from a local archive or folder or else a download."""
    if out.exists() and not out.is_dir():
        raise InputError(out, "is not a folder")
    source = source or corpus.bundled
    with tempfile.TemporaryDirectory(prefix="xccg-") as scratch:
        unpacked = Path(scratch, "unpacked")
        unpacked.mkdir()
        archives = _local_archives(corpus, source) if source else _fetch(corpus, Path(scratch))
        for archive in archives:
            unpack(archive, unpacked, corpus.suffix)
        try:
            files = corpus.lay_out(source if source and not archives else unpacked)
        except InputError as error:
            # The user knows the source, and has never seen the scratch folder.
            origin = str(source or corpus.archives[0].url)
            raise InputError(error.place.replace(str(unpacked), origin), error.cause) from error
    write_files(files, out)
    return [out / name for name in files]


def _fetch(corpus: Corpus, folder: Path) -> list[Path]:
    for archive in corpus.archives:
        _log.info("Downloading %s", archive.url)
        download(archive, folder / archive.name)
    return [folder / archive.name for archive in corpus.archives]


def _local_archives(corpus: Corpus, source: Path) -> list[Path]:
    """The archives that `source` stands for: none if it is a folder of unpacked files."""
    if not source.exists():
        raise InputError(source, "no such file or folder")
    pinned = {archive.name: archive.sha256 for archive in corpus.archives}
    if not source.is_dir():
        archives = [source]
    else:
        archives = [path for name in pinned if (path := min(source.rglob(name), default=None))]
        if not archives and not any(source.rglob(f"*{corpus.suffix}")):
            archives = sorted(p for p in source.iterdir() if p.name.endswith(ARCHIVE_SUFFIXES))
    for path in archives:
        if pinned.get(path.name) and sha256(path) != pinned[path.name]:
            _log.warning("%s: the checksum differs from the pinned release's", path)
    return archives
