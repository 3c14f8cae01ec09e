"""A trained CCG model, and its directory."""

import dataclasses
import functools
import logging
from dataclasses import dataclass
from pathlib import Path

import jax
import numpy as np
from jaxtyping import PRNGKeyArray, PyTree

from xccg.bounds import Beam, Probability
from xccg.errors import InputError
from xccg.formats.vectors import read_vectors, write_vectors
from xccg.grammar.category import parse_category
from xccg.grammar.coindexation import Conventions
from xccg.grammar.conventions import CONVENTIONS
from xccg.pipeline import storage
from xccg.pipeline.settings import restore
from xccg.shift_reduce.batched import BatchedParser
from xccg.shift_reduce.inventory import Inventory, Production
from xccg.shift_reduce.network import ParserNetwork, ParserShape, Tokens
from xccg.shift_reduce.tables import compile_tables
from xccg.tagger.network import Tagger, TaggerShape
from xccg.text.vocabulary import Vocabulary, WordEncoder

FORMAT = 1
NETWORKS = ("pos", "supertagger", "parser")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    """How to search. A model stores its own defaults."""

    beam: Beam = 8
    beta: Probability = 0.09
    nbest: Beam = 1
    whole: bool = True
    """Prefer complete derivations, and search harder for one. The paper does neither."""


@dataclass(frozen=True)
class Shapes:
    pos: TaggerShape = TaggerShape()
    supertagger: TaggerShape = TaggerShape()
    parser: ParserShape = ParserShape()


@dataclass(frozen=True, eq=False)
class Design:
    """All of a model but its weights: what is fixed before training starts."""

    encoder: WordEncoder
    pos_tags: tuple[str, ...]
    inventory: Inventory
    conventions: Conventions
    shapes: Shapes

    def tagger(self, name: str) -> Tagger:
        tags = self.pos_tags if name == "pos" else self.inventory.supertags
        sizes = len(self.encoder.words), len(self.encoder.suffixes), len(tags)
        return Tagger(getattr(self.shapes, name), *sizes)

    @functools.cached_property
    def parser(self) -> BatchedParser:
        tables = compile_tables(self.inventory)
        network = ParserNetwork(
            self.shapes.parser,
            words=len(self.encoder.words),
            tags=len(self.pos_tags),
            supertags=len(self.inventory.supertags),
            categories=tables.embedded,
            units=tables.units,
        )
        return BatchedParser(network, tables)

    def initialise(self, name: str, key: PRNGKeyArray) -> PyTree:
        """Fresh weights for one of the `NETWORKS`."""
        words = self.encoder(["word"])
        if name != "parser":
            return jax.jit(self.tagger(name).init)(key, words)
        tokens = Tokens(words, np.ones(1, np.int32), np.zeros((1, 1), np.int32))
        return jax.jit(self.parser.network.init)(key, tokens)


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    params: dict[str, PyTree]
    """The weights of each of the `NETWORKS`."""
    decoding: Decoding


def save_model(model: Model, directory: Path) -> None:
    design, encoder = model.design, model.design.encoder
    manifest = {
        "format": FORMAT,
        "system": "ccg",
        "conventions": {"name": design.conventions.name, "version": design.conventions.version},
        "decoding": dataclasses.asdict(model.decoding),
        "shapes": dataclasses.asdict(design.shapes),
        "pos_tags": design.pos_tags,
        "actions": [
            "\t".join(map(str, (p.unit, p.head, p.parent, *p.children)))
            for p in design.inventory.productions
        ],
        "words": encoder.words.items,
        "suffixes": encoder.suffixes.items,
    }
    with storage.replacing(directory) as draft:
        storage.write_json(draft / storage.MANIFEST, manifest)
        storage.write_arrays(draft / storage.WEIGHTS, model.params)
        write_vectors(draft / storage.VECTORS, encoder.vectors, compact=True)


def _read_production(line: str) -> Production:
    unit, head, *categories = line.split("\t")
    parent, *children = map(parse_category, categories)
    return Production(parent, tuple(children), int(head), unit)


def load_model(directory: Path) -> Model:
    path = directory / storage.MANIFEST
    manifest = storage.read_json(path, FORMAT)
    if manifest.get("system") != "ccg":
        raise InputError(directory, "is not a CCG model")
    vectors = read_vectors(directory / storage.VECTORS)
    with storage.reading(path):
        conventions = CONVENTIONS[manifest["conventions"]["name"]]
        if manifest["conventions"]["version"] != conventions.version:
            _log.warning("%s: trained for another version of the co-indexation", path)
        design = Design(
            WordEncoder(Vocabulary(manifest["words"]), Vocabulary(manifest["suffixes"]), vectors),
            tuple(manifest["pos_tags"]),
            Inventory(map(_read_production, manifest["actions"])),
            conventions,
            restore(Shapes(), manifest["shapes"], path),
        )
        decoding = restore(Decoding(), manifest["decoding"], path)
        design.parser  # noqa: B018  Its tables must be built outside the trace below.
        like = jax.eval_shape(
            lambda: {n: design.initialise(n, jax.random.key(0)) for n in NETWORKS}
        )
    params = storage.read_arrays(directory / storage.WEIGHTS, like)
    return Model(design, jax.device_put(params), decoding)
