"""A trained CCG model, and its directory."""

import dataclasses
import logging
from dataclasses import dataclass
from pathlib import Path

import jax
import numpy as np
from jaxtyping import PyTree

from xccg.ccg.config import Decoding
from xccg.ccg.design import Design
from xccg.ccg.joint.design import JointDesign, JointShapes, Pretrained
from xccg.ccg.paper.design import PaperDesign, Shapes
from xccg.errors import InputError
from xccg.formats.vectors import read_vectors, write_vectors
from xccg.grammar.category import parse_category
from xccg.grammar.conventions import CONVENTIONS
from xccg.pretrained.base import Base
from xccg.pretrained.bert import BertShape
from xccg.pretrained.pieces import Pieces
from xccg.shift_reduce.inventory import Inventory, Production
from xccg.text.vocabulary import Vocabulary, WordEncoder
from xccg.workspace import storage
from xccg.workspace.settings import restore

FORMAT = 3
"""Format 1 has no `design`, which then is the paper's. Format 3 adds a frozen `base`."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    params: dict[str, PyTree]
    """The weights of each of the design's `networks`."""
    decoding: Decoding


def save_model(model: Model, directory: Path) -> None:
    design, encoder = model.design, model.design.encoder
    manifest = {
        "format": FORMAT,
        "system": "ccg",
        "design": "joint" if isinstance(design, JointDesign) else "paper",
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
    pretrained = design.pretrained if isinstance(design, JointDesign) else None
    if isinstance(design, JointDesign):
        manifest["dictionary"] = design.dictionary
    params, base = jax.device_get(model.params), pretrained and pretrained.base
    if base:
        manifest["base"] = base._asdict()
        params = jax.tree.map(lambda weights: weights.astype(np.float16), params)
    elif pretrained:
        manifest["pretrained"] = dataclasses.asdict(pretrained.shape)
    with storage.replacing(directory) as draft:
        storage.write_json(draft / storage.MANIFEST, manifest)
        storage.write_arrays(draft / storage.WEIGHTS, params)
        write_vectors(draft / storage.VECTORS, encoder.vectors, compact=True)
        if pretrained and not base:
            pretrained.pieces.save(draft)


def _read_production(line: str) -> Production:
    unit, head, *categories = line.split("\t")
    parent, *children = map(parse_category, categories)
    return Production(parent, tuple(children), int(head), unit)


def load_model(directory: Path, base: str | Path | None = None) -> Model:
    """`base` is a folder that holds the frozen encoder, if the model has one."""
    path = directory / storage.MANIFEST
    manifest = storage.read_json(path, FORMAT)
    if manifest.get("system") != "ccg":
        raise InputError(directory, "is not a CCG model")
    vectors = read_vectors(directory / storage.VECTORS)
    with storage.reading(path):
        conventions = CONVENTIONS[manifest["conventions"]["name"]]
        if manifest["conventions"]["version"] != conventions.version:
            _log.warning("%s: trained for another version of the co-indexation", path)
        basis = (
            WordEncoder(Vocabulary(manifest["words"]), Vocabulary(manifest["suffixes"]), vectors),
            tuple(manifest["pos_tags"]),
            Inventory(map(_read_production, manifest["actions"])),
            conventions,
        )
        design: Design
        if manifest.get("design", "paper") == "paper":
            design = PaperDesign(*basis, restore(Shapes(), manifest["shapes"], path))
        else:
            bert = manifest.get("pretrained")
            pretrained = Pretrained(BertShape(**bert), Pieces.load(directory)) if bert else None
            if "base" in manifest:
                named = Base(**manifest["base"])
                shape, frozen, pieces = named.fetch(base)
                pretrained = Pretrained(shape, pieces, named, frozen)
            shapes = restore(JointShapes(), manifest["shapes"], path)
            design = JointDesign(*basis, shapes, dict(manifest["dictionary"]), pretrained)
        decoding = restore(Decoding(), manifest["decoding"], path)
        design.parser  # noqa: B018  Its tables must be built outside the trace below.
        like = jax.eval_shape(
            lambda: {n: design.initialise(n, jax.random.key(0)) for n in design.networks}
        )
    params = storage.read_arrays(directory / storage.WEIGHTS, like)
    params = jax.tree.map(lambda weights: weights.astype(np.float32, copy=False), params)
    return Model(design, jax.device_put(params), decoding)
