"""Labelling any amount of text with a teacher: resumably, and a shard of each file in turn."""

import itertools
import logging
import math
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from xccg.ccg import labels
from xccg.ccg.decoding import search
from xccg.ccg.model import Model, load_model
from xccg.checksums import sha256
from xccg.errors import InputError
from xccg.experiments.silver import Job, Words, sentences_of
from xccg.layers.products import Dtype
from xccg.text.forms import respell_negations
from xccg.workspace import storage
from xccg.workspace.locks import locked

SHARD_WORDS = 20_000
_log = logging.getLogger(__name__)


def _join_hyphens(words: Words) -> Words:
    """In half the sentences, so that a student learns `well-known` in both its forms."""
    if "-" not in words or zlib.crc32(" ".join(words).encode()) % 2:
        return words
    joined = list(words[:1])
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        is_hyphen = word == "-" and before[-1:].isalnum() and after[:1].isalnum()
        if is_hyphen or (before == "-" and joined[-1] != "-"):
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _shards(job: Job, file: Path) -> Iterator[tuple[str, list[Words]]]:
    """Runs of the file's distinct sentences, in its own order."""
    seen, words, shard = set(), 0, list[Words]()
    names = (f"{file.name.partition('.')[0]}-{number:04}" for number in itertools.count())
    for sentence in map(tuple, sentences_of(file, paragraphs=True)):
        fits = 2 <= len(sentence) <= job.longest
        if fits and sentence not in seen and sentence not in job.held_out:
            seen.add(sentence)
            shard.append(_join_hyphens(sentence))
            words += len(sentence)
            if words % SHARD_WORDS < len(sentence):
                yield next(names), shard
                shard = []
    if shard:
        yield next(names), shard


def _label(model: Model, sentences: Sequence[Words], path: Path) -> None:
    design = model.design
    tagged = design.tag(model.params, design.encode(list(map(respell_negations, sentences))))
    lists = search(design, model.params["parser"], tagged, model.decoding)
    labels.write_shard(path, design, sentences, tagged, [best for best, *_ in lists])


def label_text(job: Job, folder: Path, dtype: Dtype = "float32") -> None:
    """Takes whole shards, until each file has given `job.words`.

    A later run may ask for more, of the same files or of others.

    Args:
        job: The teacher and the text.
        folder: Gets the shards, and keeps those that it has.
        dtype: Of the products of the teacher's encoder.
    """
    model = load_model(job.teacher)
    assert model.source
    if len({file.name.partition(".")[0] for file in job.files}) < len(job.files):
        raise InputError(
            "--text",
            "two files have the same name, so their labels would overwrite each other; rename one",
        )
    record = {
        "teacher": model.source.checksum(),
        "held_out": job.held_out.checksum(),
        "longest": job.longest,
        "text": {file.name: sha256(file) for file in job.files},
        **labels.describe(model.design),
    }
    model = Model(model.design.for_parsing(model.params, dtype), model.params, model.decoding)
    with locked(folder / ".lock", folder, "another run is labelling into this folder"):
        if (path := folder / labels.RECORD).exists():
            # A record that names no limit is from when it was always 60.
            stored = {"longest": 60} | storage.read_json(path, labels.FORMAT)
            earlier = stored.get("text", {})
            stored["text"], record["text"] = record["text"] | earlier, earlier | record["text"]
            if other := [key for key in record if stored.get(key) != record[key]]:
                raise InputError(folder, f"was begun with another {other[0]}; use another folder")
        storage.write_json(path, record)
        first, count = (math.ceil(words / SHARD_WORDS) for words in (job.skip, job.words))
        rounds = itertools.zip_longest(
            *(itertools.islice(_shards(job, file), first, first + count) for file in job.files)
        )
        for name, sentences in filter(None, itertools.chain.from_iterable(rounds)):
            if not (path := folder / f"{name}.auto").exists():
                _label(model, sentences, path)
                _log.info("%s: %d sentences", path, len(sentences))
