"""spaCy imports the entry point for every pipeline. `consumers/check_spacy.py` runs spaCy."""

import subprocess
import sys

from tests.commands import ROOT

PROGRAM = """
import sys
from unittest.mock import MagicMock

for name in ("srsly", "spacy", "spacy.language", "spacy.pipeline", "spacy.tokens", "spacy.util"):
    sys.modules[name] = MagicMock()
for registry in (sys.modules["srsly"].msgpack_encoders, sys.modules["srsly"].msgpack_decoders):
    registry.register = lambda name, func: None  # In srsly 2.5.3 it is no decorator.
import xccg.spacy
print(*sys.modules)
"""


def test_the_entry_point_does_not_import_jax():
    modules = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT, text=True).split()
    assert "xccg.spacy" in modules
    assert "jax" not in modules
