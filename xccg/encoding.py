"""How words become an encoder's states, for the joint CCG design and for the CVG's guide."""

import functools
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import PyTree

from xccg import machine
from xccg.errors import BadType, BadValue
from xccg.layers.products import Dtype
from xccg.pretrained.adapters import AdapterShape, folded, rounded
from xccg.pretrained.bert import BertShape
from xccg.pretrained.pieces import Pieces
from xccg.pretrained.source import Base
from xccg.tagger.pieces import MARKERS, AdaptedEncoder, Frozen, PretrainedEncoder
from xccg.tagger.shared import EncoderShape, Fixed, LightEncoder
from xccg.text.subwords import Speller, vector_table
from xccg.text.vocabulary import WordEncoder
from xccg.training.batching import (
    Lengths,
    Plan,
    Ragged,
    are_few,
    coarse_widths,
    fill_batches,
    pack_batches,
    plan_alone,
    plan_batches,
)
from xccg.workspace.plugins import network

LONE_WIDTHS = 32, 64, 128
"""Over a frozen base, nearly every sentence that is read alone takes one of these widths."""
_BATCH_WORDS = 2048


def check_options(base: object, dtype: object) -> None:
    """Refuses wrong values for these two arguments of `xccg.load`."""
    if dtype not in ("auto", *get_args(Dtype)):
        raise BadValue("dtype", f"must be auto, float32 or bfloat16, not {dtype!r:.60}")
    if not isinstance(base, str | os.PathLike | None):
        raise BadType("base", f"must be a path, not {base!r:.60}")


class Pretrained(NamedTuple):
    """A pretrained transformer, less any weights that a model learns."""

    shape: BertShape
    pieces: Pieces
    base: Base | None = None
    frozen: PyTree = None
    """The weights of the `base`. Without one, the encoder's are among the model's own."""

    def describe(self) -> dict[str, Any]:
        """What a manifest needs to `restore` it."""
        return {"base": self.base._asdict()} if self.base else {"pretrained": asdict(self.shape)}

    def save_files(self, directory: Path) -> None:
        if not self.base:
            self.pieces.save(directory)

    @classmethod
    def restore(
        cls, manifest: Mapping[str, Any], directory: Path, base: str | Path | None
    ) -> Self | None:
        """That of the model in `directory`, if it has one. `base` may hold its frozen weights."""
        if "base" in manifest:
            shape, frozen, pieces = (named := Base(**manifest["base"])).fetch(base)
            return cls(shape, pieces, named, frozen)
        if "pretrained" in manifest:
            return cls(BertShape(**manifest["pretrained"]), Pieces.load(directory))
        return None


@dataclass(frozen=True, eq=False)
class Encoding:
    """All of an encoder but the weights that it learns. It is light unless it is `pretrained`."""

    words: WordEncoder
    shape: EncoderShape
    adapters: AdapterShape = AdapterShape()
    pretrained: Pretrained | None = None
    dtype: Dtype = "float32"
    remat: bool = False

    @functools.cached_property
    def spell(self) -> Speller:
        if self.pretrained:
            return Speller(self.words, self.pretrained.pieces.split)
        return Speller.of_affixes(self.words, self.shape.affixes)

    @property
    def base(self) -> Base | None:
        return self.pretrained.base if self.pretrained else None

    def network(self) -> tuple[nn.Module, Fixed]:
        """The encoder's network, and the arrays that it reads and never learns."""
        shape = self.shape
        if not self.pretrained:
            light = network(shape.network, "encoder.network", LightEncoder)
            return light(shape, len(self.words.words)), vector_table(self.words)  # type: ignore[return-value]
        bert, pieces, base, frozen = self.pretrained
        bert, ends = replace(bert, remat=self.remat), (pieces.start, pieces.end)
        if not base:
            return PretrainedEncoder(bert, *ends, shape.dropout), pieces.table  # type: ignore[return-value]
        bert = replace(bert, dropout=shape.dropout)
        adapted = AdaptedEncoder(bert, *ends, shape.dropout, self.adapters)
        return adapted, Frozen(pieces.table, rounded(frozen, self.dtype))

    def for_parsing(self, weights: PyTree, dtype: Dtype | Literal["auto"]) -> Self:
        """A faster encoding for these very weights, which is neither trained nor saved."""
        if dtype == "auto":
            pays = self.pretrained and jax.default_backend() == "cpu"
            dtype = "bfloat16" if pays and machine.multiplies_bfloat16() else "float32"
        if not (self.pretrained and self.base):
            return replace(self, dtype=dtype)
        frozen = rounded(folded(self.pretrained.frozen, weights["pretrained"]), dtype)
        pretrained = self.pretrained._replace(frozen=frozen)
        return replace(self, adapters=AdapterShape(), pretrained=pretrained, dtype=dtype)

    def room(self, words: Ragged) -> Lengths:
        """The width that each sentence needs in a batch."""
        if not self.pretrained:
            return words.lengths
        pieces = np.append(0, np.count_nonzero(words.values.pieces, axis=1).cumsum())
        return pieces[words.starts + words.lengths] - pieces[words.starts] + MARKERS

    def plan(self, words: Ragged, scale: int) -> list[Plan]:
        """The batches in which to read these sentences, on `scale` devices."""
        if not self.pretrained and are_few(words.lengths, scale):
            return plan_alone(coarse_widths(words.lengths), np.flatnonzero(words.lengths))
        if not (self.pretrained or self.shape.network):  # It must reset at padding.
            return pack_batches(words.lengths, _BATCH_WORDS, scale)
        if self.base:
            spoken = np.flatnonzero(words.lengths)
            if are_few(words.lengths, scale):  # The spare row keeps the batch half empty.
                return plan_alone(coarse_widths(self.room(words)).clip(LONE_WIDTHS[0]), spoken, 2)
            return fill_batches(self.room(words), _BATCH_WORDS // 2, spoken, scale=scale)
        widths = coarse_widths(self.room(words), halves=True)
        return plan_batches(widths, _BATCH_WORDS // 2, scale=scale)
