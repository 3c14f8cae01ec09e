"""The CVG as a parser: tokens in, Penn-style trees and phrase vectors out."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import jax
import numpy as np
from jaxtyping import Float, PyTree

from xccg.bounds import MAX_TOKENS, Positive
from xccg.constituency.model import Model, load_model
from xccg.constituency.passes import (
    encode,
    guide_logits,
    network_scores,
    pack,
    propose,
    slot_states,
)
from xccg.constituency.result import TREE_FORMATS, Parse, Scored
from xccg.constituency.treebank import words_of
from xccg.cvg.binarisation import PHRASE, binarise
from xccg.cvg.forest import select, unbinarise
from xccg.cvg.pcfg import MAX_WORDS, UNPARSED, Derivation
from xccg.encoding import check_options
from xccg.errors import InputError
from xccg.grammar.tree import ROOT, Tree
from xccg.layers.products import Dtype
from xccg.streaming.chunks import NBest, Refusal, in_chunks
from xccg.streaming.parser import StreamingParser
from xccg.streaming.processes import refuse_fork
from xccg.text.inputs import InputSentence
from xccg.text.lookup import Lookup
from xccg.workspace.compilation import keep_compiled_code
from xccg.workspace.models import Source
from xccg.workspace.settings import Setting, apply

T = TypeVar("T")
PIECES = f"{UNPARSED.name}-PIECES"
"""The label over the pieces of a sentence that is too long for the chart."""
_CHUNK = 2048
"""How many sentences, or pieces of one, have their forests in memory at once."""
_log = logging.getLogger(__name__)
_BREAKS = ((".", "?", "!"), (";", ":", "--"), (",",))


@dataclass(frozen=True)
class Search:
    nbest: Positive = 1
    root: str = ""
    """The labels that a whole sentence may have, separated by spaces. Empty allows all."""


class Phrase(NamedTuple):
    """A phrase of a tree, with its vector.

    Attributes:
        label: The phrase's label, such as `NP`.
        start: The position of its first token, from 0.
        end: The position after its last token.
        vector: The recursive network's vector for the phrase.

    Examples:
        >>> label, start, end, vector = phrases[0]
        >>> parse.tokens[start:end], vector.ndim
        (['The', 'owl'], 1)
    """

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


def _cut_like(runs: list[Sequence[str]], items: Iterable[T]) -> list[list[T]]:
    rest = iter(items)
    return [list(itertools.islice(rest, len(run))) for run in runs]


def _join(parses: list[Scored]) -> Scored:
    joined = Tree(PIECES, tuple(tree for each in parses for tree in each.tree.children))
    tree = Tree(ROOT, (joined,) if parses else ())
    return Scored(tree, sum((each.score for each in parses), 0.0), complete=False)


def _rooted(found: list[Scored], labels: list[str]) -> list[Scored]:
    """The trees with one of these labels on top, or else the others, as not complete."""
    fitting = [each for each in found if {t.label for t in each.tree.children} <= {*labels}]
    return fitting or [each._replace(complete=False) for each in found]


class CvgParser(StreamingParser[Parse]):
    """A constituency parser, which `xccg.load("cvg")` returns.

    Its method `parse` is the same as the CCG parser's, but gives Penn-style trees, and `root` names
    phrase labels. A sentence of over 150 tokens is parsed in pieces, and gets one tree, in which
    the pieces are joined under `X-PIECES`.

    Attributes:
        params: A dictionary with the Flax variables of each network, by the network's name.

    Examples:
        >>> cvg = xccg.load("cvg")
        >>> [[parse]] = cvg.parse("The owl caught a mouse.")
        >>> print(parse)
        (TOP
          (S
            (NP (DT The) (NN owl))
            (VP
              (VBD caught)
              (NP (DT a) (NN mouse)))
            (. .)))
    """

    formats = TREE_FORMATS
    chunk_words = 16_000

    def __init__(self, model: Model, *options: Any) -> None:
        super().__init__(model.source, load, *options)
        if frozen := model.design.frozen:
            self.is_light, self.dtype = not frozen.encoding.pretrained, frozen.running[-1]
        self.model = model
        self._look_up = Lookup(model.design.encoder.words)

    @property
    def params(self) -> dict[str, PyTree]:
        """A copy of each network's weights, by the network's name."""
        return jax.tree.map(lambda weights: weights, self.model.params)

    def search_with(self, settings: Mapping[str, Setting]) -> Search:
        if foreign := [flag for key, (_, flag) in settings.items() if not hasattr(Search, key)]:
            raise InputError(foreign[0], "applies only to a CCG model, and not to a CVG")
        return apply(Search(), settings)

    def write(self, parses: NBest[Parse], name: str, search: Search) -> str:
        gap = "\n" if name == "penn" and search.nbest > 1 else ""
        return "".join(parse.format(name) for parse in parses) + gap

    def parse_chunks(
        self, sentences: Iterable[InputSentence], search: Search
    ) -> Iterator[list[NBest[Parse]]]:
        roots = search.root.split()
        nbest = self.model.design.shapes.pcfg.k if roots else search.nbest

        def parse_chunk(chunk: list[InputSentence]) -> Iterator[list[Parse] | Refusal]:
            cut = [list(pieces(self._look_up(sentence))) for sentence in chunk]
            tags, typed = [], []
            for sentence, own in zip(chunk, cut, strict=True):
                tags += _cut_like(own, self._given_tags(sentence))
                typed += _cut_like(own, sentence.words)
            forms = [piece for own in cut for piece in own]
            results = self._parse_pieces(forms, typed, tags, nbest)
            for sentence, own in zip(chunk, cut, strict=True):
                found = next(results) if len(own) == 1 else [_join([next(results)[0] for _ in own])]
                found = _rooted(found, roots)[: search.nbest] if roots else found
                parses = [Parse.of(each, sentence) for each in found if sentence.words]
                yield Refusal("the CVG takes no spans") if sentence.spans else parses

        return in_chunks(parse_chunk, sentences, MAX_TOKENS, self.chunk_words, threads=2)

    def _given_tags(self, sentence: InputSentence) -> list[str | None]:
        tags, known = [given.pos for given in sentence.given or ()], self.model.design.pcfg.tag_ids
        if unknown := [tag for tag in tags if tag and tag not in known]:
            _log.warning(
                "sentence %s: the model lacks the tag %s, and chooses another",
                sentence.id,
                unknown[0],
            )
        return tags

    def _parse_pieces(
        self,
        pieces: list[Sequence[str]],
        typed: list[list[str]],
        tags: list[list[str | None]],
        nbest: int,
    ) -> Iterator[list[Scored]]:
        """The model reads the words of `pieces`, and its trees get those of `typed`."""
        design = self.model.design
        for start in range(0, len(pieces), _CHUNK):
            chunk = pieces[start : start + _CHUNK]
            forests, states = propose(self.model, chunk, tags[start : start + _CHUNK], nbest)
            network = network_scores(design, self.model.params["scorer"], chunk, forests, states)
            for words, forest, own in zip(typed[start:], forests, network, strict=False):
                scores = self.model.weighting.total(own, forest.scores)
                order = np.argsort(-scores, kind="stable")[:nbest]
                trees = unbinarise(select(forest, order), design.pcfg.labels, words)
                complete = not design.pcfg.is_fallback(forest)
                ranked = zip(trees, scores[order].tolist(), strict=True)
                yield [Scored(tree, score, complete) for tree, score in ranked]

    def phrase_vectors(self, tree: Tree) -> list[Phrase]:
        """Computes the vector that the recursive network gives to each phrase of a tree.

        Args:
            tree: A Penn-style tree, such as the `tree` of a parse.

        Returns:
            Each phrase with its vector. A phrase comes after the phrases inside it.

        Examples:
            >>> phrases = cvg.phrase_vectors(parse.tree)
            >>> [phrase.label for phrase in phrases]
            ['NP', 'NP', 'VP', 'S', 'TOP']
        """
        design, words = self.model.design, words_of(tree)
        if not words:
            return []
        nodes = binarise(tree, design.shapes.pcfg)
        forest = design.pcfg.forest_of(Derivation(words, nodes))
        context = []
        if design.shapes.scorer.contextual:
            read = guide_logits(design, self.model.params["guide"], encode(design, [words]))
            context = [own.states for _, own in read]
        batch = pack(design, [words], [forest], 1 << max(len(words), 32).bit_length(), 200, context)
        states = np.asarray(slot_states(design.scorer, self.model.params["scorer"], *batch[:2]))
        return [
            Phrase(node.symbol.label.name, node.start, node.end, states[slot, :-1].copy())
            for node, slot in zip(nodes, batch.slots[0], strict=True)
            if node.symbol.label.kind == PHRASE
        ]


def load(
    name: str | Path | Source = "cvg",
    base: str | Path | None = None,
    dtype: Dtype | Literal["auto"] = "auto",
) -> CvgParser:
    """Opens a CVG. The arguments are those of `xccg.load`."""
    refuse_fork()
    keep_compiled_code()
    check_options(base, dtype)
    return CvgParser(load_model(name, base, dtype), base, dtype)
