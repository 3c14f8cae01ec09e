"""The CVG as a parser: tokens in, Penn-style trees and phrase vectors out."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from xccg.bounds import MAX_TOKENS
from xccg.constituency.model import Model, load_model
from xccg.constituency.passes import network_scores, pack, propose, slot_states
from xccg.constituency.treebank import words_of
from xccg.cvg.binarisation import PHRASE, binarise
from xccg.cvg.forest import select, unbinarise
from xccg.cvg.pcfg import MAX_WORDS, UNPARSED, Derivation
from xccg.grammar.tree import ROOT, Tree
from xccg.streaming.chunks import NBest, in_chunks, pausing
from xccg.text.inputs import InputSentence, from_tokens

PIECES = f"{UNPARSED.name}-PIECES"
"""The label over the pieces of a sentence that is too long for the chart."""
_CHUNK = 256
"""How many sentences, or pieces of one, have their forests in memory at once."""
_CHUNK_WORDS = 8000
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


def _join(parses: list[Parse]) -> Parse:
    joined = Tree(PIECES, tuple(tree for each in parses for tree in each.tree.children))
    tree = Tree(ROOT, (joined,) if parses else ())
    return Parse(tree, sum((each.score for each in parses), 0.0), complete=False)


class CvgParser:
    def __init__(self, model: Model) -> None:
        self.model = model

    def parse(
        self, sentences: Iterable[Sequence[str]], nbest: int = 1, batch_size: int = _CHUNK
    ) -> Iterator[NBest[Parse]]:
        """Yields each sentence's best trees, best first, reading up to `batch_size` ahead.

        Within the limits on input there is always one, and never more than the model's k. A
        sentence of over `MAX_WORDS` tokens gets one, with its pieces joined under `PIECES`.
        """
        if min(nbest, batch_size) < 1:
            raise ValueError("nbest and batch_size must be at least 1")
        for chunk in self.parse_chunks(pausing(from_tokens(sentences), batch_size), nbest):
            yield from chunk

    def parse_chunks(
        self, sentences: Iterable[InputSentence], nbest: int
    ) -> Iterator[list[NBest[Parse]]]:
        def parse_chunk(chunk: list[InputSentence]) -> Iterator[list[Parse]]:
            cut = [list(pieces(sentence.words)) for sentence in chunk]
            results = self._parse_pieces([piece for own in cut for piece in own], nbest)
            for own in cut:
                yield next(results) if len(own) == 1 else [_join([next(results)[0] for _ in own])]

        return in_chunks(parse_chunk, sentences, MAX_TOKENS, _CHUNK_WORDS, threads=1)

    def _parse_pieces(self, pieces: list[Sequence[str]], nbest: int) -> Iterator[list[Parse]]:
        design = self.model.design
        for start in range(0, len(pieces), _CHUNK):
            chunk = pieces[start : start + _CHUNK]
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
