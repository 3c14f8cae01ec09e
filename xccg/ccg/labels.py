"""A teacher's labels on disk: shards of parses, each with its words' supertag probabilities."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.formats.auto import format_auto
from xccg.grammar.derivation import Sentence
from xccg.workspace import storage

FORMAT = 1
RECORD = "labels.json"
"""Names the teacher, the text, and the supertags that the shards number."""
KEPT = 8


class Beliefs(NamedTuple):
    """The likeliest supertags of each word, best first."""

    tags: Int[np.ndarray, "*words kept"]
    probability: Float[np.ndarray, "*words kept"]


def write_shard(path: Path, parses: Sequence[Sentence], beliefs: Beliefs) -> None:
    """The trees go last, so a shard that has them is whole."""
    tags, probability = beliefs.tags.astype(np.int16), beliefs.probability.astype(np.float16)
    storage.write_arrays(path.with_suffix(".npz"), Beliefs(tags, probability)._asdict())
    with storage.replacing(path) as draft:
        draft.write_text("".join(map(format_auto, parses)), "utf-8")


def read_beliefs(path: Path) -> Beliefs:
    return Beliefs(**storage.read_arrays(path.with_suffix(".npz")))
