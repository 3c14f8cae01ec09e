"""How well the default search does its job: whole derivations, and lists of real alternatives."""

import dataclasses
from collections.abc import Iterator, Sequence

from xccg.ccg.corpus import Example
from xccg.ccg.parser import Parser
from xccg.ccg.result import Parse
from xccg.experiments.report.scoring import Report, model_in
from xccg.experiments.report.table import Cell, Mean, Table
from xccg.metrics.dependency_scores import analyse, count, percent, scores
from xccg.text.inputs import InputSentence
from xccg.text.tagged import Given

_ENTRIES, _LONG = 10, 10
_COLUMNS = (
    "One root, %",
    "Chart search, %",
    "One root from gold categories, %",
    f"Entries of a {_ENTRIES}-best list, from {_LONG} words",
    "Distinct, %",
    "LF of the first",
    "LF of the best",
)


def _figures(parser: Parser, examples: Sequence[Example]) -> list[float]:
    def lists(gold: bool = False, nbest: int = 1) -> Iterator[list[Parse]]:
        sentences = (
            InputSentence(
                e.id, e.words, given=[Given(None, x.category) for x in e.leaves] if gold else None
            )
            for e in examples
        )
        decoding = dataclasses.replace(parser.decoding, nbest=nbest)
        return (each for chunk in parser.parse_chunks(sentences, decoding) for each in chunk)

    def meaning(parse: Parse) -> tuple[object, ...]:
        dependencies = analyse(parse.derivation, parser.conventions).dependencies
        return *parse.supertags, frozenset(each[:4] for each in dependencies)

    best, given = ([p for each in lists(gold) for p in each[:1]] for gold in (False, True))
    sizes, distinct, firsts, oracles = [], 0, [], []
    for example, parses in zip(examples, lists(nbest=_ENTRIES), strict=True):
        gold = example.gold(parser.conventions)
        counts = [count(gold, analyse(parse.derivation, parser.conventions)) for parse in parses]
        sizes.append(len(parses))
        distinct += len(set(map(meaning, parses)))
        firsts += counts[:1]
        oracles += sorted(counts, key=lambda own: -scores([own])["lf"])[:1]
    long = [size for size, e in zip(sizes, examples, strict=True) if len(e.leaves) >= _LONG]
    return [
        percent(sum(parse.complete for parse in best), len(examples)),
        percent(sum(parse.repaired for parse in best), len(examples)),
        percent(sum(parse.complete for parse in given), len(examples)),
        sum(long) / max(len(long), 1),
        percent(distinct, sum(sizes)),
        scores(firsts)["lf"],
        scores(oracles)["lf"],
    ]


def search(report: Report) -> Iterator[Table]:
    for split in report.scorer.splits:
        examples = report.scorer.examples(split)
        rows: list[list[Cell]] = [
            [name, *map(Mean, _figures(Parser(model_in(runs[0])), examples))]
            for name, runs in report.groups.items()
        ]
        yield Table(f"search-{split}", [split.title(), *_COLUMNS], rows)
