"""A trained CVG, and its directory."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path

import jax
import numpy as np
from jaxtyping import Int, PRNGKeyArray, PyTree

from xccg.bounds import Probability
from xccg.constituency.config import PcfgSettings
from xccg.constituency.grammar_file import read_grammar, write_grammar
from xccg.cvg.batch import Steps, matrix_table
from xccg.cvg.guide import Guide, GuideShape, span_classes, tag_count
from xccg.cvg.pcfg import Counts, Pcfg
from xccg.cvg.scorer import Scorer, ScorerShape
from xccg.errors import InputError
from xccg.formats.vectors import read_vectors, write_vectors
from xccg.text.vocabulary import Vocabulary, WordEncoder
from xccg.workspace import storage
from xccg.workspace.settings import restore

FORMAT = 1


@dataclass(frozen=True)
class Weighting:
    """A tree scores: recursive network + `base` * (PCFG + `guide` * the guide's log odds)."""

    base: float = 1.0
    guide: float = 0.0
    threshold: Probability = 0.0


@dataclass(frozen=True)
class Shapes:
    pcfg: PcfgSettings = PcfgSettings()
    scorer: ScorerShape = ScorerShape()
    guide: GuideShape = GuideShape()


@dataclass(frozen=True, eq=False)
class Design:
    """All of a model but its weights: what is fixed before the networks are trained."""

    counts: Counts
    encoder: WordEncoder
    pairs: tuple[tuple[int, int], ...]
    """The pairs of child labels that have matrices of their own."""
    shapes: Shapes

    @functools.cached_property
    def pcfg(self) -> Pcfg:
        return Pcfg(self.counts, self.shapes.pcfg.beam)

    @functools.cached_property
    def table(self) -> Int[np.ndarray, "left right"]:
        return matrix_table(self.pairs, len(self.pcfg.labels))

    @property
    def scorer(self) -> Scorer:
        sizes = len(self.encoder.words), len(self.encoder.suffixes), 1 + len(self.pairs)
        return Scorer(self.shapes.scorer, *sizes)

    @property
    def guide(self) -> Guide:
        labels = self.pcfg.labels
        outputs = tag_count(labels), int(span_classes(labels).max()) + 1
        sizes = len(self.encoder.words), len(self.encoder.suffixes), *outputs
        return Guide(self.shapes.guide, *sizes)

    def initialise(self, name: str, key: PRNGKeyArray) -> PyTree:
        """Fresh weights for the `scorer` or the `guide`."""
        words = self.encoder(["word"])
        if name == "guide":
            return jax.jit(self.guide.init)(key, words)
        return jax.jit(self.scorer.init)(key, words, Steps.empty(1))


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    params: dict[str, PyTree]
    """The weights of the `scorer`, and of the `guide` if there is one."""
    weighting: Weighting


def save_model(model: Model, directory: Path) -> None:
    """Weights are stored in half precision."""
    design, encoder = model.design, model.design.encoder
    manifest = {
        "format": FORMAT,
        "system": "cvg",
        "networks": sorted(model.params),
        "weighting": dataclasses.asdict(model.weighting),
        "shapes": dataclasses.asdict(design.shapes),
        "pairs": design.pairs,
        "words": encoder.words.items,
        "suffixes": encoder.suffixes.items,
    }
    halved = jax.tree.map(lambda array: np.asarray(array, np.float16), model.params)
    with storage.replacing(directory) as draft:
        storage.write_json(draft / storage.MANIFEST, manifest)
        storage.write_arrays(draft / storage.WEIGHTS, halved)
        write_vectors(draft / storage.VECTORS, encoder.vectors, compact=True)
        write_grammar(draft, design.counts)


def load_model(name: str | Path = "cvg") -> Model:
    """Reads a model directory, the best model of a work directory, or the bundled model."""
    directory = storage.find_model(name)
    path = directory / storage.MANIFEST
    manifest = storage.read_json(path, FORMAT)
    if manifest.get("system") != "cvg":
        raise InputError(directory, "is not a CVG model")
    counts, vectors = read_grammar(directory), read_vectors(directory / storage.VECTORS)
    with storage.reading(path):
        design = Design(
            counts,
            WordEncoder(Vocabulary(manifest["words"]), Vocabulary(manifest["suffixes"]), vectors),
            tuple((left, right) for left, right in manifest["pairs"]),
            restore(Shapes(), manifest["shapes"], path),
        )
        design.table  # noqa: B018  Building it checks the pairs against the grammar.
        weighting = restore(Weighting(), manifest["weighting"], path)
        networks = sorted({"scorer", *manifest["networks"]})
        like = jax.eval_shape(
            lambda: {n: design.initialise(n, jax.random.key(0)) for n in networks}
        )
    params = storage.read_arrays(directory / storage.WEIGHTS, like)
    return Model(design, jax.device_put(jax.tree.map(np.float32, params)), weighting)
