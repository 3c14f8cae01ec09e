"""How well a model serves lambeq, which must be installed."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from xccg.ccg.parser import Parser
from xccg.errors import InputError, XccgError
from xccg.experiments.report.scoring import Report, model_in
from xccg.experiments.report.table import Table
from xccg.formats.lambeq_json import format_lambeq
from xccg.formats.textfile import read_lines
from xccg.grammar.category import Atom, Category, map_atoms, parse_category
from xccg.grammar.derivation import Derivation, Sentence, is_complete

LABELLED = {
    "lambeq_sentences.txt": ["S"],
    "object_relatives.txt": ["S", "NP"],
    "bare_relatives.txt": ["S", "NP"],
}
"""The files beside this one, and the roots under which each is parsed."""
_DRAWN = "Becomes a diagram"


def outcome(derivation: Derivation) -> str:
    try:
        from lambeq import CCGTree
    except ImportError:
        raise XccgError("this section needs lambeq: pip install 'xccg[lambeq]'") from None
    if not is_complete(derivation):
        return "Is in fragments"
    try:
        CCGTree.from_json(format_lambeq(Sentence("", derivation))).to_diagram()
    except InputError as error:
        return error.cause
    except Exception as error:  # lambeq has no error class of its own for this.
        return f"lambeq cannot draw it ({type(error).__name__})"
    return _DRAWN


def labelled(name: str) -> Iterator[tuple[list[str], list[Category]]]:
    categories: list[Category] = []
    for _, line in read_lines(Path(__file__).with_name(name)):
        if line[:1].isupper():
            categories = [parse_category(text) for text in line.split()]
        elif line[:1].islower():
            yield line.split(), categories


def as_drawn(categories: Iterable[Category]) -> list[Category]:
    """A diagram shows no features, and does not tell N from NP."""
    return [map_atoms(c, lambda a: Atom("N" if a.name == "NP" else a.name)) for c in categories]


def intended(parser: Parser, file: str) -> tuple[int, int]:
    """How many of a `LABELLED` file's sentences get their diagram, and how many it has."""
    sentences, categories = zip(*labelled(file), strict=True)
    lists = parser.parse(sentences, root=LABELLED[file])
    right = sum(
        as_drawn(best.supertags) == as_drawn(wanted) and outcome(best.derivation) == _DRAWN
        for (best, *_), wanted in zip(lists, categories, strict=True)
    )
    return right, len(sentences)


def lambeq(report: Report) -> Iterator[Table]:
    """The diagrams of each split, and the intended analyses of the `LABELLED` sentences."""
    parsers = {name: Parser(model_in(runs[0])) for name, runs in report.groups.items()}
    for split in report.scorer.splits:
        examples = report.scorer.examples(split)
        counts = {"Gold": Counter(outcome(example.derivation) for example in examples)}
        for name, parser in parsers.items():
            lists = parser.parse(example.words for example in examples)
            counts[name] = Counter(outcome(parses[0].derivation) for parses in lists)
        kinds = [kind for kind, _ in sum(counts.values(), Counter()).most_common()]
        rows = [[kind, *(str(own[kind]) for own in counts.values())] for kind in kinds]
        yield Table(f"diagrams-{split}", [split.title(), *counts], rows)
    rows = [
        [file, name, *map(str, intended(parser, file))]
        for file, (name, parser) in itertools.product(LABELLED, parsers.items())
    ]
    yield Table("intended", ["File", "Model", "Intended diagrams", "Sentences"], rows)
