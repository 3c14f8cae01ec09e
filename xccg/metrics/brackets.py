"""Labelled bracket scores, as Sekine and Collins's EVALB defines them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from xccg.formats.evalb import COLLINS, Parameters
from xccg.grammar.tree import ROOT, Tree, bare_label, fold_tree
from xccg.metrics.dependency_scores import percent

_ROOTS = frozenset({ROOT, "ROOT", "S1"})
"""What treebanks and parsers call the outermost bracket."""


class Bracket(NamedTuple):
    label: str
    start: int
    end: int


class Bracketing(NamedTuple):
    """What is left of a tree for scoring. Inner brackets come before outer ones."""

    words: list[str]
    tags: list[str]
    brackets: list[Bracket]
    length: int


class Counts(NamedTuple):
    """Counts for one sentence, or their sums over many."""

    sentences: int = 0
    errors: int = 0
    """Sentences left out because the two trees have different words, punctuation apart."""
    skipped: int = 0
    """Sentences left out because there was no parse."""
    gold: int = 0
    predicted: int = 0
    correct: int = 0
    exact: int = 0
    crossing: int = 0
    no_crossing: int = 0
    few_crossing: int = 0
    words: int = 0
    correct_tags: int = 0
    length: int = 0

    @property
    def is_valid(self) -> bool:
        return not (self.errors or self.skipped)


def bracketing(tree: Tree, parameters: Parameters = COLLINS) -> Bracketing:
    """Deletes what the parameters delete, and spells labels and words that are equal alike."""
    words: list[str] = []
    tags: list[str] = []
    brackets: list[Bracket] = []
    length = 0
    if tree.label in _ROOTS and tree.word is None:
        tree = Tree(min(_ROOTS & parameters.deleted, default=ROOT), tree.children)

    def visit(node: Tree, starts: list[int]) -> int:
        nonlocal length
        start = starts[0] if starts else len(words)
        if node.word is not None:
            length += node.label not in parameters.uncounted
            if node.label not in parameters.deleted:
                words.append(parameters.equal_words.get(node.word, node.word))
                tags.append(parameters.equal_labels.get(node.label, node.label))
        elif start < len(words) and (label := bare_label(node.label)) not in parameters.deleted:
            label = parameters.equal_labels.get(label, label) if parameters.labelled else ""
            brackets.append(Bracket(label, start, len(words)))
        return start

    fold_tree(tree, visit)
    return Bracketing(words, tags, brackets, length)


def crosses(a: Bracket, b: Bracket) -> bool:
    return a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end


def count(gold: Tree, predicted: Tree | None, parameters: Parameters = COLLINS) -> Counts:
    """Compares two trees of a sentence. None is a sentence that was not parsed."""
    truth = bracketing(gold, parameters)
    guess = bracketing(predicted, parameters) if predicted else None
    if guess is None or not guess.words:
        return Counts(sentences=1, skipped=1, length=truth.length)
    if guess.words != truth.words:
        return Counts(sentences=1, errors=1, length=truth.length)
    correct = (Counter(truth.brackets) & Counter(guess.brackets)).total()
    wrong = set(guess.brackets) - set(truth.brackets)
    crossing = sum(any(crosses(a, b) for b in truth.brackets) for a in guess.brackets if a in wrong)
    return Counts(
        sentences=1,
        gold=len(truth.brackets),
        predicted=len(guess.brackets),
        correct=correct,
        exact=correct == len(truth.brackets) == len(guess.brackets),
        crossing=crossing,
        no_crossing=crossing == 0,
        few_crossing=crossing <= 2,
        words=len(truth.words),
        correct_tags=sum(a == b for a, b in zip(truth.tags, guess.tags, strict=True)),
        length=truth.length,
    )


def scores(counts: Iterable[Counts]) -> dict[str, float]:
    """EVALB's summary, under the names that `xccg evaluate --json` prints."""
    total = Counts(*map(sum, zip(*counts, strict=True)))
    valid = total.sentences - total.errors - total.skipped
    return {
        "sentences": total.sentences,
        "error_sentences": total.errors,
        "skipped_sentences": total.skipped,
        "valid_sentences": valid,
        "recall": percent(total.correct, total.gold),
        "precision": percent(total.correct, total.predicted),
        "f1": percent(2 * total.correct, total.gold + total.predicted),
        "exact_match": percent(total.exact, valid),
        "average_crossing": total.crossing / max(valid, 1),
        "no_crossing": percent(total.no_crossing, valid),
        "two_or_less_crossing": percent(total.few_crossing, valid),
        "tagging_accuracy": percent(total.correct_tags, total.words),
    }
