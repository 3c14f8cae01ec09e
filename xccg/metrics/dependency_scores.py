"""Labelled and unlabelled dependency scores, as C&C's `evaluate` defines them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xccg.grammar.category import Category
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, is_complete, leaves


class Analysis(NamedTuple):
    """What scoring needs of a sentence, whether it came from a derivation or a dependency file."""

    words: Sequence[str]
    categories: Sequence[Category]
    dependencies: Sequence[Dependency]
    complete: bool = True


class Counts(NamedTuple):
    """Counts for one sentence, or their sums over many."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0
    gold_pairs: int = 0
    predicted_pairs: int = 0
    correct_pairs: int = 0
    words: int = 0
    correct_categories: int = 0
    sentences: int = 0
    parsed: int = 0
    complete: int = 0


def analyse(derivation: Derivation, conventions: Conventions) -> Analysis:
    tokens = leaves(derivation)
    words, categories = [leaf.word for leaf in tokens], [leaf.category for leaf in tokens]
    return Analysis(words, categories, extract(derivation, conventions), is_complete(derivation))


def labelled(analysis: Analysis) -> set[Dependency]:
    """Its dependencies as scores compare them, without their rule ids."""
    return {d._replace(rule=0) if d.rule else d for d in analysis.dependencies}


def count(gold: Analysis, predicted: Analysis | None) -> Counts:
    """Compares two analyses of a sentence. None is a sentence that was not parsed."""
    guess = predicted or Analysis((), (), (), complete=False)
    wanted, found = labelled(gold), labelled(guess)
    pairs = [{(d.predicate, d.argument) for d in side} for side in (wanted, found)]
    return Counts(
        gold=len(wanted),
        predicted=len(found),
        correct=len(wanted & found),
        gold_pairs=len(pairs[0]),
        predicted_pairs=len(pairs[1]),
        correct_pairs=len(pairs[0] & pairs[1]),
        words=len(gold.words),
        correct_categories=sum(
            a == b for a, b in zip(gold.categories, guess.categories, strict=False)
        ),
        sentences=1,
        parsed=predicted is not None,
        complete=guess.complete,
    )


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def scores(counts: Iterable[Counts]) -> dict[str, float]:
    """Corpus-level percentages, under the names that `xccg evaluate --json` prints."""
    total = Counts(*map(sum, zip(*counts, strict=True)))
    return {
        "lp": percent(total.correct, total.predicted),
        "lr": percent(total.correct, total.gold),
        "lf": percent(2 * total.correct, total.predicted + total.gold),
        "uf": percent(2 * total.correct_pairs, total.predicted_pairs + total.gold_pairs),
        "cat": percent(total.correct_categories, total.words),
        "coverage": percent(total.parsed, total.sentences),
        "complete": percent(total.complete, total.sentences),
    }
