"""Times the CVG on the tokens of a file of trees. It is `benchmark.py --jobs cvg`."""

from collections.abc import Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.experiments.benchmark.run import benchmark
from xccg.experiments.benchmark.timing import Bench

GOLD = flags.DEFINE_string("gold", None, "Penn-style trees.")
MODEL = flags.DEFINE_string("model", "cvg", "A CVG model.")
SPACY = flags.DEFINE_string("spacy", "en_core_web_sm", "The name or folder of a spaCy pipeline.")
REPEATS = flags.DEFINE_integer("repeats", 3, "Timed passes, after a first.", lower_bound=1)


def main(_: Sequence[str]) -> None:
    benchmark(Bench(str(GOLD.value), MODEL.value, SPACY.value, REPEATS.value), ["cvg"])


if __name__ == "__main__":
    flags.mark_flag_as_required("gold")
    run_script(main)
