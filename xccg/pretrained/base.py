"""The frozen encoder under a model's adapters, which the model names and does not hold."""

import os
from pathlib import Path
from typing import NamedTuple

from xccg.errors import InputError
from xccg.pretrained.source import Checkpoint, load_pretrained, pin

BASE = "XCCG_BASE"
"""The environment variable that names a folder with the base, in place of the Hub."""


class Base(NamedTuple):
    name: str
    """On the Hugging Face Hub, or else the folder from which the model was trained."""
    revision: str
    checksum: str

    def fetch(self, folder: str | Path | None = None) -> Checkpoint:
        """From `folder`, or the one in `XCCG_BASE`, or else from where it first came."""
        folder = folder or os.environ.get(BASE)
        wanted = f"{self.name} at revision {self.revision}" if self.revision else self.name
        advice = (
            f"put config.json, tokenizer.json and model.safetensors of {wanted} in a folder, "
            f"and name it with --base or {BASE}"
        )
        try:
            checkpoint = load_pretrained(Path(folder) if folder else self.name, self.revision)
        except InputError as error:
            raise InputError(error.place, f"{error.cause.rstrip('.')}; {advice}") from error
        if checkpoint.checksum() != self.checksum:
            cause = "these are not the weights that the model was trained over, by their checksum"
            raise InputError(folder or self.name, f"{cause}; {advice}")
        return checkpoint


def adopt(name_or_folder: str, revision: str) -> tuple[Base, Checkpoint]:
    """The base of a new model."""
    name, revision = pin(name_or_folder, revision)
    checkpoint = load_pretrained(name, revision)
    return Base(name, revision, checkpoint.checksum()), checkpoint
