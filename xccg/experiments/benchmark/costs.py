"""What each other way of using a CCG parser costs, against parsing from tokens to AUTO."""

import functools
import random
from collections.abc import Callable, Iterable

from xccg.experiments.benchmark.timing import Bench, Figures
from xccg.formats.auto import read_auto
from xccg.grammar.category import parse_category
from xccg.grammar.derivation import Derivation, leaves, spanned
from xccg.streaming.sources import from_tokens
from xccg.text.inputs import InputSentence
from xccg.text.spans import Span
from xccg.text.tagged import Given

Steer = Callable[[InputSentence, Derivation, random.Random], InputSentence]


def _against_auto(bench: Bench, work: Callable[[], object]) -> Figures:
    own, plain, ratio = bench.in_turns(work, lambda: bench.parse(from_tokens(bench.sentences)))
    words = sum(map(len, bench.sentences))
    return {"us_a_word": 1e6 * own / words, "auto_us_a_word": 1e6 * plain / words, "ratio": ratio}


def _written(bench: Bench, name: str, nbest: int = 1) -> Figures:
    """Every parse of each list is written in the format of this `name`."""
    return _against_auto(
        bench, lambda: bench.parse(from_tokens(bench.sentences), name, nbest=nbest)
    )


def _confidences(bench: Bench) -> Figures:
    def work() -> None:
        for best, *_ in bench.parser.parse(bench.sentences):
            sum(dependency.confidence for dependency in best.dependencies)

    return _against_auto(bench, work)


def _steered(bench: Bench, steer: Steer) -> Figures:
    """Each sentence comes with what `steer` takes from its gold derivation."""
    rng, gold = random.Random(0), (sentence.derivation for sentence in read_auto(bench.gold))
    pairs: Iterable = zip(from_tokens(bench.sentences), gold, strict=True)
    sentences = [steer(sentence, derivation, rng) for sentence, derivation in pairs]
    return _against_auto(bench, lambda: bench.parse(sentences))


def _gold_span(sentence: InputSentence, gold: Derivation, rng: random.Random) -> InputSentence:
    """One constituent of two words or more, which half the time comes with its category."""
    phrases = [(start, end, node.category) for node, start, end, _ in spanned(gold)]
    start, end, category = rng.choice([p for p in phrases if p[1] - p[0] > 1] or phrases)
    return sentence._replace(spans=[Span(start, end, rng.choice([category, None]))])


def _false_span(sentence: InputSentence, _: Derivation, rng: random.Random) -> InputSentence:
    """Two neighbouring words that are said to be a full stop, which no rule can make them."""
    start = rng.randrange(max(1, len(sentence.words) - 1))
    end = min(start + 2, len(sentence.words))
    return sentence._replace(spans=[Span(start, end, parse_category("."))])


def _gold_categories(sentence: InputSentence, gold: Derivation, _: random.Random) -> InputSentence:
    return sentence._replace(given=[Given(None, leaf.category) for leaf in leaves(gold)])


COSTS: dict[str, Callable[[Bench], Figures]] = {
    **{
        name: functools.partial(_written, name=name)
        for name in ("json", "conllu", "jigg", "prolog")
    },
    "confidences": _confidences,
    **{f"nbest_{k}": functools.partial(_written, name="auto", nbest=k) for k in (10, 100)},
    "spans": functools.partial(_steered, steer=_gold_span),
    "unmet_spans": functools.partial(_steered, steer=_false_span),
    "categories": functools.partial(_steered, steer=_gold_categories),
}
