"""The joint design, with a light encoder or a pretrained one."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import jax
import numpy as np
from jaxtyping import PRNGKeyArray, PyTree

from xccg.ccg.design import Basis, Design, Tagged
from xccg.cpu.engine import Engine, tagger_loops
from xccg.encoding import LONE_WIDTHS, Encoding, Pretrained
from xccg.layers.numerics import Compiled
from xccg.layers.products import Dtype
from xccg.pretrained.adapters import AdapterShape
from xccg.pretrained.source import Base
from xccg.shift_reduce.contextual import ContextualNetwork, ContextualShape
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.tables import Tables
from xccg.tagger.pieces import MARKERS
from xccg.tagger.shared import EncoderShape, SharedNetwork, SharedTagger, read_words
from xccg.text.subwords import Spelling
from xccg.training.batching import Plan, Ragged, are_few
from xccg.training.sharding import everywhere, is_one_cpu, local_scale, shard_locally
from xccg.workspace.plugins import network
from xccg.workspace.settings import restore


@dataclass(frozen=True)
class JointShapes:
    encoder: EncoderShape = EncoderShape()
    parser: ContextualShape = ContextualShape()
    adapters: AdapterShape = AdapterShape()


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
        return manifest | (self.pretrained.describe() if self.pretrained else {})

    def save_files(self, directory: Path) -> None:
        if self.pretrained:
            self.pretrained.save_files(directory)

    @classmethod
    def restore(
        cls, basis: Basis, manifest: Mapping[str, Any], path: Path, base: str | Path | None
    ) -> Self:
        pretrained = Pretrained.restore(manifest, path.parent, base)
        shapes = restore(JointShapes(), manifest["shapes"], path)
        return cls(*basis, shapes, dict(manifest["dictionary"]), pretrained)

    @functools.cached_property
    def encoding(self) -> Encoding:
        shapes = self.shapes.encoder, self.shapes.adapters
        return Encoding(self.encoder, *shapes, self.pretrained, self.dtype, self.remat)

    @functools.cached_property
    def tagger(self) -> SharedTagger:
        encoder, fixed = self.encoding.network()
        shared = SharedNetwork(encoder, len(self.pos_tags), len(self.inventory.supertags))
        with jax.ensure_compile_time_eval():
            return SharedTagger(
                shared, everywhere(fixed), self.dtype, self.remat and not self.pretrained
            )

    @property
    def base(self) -> Base | None:
        return self.encoding.base

    def for_parsing(self, params: PyTree, dtype: Dtype | Literal["auto"] = "float32") -> Self:
        fast = self.encoding.for_parsing(params["tagger"]["params"]["encoder"], dtype)
        if not self.base and fast.dtype == self.dtype:
            return self
        shapes = replace(self.shapes, adapters=fast.adapters)
        return replace(self, shapes=shapes, pretrained=fast.pretrained, dtype=fast.dtype)

    def spell(self, words: Iterable[str]) -> Spelling:
        return self.encoding.spell(words)

    def tag(
        self, params: PyTree, words: Ragged, key: PRNGKeyArray | None = None, *, keep: bool = False
    ) -> Tagged:
        """A key turns dropout on, which gives the training data errors like those of new text.

        With `keep`, the states of more than a few sentences stay on the device.
        """
        # Noise is drawn batch by batch, and must not depend on the devices.
        tagger, plans = self.tagger, self.encoding.plan(words, local_scale() if key is None else 1)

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
        ahead = iter([0, *LONE_WIDTHS] if self.base else ())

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
