"""Builds the bundled English word vectors from the CC0 vectors of spaCy's en_core_web_lg 3.8.0.

python launch/build_vectors.py --source PATH/en_core_web_lg-3.8.0
"""

from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.cli.scripts import run_script
from xccg.experiments.vectors import build_vectors
from xccg.formats.vectors import BUNDLED_VECTORS

SOURCE = flags.DEFINE_string(
    "source", None, "The folder of the spaCy pipeline, which holds vocab/.", required=True
)
OUT = flags.DEFINE_string("out", str(BUNDLED_VECTORS), "The .npz file to write.")
WORDS = flags.DEFINE_integer("words", 60_000, "How many words to keep.", lower_bound=1)
WIDTH = flags.DEFINE_integer("width", 50, "How many principal components to keep.", lower_bound=1)


def main(_: Sequence[str]) -> None:
    build_vectors(Path(SOURCE.value), OUT.value, WORDS.value, WIDTH.value)


if __name__ == "__main__":
    run_script(main)
