"""From tagged words to action sequences: searching many sentences, a batch at a time."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, PyTree

from xccg.ccg.config import Decoding
from xccg.ccg.design import Design, Tagged
from xccg.errors import InputError
from xccg.grammar.category import Atom, Category, CategoryError, parse_category
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.batched import Parses, decode
from xccg.shift_reduce.tables import number_categories
from xccg.training.batching import Lengths, Plan, coarse_widths, plan_batches, run_batches
from xccg.training.sharding import local_scale, shard_locally

_SEARCH_WORDS = 4096
"""The padded words in a batch, times the beam."""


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
    for beam, beta, urgency, trust in design.retries if decoding.whole else ():
        beam, beta = max(decoding.beam, beam), min(decoding.beta, beta)
        attempts.append((replace(decoding, beam=beam, beta=beta, candidates=0), urgency, trust))
    for attempt in attempts:
        for sentence, best in _search_once(design, params, tagged, pending, *attempt).items():
            if best[0].complete or not found[sentence]:
                found[sentence] = best
        if not (pending := [sentence for sentence in pending if not found[sentence][0].complete]):
            break
    return found


def plan_search(lengths: Lengths, among: Iterable[int], beam: int) -> list[Plan]:
    # Neighbours of one length finish together, and the search then skips its remaining steps.
    order, batch_words = sorted(among, key=lengths.__getitem__), _SEARCH_WORDS // max(beam, 4)
    return plan_batches(coarse_widths(lengths), batch_words, order, scale=local_scale())


def _search_once(
    design: Design,
    params: PyTree,
    tagged: Tagged,
    among: list[int],
    decoding: Decoding,
    urgency: float,
    trust: float,
) -> dict[int, list[Hypothesis]]:
    tokens = tagged.tokens(decoding.beta, decoding.candidates)
    plans = plan_search(tagged.lengths, among, decoding.beam)
    settings = decoding.beam, decoding.nbest, decoding.whole or bool(decoding.root), urgency
    roots = _roots(design, decoding.root)

    def run(plan: Plan) -> Parses:
        batch = shard_locally(tokens.pad(plan))
        return decode(design.parser, params, batch, *settings, trust, roots)

    found = {}
    for plan, batch in zip(plans, run_batches(run, plans), strict=True):
        for sentence, *parses in zip(plan.sentences.tolist(), *batch, strict=False):
            found[sentence] = [
                Hypothesis(actions[actions != NO_STEP].tolist(), float(score), bool(complete))
                for actions, score, complete, exists in zip(*parses, strict=True)
                if exists
            ]
    return found


@functools.lru_cache(maxsize=16)
def _roots(design: Design, wanted: str) -> Bool[np.ndarray, " categories"]:
    """Which categories a complete derivation may have."""

    def matches(category: Category, root: Category) -> bool:
        bare = Atom(category.name) if isinstance(category, Atom) else category
        return root in (category, bare)

    ids = number_categories(design.inventory)
    allowed = np.full(len(design.parser.tables.unary), not wanted.split())
    for text in wanted.split():
        try:
            root = parse_category(text)
        except CategoryError as error:
            raise InputError("root", str(error)) from None
        if not (matching := [i for category, i in ids.items() if matches(category, root)]):
            raise InputError("root", f"the model has no category {text}")
        allowed[matching] = True
    return allowed
