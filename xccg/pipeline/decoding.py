"""From words to action sequences: tagging and searching many sentences, a batch at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Int, PyTree

from xccg.bounds import RANKED
from xccg.pipeline.model import Decoding, Design
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.batched import decode
from xccg.shift_reduce.network import Tokens
from xccg.shift_reduce.tables import NO_ACTION
from xccg.tagger.tagging import Ranking, rank_tags
from xccg.text.vocabulary import Words
from xccg.training.batching import Ragged, coarse_widths, plan_batches


class Retry(NamedTuple):
    """A further search for a sentence with no complete parse."""

    beam: int
    beta: float
    urgency: float
    trust: float
    """Weighs the supertagger's log probabilities. The parser does not see them, and is a poor
    judge of the unlikely supertags that a low β lets in. The last resort takes any that fit."""


RETRIES = (
    Retry(beam=16, beta=0.01, urgency=1.0, trust=1.0),
    Retry(beam=32, beta=0.001, urgency=2.0, trust=1.0),
    Retry(beam=32, beta=0.0, urgency=4.0, trust=1.0),
    Retry(beam=32, beta=0.0, urgency=10.0, trust=0.0),
)
_TAGGER_WORDS = 1024
_SEARCH_WORDS = 4096
"""The padded words in a batch, times the beam."""


class Tagged(NamedTuple):
    """Sentences end to end, with what the taggers make of them."""

    lengths: Int[np.ndarray, " sentences"]
    words: Words
    pos: Int[np.ndarray, " words"]
    supertags: Ranking

    def tokens(self, beta: float, cap: int | None = None) -> Ragged:
        """The parser's input, with at most `cap` supertags for each word."""
        candidates = np.where(self.supertags.within(beta), self.supertags.tags, NO_ACTION)
        candidates = candidates[:, : cap or candidate_cap(beta)]
        return Ragged(Tokens(self.words, 1 + self.pos, candidates), self.lengths)


def candidate_cap(beta: float) -> int:
    return RANKED // 2 if beta > 0.01 else RANKED


def rank(
    design: Design, name: str, params: PyTree, words: Ragged, among: Iterable[int] | None = None
) -> Ranking:
    """Runs the POS tagger or the supertagger."""
    tagger, k = design.tagger(name), 1 if name == "pos" else RANKED
    plans = plan_batches(coarse_widths(words.lengths), _TAGGER_WORDS, among)
    return words.map(lambda batch: rank_tags(tagger, params, batch, k), plans)


def tag(design: Design, params: PyTree, words: Ragged) -> Tagged:
    pos, supertags = (rank(design, name, params[name], words) for name in ("pos", "supertagger"))
    return Tagged(words.lengths, words.values, pos.tags[:, 0], supertags)


def encode(design: Design, sentences: Sequence[Sequence[str]]) -> Ragged:
    words = design.encoder(word for sentence in sentences for word in sentence)
    return Ragged(words, [len(sentence) for sentence in sentences])


class Hypothesis(NamedTuple):
    actions: list[int]
    score: float
    complete: bool


def search(
    design: Design, params: PyTree, tagged: Tagged, decoding: Decoding
) -> list[list[Hypothesis]]:
    """The n-best list of each sentence, which is empty only if the sentence is."""
    found: list[list[Hypothesis]] = [[] for _ in tagged.lengths]
    pending = np.flatnonzero(tagged.lengths).tolist()
    attempts = [(decoding, 0.0, 0.0)]
    for beam, beta, urgency, trust in RETRIES if decoding.whole else ():
        wider = replace(decoding, beam=max(decoding.beam, beam), beta=min(decoding.beta, beta))
        attempts.append((wider, urgency, trust))
    for attempt in attempts:
        for sentence, best in _search_once(design, params, tagged, pending, *attempt).items():
            if best[0].complete or not found[sentence]:
                found[sentence] = best
        if not (pending := [sentence for sentence in pending if not found[sentence][0].complete]):
            break
    return found


def _search_once(
    design: Design,
    params: PyTree,
    tagged: Tagged,
    among: list[int],
    decoding: Decoding,
    urgency: float,
    trust: float,
) -> dict[int, list[Hypothesis]]:
    tokens = tagged.tokens(decoding.beta)
    # Neighbours of one length finish together, and the search then skips its remaining steps.
    order = sorted(among, key=tagged.lengths.__getitem__)
    plans = plan_batches(
        coarse_widths(tagged.lengths), _SEARCH_WORDS // max(decoding.beam, 4), order
    )
    settings = decoding.beam, decoding.nbest, decoding.whole, urgency
    ratio = tagged.supertags.ratio[:, : tokens.values.candidates.shape[1]]
    prior = Ragged(trust * np.log(np.maximum(ratio, 1e-9), dtype=np.float32), tagged.lengths)
    batches = [
        decode(design.parser, params, tokens.pad(plan), *settings, prior.pad(plan))
        for plan in plans
    ]
    found = {}
    for plan, batch in zip(plans, jax.device_get(batches), strict=True):
        for sentence, *parses in zip(plan.sentences.tolist(), *batch, strict=False):
            found[sentence] = [
                Hypothesis(actions[actions != NO_STEP].tolist(), float(score), bool(complete))
                for actions, score, complete, exists in zip(*parses, strict=True)
                if exists
            ]
    return found
