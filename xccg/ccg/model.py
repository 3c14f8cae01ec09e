"""A trained CCG model, and its directory."""

import dataclasses
import logging
import pkgutil
from pathlib import Path

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.confidence import Calibration, read_calibration
from xccg.ccg.config import Decoding
from xccg.ccg.design import Design
from xccg.errors import InputError
from xccg.grammar.conventions import CONVENTIONS
from xccg.shift_reduce.inventory import Inventory
from xccg.workspace import storage
from xccg.workspace.models import Source, find_model, writing
from xccg.workspace.settings import restore

FORMAT = 3
"""Format 1 has no `design`, which then is the paper's. Format 3 adds a frozen `base`."""
_DESIGNS = {
    "paper": "xccg.ccg.paper.design:PaperDesign",
    "joint": "xccg.ccg.joint.design:JointDesign",
}
_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    design: Design
    params: dict[str, PyTree]
    """The weights of each of the design's `networks`."""
    decoding: Decoding
    source: Source | None = None
    calibration: Calibration | None = None
    """Without one, the model takes `default_calibration`."""

    def save(self, directory: Path) -> None:
        design = self.design
        manifest = {
            "format": FORMAT,
            "system": "ccg",
            "design": design.name,
            "conventions": {"name": design.conventions.name, "version": design.conventions.version},
            "decoding": dataclasses.asdict(self.decoding),
            **design.describe(),
            "pos_tags": design.pos_tags,
            "actions": design.inventory.lines(),
        }
        dtype = np.float16 if design.is_compact else np.float32
        with writing(directory, manifest, design.encoder, self.params, dtype) as draft:
            design.save_files(draft)
            if self.calibration:
                self.calibration.save(draft)


def load_model(name: str | Path | Source | None = None, base: str | Path | None = None) -> Model:
    """`base` is a folder that holds the frozen encoder, if the model has one."""
    source = find_model(name)
    manifest = storage.read_json(path := source.manifest, FORMAT)
    if manifest.get("system") != "ccg":
        raise InputError(source.directory, "is not a CCG model")
    with storage.reading(path):
        conventions = CONVENTIONS[manifest["conventions"]["name"]]
        if manifest["conventions"]["version"] != conventions.version:
            _log.warning(
                "%s: the model was trained with another version of the co-indexation rules", path
            )
        inventory = Inventory.from_lines(manifest["actions"])
        basis = source.encoder(manifest), tuple(manifest["pos_tags"]), inventory, conventions
        kind: type[Design] = pkgutil.resolve_name(_DESIGNS[manifest.get("design", "paper")])
        design = kind.restore(basis, manifest, path, base)
        decoding = restore(Decoding(), manifest["decoding"], path)
        design.parser  # noqa: B018  Its tables must be built outside the trace below.
    params = source.params(design.initialise, design.networks, "parser")
    return Model(design, params, decoding, source, read_calibration(source.directory))
