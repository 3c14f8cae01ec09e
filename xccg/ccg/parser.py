"""Parsing with a trained CCG model."""

import functools
import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import jax
import numpy as np
from jaxtyping import PyTree

from xccg.bounds import MAX_CCG_TOKENS, RANKED
from xccg.ccg import result
from xccg.ccg.agreement import Agreement
from xccg.ccg.confidence import default_calibration
from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints
from xccg.ccg.decoding import Decoder
from xccg.ccg.design import Hypothesis, Tagged
from xccg.ccg.evidence import Evidence
from xccg.ccg.model import Model, load_model
from xccg.ccg.nbest import full_list
from xccg.ccg.repair import NoParse
from xccg.ccg.result import Parse
from xccg.cpu.engine import Engine
from xccg.encoding import check_options
from xccg.formats.writers import FORMATS
from xccg.grammar.category import Category
from xccg.grammar.derivation import Sentence
from xccg.grammar.spellings import known_spelling
from xccg.layers.products import Dtype
from xccg.shift_reduce.inventory import Inventory, Production
from xccg.streaming.chunks import NBest, Refusal, in_chunks
from xccg.streaming.parser import StreamingParser
from xccg.streaming.processes import refuse_fork
from xccg.streaming.sources import Mode, Sentences, read_source
from xccg.text.forms import respell_negations
from xccg.text.inputs import InputSentence
from xccg.text.lookup import Lookup
from xccg.text.tagged import Given
from xccg.training.sharding import everywhere, local_scale
from xccg.workspace.compilation import keep_compiled_code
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


def _failure(found: NoParse, wanted: str) -> str:
    if found.gave_up:
        return f"the search reached its limit of work before it found a parse with its {wanted}"
    return f"no derivation has all of its {wanted}"


class Parser(StreamingParser[Parse]):
    """A CCG parser, which `xccg.load` returns.

    A parser pickles by its model's name, so you can send it to another process. Start such
    processes with the method `spawn`, since JAX cannot run after a fork.

    Attributes:
        params: A dictionary with the Flax variables of each network, by the network's name. The
            weights of a frozen pretrained encoder are left out.

    Examples:
        >>> sorted(parser.params)
        ['parser', 'tagger']
    """

    formats = FORMATS

    def __init__(
        self,
        model: Model,
        base: str | Path | None = None,
        dtype: Dtype | Literal["auto"] = "auto",
        engine: Engine = "auto",
    ) -> None:
        super().__init__(model.source, load, base, dtype, engine)
        self.is_light = not getattr(model.design, "pretrained", None)
        self._design = model.design.for_parsing(model.params, dtype)
        self.dtype = getattr(self._design, "dtype", self.dtype)
        self._params = everywhere(model.params)
        self._tagging = self._design.tagging(self._params, engine)
        self._decode = Decoder(self._design, self._params["parser"], engine)
        self._look_up = Lookup(self._design.encoder.words)
        self._agree = Agreement.of(self._design)
        self.conventions = model.design.conventions
        self.decoding = model.decoding
        self._calibration = model.calibration or default_calibration()

    @property
    def params(self) -> dict[str, PyTree]:
        """A copy of each network's weights, by the network's name. A frozen base is left out."""
        return jax.tree.map(lambda weights: weights, self._params)

    def search_with(self, settings: Mapping[str, Setting]) -> Decoding:
        return apply(self.decoding, settings)

    def write(self, parses: NBest[Parse], name: str, search: Decoding) -> str:
        return result.write(parses, name)

    def parse_tokens(
        self, sentences: Iterable[Sequence[str]], decoding: Decoding | None = None
    ) -> Iterator[list[Sentence]]:
        """Parses sentences that are already tokenised, and gives only their derivations and scores.

        `parse` takes the same lists of tokens, and gives more about each parse.

        Args:
            sentences: A list of tokens for each sentence.
            decoding: The settings of the search. The default is the model's.

        Yields:
            A list of parses for each sentence, best first. Their ids count the sentences from 1. A
                sentence without tokens gets an empty list.

        Examples:
            >>> [[best]] = parser.parse_tokens([["Owls", "hunt", "mice", "."]])
            >>> best.id, best.derivation.category
            ('1', S[dcl])
        """
        refuse_fork()
        for chunk in self.parse_chunks(read_source(sentences, None), decoding or self.decoding):
            for parses in chunk:
                yield [parse.as_sentence() for parse in parses]

    def parse_chunks(
        self, sentences: Iterable[InputSentence], decoding: Decoding
    ) -> Iterator[list[NBest[Parse]]]:
        parse = functools.partial(self._parse_chunk, decoding=decoding)
        return in_chunks(parse, sentences, MAX_CCG_TOKENS, self.chunk_words, THREADS)

    @property
    def chunk_words(self) -> int:  # type: ignore[override]
        return CHUNK_WORDS * min(local_scale(), _MOST_SCALE)

    def supertag(
        self, source: Sentences, beta: float | None = None, *, mode: Mode | None = None
    ) -> Iterator[NBest[list[tuple[Category, float]]]]:
        r"""Finds the likely lexical categories of each word, without parsing.

        Args:
            source: The text or the sentences, in any form that `parse` takes.
            beta: A category is listed if its probability is at least `beta` times that of the
                word's best category. The default is the model's.
            mode: How text is laid out, as in `parse`.

        Yields:
            A list for each sentence, with an entry for each word. The entry is a list of
                `(category, probability)`, best first.

        Examples:
            >>> [words] = parser.supertag("The owl caught a mouse.")
            >>> category, probability = words[2][0]
            >>> category, probability > 0.5
            ((S[dcl]\NP)/NP, True)
        """
        refuse_fork()
        beta = self.search_with({} if beta is None else {"beta": Setting(beta, "beta")}).beta
        return itertools.chain.from_iterable(self.tag_chunks(read_source(source, mode), beta))

    def tag_chunks(
        self, sentences: Iterable[InputSentence], beta: float
    ) -> Iterator[list[NBest[list[tuple[Category, float]]]]]:
        def tag(chunk: list[InputSentence]) -> Iterator[list[list[tuple[Category, float]]]]:
            if not any(sentence.words for sentence in chunk):
                yield from ([] for _ in chunk)
                return
            tagged, names = self._tag(chunk), self._design.inventory.supertags
            ranking = tagged.supertags
            starts = [0, *itertools.accumulate(len(sentence.words) for sentence in chunk)]
            given = {
                word: category
                for sentence, start in zip(chunk, starts, strict=False)
                for word, category in enumerate(
                    self._apply_given_tags(sentence.given or (), start, tagged), start
                )
                if category
            }
            kept = ranking.within(beta).sum(axis=1).tolist()
            rows = zip(ranking.tags.tolist(), ranking.probability.tolist(), kept, strict=True)
            words = (
                [(given[word], 1.0)]
                if word in given
                else [(names[tag], share) for tag, share in zip(tags[:count], shares, strict=False)]
                for word, (tags, shares, count) in enumerate(rows)
            )
            for sentence in chunk:
                yield list(itertools.islice(words, len(sentence.words)))

        return in_chunks(tag, sentences, MAX_CCG_TOKENS, CHUNK_WORDS, THREADS)

    def _tag(self, chunk: list[InputSentence]) -> Tagged:
        words = self._design.encode([respell_negations(self._look_up(each)) for each in chunk])
        return self._tagging(words)

    def _parse_chunk(
        self, chunk: list[InputSentence], decoding: Decoding
    ) -> Iterator[list[Parse] | Refusal]:
        design = self._design
        starts = [0, *itertools.accumulate(len(sentence.words) for sentence in chunk)]
        if not starts[-1]:
            yield from ([] for _ in chunk)
            return
        tagged = self._tag(chunk)
        constraints = {
            i: Constraints(
                self._apply_given_tags(sentence.given or (), starts[i], tagged), sentence.spans
            )
            for i, sentence in enumerate(chunk)
            if sentence.given or sentence.spans
        }
        for i, own in constraints.items():
            self._offer_span_categories(own, starts[i], tagged)
        lists = self._decode(tagged, decoding, constraints)

        pos = np.array(design.pos_tags, object)[tagged.pos].tolist()
        for i, (sentence, start, found) in enumerate(zip(chunk, starts, lists, strict=False)):
            tags = pos[start : start + len(sentence.words)]
            if isinstance(found, NoParse) and sentence.spans:
                yield Refusal(_failure(found, f"spans, over each word's {RANKED} best supertags"))
                continue
            if isinstance(found, NoParse):
                cause = _failure(found, "categories")
                _log.warning("sentence %s is left as separate words: %s", sentence.id, cause)
                found = [self._in_words(constraints[i], tagged.supertags.tags[start:, 0])]
            elif decoding.root and found and not found[0].complete:
                _log.warning(
                    "sentence %s has no parse with the root %s", sentence.id, decoding.root
                )
            ranking = tagged.supertags.of_words(start, start + len(sentence.words))
            if decoding.whole and decoding.nbest > 1 and found:
                asked = constraints.get(i, Constraints())
                found = full_list(design, sentence.words, ranking, found, asked, decoding)
            known = (Evidence(each, design.inventory, ranking) for each in found)
            yield [self._result(sentence, tags, evidence, decoding) for evidence in known]

    def _result(
        self, sentence: InputSentence, tags: list[str], evidence: Evidence, decoding: Decoding
    ) -> Parse:
        """The tagger's `tags` yield to the parse's categories, and both to the input's own tags."""
        if decoding.whole:  # The paper's decoding keeps the tags that its search started from.
            tags = self._agree(sentence.words, tags, evidence.found)
        if sentence.given:
            tags = [given.pos or own for given, own in zip(sentence.given, tags, strict=True)]
        return Parse(sentence, tags, evidence, self.conventions, self._calibration)

    def _apply_given_tags(
        self, given: Sequence[Given], start: int, tagged: Tagged
    ) -> list[Category | None]:
        """Puts the tags that came with the input in place of the taggers' own, if it has them."""
        shift = self._design.inventory.shift
        categories = [c and known_spelling(c, lambda c: shift(c) is not None) for _, c in given]
        for index, ((pos, _), category) in enumerate(zip(given, categories, strict=True), start):
            if pos:
                self._design.obey_pos(tagged, index, pos)
            if category and (action := shift(category)) is not None:
                tagged.supertags.force(index, action)
        return categories

    def _offer_span_categories(self, asked: Constraints, start: int, tagged: Tagged) -> None:
        """A category that a span asks of one word takes the last rank, if it had none."""
        for first, end, category in asked.spans:
            shift = self._design.inventory.shift(category) if category else None
            ranked = tagged.supertags.tags[start + first]
            if end - first == 1 and shift is not None and shift not in ranked:
                ranked[-1] = shift

    def _in_words(self, asked: Constraints, best: Iterable[int]) -> Hypothesis:
        """A shift for each word and no more, from an inventory of just those shifts."""
        pairs = zip(asked.categories, best, strict=False)
        categories = (given or self._design.inventory.supertags[own] for given, own in pairs)
        inventory = Inventory(Production(category, (), 0, "") for category in categories)
        return Hypothesis(inventory, list(range(inventory.finish)), UNSEARCHED, False)


def load(
    model: str | Path | Source | None = None,
    base: str | Path | None = None,
    dtype: Dtype | Literal["auto"] = "auto",
    engine: Engine = "auto",
) -> Parser:
    """Opens a CCG model. The arguments are those of `xccg.load`."""
    refuse_fork()
    keep_compiled_code()
    check_options(base, dtype)
    return Parser(load_model(model, base), base, dtype, engine)
