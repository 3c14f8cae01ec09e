"""Times a parser on a treebank's tokens. Run it with nothing else running.

python launch/benchmark.py --gold data/masc/dev.auto [--model DIR] [--jobs spacy,greedy,beam]
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.scripts import run_script
from xccg.experiments.benchmark.accelerator import check
from xccg.experiments.benchmark.run import benchmark
from xccg.experiments.benchmark.timing import Bench

GOLD = flags.DEFINE_string("gold", None, "An AUTO file, such as MASC dev.")
MODEL = flags.DEFINE_string("model", None, "The default is the bundled one.")
JOBS = flags.DEFINE_list("jobs", [], "The default is all but agreement, large and cvg.")
SPACY = flags.DEFINE_string("spacy", "en_core_web_sm", "The name or folder of a spaCy pipeline.")
REPEATS = flags.DEFINE_integer("repeats", 3, "Timed passes, after a first.", lower_bound=1)
COLD = flags.DEFINE_bool("cold", False, "Start from an empty compilation cache.")
CHECK = flags.DEFINE_bool("check", False, "Check the device against the CPU, and print its table.")


def main(_: Sequence[str]) -> None:
    bench = Bench(str(GOLD.value), MODEL.value, SPACY.value, REPEATS.value)
    if CHECK.value:
        check(bench)
    else:
        benchmark(bench, JOBS.value, COLD.value)


if __name__ == "__main__":
    flags.mark_flag_as_required("gold")
    run_script(main)
