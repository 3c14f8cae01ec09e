"""A teacher's labels on disk: shards of parses, each with its words' supertag probabilities."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Float, Int

from xccg.ccg.corpus import Example
from xccg.ccg.design import Design, Hypothesis, Tagged
from xccg.errors import InputError
from xccg.formats.auto import format_header
from xccg.grammar.derivation import leaves
from xccg.shift_reduce.inventory import Inventory
from xccg.workspace import storage

FORMAT = 1
RECORD = "labels.json"
"""Names the teacher and the text, and lists the tags and actions that the shards number."""
KEPT = 8
_GOLDEN = 0.6180339887


class Beliefs(NamedTuple):
    """The likeliest supertags of each word, best first."""

    tags: Int[Array | np.ndarray, "*words kept"]
    probability: Float[Array | np.ndarray, "*words kept"]


class Labels(NamedTuple):
    """Sentences end to end."""

    lengths: Int[np.ndarray, " sentences"]
    steps: Int[np.ndarray, " sentences"]
    """Their numbers of actions. A sentence that the beam did not parse whole has none."""
    actions: Int[np.ndarray, " actions"]
    words: Any
    pos: Int[np.ndarray, " words"]
    supertags: Int[np.ndarray, " words"]
    """Those of the parse."""
    tags: Int[np.ndarray, "words kept"]
    probability: Float[np.ndarray, "words kept"]

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, chosen: Bool[np.ndarray, " sentences"]) -> "Labels":
        by_word, by_action = (np.repeat(chosen, sizes) for sizes in (self.lengths, self.steps))
        sizes = self.lengths[chosen], self.steps[chosen]
        return Labels(*sizes, self.actions[by_action], *(column[by_word] for column in self[3:]))


class Labelled(NamedTuple):
    labels: Labels
    inventory: Inventory
    pos_tags: Sequence[str]
    """The teacher's, as the inventory is."""

    def examples(self) -> Iterator[Example]:
        labels, tags = self.labels, np.array(self.pos_tags, object)[self.labels.pos]
        words, pos = (np.split(x, labels.lengths.cumsum())[:-1] for x in (labels.words, tags))
        actions = np.split(labels.actions, labels.steps.cumsum())[:-1]
        for each in zip(actions, words, pos, strict=True):
            derivation = self.inventory.replay(*(part.tolist() for part in each))
            yield Example("", derivation, leaves(derivation), None)


def describe(design: Design) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "pos_tags": list(design.pos_tags),
        "actions": design.inventory.lines(),
    }


def write_shard(
    path: Path,
    design: Design,
    sentences: Sequence[Sequence[str]],
    tagged: Tagged,
    found: Sequence[Hypothesis],
) -> None:
    """The arrays are for training, and the trees for people. Those go last, to mark it as whole."""
    sure = [each.actions * (each.complete and not each.repaired) for each in found]
    shifts = [a for each in found for a in each.actions if a < len(design.inventory.supertags)]
    text = np.frombuffer("\n".join(itertools.chain(*sentences)).encode(), np.uint8)
    ranking = tagged.supertags
    pos, chosen, ranked = (np.array(x, np.int16) for x in (tagged.pos, shifts, ranking.tags))
    steps, actions = np.array(list(map(len, sure))), np.array([*itertools.chain(*sure)], np.int32)
    beliefs = ranked[:, :KEPT], ranking.probability[:, :KEPT].astype(np.float16)
    labels = Labels(tagged.lengths, steps, actions, text, pos, chosen, *beliefs)
    storage.write_arrays(path.with_suffix(".npz"), labels._asdict())
    tags = np.split(np.array(design.pos_tags, object)[tagged.pos], tagged.lengths.cumsum()[:-1])
    with storage.replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for number, (words, pos, each) in enumerate(zip(sentences, tags, found, strict=True), 1):
            tree = design.inventory.auto(each.actions, words, pos.tolist())
            file.write(f"{format_header(f'{path.stem}.{number}', each.score)}{tree}\n")


def read_labels(folder: Path, unseen_share: float = 0.0, unseen: bool = False) -> Labelled:
    """The sentences to learn from, or the others, which are `unseen` and all have their actions."""
    record, shards = storage.read_json(folder / RECORD, FORMAT), []
    for path in (trees.with_suffix(".npz") for trees in sorted(folder.glob("*.auto"))):
        with storage.reading(path):
            labels = Labels(**storage.read_arrays(path))
            labels = labels._replace(
                words=np.array(labels.words.tobytes().decode().split("\n"), object)
            )
            held = np.arange(len(labels.lengths)) * _GOLDEN % 1 < unseen_share
            shards.append(labels.only(held & (labels.steps > 0) if unseen else ~held))
    if not shards:
        raise InputError(
            folder, "holds no labelled sentences; launch/distil.py --labels writes them"
        )
    with storage.reading(folder / RECORD):
        inventory = Inventory.from_lines(record["actions"])
        return Labelled(Labels.joined(shards), inventory, record["pos_tags"])
