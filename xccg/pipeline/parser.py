"""Parsing with a trained CCG model."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xccg.errors import XccgError
from xccg.grammar.derivation import Leaf, Sentence, glue
from xccg.pipeline import storage
from xccg.pipeline.decoding import Tagged, encode, search, tag
from xccg.pipeline.model import Decoding, Model, load_model
from xccg.text.inputs import InputSentence
from xccg.text.tokens import Token

CHUNK_WORDS = 30_000
"""How much input is read, and sorted by length, at a time."""
UNSEARCHED = -1e9
"""The score of a sentence left in words: below any other, yet finite, as JSON needs."""
_log = logging.getLogger(__name__)


def _chunks(sentences: Iterable[InputSentence]) -> Iterator[list[InputSentence]]:
    """Runs of about `CHUNK_WORDS` words. What was read before a fault in the input still comes."""
    chunk: list[InputSentence] = []
    words = 0
    try:
        for sentence in sentences:
            chunk.append(sentence)
            words += len(sentence.tokens)
            if words >= CHUNK_WORDS:
                yield chunk
                chunk, words = [], 0
    except XccgError:
        yield chunk
        raise
    yield chunk


def _numbered(number: int, words: Sequence[str]) -> InputSentence:
    if isinstance(words, str):
        raise TypeError("a sentence must be a list of tokens, not a string")
    return InputSentence(str(number), tuple(Token(word, 0, 0) for word in words))


class Parser:
    """Turns sentences into n-best lists of derivations, lazily and in order."""

    def __init__(self, model: Model) -> None:
        self._model, self._design = model, model.design
        self._pos_ids = {tag: i for i, tag in enumerate(model.design.pos_tags)}
        self.conventions = model.design.conventions
        self.decoding = model.decoding

    def parse_tokens(
        self, sentences: Iterable[Sequence[str]], decoding: Decoding | None = None
    ) -> Iterator[list[Sentence]]:
        """Parses lists of words, numbering them from 1. An empty one gets no parse."""
        numbered = itertools.starmap(_numbered, enumerate(sentences, 1))
        for parses in self.parse_input(numbered, decoding):
            yield [parse._replace(offsets=None) for parse in parses]

    def parse_input(
        self, sentences: Iterable[InputSentence], decoding: Decoding | None = None
    ) -> Iterator[list[Sentence]]:
        for chunk in _chunks(sentences):
            if any(sentence.tokens for sentence in chunk):
                yield from self._parse_chunk(chunk, decoding or self.decoding)
            else:
                yield from ([] for _ in chunk)

    def _parse_chunk(
        self, chunk: list[InputSentence], decoding: Decoding
    ) -> Iterator[list[Sentence]]:
        design, params = self._design, self._model.params
        words = encode(design, [[token.word for token in s.tokens] for s in chunk])
        tagged = tag(design, params, words)
        self._obey([token for sentence in chunk for token in sentence.tokens], tagged)
        lists = search(design, params["parser"], tagged, decoding)

        for (name, tokens), start, hypotheses in zip(chunk, words.starts, lists, strict=True):
            text = [token.word for token in tokens]
            pos = [t.pos or design.pos_tags[tagged.pos[i]] for i, t in enumerate(tokens, start)]
            offsets = [(token.start, token.end) for token in tokens]
            given = (token.category for token in tokens if token.category)
            if unknown := next((c for c in given if design.inventory.shift(c) is None), None):
                _log.warning("sentence %s is left in words: the model lacks %s", name, unknown)
                best = (design.inventory.supertags[i] for i in tagged.supertags.tags[start:, 0])
                categories = [t.category or c for t, c in zip(tokens, best, strict=False)]
                yield [Sentence(name, glue(map(Leaf, categories, text, pos)), UNSEARCHED, offsets)]
                continue
            yield [
                Sentence(name, design.inventory.replay(h.actions, text, pos), h.score, offsets)
                for h in hypotheses
            ]

    def _obey(self, tokens: Sequence[Token], tagged: Tagged) -> None:
        """Puts the tags that came with the input in place of the taggers' own."""
        for index, token in enumerate(tokens):
            if token.pos in self._pos_ids:
                tagged.pos[index] = self._pos_ids[token.pos]
            if (
                token.category
                and (shift := self._design.inventory.shift(token.category)) is not None
            ):
                tagged.supertags.tags[index, 0] = shift
                tagged.supertags.ratio[index, 1:] = -1  # Below any β.


def load(model: str | Path | None = None) -> Parser:
    """Opens a model or work directory, or by default the bundled English model."""
    return Parser(load_model(storage.find_model(model)))
