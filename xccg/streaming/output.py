"""Where parses are written: a stream, or a file that is whole or absent and can be resumed."""

import bz2
import contextlib
import dataclasses
import functools
import gzip
import itertools
import json
import lzma
import marshal
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

from xccg.checksums import sha256
from xccg.errors import InputError, XccgError
from xccg.formats import drafts
from xccg.formats.writers import Format
from xccg.text.inputs import InputSentence
from xccg.workspace import storage
from xccg.workspace.locks import locked
from xccg.workspace.models import SOURCE_CHECKSUM


class Printed(NamedTuple):
    """What is written for one sentence."""

    text: str
    is_refused: bool
    confidence: float


Chunks = Iterable[list[Printed]]
"""Runs of sentences. A format that is assembled takes a single run."""
Parse = Callable[[Iterable[InputSentence]], Chunks]
_CODE = "version of xccg's code"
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

    def advance(self, chunk: list[Printed], form: Format) -> str:
        """Counts a chunk, and returns its text with what must come before it."""
        before, texts = form.separator if self.sentences else form.header, (p.text for p in chunk)
        self.sentences += len(chunk)
        self.unparsed += sum(printed.is_refused for printed in chunk)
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


def side_files(path: Path) -> list[Path]:
    """The partial file, the record of progress and the lock that go with an output."""
    return [Path(f"{path.resolve()}.{suffix}") for suffix in ("partial", "progress", "lock")]


class OutputFile:
    """Grows as `NAME.partial`, with `NAME.progress` saying how much of that is sound.

    A run resumes at the end of a chunk. The later chunks, and so the batches and the last digits of
    the scores, are then those of a run that was never stopped.
    """

    def __init__(self, path: Path, job: Mapping[str, Any], form: Format) -> None:
        """`job` holds all that decides the output, but for the input and xccg's own code."""
        self._path, self._job, self._form = path.resolve(), {**job, _CODE: SOURCE_CHECKSUM}, form
        self._partial, self._record, self._lock = side_files(path)

    def write(self, sentences: Iterator[InputSentence], parse: Parse, resume: bool) -> Progress:
        """Writes what `parse` makes of `sentences`, or with `resume` of those not yet written."""
        # Two runs, such as shards given one name, would mix their text in the partial file.
        with locked(self._lock, self._path, "is being written by another run"):
            try:
                is_begun = self._partial.exists() and not self._partial.is_symlink()
                is_resumed = resume and is_begun and self._record.exists()
                progress = self._resume(sentences) if is_resumed else self._begin()
                return self._write(sentences, parse, progress)
            finally:
                with contextlib.suppress(OSError):
                    if not self._record.exists():
                        self._partial.unlink(missing_ok=True)
                    self._lock.unlink()

    def _begin(self) -> Progress:
        self._record.unlink(missing_ok=True)
        drafts.create(self._partial, self._path)
        return Progress()

    def _resume(self, sentences: Iterator[InputSentence]) -> Progress:
        """Reads past the sentences that are written already, which must be the same ones."""
        record = storage.read_json(self._record)
        with storage.reading(self._record):
            progress = Progress(**{name: int(n) for name, n in record["progress"].items()})
            is_old = _CODE not in record["job"]
            job = self._upgraded(record["job"]) if is_old else record["job"]
            if other := [name for name in job | self._job if job.get(name) != self._job.get(name)]:
                raise self._refusal(f"was begun with another {other[0]}")
        if self._partial.stat().st_size < progress.size:
            raise self._refusal("has been cut short")
        stored, old, progress.checksum = progress.checksum, 0, 0
        for s in itertools.islice(sentences, progress.sentences):
            progress.checksum = _checksum([s], progress.checksum)
            if is_old:
                old = zlib.crc32(json.dumps((s.id, s.words, str(s.given), s.record)).encode(), old)
        if stored != (old if is_old else progress.checksum):
            doubt = ", or by an earlier xccg that dropped the input's blank lines"
            raise self._refusal("was begun with another input" + doubt * is_old)
        if self._path.exists():
            with contextlib.suppress(PermissionError):  # Another user may have begun it.
                self._partial.chmod(drafts.PRIVATE)
        return progress

    def _upgraded(self, job: dict[str, Any]) -> dict[str, Any]:
        """The job of an old record, which says nothing of offsets, spans, faults or the width."""
        prints_more = job["--format"] in ("json", "conllu", "jigg", "text")
        if prints_more or job["--input"] in ("jsonl", "conllu"):
            raise self._refusal("was begun by an earlier xccg, and only that version can finish it")
        return self._job | {"--dtype": "float32"} | job

    def _refusal(self, cause: str) -> InputError:
        return InputError(self._partial, f"{cause}; leave out --resume to start again")

    def _write(self, sentences: Iterator[InputSentence], parse: Parse, done: Progress) -> Progress:
        as_read, sentences = itertools.tee(sentences)  # Parsing may give a sentence a fault.
        with self._partial.open("ab") as file:
            file.truncate(done.size)
            for chunk in parse(sentences):
                done.size += self._append(file, done.advance(chunk, self._form))
                done.checksum = _checksum(itertools.islice(as_read, len(chunk)), done.checksum)
                record = {"job": self._job, "progress": dataclasses.asdict(done)}
                storage.write_json(self._record, record)
            self._append(file, done.ending(self._form))
        drafts.publish(self._partial, self._path)
        self._record.unlink(missing_ok=True)
        return done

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
        self._job = {**job, _CODE: SOURCE_CHECKSUM, "inputs": [sha256(file) for file in inputs]}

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
    """Covers all of a sentence but its place, so the input may move or come through a pipe."""
    for s in sentences:
        fields: Any = s.id, s.words, s.offsets, s.record, s.fault, str(s.given), str(s.spans)
        # Quicker than JSON. Later versions of this format depend on which objects are shared.
        value = zlib.crc32(marshal.dumps(fields, 2), value)
    return value
