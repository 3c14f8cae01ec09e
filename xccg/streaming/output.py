"""Where parses are written: a stream, or a file that is whole or absent and can be resumed."""

import bz2
import contextlib
import dataclasses
import functools
import gzip
import itertools
import json
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from xccg.checksums import sha256
from xccg.errors import InputError, XccgError
from xccg.formats.writers import Format
from xccg.text.inputs import InputSentence
from xccg.workspace import storage
from xccg.workspace.locks import locked

Chunks = Iterable[list[tuple[InputSentence, str]]]
"""Runs of sentences, each with its text. A format that is assembled takes a single run."""
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": functools.partial(gzip.compress, compresslevel=3, mtime=0),
    ".xz": functools.partial(lzma.compress, preset=1),
    ".bz2": bz2.compress,
}


@dataclasses.dataclass
class Progress:
    sentences: int = 0
    unparsed: int = 0
    size: int = 0
    """The bytes of a partial file that hold those sentences."""
    checksum: int = 0
    """Of those sentences as they were read."""

    def advance(self, chunk: list[tuple[InputSentence, str]], form: Format) -> str:
        """Counts a chunk, and returns its text with what must come before it."""
        before, texts = form.separator if self.sentences else form.header, (t for _, t in chunk)
        self.sentences += len(chunk)
        self.unparsed += sum(bool(sentence.fault) for sentence, _ in chunk)
        return form.assemble(texts) if form.assemble else before + form.separator.join(texts)

    def ending(self, form: Format) -> str:
        return form.footer if self.sentences else "".join(form.document([]))


def write_stream(stream: IO[str], form: Format, chunks: Chunks) -> Progress:
    """Flushes each chunk. After a fault in the input, what was written still gets its footer."""
    progress = Progress()
    try:
        for chunk in chunks:
            stream.write(progress.advance(chunk, form))
            stream.flush()
    except XccgError:
        stream.write(form.footer if progress.sentences else "")
        raise
    stream.write(progress.ending(form))
    return progress


class OutputFile:
    """Grows as `NAME.partial`, with `NAME.progress` saying how much of that is sound.

    A run resumes at the end of a chunk. The later chunks, and so the batches and the last digits of
    the scores, are then those of a run that was never stopped.
    """

    def __init__(self, path: Path, job: Mapping[str, Any], resume: bool) -> None:
        """`job` holds all that decides the output, but for the input itself."""
        self._path, self._job = path.resolve(), dict(job)
        self._partial = Path(f"{self._path}.partial")
        self._record = Path(f"{self._path}.progress")
        is_begun = self._record.exists() and self._partial.exists()
        self._progress = self._restore() if resume and is_begun else Progress()

    def _restore(self) -> Progress:
        record = storage.read_json(self._record)
        with storage.reading(self._record):
            progress = Progress(**{name: int(n) for name, n in record["progress"].items()})
            if other := [name for name in self._job if record["job"][name] != self._job[name]]:
                raise self._refusal(f"was begun with another {other[0]}")
        return progress

    def _refusal(self, cause: str) -> InputError:
        return InputError(self._partial, f"{cause}; leave out --resume to start again")

    def remaining(self, sentences: Iterator[InputSentence]) -> Iterator[InputSentence]:
        """Reads past the sentences that are written already, which must be the same ones."""
        done = itertools.islice(sentences, self._progress.sentences)
        if _checksum(done, 0) != self._progress.checksum:
            raise self._refusal("was begun with another input")
        return sentences

    def write(self, form: Format, chunks: Chunks) -> Progress:
        # Two runs, such as shards given one name, would mix their text in the partial file.
        with locked(
            lock := Path(f"{self._path}.lock"), self._path, "is being written by another run"
        ):
            try:
                return self._write(form, chunks)
            finally:
                with contextlib.suppress(OSError):
                    lock.unlink()

    def _write(self, form: Format, chunks: Chunks) -> Progress:
        progress = self._progress
        if not progress.sentences:
            self._record.unlink(missing_ok=True)
        try:
            with self._partial.open("ab") as file:
                if file.tell() < progress.size:
                    raise self._refusal("has been cut short")
                file.truncate(progress.size)
                for chunk in chunks:
                    progress.size += self._append(file, progress.advance(chunk, form))
                    progress.checksum = _checksum((s for s, _ in chunk), progress.checksum)
                    record = {"job": self._job, "progress": dataclasses.asdict(progress)}
                    storage.write_json(self._record, record)
                self._append(file, progress.ending(form))
            self._partial.replace(self._path)
            self._record.unlink(missing_ok=True)
        finally:
            if not self._record.exists():
                with contextlib.suppress(OSError):
                    self._partial.unlink()
        return progress

    def _append(self, file: IO[bytes], text: str) -> int:
        content = _COMPRESSORS.get(self._path.suffix, bytes)(text.encode())
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        return len(content)


class Receipt:
    """`.NAME.done` says what a finished file was made from, so that it is not made again.

    It is hidden, so that a pattern for all the shards of a corpus does not take it in.
    """

    def __init__(self, path: Path, job: Mapping[str, Any], inputs: Iterable[Path]) -> None:
        self._path = path.resolve()
        self._record = self._path.with_name(f".{self._path.name}.done")
        self._job = {**job, "inputs": [sha256(file) for file in inputs]}

    def read(self) -> Progress | None:
        """The counts of the run that finished, if its job, its input and its file are unchanged."""
        with contextlib.suppress(InputError), storage.reading(self._record):
            record = storage.read_json(self._record)
            if record["job"] == self._job and record["output"] == sha256(self._path):
                return Progress(int(record["sentences"]), int(record["unparsed"]))
        return None

    def write(self, progress: Progress) -> None:
        counts = {"sentences": progress.sentences, "unparsed": progress.unparsed}
        record = {"job": self._job, "output": sha256(self._path), **counts}
        storage.write_json(self._record, record)


def _checksum(sentences: Iterable[InputSentence], value: int) -> int:
    for s in sentences:
        value = zlib.crc32(json.dumps((s.id, s.words, str(s.given), s.record)).encode(), value)
    return value
