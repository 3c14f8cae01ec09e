"""Times a parser on a treebank's tokens. Run it with nothing else running.

python launch/benchmark.py --gold data/masc/dev.auto [--model DIR] [--jobs spacy,greedy,beam]
"""

from collections.abc import Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.experiments.benchmark.run import benchmark
from xccg.experiments.benchmark.timing import Bench

GOLD = flags.DEFINE_string("gold", None, "An AUTO file, such as MASC dev.")
MODEL = flags.DEFINE_string("model", None, "The default is the bundled one.")
JOBS = flags.DEFINE_list("jobs", [], "Which jobs to run. The default is all those of a CCG model.")
SPACY = flags.DEFINE_string("spacy", "en_core_web_sm", "The name or folder of a spaCy pipeline.")
REPEATS = flags.DEFINE_integer("repeats", 3, "Timed passes, after a first.", lower_bound=1)
COLD = flags.DEFINE_bool("cold", False, "Start from an empty compilation cache.")


def main(_: Sequence[str]) -> None:
    benchmark(
        Bench(str(GOLD.value), MODEL.value, SPACY.value, REPEATS.value), JOBS.value, COLD.value
    )


if __name__ == "__main__":
    flags.mark_flag_as_required("gold")
    run_script(main)
