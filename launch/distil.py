"""Parses text with a teacher model, so that a student can learn from it as `greedy.silver`.

    python launch/distil.py --teacher large --text FOLDER --held_out dev.auto,test.auto --labels DIR

If the script is interrupted, the same command resumes. A CVG teacher takes `--out` in place of
`--labels`, and writes one file of trees for `guide.extra`.
"""

from collections.abc import Sequence
from pathlib import Path

from absl import flags

from xccg.bounds import MAX_CCG_TOKENS
from xccg.cli.scripts import run_script
from xccg.experiments import labelling, silver
from xccg.workspace import runtime

TEACHER = flags.DEFINE_string("teacher", None, "The model that labels the text.")
TEXT = flags.DEFINE_list(
    "text",
    [],
    "The text to label: plain text files, AUTO files, or folders of them.",
)
WORDS = flags.DEFINE_integer(
    "words", 200_000, "The largest number of words to take from each file.", lower_bound=1
)
SKIP = flags.DEFINE_integer(
    "skip", 0, "With --labels, how many words to skip at the start of each file.", lower_bound=0
)
LONGEST = flags.DEFINE_integer(
    "longest",
    silver.LONGEST,
    "With --labels, sentences with more tokens than this are left out.",
    2,
    MAX_CCG_TOKENS,
)
HELD_OUT = flags.DEFINE_list(
    "held_out", None, "Files whose sentences must be left out, such as the dev and test sets."
)
LABELS = flags.DEFINE_string("labels", None, "The folder to fill with parses and probabilities.")
DTYPE = flags.DEFINE_enum(
    "dtype", "float32", ["float32", "bfloat16"], "The precision of the encoder's matrix products."
)
OUT = flags.DEFINE_string("out", None, "For a CVG teacher, the file of Penn-style trees to write.")
SEED = flags.DEFINE_integer("seed", 0, "With --out, the seed for choosing the sentences.")
RESTYLED = flags.DEFINE_float(
    "restyled", 0.0, "With --out, the share of trees to write again with altered text.", 0.0, 1.0
)


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    held_out, files = silver.HeldOut.of(HELD_OUT.value or ()), silver.text_files(TEXT.value)
    job = silver.Job(TEACHER.value, files, WORDS.value, held_out, SKIP.value, LONGEST.value)
    if LABELS.value:
        labelling.label_text(job, Path(LABELS.value), DTYPE.value)  # type: ignore[arg-type]
    else:
        silver.write_trees(job, Path(str(OUT.value)), SEED.value, RESTYLED.value)


if __name__ == "__main__":
    flags.mark_flag_as_required("held_out")
    flags.mark_flags_as_mutual_exclusive(["labels", "out"], required=True)
    run_script(main)
