"""Times a parser on a treebank's tokens. Run it with nothing else running.

python launch/benchmark.py --gold data/masc/dev.auto [--model DIR] [--jobs spacy,greedy,beam]
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.scripts import run_script
from xccg.experiments.benchmark.accelerator import check
from xccg.experiments.benchmark.run import benchmark
from xccg.experiments.benchmark.timing import Bench

GOLD = flags.DEFINE_string("gold", None, "The AUTO file whose tokens are parsed, such as MASC dev.")
MODEL = flags.DEFINE_string("model", None, "The model to time. The default is ccg.")
JOBS = flags.DEFINE_list(
    "jobs",
    [],
    "The measurements to take. The default is the main ones; docs/performance.md has the rest.",
)
SPACY = flags.DEFINE_string("spacy", "en_core_web_sm", "The spaCy pipeline to compare with.")
REPEATS = flags.DEFINE_integer(
    "repeats", 3, "The number of timed passes, after one to warm up.", lower_bound=1
)
COLD = flags.DEFINE_bool("cold", False, "Start from an empty compilation cache.")
CHECK = flags.DEFINE_bool(
    "check", False, "Check that a GPU or TPU agrees with the CPU, and print a table of its speed."
)


def main(_: Sequence[str]) -> None:
    bench = Bench(str(GOLD.value), MODEL.value, SPACY.value, REPEATS.value)
    if CHECK.value:
        check(bench)
    else:
        benchmark(bench, JOBS.value, COLD.value)


if __name__ == "__main__":
    flags.mark_flag_as_required("gold")
    run_script(main)
