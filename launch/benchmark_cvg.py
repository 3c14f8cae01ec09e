"""Times the CVG on the tokens of a file of trees: 200-best parsing, reranking and building trees.

    python -m launch.benchmark_cvg --gold dev300.gld [--model cvg] [--spacy en_core_web_sm]

Loading and compiling are timed apart. With --spacy, which needs spaCy and that pipeline, its
tagger and parser are timed on the same tokens in the same run.
"""

import json
import statistics
import time
from collections.abc import Callable, Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.constituency.parser import load
from xccg.constituency.treebank import read_trees, words_of
from xccg.workspace import runtime

GOLD = flags.DEFINE_string("gold", None, "Penn-style trees.", required=True)
MODEL = flags.DEFINE_string("model", "cvg", "A CVG model.")
SPACY = flags.DEFINE_string("spacy", None, "The name or folder of a spaCy pipeline to compare.")
REPEATS = flags.DEFINE_integer("repeats", 3, "Timed passes, after a first.", lower_bound=1)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def spacy_pass(name: str, sentences: list[list[str]]) -> Callable[[], object]:
    import spacy

    nlp = spacy.load(name, enable=["tok2vec", "tagger", "parser"])
    return lambda: list(nlp.pipe(spacy.tokens.Doc(nlp.vocab, words) for words in sentences))


def main(_: Sequence[str]) -> None:
    runtime.prepare()
    sentences = [words_of(tree) for tree in read_trees(GOLD.value, "dev")]
    words = sum(map(len, sentences))
    began = time.perf_counter()
    parser = load(MODEL.value)
    report = {"load_seconds": time.perf_counter() - began}
    passes: dict[str, Callable[[], object]] = {"cvg": lambda: list(parser.parse(sentences))}
    if SPACY.value:
        passes["spacy"] = spacy_pass(SPACY.value, sentences)
    for name, work in passes.items():
        report[f"{name}_first_pass_seconds"] = seconds(work)
        median = statistics.median(seconds(work) for _ in range(REPEATS.value))
        report[f"{name}_sentences_per_second"] = len(sentences) / median
        report[f"{name}_words_per_second"] = words / median
    if SPACY.value:
        report["ratio"] = report["cvg_words_per_second"] / report["spacy_words_per_second"]
    print(json.dumps({key: round(value, 3) for key, value in report.items()}, indent=1))


if __name__ == "__main__":
    run_script(main)
