"""Each epoch's figures, as JSON Lines and, where it is installed, for TensorBoard."""

import contextlib
import importlib.util
import io
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from xccg.errors import InputError
from xccg.formats import drafts
from xccg.training.sharding import is_leader

METRICS, EVENTS = "metrics.jsonl", "events.out.tfevents.xccg"
PARTIAL = "part-of-epoch-"
_START = "start.json"
Record = dict[str, Any]


def _line(record: Record) -> bytes:
    return f"{json.dumps(record)}\n".encode()


def _event(record: Record) -> bytes:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    event = Event(wall_time=time.time(), step=record["epoch"])
    event.summary.value.add(tag="seconds", simple_value=record["seconds"])
    for split in ("train", "dev"):
        for name, value in record[split].items():
            event.summary.value.add(tag=f"{split}/{name}", simple_value=value)
    RecordWriter(stream := io.BytesIO()).write(event.SerializeToString())
    return stream.getvalue()


def _logs(directory: Path) -> dict[Path, Callable[[Record], bytes]]:
    """The files that this process keeps, and how each holds a record."""
    if not is_leader():
        return {}
    if importlib.util.find_spec("tensorboard") is None:
        return {directory / METRICS: _line}
    return {directory / METRICS: _line, directory / EVENTS: _event}


def _write(path: Path, mode: str, content: bytes) -> None:
    try:
        with path.open(mode) as file:
            file.write(content)
    except OSError as error:  # That of a full disk names no file.
        raise InputError(path, f"cannot be written: {error.strerror}") from error


def append(directory: Path, record: Record) -> None:
    for path, encode in _logs(directory).items():
        _write(path, "ab", encode(record))


def read(directory: Path) -> list[Record]:
    """The record of each epoch. An epoch that a kill made a run repeat is given once."""
    metrics, records = directory / METRICS, {}
    for line in metrics.read_bytes().splitlines() if metrics.exists() else ():
        with contextlib.suppress(ValueError, LookupError, TypeError):  # A kill can tear a line.
            record = json.loads(line)
            records[int(record["epoch"])] = record
    return list(records.values())


def write_start(directory: Path, scores: dict[str, float] | None) -> None:
    """Records the dev scores of the weights that a stage starts from, if they were scored."""
    if is_leader():
        _write(directory / _START, "wb", _line({"dev": scores or {}}))


def start_score(directory: Path) -> float:
    """A shade below what was logged, so that an epoch that ties with the start wins."""
    with contextlib.suppress(FileNotFoundError, ValueError, LookupError, StopIteration):
        return next(iter(json.loads((directory / _START).read_bytes())["dev"].values())) - 1e-6
    return -math.inf


def scores(directory: Path) -> list[float]:
    """The figure that chooses among epochs, for the start and then for each epoch."""
    return [start_score(directory), *(next(iter(r["dev"].values())) for r in read(directory))]


def last_epoch(directory: Path, epochs: int, patience: int) -> int | None:
    """Where a run with these limits and the logged scores stops, if the log goes that far."""
    logged = scores(directory)
    for done in range(1, len(logged)):
        if done == epochs or 0 < patience <= done - logged.index(max(logged[: done + 1])):
            return done
    return None


def rewind(directory: Path, epoch: int) -> None:
    """Drops what was logged after this epoch's checkpoint, since it will be logged again."""
    metrics = directory / METRICS
    logged = metrics.read_bytes() if metrics.exists() else b""
    records = [record for record in read(directory) if record["epoch"] <= epoch]
    is_clean = logged == b"".join(map(_line, records))
    # The lines go last, so that a kill here leaves them to show that the work is not done.
    for path, encode in reversed(_logs(directory).items()):
        if not is_clean or (records and not path.exists()):
            with drafts.replacing(path) as draft:
                _write(draft, "wb", b"".join(map(encode, records)))
