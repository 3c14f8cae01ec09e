"""Parsing with a trained CCG model."""

import functools
import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from xccg.bounds import MAX_CCG_TOKENS
from xccg.ccg import result
from xccg.ccg.config import Decoding
from xccg.ccg.decoding import Hypothesis, search
from xccg.ccg.design import Tagged
from xccg.ccg.model import Model, load_model
from xccg.ccg.result import Parse
from xccg.formats.writers import FORMATS
from xccg.grammar.category import Category
from xccg.grammar.derivation import Sentence
from xccg.shift_reduce.inventory import Inventory, Production
from xccg.streaming.chunks import NBest, in_chunks
from xccg.streaming.parser import StreamingParser
from xccg.text.forms import respell_negations
from xccg.text.inputs import InputSentence, from_tokens
from xccg.text.tagged import Given
from xccg.training.sharding import local_scale
from xccg.workspace.models import Source
from xccg.workspace.settings import Setting, apply

CHUNK_WORDS = 20_000
"""How much input is read, and sorted by length, at a time for a CPU."""
_MOST_SCALE = 4
"""Larger batches get larger chunks, as far as the host's memory allows."""
THREADS = 2
"""While one chunk is on the device, the next is made ready for it."""
UNSEARCHED = -1e9
"""The score of a sentence left in words: below any other, yet finite, as JSON needs."""
_log = logging.getLogger(__name__)


class Parser(StreamingParser[Parse]):
    formats = FORMATS

    def __init__(self, model: Model) -> None:
        self._model, self._design, self.source = model, model.design, model.source
        self.conventions = model.design.conventions
        self.decoding = model.decoding

    def search_with(self, settings: Mapping[str, Setting]) -> Decoding:
        return apply(self.decoding, settings)

    def write(self, parses: NBest[Parse], name: str, search: Decoding) -> str:
        return result.write(parses, name)

    def parse_tokens(
        self, sentences: Iterable[Sequence[str]], decoding: Decoding | None = None
    ) -> Iterator[list[Sentence]]:
        """Parses lists of words, numbering them from 1. An empty one gets no parse."""
        for chunk in self.parse_chunks(from_tokens(sentences), decoding or self.decoding):
            for parses in chunk:
                yield [parse.as_sentence() for parse in parses]

    def parse_chunks(
        self, sentences: Iterable[InputSentence], decoding: Decoding
    ) -> Iterator[list[NBest[Parse]]]:
        parse = functools.partial(self._parse_chunk, decoding=decoding)
        words = CHUNK_WORDS * min(local_scale(), _MOST_SCALE)
        return in_chunks(parse, sentences, MAX_CCG_TOKENS, words, THREADS)

    def _parse_chunk(self, chunk: list[InputSentence], decoding: Decoding) -> Iterator[list[Parse]]:
        design, params = self._design, self._model.params
        starts = [0, *itertools.accumulate(len(sentence.words) for sentence in chunk)]
        if not starts[-1]:
            yield from ([] for _ in chunk)
            return
        tagged = design.tag(params, design.encode([respell_negations(s.words) for s in chunk]))
        for sentence, start in zip(chunk, starts, strict=False):
            self._obey(sentence.given or (), start, tagged)
        lists = search(design, params["parser"], tagged, decoding)

        pos = np.array(design.pos_tags, object)[tagged.pos].tolist()
        for sentence, start, found in zip(chunk, starts, lists, strict=False):
            tags, inventory = pos[start : start + len(sentence.words)], design.inventory
            if sentence.given:
                tags = [given.pos or own for given, own in zip(sentence.given, tags, strict=True)]
                if unknown := self._unknown(sentence.given):
                    message = "sentence %s is left in words: the model lacks %s"
                    _log.warning(message, sentence.id, unknown)
                    inventory, found = self._in_words(sentence.given, start, tagged, decoding.root)
            if decoding.root and found and not found[0].complete:
                _log.warning("sentence %s has no parse as %s", sentence.id, decoding.root)
            yield [
                Parse(sentence, tags, h.actions, h.score, h.complete, inventory, self.conventions)
                for h in found
            ]

    def _obey(self, given: Sequence[Given], start: int, tagged: Tagged) -> None:
        """Puts the tags that came with the input in place of the taggers' own."""
        for index, (pos, category) in enumerate(given, start):
            if pos:
                self._design.obey_pos(tagged, index, pos)
            if category and (shift := self._design.inventory.shift(category)) is not None:
                tagged.supertags.tags[index, 0] = shift
                tagged.supertags.ratio[index, 1:] = -1  # Below any β.

    def _unknown(self, given: Sequence[Given]) -> Category | None:
        categories = (category for _, category in given if category)
        return next((c for c in categories if self._design.inventory.shift(c) is None), None)

    def _in_words(
        self, given: Sequence[Given], start: int, tagged: Tagged, root: str
    ) -> tuple[Inventory, list[Hypothesis]]:
        """A shift for each word and no more, from an inventory of just those shifts."""
        best = (self._design.inventory.supertags[i] for i in tagged.supertags.tags[start:, 0])
        categories = [category or own for (_, category), own in zip(given, best, strict=False)]
        inventory = Inventory(Production(category, (), 0, "") for category in categories)
        complete = len(given) == 1 and (not root or str(categories[0]) in root.split())
        return inventory, [Hypothesis(list(range(len(given))), UNSEARCHED, complete)]


def load(model: str | Path | Source | None = None, base: str | Path | None = None) -> Parser:
    return Parser(load_model(model, base))
