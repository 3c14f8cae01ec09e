"""The base grammar: rule counts from a treebank, and the parser that they give."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from xccg.cvg.binarisation import NO_CHILD, PARTIAL, PHRASE, START, TAG, Label, Node, Symbol
from xccg.cvg.chart import IMPOSSIBLE, Rules, index_by_children, viterbi
from xccg.cvg.forest import Forest, single
from xccg.cvg.kbest import Size, k_best
from xccg.cvg.lexicon import Lexicon, signature
from xccg.cvg.pruning import Pruning, outside, reopened
from xccg.text.forms import normalise

MAX_WORDS = 150
"""The longest sentence that goes into one chart."""
UNPARSED = Label(PHRASE, "X")
"""The phrase over the words of a sentence that the grammar does not cover."""
_UNPARSED_PART = Label(PARTIAL, UNPARSED.name)
_TAG_BEAM = 9.0
"""A word's tags are those whose log probability is within this of the likeliest's."""
_FALLBACK_SCORE = -1e4
_NEW = -2
_NO_BEAM = 1e9
_UNPRUNED_WORDS = 30
"""A sentence of at most so many words is searched without a beam, if all else has failed."""
_UNSEEN_RULE = 0.1
"""The count given to a gold tree's rule that the grammar lacks."""


class Derivation(NamedTuple):
    words: Sequence[str]
    nodes: Sequence[Node]


@dataclass(frozen=True, eq=False)
class Counts:
    """All that is stored of a grammar. Rules are (parent, left, right or `NO_CHILD`)."""

    symbols: Sequence[Symbol]
    rules: Counter[tuple[int, int, int]]
    words: Counter[tuple[str, int]]
    neighbours: Int[np.ndarray, "2 tag_or_edge symbol"]
    """The tags before and after each symbol. The extra tag is the edge of the sentence."""

    def __add__(self, other: Counts) -> Counts:
        neighbours = self.neighbours + other.neighbours
        return Counts(self.symbols, self.rules + other.rules, self.words + other.words, neighbours)

    def __sub__(self, other: Counts) -> Counts:
        neighbours = self.neighbours - other.neighbours
        return Counts(self.symbols, self.rules - other.rules, self.words - other.words, neighbours)


class Guidance(NamedTuple):
    """Scores from outside the grammar, for one sentence."""

    tags: Float[np.ndarray, "word tag"]
    spans: Float[np.ndarray, "first last class"]
    is_open: Bool[np.ndarray, "first last"]
    """A span of one word is always open."""
    spread: float = 1.0
    """How many times further apart they put the scores, and so how much wider the beam must be."""


def symbols_of(derivations: Iterable[Derivation]) -> list[Symbol]:
    return sorted({node.symbol for derivation in derivations for node in derivation.nodes})


def labels_of(symbols: Iterable[Symbol]) -> list[Label]:
    """The plain labels that trees can have, tags first."""
    return sorted({symbol.label for symbol in symbols} | {UNPARSED, _UNPARSED_PART})


def span_classes(labels: Sequence[Label]) -> Int[np.ndarray, " label"]:
    """Each phrase label is a class. Class 0 is for all partial phrases."""
    is_phrase = np.array([label.kind == PHRASE for label in labels])
    return is_phrase * is_phrase.cumsum()


def count(
    derivations: Iterable[Derivation], symbols: Sequence[Symbol], keep: Callable[[str], bool]
) -> Counts:
    """Counts rules and tagged words. A normal form that is not kept counts as its signature."""
    ids = {symbol: i for i, symbol in enumerate(symbols)}
    tag_ids = {label: i for i, label in enumerate(labels_of(symbols)) if label.kind == TAG}
    neighbours = np.zeros((2, len(tag_ids) + 1, len(symbols)), np.int32)
    counts = Counts(symbols, Counter(), Counter(), neighbours)
    contexts: list[Any] = []
    for words, nodes in derivations:
        states = [*(ids[node.symbol] for node in nodes), NO_CHILD]
        tags = [*(tag_ids[n.symbol.label] for n in nodes if n.left == NO_CHILD), len(tag_ids)]
        for state, node in zip(states, nodes, strict=False):
            contexts += tags[node.start - 1], tags[node.end], state
            if node.left == NO_CHILD:
                form = normalise(words[node.start])
                counts.words[form if keep(form) else signature(form), state] += 1
            else:
                counts.rules[state, states[node.left], states[node.right]] += 1
    before, after, middle = np.array(contexts, np.int64).reshape(-1, 3).T
    np.add.at(neighbours, (np.arange(2)[:, None], np.stack([before, after]), middle), 1)
    return counts


class Pcfg:
    """Rule probabilities are relative frequencies."""

    def __init__(self, counts: Counts, beam: float = 0) -> None:
        """With a `beam`, each span keeps only its promising symbols; with 0, search is exact."""
        self.counts, self.beam = counts, float(beam or _NO_BEAM)
        symbols = counts.symbols
        self.labels = labels_of(symbols)
        self.label_ids = {label: i for i, label in enumerate(self.labels)}
        self.tag_ids = {label.name: i for label, i in self.label_ids.items() if label.kind == TAG}
        self.is_bracket = np.array([label.kind == PHRASE for label in self.labels])
        self._symbol_ids = {symbol: i for i, symbol in enumerate(symbols)}
        label = np.array([self.label_ids[symbol.label] for symbol in symbols])
        tags = sum(symbol.label.kind == TAG for symbol in symbols)
        self._tag_of = label[:tags]
        self._lexicon = Lexicon(counts.words, self._tag_of)
        parent, left, right, times = np.array([(*r, n) for r, n in sorted(counts.rules.items())]).T
        self._totals = np.bincount(parent, times, len(symbols))
        self.rules = Rules(
            tags=tags,
            first_unary=sum(symbol.height == 0 for symbol in symbols),
            label=label.astype(np.uint32),
            span_class=span_classes(self.labels)[label].astype(np.uint32),
            first_rule=np.searchsorted(parent, np.arange(len(symbols) + 1)).astype(np.uint32),
            left=left.astype(np.uint32),
            right=np.maximum(right, 0).astype(np.uint32),
            log_probability=np.log(times / self._totals[parent]).astype(np.float32),
        )
        self._uses = index_by_children(self.rules)
        seen = counts.neighbours + 0.0
        tag_share = (seen.sum(2, keepdims=True) + 1) / seen.sum((1, 2), keepdims=True)
        frequency = seen.sum(1, keepdims=True)
        # P(neighbour | symbol) / P(neighbour), with the symbol's own frequency on the first side.
        affinity = (seen / tag_share + 1) / (frequency + 1)
        affinity[0] *= frequency[0] + 0.1
        self._affinity = np.log(affinity, dtype=np.float32)

    def parse(
        self,
        words: Sequence[str],
        k: int | Size,
        guidance: Guidance | None = None,
        given: Sequence[str | None] = (),
    ) -> Forest:
        """The k best trees, best first. If the grammar has none, one flat `UNPARSED` phrase."""
        if not 0 < len(words) <= MAX_WORDS:
            raise ValueError(f"a chart takes 1 to {MAX_WORDS} words, not {len(words)}")
        tags, rest = self._lexicon.scores(words)
        shape = len(words), len(words)
        if guidance is None:
            bonus = np.zeros((*shape, self.rules.span_class.max() + 1), np.float32)
            is_open, beam = np.ones(shape, bool), self.beam
        else:
            tags, bonus = tags + guidance.tags, guidance.spans
            is_open, beam = guidance.is_open, self.beam * guidance.spread
        for word, name in enumerate(given):
            if name in self.tag_ids:
                tags[word] = np.where(np.arange(tags.shape[1]) == self.tag_ids[name], 0, IMPOSSIBLE)
        likely = np.where(tags > tags.max(1, keepdims=True) - _TAG_BEAM, tags, IMPOSSIBLE)
        before, after = outside(self._affinity, tags)
        narrow = Pruning(is_open, before, after, beam)

        def search(allowed: Float[np.ndarray, "word tag"], pruning: Pruning) -> Forest:
            chart = viterbi(self.rules, self._uses, allowed[:, self._tag_of] + rest, bonus, pruning)
            size = k if isinstance(k, Size) else Size(k)
            return k_best(self.rules, chart, bonus, self.is_bracket, size)

        if len((forest := search(likely, narrow)).roots):
            return forest
        for wider in (2 * beam, _NO_BEAM)[: 1 + (len(words) <= _UNPRUNED_WORDS)]:
            wide = narrow._replace(is_open=reopened(is_open), beam=wider)
            if len((forest := search(tags, wide)).roots):
                return forest
        return self._flat(tags)

    def forest_of(self, derivation: Derivation) -> Forest:
        """A given tree with its score. A label that the treebank lacks becomes `UNPARSED`."""
        labels = defaultdict(lambda: self.label_ids[UNPARSED], self.label_ids)
        return single(derivation.nodes, labels, self.log_probability(derivation))

    def is_fallback(self, forest: Forest) -> bool:
        """Whether `parse` found no tree."""
        return len(forest.roots) == 1 and forest.scores[0] == _FALLBACK_SCORE

    def _flat(self, tags: Float[np.ndarray, "word tag"]) -> Forest:
        nodes = [
            Node(Symbol(0, self.labels[tag], ""), NO_CHILD, NO_CHILD, i, i + 1)
            for i, tag in enumerate(tags.argmax(1))
        ]
        for i in range(1, len(tags)):
            left = 0 if i == 1 else len(nodes) - 1
            nodes.append(Node(Symbol(0, _UNPARSED_PART, ""), left, i, 0, i + 1))
        for symbol in (Symbol(1, UNPARSED, ""), START):
            nodes.append(Node(symbol, len(nodes) - 1, NO_CHILD, 0, len(tags)))
        return single(nodes, self.label_ids, _FALLBACK_SCORE)

    def log_probability(self, derivation: Derivation) -> float:
        """An unseen rule gets a small count. A word under an unseen symbol costs nothing."""
        tags, rest = self._lexicon.scores(derivation.words)
        states = [*(self._symbol_ids.get(node.symbol, _NEW) for node in derivation.nodes), NO_CHILD]
        total = 0.0
        for state, node in zip(states, derivation.nodes, strict=False):
            if node.left != NO_CHILD:
                times = self.counts.rules[state, states[node.left], states[node.right]]
                seen = 1 if state == _NEW else max(self._totals[state], 1)
                total += math.log((times or _UNSEEN_RULE) / seen)
            elif state != _NEW:
                total += float(tags[node.start, self._tag_of[state]] + rest[node.start, state])
        return total
