"""Writes model-labelled trees for `greedy.silver`: a teacher's parses, and made-up scenes.

    python launch/distil.py --teacher runs/minilm --text more.txt --held_out dev.auto,test.auto \\
        --out silver.auto
"""

import itertools
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.ccg.parser import load
from xccg.cli.main import run_script
from xccg.experiments.silver import HeldOut, label, read_text, sample
from xccg.formats.auto import format_auto
from xccg.grammar.derivation import Sentence, leaves
from xccg.treebank.scenes import scenes
from xccg.workspace import runtime, storage

TEACHER = flags.DEFINE_string("teacher", None, "The CCG model that labels the text.")
TEXT = flags.DEFINE_list("text", [], "Files of AUTO, or of a sentence to a line.")
WORDS = flags.DEFINE_integer("words", 200_000, "The most words from each file.", lower_bound=1)
SCENES = flags.DEFINE_integer("scenes", 0, "How many scenes to make up.", lower_bound=0)
HELD_OUT = flags.DEFINE_list("held_out", None, "Files whose sentences must be left out.")
OUT = flags.DEFINE_string("out", None, "The AUTO file to write.")
SEED = flags.DEFINE_integer("seed", 0, "Chooses the sentences and the scenes.")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    held_out = HeldOut(words for path in HELD_OUT.value or () for words in read_text(path))
    text = [s for p in TEXT.value for s in sample(read_text(p), WORDS.value, held_out, SEED.value)]
    made_up = scenes(SCENES.value, SEED.value)
    trees = itertools.chain(
        (tree for tree in made_up if [leaf.word for leaf in leaves(tree)] not in held_out),
        label(load(TEACHER.value), text) if text else (),
    )
    with storage.replacing(Path(str(OUT.value))) as draft, draft.open("w", encoding="utf-8") as out:
        for number, tree in enumerate(trees, 1):
            out.write(format_auto(Sentence(f"silver.{number}", tree)))


if __name__ == "__main__":
    flags.mark_flags_as_required(["held_out", "out"])
    run_script(main)
