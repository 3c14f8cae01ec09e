"""The paper's design: a POS tagger, a supertagger and a parser, each with its own weights."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import PRNGKeyArray, PyTree

from xccg.bounds import RANKED
from xccg.ccg.design import Basis, Design, Tagged
from xccg.layers.numerics import Compiled
from xccg.shift_reduce.network import ParserNetwork, ParserShape
from xccg.shift_reduce.policy import Tokens
from xccg.shift_reduce.tables import Tables
from xccg.tagger.network import Tagger, TaggerShape
from xccg.tagger.tagging import Ranking, rank_tags
from xccg.text.vocabulary import Words
from xccg.training.batching import Ragged, coarse_widths, plan_batches
from xccg.training.sharding import local_scale, shard_locally
from xccg.workspace.plugins import network
from xccg.workspace.settings import restore

_TAGGER_WORDS = 1024


@dataclass(frozen=True)
class Shapes:
    pos: TaggerShape = TaggerShape()
    supertagger: TaggerShape = TaggerShape()
    parser: ParserShape = ParserShape()


@dataclass(frozen=True, eq=False)
class PaperDesign(Design):
    name = "paper"
    networks = ("pos", "supertagger", "parser")

    shapes: Shapes

    @classmethod
    def restore(cls, basis: Basis, manifest: Mapping[str, Any], path: Path, base: object) -> Self:
        return cls(*basis, restore(Shapes(), manifest["shapes"], path))

    def spell(self, words: Iterable[str]) -> Words:
        return self.encoder(words)

    def tag(self, params: PyTree, words: Ragged) -> Tagged:
        pos, supertags = (self.rank(name, params[name], words) for name in ("pos", "supertagger"))
        return Tagged(words.lengths, words.values, pos.tags[:, 0], supertags)

    def rank(
        self, name: str, params: PyTree, words: Ragged, among: Iterable[int] | None = None
    ) -> Ranking:
        """Runs the POS tagger or the supertagger."""
        tagger, k = self.tagger(name), 1 if name == "pos" else RANKED
        plans = plan_batches(
            coarse_widths(words.lengths), _TAGGER_WORDS, among, scale=local_scale()
        )
        return words.map(
            lambda plan: rank_tags(tagger, params, shard_locally(words.pad(plan)), k), plans
        )

    def tagger(self, name: str) -> Tagger:
        tags = self.pos_tags if name == "pos" else self.inventory.supertags
        sizes = len(self.encoder.words), len(self.encoder.suffixes), len(tags)
        shape = getattr(self.shapes, name)
        return network(shape.network, f"{name}.network", Tagger)(shape, *sizes)

    def parser_network(self, tables: Tables) -> ParserNetwork:
        return network(self.shapes.parser.network, "parser.network", ParserNetwork)(
            self.shapes.parser,
            words=len(self.encoder.words),
            tags=len(self.pos_tags),
            supertags=len(self.inventory.supertags),
            categories=tables.embedded,
            units=tables.units,
        )

    def initialise(self, name: str, key: PRNGKeyArray) -> PyTree:
        words = self.encoder(["word"])
        if name != "parser":
            return Compiled(self.tagger(name).init)(key, words)
        tokens = Tokens(words, np.ones(1, np.int32), np.zeros((1, 1), np.int32))
        return Compiled(self.parser.network.init)(key, tokens)
