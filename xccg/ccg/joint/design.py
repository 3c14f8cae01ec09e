"""The joint design, with a light encoder or a pretrained one."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import jax
import numpy as np
from jaxtyping import PRNGKeyArray, PyTree

from xccg.ccg.design import Basis, Design, Tagged
from xccg.cpu.engine import Engine, tagger_loops
from xccg.layers.numerics import Compiled
from xccg.layers.products import Dtype
from xccg.pretrained.adapters import AdapterShape, folded, rounded
from xccg.pretrained.bert import BertShape
from xccg.pretrained.pieces import Pieces
from xccg.pretrained.source import Base
from xccg.shift_reduce.contextual import ContextualNetwork, ContextualShape
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.tables import Tables
from xccg.tagger.pieces import MARKERS, AdaptedEncoder, Frozen, PretrainedEncoder
from xccg.tagger.shared import EncoderShape, LightEncoder, SharedNetwork, SharedTagger, read_words
from xccg.text.subwords import Speller, Spelling, vector_table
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
from xccg.training.sharding import everywhere, is_one_cpu, local_scale, shard_locally
from xccg.workspace.plugins import network
from xccg.workspace.settings import restore

_TAGGER_WORDS = 2048
_LONE_WIDTHS = 32, 64, 128
"""Over a frozen base, nearly every sentence that is read alone takes one of these widths."""


@dataclass(frozen=True)
class JointShapes:
    encoder: EncoderShape = EncoderShape()
    parser: ContextualShape = ContextualShape()
    adapters: AdapterShape = AdapterShape()


class Pretrained(NamedTuple):
    shape: BertShape
    pieces: Pieces
    base: Base | None = None
    frozen: PyTree = None
    """The weights of the `base`. Without one, the encoder's are among the model's own."""


@dataclass(frozen=True, eq=False)
class JointDesign(Design):
    name = "joint"
    networks = ("tagger", "parser")

    shapes: JointShapes
    dictionary: Mapping[str, Sequence[int]]
    """The supertags that the training data has with each POS tag."""
    pretrained: Pretrained | None = None
    dtype: Dtype = "float32"
    remat: bool = False
    """Neither is saved."""

    @property
    def is_compact(self) -> bool:
        return bool(self.base or self.shapes.encoder.pairs)

    def describe(self) -> dict[str, Any]:
        manifest = super().describe() | {"dictionary": self.dictionary}
        if self.base:
            return manifest | {"base": self.base._asdict()}
        return manifest | ({"pretrained": asdict(self.pretrained.shape)} if self.pretrained else {})

    def save_files(self, directory: Path) -> None:
        if self.pretrained and not self.base:
            self.pretrained.pieces.save(directory)

    @classmethod
    def restore(
        cls, basis: Basis, manifest: Mapping[str, Any], path: Path, base: str | Path | None
    ) -> Self:
        pretrained = None
        if "base" in manifest:
            shape, frozen, pieces = (named := Base(**manifest["base"])).fetch(base)
            pretrained = Pretrained(shape, pieces, named, frozen)
        elif "pretrained" in manifest:
            pretrained = Pretrained(BertShape(**manifest["pretrained"]), Pieces.load(path.parent))
        shapes = restore(JointShapes(), manifest["shapes"], path)
        return cls(*basis, shapes, dict(manifest["dictionary"]), pretrained)

    @functools.cached_property
    def _speller(self) -> Speller:
        if self.pretrained:
            return Speller(self.encoder, self.pretrained.pieces.split)
        return Speller.of_affixes(self.encoder, self.shapes.encoder.affixes)

    @functools.cached_property
    def tagger(self) -> SharedTagger:
        shape = self.shapes.encoder
        encoder = network(shape.network, "encoder.network", LightEncoder)(
            shape, len(self.encoder.words)
        )
        fixed: Any = vector_table(self.encoder)
        if self.pretrained:
            bert, pieces, base, frozen = self.pretrained
            bert, ends = replace(bert, remat=self.remat), (pieces.start, pieces.end)
            encoder, fixed = PretrainedEncoder(bert, *ends, shape.dropout), pieces.table
            if base:
                bert = replace(bert, dropout=shape.dropout)
                encoder = AdaptedEncoder(bert, *ends, shape.dropout, self.shapes.adapters)
                fixed = Frozen(pieces.table, rounded(frozen, self.dtype))
        shared = SharedNetwork(encoder, len(self.pos_tags), len(self.inventory.supertags))
        with jax.ensure_compile_time_eval():
            return SharedTagger(
                shared, everywhere(fixed), self.dtype, self.remat and not self.pretrained
            )

    @property
    def base(self) -> Base | None:
        return self.pretrained.base if self.pretrained else None

    def for_parsing(self, params: PyTree, dtype: Dtype = "float32") -> "JointDesign":
        if not (self.pretrained and self.base):
            return self if dtype == self.dtype else replace(self, dtype=dtype)
        frozen = folded(self.pretrained.frozen, params["tagger"]["params"]["encoder"]["pretrained"])
        pretrained = self.pretrained._replace(frozen=rounded(frozen, dtype))
        shapes = replace(self.shapes, adapters=AdapterShape())
        return replace(self, shapes=shapes, pretrained=pretrained, dtype=dtype)

    def spell(self, words: Iterable[str]) -> Spelling:
        return self._speller(words)

    def room(self, words: Ragged) -> Lengths:
        """The width that each sentence needs in a batch."""
        if not self.pretrained:
            return words.lengths
        pieces = np.append(0, np.count_nonzero(words.values.pieces, axis=1).cumsum())
        return pieces[words.starts + words.lengths] - pieces[words.starts] + MARKERS

    def plan(self, words: Ragged, scale: int) -> list[Plan]:
        if not self.pretrained and are_few(words.lengths, scale):
            return plan_alone(coarse_widths(words.lengths), np.flatnonzero(words.lengths))
        if not (self.pretrained or self.shapes.encoder.network):  # It must reset at padding.
            return pack_batches(words.lengths, _TAGGER_WORDS, scale)
        if self.base:
            spoken = np.flatnonzero(words.lengths)
            if are_few(words.lengths, scale):  # The spare row keeps the batch half empty.
                return plan_alone(coarse_widths(self.room(words)).clip(_LONE_WIDTHS[0]), spoken, 2)
            return fill_batches(self.room(words), _TAGGER_WORDS // 2, spoken, scale=scale)
        widths = coarse_widths(self.room(words), halves=True)
        return plan_batches(widths, _TAGGER_WORDS // 2, scale=scale)

    def tag(
        self, params: PyTree, words: Ragged, key: PRNGKeyArray | None = None, *, keep: bool = False
    ) -> Tagged:
        """A key turns dropout on, which gives the training data errors like those of new text.

        With `keep`, the states of more than a few sentences stay on the device.
        """
        # Noise is drawn batch by batch, and must not depend on the devices.
        tagger, plans = self.tagger, self.plan(words, local_scale() if key is None else 1)

        def read(plan: Plan) -> Any:
            if key is None:
                return read_words(tagger, params["tagger"], shard_locally(words.pad(plan)))
            noise = jax.random.fold_in(key, plan.sentences[0])
            return read_words(tagger, params["tagger"], words.pad(plan), noise)

        keep = keep and not are_few(words.lengths, local_scale())
        run = words.map_keeping if keep else words.map
        return Tagged(words.lengths, words.values, *run(read, plans))

    def tagging(self, params: PyTree, engine: Engine = "auto") -> Callable[[Ragged], Tagged]:
        loops = tagger_loops(engine, self.tagger, params["tagger"])
        keep = not (self.pretrained or self.shapes.encoder.network or is_one_cpu())
        # A caller who comes back with few sentences has each width compiled now, and not hours on.
        ahead = iter([0, *_LONE_WIDTHS] if self.base else ())

        def tag(words: Ragged) -> Tagged:
            if loops and are_few(words.lengths, 1):
                return Tagged(words.lengths, words.values, *loops(words.values, words.starts))
            if are_few(words.lengths, local_scale()) and (width := next(ahead, 0)):
                self.tag(params, self.encode([["a"] * (width - MARKERS)]))
            return self.tag(params, words, keep=keep)

        return tag

    def obey_pos(self, tagged: Tagged, word: int, tag: str) -> None:
        """This parser reads no POS tags, so a given one rules out supertags that it lacks."""
        tags, ratio = (column[word] for column in tagged.supertags)
        fits = np.isin(tags, self.dictionary.get(tag, ()))
        if fits.any():
            order = np.argsort(~fits, kind="stable")
            tags[:], ratio[:] = tags[order], np.where(fits, ratio / ratio[fits][0], -1)[order]

    def parser_network(self, tables: Tables) -> ContextualNetwork:
        sizes = len(self.inventory.supertags), tables.embedded, tables.units
        shape = self.shapes.parser
        return network(shape.network, "parser.network", ContextualNetwork)(shape, *sizes)

    def initialise(self, name: str, key: PRNGKeyArray) -> PyTree:
        words = jax.tree.map(lambda leaf: leaf[None], self.spell(["word"] * 4))
        if name == "tagger":
            return Compiled(self.tagger.network.init)(key, words, self.tagger.fixed)
        apply = self.tagger.network.init_with_output
        reading, _ = jax.eval_shape(apply, key, words, self.tagger.fixed)
        states = np.zeros(reading.states.shape, np.float32)
        tokens = Tokens(words, words.word, words.pieces, np.ones(words.pieces.shape), states)
        return Compiled(self.parser.network.init)(key, tokens)
