"""How a job is timed: after a first pass, and in turns with spaCy."""

from __future__ import annotations

import collections
import dataclasses
import functools
import multiprocessing
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from xccg.constituency.treebank import words_of
from xccg.formats.auto import read_auto
from xccg.formats.penn import is_penn, read_penn
from xccg.formats.textfile import peek
from xccg.grammar.derivation import leaves
from xccg.text.inputs import InputSentence

Figures = dict[str, float]
_COMPILING = "/jax/core/compile/backend_compile_duration"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


@dataclasses.dataclass
class Bench:
    gold: str
    model_name: str | None
    spacy: str
    repeats: int
    compilations: list[float] = dataclasses.field(default_factory=list)
    """The seconds that each took."""

    @functools.cached_property
    def sentences(self) -> list[list[str]]:
        if is_penn((file := peek(self.gold)).first):
            return list(map(words_of, read_penn(file)))
        return [[leaf.word for leaf in leaves(s.derivation)] for s in read_auto(file)]

    @functools.cached_property
    def model(self) -> Any:
        import jax

        from xccg.ccg.model import load_model
        from xccg.workspace import runtime

        def listen(event: str, duration_secs: float, **_: object) -> None:
            self.compilations += [duration_secs] * (event == _COMPILING)

        runtime.prepare()
        jax.monitoring.register_event_duration_secs_listener(listen)
        return load_model(self.model_name)

    @functools.cached_property
    def parser(self) -> Any:
        from xccg.ccg.parser import Parser

        return Parser(self.model)

    def parse(
        self, sentences: Iterable[InputSentence], name: str = "auto", **decoding: Any
    ) -> None:
        """Sentences in, and text out in the format of this `name`."""
        from xccg.ccg import result

        settings = dataclasses.replace(self.model.decoding, **decoding)
        for chunk in self.parser.parse_chunks(sentences, settings):
            "".join(result.write(parses, name) for parses in chunk if parses).encode()

    def median(self, work: Callable[[], object]) -> float:
        work()
        return statistics.median(seconds(work) for _ in range(self.repeats))

    def in_turns(self, *both: Callable[[], object]) -> tuple[float, float, float]:
        """The median seconds of a job and of its baseline, and their median ratio."""
        _, *pairs = ([*map(seconds, both)] for _ in range(1 + 3 * self.repeats))
        own, other = map(statistics.median, zip(*pairs, strict=True))
        return own, other, statistics.median(a / b for a, b in pairs)

    def matrix_rate(self, dtype: str = "float32") -> float:
        """The operations a second of a product of large matrices of this `dtype`."""
        import jax

        from xccg.layers.numerics import Compiled

        square = jax.numpy.ones((2048, 2048), dtype)
        product = Compiled(lambda a, b: jax.numpy.dot(a, b, preferred_element_type="float32"))
        taken = self.median(lambda: product(square, square).block_until_ready())
        return 2 * len(square) ** 3 / taken

    def rate(self, work: Callable[[], object], sentences: list[list[str]]) -> Figures:
        """A shared host's speed drifts, so each pass is compared with one of spaCy's after it."""
        words, ours, ratios = sum(map(len, sentences)), [], []
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            work()
            process.submit(spacy_rate, self.spacy, self.sentences).result()
            for _ in range(self.repeats):
                ours.append(words / seconds(work))
                if theirs := process.submit(spacy_rate, self.spacy, self.sentences).result():
                    ratios.append(ours[-1] / theirs)
        figures = {
            "words_per_second": statistics.median(ours),
            "sentences_per_second": statistics.median(ours) * len(sentences) / words,
            "compilations": len(self.compilations),
            "compile_seconds": sum(self.compilations),
        }
        if not ratios:
            return figures
        spread = {"least_ratio": min(ratios), "most_ratio": max(ratios)}
        return figures | {"against_spacy": statistics.median(ratios)} | spread


@functools.cache
def _spacy(name: str) -> Any:
    try:
        import spacy

        return spacy.load(name, enable=["tok2vec", "tagger", "parser"])
    except (ImportError, OSError):
        return None


def spacy_rate(name: str, sentences: list[list[str]]) -> float:
    """Words a second for its tagger and parser on these tokens, or 0 if it is not installed."""
    if not (nlp := _spacy(name)):
        return 0.0
    from spacy.tokens import Doc

    docs = (Doc(nlp.vocab, words) for words in sentences)
    return sum(map(len, sentences)) / seconds(lambda: collections.deque(nlp.pipe(docs), 0))
