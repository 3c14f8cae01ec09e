"""Has a teacher label text, for `greedy.silver`. The same command resumes.

    python launch/distil.py --teacher large --text FOLDER --held_out dev.auto,test.auto --labels DIR

A CVG teacher takes `--out` in place of `--labels`, and writes one file of trees for `guide.extra`.
"""

from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.bounds import MAX_CCG_TOKENS
from xccg.cli.scripts import run_script
from xccg.experiments import labelling, silver
from xccg.workspace import runtime

TEACHER = flags.DEFINE_string("teacher", None, "The model that labels the text.")
TEXT = flags.DEFINE_list("text", [], "Files of AUTO or of text, or folders of them.")
WORDS = flags.DEFINE_integer("words", 200_000, "The most words from each file.", lower_bound=1)
SKIP = flags.DEFINE_integer("skip", 0, "For --labels: the words to pass over first.", lower_bound=0)
LONGEST = flags.DEFINE_integer(
    "longest", silver.LONGEST, "For --labels: the most tokens of a sentence.", 2, MAX_CCG_TOKENS
)
HELD_OUT = flags.DEFINE_list("held_out", None, "Files whose sentences must be left out.")
LABELS = flags.DEFINE_string("labels", None, "The folder to fill with parses and probabilities.")
DTYPE = flags.DEFINE_enum("dtype", "float32", ["float32", "bfloat16"], "Of the encoder's products.")
OUT = flags.DEFINE_string("out", None, "For a CVG: the file of Penn-style trees to write.")
SEED = flags.DEFINE_integer("seed", 0, "For --out: chooses the sentences.")


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    held_out, files = silver.HeldOut.of(HELD_OUT.value or ()), silver.text_files(TEXT.value)
    job = silver.Job(TEACHER.value, files, WORDS.value, held_out, SKIP.value, LONGEST.value)
    if LABELS.value:
        labelling.label_text(job, Path(LABELS.value), DTYPE.value)  # type: ignore[arg-type]
    else:
        silver.write_trees(job, Path(str(OUT.value)), SEED.value)


if __name__ == "__main__":
    flags.mark_flag_as_required("held_out")
    flags.mark_flags_as_mutual_exclusive(["labels", "out"], required=True)
    run_script(main)
