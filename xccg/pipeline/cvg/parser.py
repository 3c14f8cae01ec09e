"""The CVG as a parser: tokens in, Penn-style trees and phrase vectors out."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from xccg.cvg.binarisation import PHRASE, binarise
from xccg.cvg.forest import select, unbinarise
from xccg.cvg.pcfg import MAX_WORDS, UNPARSED, Derivation
from xccg.grammar.tree import ROOT, Tree
from xccg.pipeline.cvg.model import Model, load_model
from xccg.pipeline.cvg.passes import network_scores, pack, propose, slot_states
from xccg.pipeline.cvg.treebank import words_of

PIECES = f"{UNPARSED.name}-PIECES"
"""The label over the pieces of a sentence that is too long for the chart."""
_CHUNK = 256
"""How many sentences, or pieces of one, have their forests in memory at once."""
_BREAKS = ((".", "?", "!"), (";", ":", "--"), (",",))


class Parse(NamedTuple):
    tree: Tree
    score: float
    """Comparable only between the trees of one sentence."""
    complete: bool = True
    """False if the sentence was parsed in pieces, or the grammar has no tree for it."""


class Phrase(NamedTuple):
    label: str
    start: int
    end: int
    vector: Float[np.ndarray, " size"]


def pieces(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Runs that fit the chart, cut after the strongest punctuation that leaves no short run."""
    start = 0
    while len(words) - start > MAX_WORDS:
        ends = range(start + MAX_WORDS, start + MAX_WORDS // 8, -1)
        end = next((i for marks in _BREAKS for i in ends if words[i - 1] in marks), ends[0])
        yield words[start:end]
        start = end
    if words:
        yield words[start:]


def _chunks(items: Iterable[Sequence[str]], size: int) -> Iterator[list[Sequence[str]]]:
    source = iter(items)
    while chunk := list(itertools.islice(source, size)):
        yield chunk


class CvgParser:
    def __init__(self, model: Model) -> None:
        self.model = model

    def parse(
        self, sentences: Iterable[Sequence[str]], nbest: int = 1, batch_size: int = _CHUNK
    ) -> Iterator[list[Parse]]:
        """Yields each sentence's best trees, best first, reading `batch_size` sentences ahead.

        There is always one, and never more than the model's k. A sentence of over `MAX_WORDS`
        tokens gets one tree, in which its pieces are joined under `PIECES`.
        """
        if min(nbest, batch_size) < 1:
            raise ValueError("nbest and batch_size must be at least 1")
        for chunk in _chunks(sentences, batch_size):
            if any(isinstance(words, str) for words in chunk):
                raise TypeError("a sentence must be a list of tokens, not a string")
            cut = [list(pieces(words)) for words in chunk]
            results = self._parse_pieces(itertools.chain.from_iterable(cut), nbest)
            for own in cut:
                if len(own) == 1:
                    yield next(results)
                    continue
                best = [next(results)[0] for _ in own]
                joined = Tree(PIECES, tuple(tree for each in best for tree in each.tree.children))
                tree = Tree(ROOT, (joined,) if best else ())
                yield [Parse(tree, sum((each.score for each in best), 0.0), complete=False)]

    def _parse_pieces(self, pieces: Iterable[Sequence[str]], nbest: int) -> Iterator[list[Parse]]:
        design = self.model.design
        for chunk in _chunks(pieces, _CHUNK):
            forests = propose(self.model, chunk)
            network = network_scores(design, self.model.params["scorer"], chunk, forests)
            for words, forest, own in zip(chunk, forests, network, strict=True):
                scores = own + self.model.weighting.base * forest.scores
                order = np.argsort(-scores, kind="stable")[:nbest]
                trees = unbinarise(select(forest, order), design.pcfg.labels, words)
                complete = not design.pcfg.is_fallback(forest)
                yield [
                    Parse(t, float(scores[i]), complete) for t, i in zip(trees, order, strict=True)
                ]

    def phrase_vectors(self, tree: Tree) -> list[Phrase]:
        """The vector of each phrase of a tree, inner phrases first. Spans count tokens from 0."""
        design, words = self.model.design, words_of(tree)
        if not words:
            return []
        nodes = binarise(tree, design.shapes.pcfg)
        forest = design.pcfg.forest_of(Derivation(words, nodes))
        batch = pack(design, [words], [forest], 1 << max(len(words), 32).bit_length(), k=200)
        states = np.asarray(slot_states(design.scorer, self.model.params["scorer"], *batch[:2]))
        return [
            Phrase(node.symbol.label.name, node.start, node.end, states[slot, :-1].copy())
            for node, slot in zip(nodes, batch.slots[0], strict=True)
            if node.symbol.label.kind == PHRASE
        ]


def load(name: str | Path = "cvg") -> CvgParser:
    """The parser of a model directory or work directory; by default, the bundled English one."""
    return CvgParser(load_model(name))
