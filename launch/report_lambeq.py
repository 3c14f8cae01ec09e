"""Measures how well a model serves lambeq, which must be installed.

    python launch/report_lambeq.py --treebank data/masc/dev.auto [--model DIR]

It counts the parses of the treebank's sentences that become diagrams, and the sentences of
`lambeq_sentences.txt` that get their intended categories when the root must be a sentence.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from absl import app, flags
from lambeq import CCGTree

from xccg.ccg.parser import Parser, load
from xccg.cli.main import run_script
from xccg.errors import InputError
from xccg.formats.auto import read_auto
from xccg.formats.lambeq_json import format_lambeq
from xccg.formats.textfile import read_lines
from xccg.grammar.category import Atom, Category, map_atoms, parse_category
from xccg.grammar.derivation import Sentence, leaves
from xccg.lambeq import ccg_tree
from xccg.workspace import runtime

MODEL = flags.DEFINE_string("model", None, "A model or work directory (default: the bundled one).")
TREEBANK = flags.DEFINE_string("treebank", None, "An AUTO file whose sentences are parsed.")
EVERY = flags.DEFINE_integer("every", 1, "Take only every Nth sentence of it.", lower_bound=1)
GOLD = flags.DEFINE_bool("gold", False, "Take the treebank's own derivations, and parse nothing.")

SENTENCES = Path(__file__).with_name("lambeq_sentences.txt")
T = TypeVar("T")


def failure(make_tree: Callable[[T], CCGTree], item: T) -> str | None:
    """Why there is no diagram, if there is none."""
    try:
        make_tree(item).to_diagram()
    except InputError as error:
        return error.cause
    except Exception as error:  # lambeq has no error class of its own for this.
        return f"lambeq cannot draw it ({type(error).__name__})"
    return None


def gold_tree(sentence: Sentence) -> CCGTree:
    return CCGTree.from_json(format_lambeq(sentence))


def report_diagrams(sentences: Sequence[Sentence], failures: Iterable[str | None]) -> None:
    failed = [(s.id, cause) for s, cause in zip(sentences, failures, strict=True) if cause]
    drawn = len(sentences) - len(failed)
    print(f"diagrams: {drawn} of {len(sentences)} ({drawn / len(sentences):.2%})")
    for cause, count in Counter(cause for _, cause in failed).most_common():
        print(f"  {count}: {cause}, such as {next(name for name, c in failed if c == cause)}")


def labelled() -> Iterator[tuple[list[str], list[Category]]]:
    categories: list[Category] = []
    for _, line in read_lines(SENTENCES):
        if line[:1].isupper():
            categories = [parse_category(text) for text in line.split()]
        elif line[:1].islower():
            yield line.split(), categories


def as_drawn(categories: Iterable[Category]) -> list[Category]:
    """A diagram shows no features, and does not tell N from NP."""
    return [map_atoms(c, lambda a: Atom("N" if a.name == "NP" else a.name)) for c in categories]


def report_analyses(parser: Parser) -> None:
    examples = list(labelled())
    intended = exact = 0
    lists = parser.parse([words for words, _ in examples], root=["S"])
    for (words, wanted), parses in zip(examples, lists, strict=True):
        found, cause = parses[0].supertags, failure(ccg_tree, parses)
        if cause is None and as_drawn(found) == as_drawn(wanted):
            intended += 1
            exact += found == wanted
        else:
            print(" ", *map("{}|{}".format, words, found), f"({cause})" if cause else "")
    print(f"intended analysis: {intended} of {len(examples)}; with the same features too: {exact}")


def main(_: Sequence[str]) -> None:
    treebank = read_auto(TREEBANK.value) if TREEBANK.value else ()
    sentences = list(itertools.islice(treebank, 0, None, EVERY.value))
    if GOLD.value:
        if not sentences:
            raise app.UsageError("--gold needs a --treebank")
        report_diagrams(sentences, (failure(gold_tree, sentence) for sentence in sentences))
        return
    runtime.prepare()
    parser = load(MODEL.value)
    report_analyses(parser)
    if sentences:
        lists = parser.parse([leaf.word for leaf in leaves(s.derivation)] for s in sentences)
        report_diagrams(sentences, (failure(ccg_tree, parses) for parses in lists))


if __name__ == "__main__":
    run_script(main)
