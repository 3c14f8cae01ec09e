"""Scores a system against gold sentences, overall and broken down, as `xccg evaluate` does."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from xccg.errors import InputError
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.conventions import conventions_for
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Sentence, is_complete, postorder
from xccg.metrics.alignment import Item, item_for
from xccg.metrics.dependency_scores import Analysis, Counts, count, labelled, scores
from xccg.metrics.quotes import analysis_without
from xccg.metrics.significance import INTERVAL, paired_bootstrap

Report = dict[str, Any]
Parse = Callable[[list[list[str]]], Iterable[Sequence[Sentence]]]
"""From sentences' words to each one's parses, best first."""
_Pair = tuple[Analysis, Analysis | None]
_Group = tuple[Any, str]
"""A row of a breakdown: where it sorts, and its name."""


def _band(value: int, width: int, last: int) -> _Group:
    low = min(max(value - 1, 0) // width * width, last) + 1
    return low, f"{low}+" if low > last else f"{low}-{low + width - 1}"


BREAKDOWNS: dict[str, Callable[[Dependency, int], _Group]] = {
    "relation": lambda d, _: (0, f"{d.category} {d.slot}"),
    "length": lambda _, words: _band(words, width=10, last=50),
    "distance": lambda d, _: _band(abs(d.predicate - d.argument), width=5, last=20),
}
"""Each gives a dependency's row, given the length of its sentence."""


def parse_gold(gold: Sequence[Item], parse: Parse) -> list[Item | None]:
    """A parser's best analysis of each gold sentence's words."""
    for listing in (item.listing for item in gold):
        if len(listing.words) != listing.length:
            cause = (
                "the gold file does not list all of the sentence's words; give derivations, or "
                "add --supertags"
            )
            raise InputError(listing.place, cause)
    sentences = [[word for _, word in sorted(item.listing.words.items())] for item in gold]
    return [item_for(parses[0], "parse") if parses else None for parses in parse(sentences)]


def conventions_of(gold: Iterable[Item]) -> Conventions:
    return conventions_for(
        (node.category for node in postorder(item.derivation))
        if item.derivation
        else (*item.listing.categories, *(d.category for d in item.listing.dependencies))
        for item in gold
    )


def _analysis(item: Item, conventions: Conventions, is_gold: bool) -> Analysis:
    listing, derivation = item.listing, item.derivation
    size = max(listing.length or 0, max(listing.words, default=-1) + 1)
    words = [listing.words.get(i, "") for i in range(size)]
    dependencies = listing.dependencies
    if derivation and not item.listed:
        dependencies = extract(derivation, conventions)
    elif listing.unfiltered and not is_gold:
        dependencies = [d for d in dependencies if conventions.is_scored(d, words)]
    complete = derivation is not None and is_complete(derivation)
    return Analysis(words, listing.categories, dependencies, complete)


def _pair(gold: Item, predicted: Item | None, conventions: Conventions) -> _Pair:
    truth = _analysis(gold, conventions, is_gold=True)
    if predicted is None:
        return truth, None
    guess, gone = _analysis(predicted, conventions, is_gold=False), predicted.unshared
    return analysis_without(truth, gone.gold), analysis_without(guess, gone.predicted)


def sentence_counts(
    gold: Sequence[Item], predicted: Sequence[Item | None], conventions: Conventions
) -> list[Counts]:
    """The counts behind `evaluate`'s scores, for each gold sentence and its prediction."""
    return [count(*_pair(*both, conventions)) for both in zip(gold, predicted, strict=True)]


def _rows(pairs: Iterable[_Pair], group: Callable[[Dependency, int], _Group]) -> Iterator[Report]:
    """One for each group, in its own order, or failing that the most frequent first."""
    totals: dict[_Group, list[int]] = defaultdict(lambda: [0, 0, 0])
    for gold, predicted in pairs:
        wanted, found = labelled(gold), labelled(predicted) if predicted else set()
        length = max(len(gold.words), len(predicted.words) if predicted else 0)
        for column, dependencies in enumerate((wanted, found, wanted & found)):
            for dependency in dependencies:
                totals[group(dependency, length)][column] += 1
    for key in sorted(totals, key=lambda key: (key[0], -totals[key][0], key[1])):
        total = Counts(*totals[key])
        figures = {name: scores([total])[name] for name in ("lp", "lr", "lf")}
        yield {"name": key[1], **figures, "gold": total.gold, "predicted": total.predicted}


def evaluate(
    gold: Sequence[Item],
    predicted: Sequence[Item | None],
    conventions: Conventions | None = None,
    *,
    parsed_only: bool = False,
    by: Iterable[str] = (),
    baseline: Sequence[Item | None] | None = None,
) -> Report:
    """Scores predicted dependencies against gold ones.

    Args:
        gold: The gold sentences, from `read_gold`.
        predicted: The prediction for each of them, from `read_predicted`.
        conventions: The rules that turn a derivation into dependencies. By default, they are
            detected from the gold categories.
        parsed_only: Whether to leave out unparsed sentences, as C&C does. Otherwise they count
            against recall.
        by: The breakdowns to add, from among `relation`, `length` and `distance`.
        baseline: Another parser's predictions, to compare with by a paired bootstrap.

    Returns:
        The dictionary that `xccg evaluate --json` prints. Its percentages include labelled
            precision, recall and F1 (`lp`, `lr` and `lf`), unlabelled F1 (`uf`) and supertag
            accuracy (`cat`). A figure that the files cannot give is `None`.

    Examples:
        >>> report = evaluate(gold, predicted)
        >>> report["lf"], report["sentences"]
        (100.0, 30)
    """
    conventions = conventions or conventions_of(gold)
    pairs = [_pair(*both, conventions) for both in zip(gold, predicted, strict=True)]
    counts = [count(*pair) for pair in pairs]
    report: Report = scores(each for each in counts if each.parsed or not parsed_only)
    report["coverage"] = scores(counts)["coverage"]
    parsed = [item for item in predicted if item]
    for side in (gold, parsed):
        if side and not any(item.listing.categories for item in side):
            report["cat"] = None
    if not all(item.derivation for item in parsed):
        report["complete"] = None
    report |= {"sentences": len(gold), "conventions": conventions.name}
    for name in by:
        scored = (pair for pair in pairs if pair[1] or not parsed_only)
        report[f"by_{name}"] = list(_rows(scored, BREAKDOWNS[name]))
    if baseline is not None:
        both = zip(counts, sentence_counts(gold, baseline, conventions), strict=True)
        kept = [(a, b) for a, b in both if (a.parsed and b.parsed) or not parsed_only]
        ours, theirs = [a for a, _ in kept], [b for _, b in kept]
        comparison = paired_bootstrap(ours, theirs)._asdict()
        report["baseline"] = {"lf": scores(theirs)["lf"], **comparison}
    return report


def format_report(report: Report) -> str:
    """The report as text, with its final newline."""
    lines = []
    for name in BREAKDOWNS:
        if rows := report.get(f"by_{name}"):
            width = max(len(name), *(len(row["name"]) for row in rows))
            lines.append(f"{name:{width}}      LP      LR      LF     gold  predicted")
            layout = "{name:{width}} {lp:7.2f} {lr:7.2f} {lf:7.2f} {gold:8} {predicted:10}"
            lines += [*(layout.format(width=width, **row) for row in rows), ""]
    for key in ("lp", "lr", "lf", "uf", "cat", "coverage", "complete"):
        if report[key] is not None:
            lines.append(f"{key.upper() if len(key) <= 3 else key:11} {report[key]:6.2f}")
    lines += [f"{key:11} {report[key]:>6}" for key in ("sentences", "conventions")]
    if "baseline" in report:
        layout = "\nbaseline LF {lf:6.2f}\ndifference  {difference:+6.2f}  " + INTERVAL
        lines.append(layout.format(**report["baseline"]))
    return "\n".join(lines) + "\n"
