"""A trained CVG, and its directory."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from jaxtyping import Float, Int, PRNGKeyArray, PyTree

from xccg.bounds import Probability
from xccg.constituency.config import PcfgSettings
from xccg.constituency.encoder import FrozenEncoder, load_encoder
from xccg.constituency.grammar_file import read_grammar, write_grammar
from xccg.cvg.batch import Steps, matrix_table
from xccg.cvg.guide import Guide, GuideShape, tag_count
from xccg.cvg.pcfg import Counts, Pcfg, span_classes
from xccg.cvg.scorer import Scorer, ScorerShape
from xccg.errors import InputError
from xccg.layers.numerics import Compiled
from xccg.layers.products import Dtype
from xccg.text.vocabulary import WordEncoder
from xccg.workspace import storage
from xccg.workspace.models import Source, find_model, writing
from xccg.workspace.plugins import network
from xccg.workspace.settings import restore

FORMAT = 4
"""Format 2 adds `scorer.contextual`, 3 the frozen encoder, and 4 a pretrained one and the gap."""
_ENCODER = "encoder"


@dataclass(frozen=True)
class Weighting:
    """A tree scores: recursive network + `base` * (PCFG + `guide` * the guide's log odds)."""

    base: float = 1.0
    guide: float = 0.0
    threshold: Probability = 0.0
    gap: float = 0.0
    """If it is not 0, a tree that trails the base parser's best by more than this cannot win."""

    @property
    def reach(self) -> float:
        """The `gap` in terms of the base parser's own scores."""
        return self.gap / self.base if self.gap and self.base > 0 else np.inf

    def total(
        self, network: Float[np.ndarray, " tree"], base: Float[np.ndarray, " tree"]
    ) -> Float[np.ndarray, " tree"]:
        """The scores of a k-best list. Its first best is the same wherever past `gap` it ends."""
        scores = network + self.base * base
        return np.minimum(scores, scores[base >= base[0] - self.reach].max())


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
    frozen: FrozenEncoder | None = None

    @functools.cached_property
    def pcfg(self) -> Pcfg:
        return Pcfg(self.counts, self.shapes.pcfg.beam)

    @functools.cached_property
    def table(self) -> Int[np.ndarray, "left right"]:
        return matrix_table(self.pairs, len(self.pcfg.labels))

    @property
    def scorer(self) -> Scorer:
        sizes = len(self.encoder.words), len(self.encoder.suffixes), 1 + len(self.pairs)
        shape = self.shapes.scorer
        # A user's own network need not take the labels.
        labels = {"child_labels": self.pairs} if shape.factored else {}
        return network(shape.network, "scorer.network", Scorer)(shape, *sizes, **labels)

    @property
    def guide(self) -> Guide:
        labels = self.pcfg.labels
        outputs = tag_count(labels), int(span_classes(labels).max()) + 1
        sizes = len(self.encoder.words), len(self.encoder.suffixes), *outputs
        return Guide(self.shapes.guide, *sizes, self.frozen.size if self.frozen else 0)

    def initialise(self, name: str, key: PRNGKeyArray) -> PyTree:
        """Fresh weights for the `scorer` or the `guide`."""
        words = self.encoder(["word"])
        states = 2 * self.shapes.guide.hidden_size * self.shapes.scorer.contextual
        wider = (0, 0), (0, self.guide.context if name == "guide" else states)
        words = words._replace(vector=np.pad(words.vector, wider))
        if name == "guide":
            return Compiled(self.guide.init)(key, words)
        return Compiled(self.scorer.init)(key, words, Steps.empty(1))


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    params: dict[str, PyTree]
    """The weights of the `scorer`, and of the `guide` if there is one."""
    weighting: Weighting
    source: Source | None = None

    def save(self, directory: Path) -> None:
        design = self.design
        manifest = {
            "format": FORMAT,
            "system": "cvg",
            "networks": sorted(self.params),
            "weighting": dataclasses.asdict(self.weighting),
            "shapes": dataclasses.asdict(design.shapes),
            "pairs": design.pairs,
            _ENCODER: bool(design.frozen),
        }
        with writing(directory, manifest, design.encoder, self.params, np.float16) as draft:
            write_grammar(draft, design.counts)
            if design.frozen:
                design.frozen.save(draft / _ENCODER)


def load_model(
    name: str | Path | Source = "cvg",
    base: str | Path | None = None,
    dtype: Dtype | Literal["auto"] = "auto",
) -> Model:
    """The arguments are those of `xccg.load`."""
    source = find_model(name)
    manifest = storage.read_json(path := source.manifest, FORMAT)
    if manifest.get("system") != "cvg":
        raise InputError(source.directory, "is not a CVG model")
    encoder = Source(source.directory / _ENCODER)
    with storage.reading(path):
        design = Design(
            read_grammar(source.directory),
            source.encoder(manifest),
            tuple((left, right) for left, right in manifest["pairs"]),
            restore(Shapes(), manifest["shapes"], path),
            load_encoder(encoder, base, dtype) if manifest.get(_ENCODER) else None,
        )
        design.table  # noqa: B018  Building it checks the pairs against the grammar.
        weighting = restore(Weighting(), manifest["weighting"], path)
        networks = sorted({"scorer", *manifest["networks"]})
    weight = source.dev_figures().get("pcfg_weight", weighting.base)
    weighting = dataclasses.replace(weighting if "guide" in networks else Weighting(), base=weight)
    return Model(design, source.params(design.initialise, networks, "scorer"), weighting, source)
