"""From tagged words to parses: the beam over batches of sentences, and then the second step."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints, allowed, read_roots
from xccg.ccg.design import Design, Hypothesis, Tagged
from xccg.ccg.repair import repair
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import leaves
from xccg.search.lattice import NO_STEP
from xccg.shift_reduce.batched import Parses, decode
from xccg.shift_reduce.contextual import ContextualNetwork
from xccg.shift_reduce.scalar import ScalarDecoder, words_of
from xccg.shift_reduce.whole import Search, Spans
from xccg.tagger.tagging import Ranking
from xccg.training.batching import (
    Lengths,
    Plan,
    are_few,
    coarse_widths,
    plan_alone,
    plan_batches,
    rows_of,
    run_batches,
)
from xccg.training.sharding import is_one_cpu, local_scale, shard_locally

_SEARCH_WORDS = 4096
"""The padded words in a batch, times the beam."""
_SHARE = 16_384
"""Likewise for what a thread takes of the scalar loops' work."""
_RIVALS = 8
"""The entries from which confidences come, if the beam is as wide."""
_FREE = Constraints()
_Lists = dict[int, list[Hypothesis]]


def scalar_decoder(design: Design, params: PyTree) -> ScalarDecoder | None:
    """On one CPU, and for a network that its loops know."""
    network = design.parser.network
    if is_one_cpu() and type(network) is ContextualNetwork:
        return ScalarDecoder(network.shape, params, design.grammar)
    return None


def search(
    design: Design,
    params: PyTree,
    tagged: Tagged,
    decoding: Decoding,
    wishes: Mapping[int, Constraints] = {},
    scalar: ScalarDecoder | None = None,
) -> list[list[Hypothesis]]:
    """Each sentence's n-best list. It is empty if the sentence is, or if its wishes fail.

    A caller that comes often keeps the `scalar_decoder` of its weights, and passes it.
    """
    roots, starts = read_roots(decoding.root, design.inventory), np.cumsum([0, *tagged.lengths])
    scalar = scalar or scalar_decoder(design, params)
    spoken, beam = np.flatnonzero(tagged.lengths).tolist(), _Beam(design, tagged, decoding)
    free = [i for i in spoken if scalar and not wishes.get(i, _FREE).spans]
    lists = beam.in_loops(scalar, free) if scalar else {}
    lists |= beam.in_batches(params, wishes, [i for i in spoken if i not in lists])
    found = [lists.get(i, []) for i in range(len(tagged.lengths))]
    for i, own in enumerate(found):
        wish = wishes.get(i, _FREE)
        is_foreign = any(c and design.inventory.shift(c) is None for c in wish.categories)
        is_whole = own and own[0].complete
        if is_foreign or (tagged.lengths[i] and not is_whole and (decoding.whole or not own)):
            ranking = Ranking(*(column[starts[i] : starts[i + 1]] for column in tagged.supertags))
            if repaired := repair(design, ranking, own[0] if own else None, wish, roots):
                found[i] = [repaired]
            elif is_foreign or wish.spans:
                found[i] = []
    return found


def distinct(design: Design, found: Sequence[Hypothesis], words: Sequence[str]) -> list[Hypothesis]:
    """Those that differ from each earlier one in their categories or their dependencies."""
    kept: dict[object, Hypothesis] = {}
    for each in found:
        derivation = each.inventory.replay(each.actions, words, words)
        dependencies = frozenset(d[:4] for d in extract(derivation, design.conventions))
        kept.setdefault((*(leaf.category for leaf in leaves(derivation)), dependencies), each)
    return list(kept.values())


def plan_search(lengths: Lengths, among: Iterable[int], beam: int) -> list[Plan]:
    if are_few(lengths, local_scale()):
        return plan_alone(coarse_widths(lengths), among)
    # Neighbours of one length finish together, and the search then skips its remaining steps.
    order, batch_words = sorted(among, key=lengths.__getitem__), _SEARCH_WORDS // max(beam, 4)
    return plan_batches(coarse_widths(lengths), batch_words, order, scale=local_scale())


def _spans(design: Design, plan: Plan, wishes: Mapping[int, Constraints]) -> Spans | None:
    own = [wishes.get(sentence, _FREE).spans for sentence in plan.sentences.tolist()]
    if not any(own):
        return None
    shape = plan.rows, 4 ** max(1, (max(map(len, own)).bit_length() + 1) // 2)
    starts, ends = np.zeros((2, *shape), np.int32)
    spans = Spans(starts, ends, np.ones((*shape, len(design.tables.unary)), bool))
    for row, each in enumerate(own):
        for i, (start, end, category) in enumerate(each):
            spans.start[row, i], spans.end[row, i] = start, end
            spans.categories[row, i] = allowed(design.inventory, [category] if category else [])
    return spans


class _Beam:
    """One search of tagged sentences, which either engine can run for any of them."""

    def __init__(self, design: Design, tagged: Tagged, decoding: Decoding) -> None:
        self._design, self._tagged, (beam, self._k) = design, tagged, decoding.widths
        self._tokens = tagged.tokens(decoding.beta, decoding.candidates)
        roots = read_roots(decoding.root, design.inventory)
        wanted = allowed(design.inventory, roots) if roots else None
        self._search = Search(beam, decoding.whole, wanted)
        self._entries = max(self._k, min(beam, _RIVALS))

    def in_loops(self, scalar: ScalarDecoder, among: list[int]) -> _Lists:
        words, lengths = words_of(self._tokens.values), self._tagged.lengths

        def run(plan: Plan) -> Parses:
            where = self._tokens.starts[plan.sentences], lengths[plan.sentences]
            return scalar(words, *where, self._search, self._entries)

        share = _SHARE // max(self._search.beam, self._entries, 8)
        return self._lists(run, plan_batches(coarse_widths(lengths), share, among))

    def in_batches(
        self, params: PyTree, wishes: Mapping[int, Constraints], among: list[int]
    ) -> _Lists:
        if not among:
            return {}
        design, table = self._design, self._tagged.table

        def run(plan: Plan) -> Parses:
            batch, spans = shard_locally((self._tokens.pad(plan), _spans(design, plan, wishes)))
            if table is not None:
                batch = batch._replace(states=shard_locally(rows_of(table, batch.states)))
            return decode(design.parser, params, batch, spans, self._search, self._entries)

        return self._lists(run, plan_search(self._tagged.lengths, among, self._search.beam))

    def _lists(self, run: Callable[[Plan], Parses], plans: Sequence[Plan]) -> _Lists:
        found = {}
        for plan, batch in zip(plans, run_batches(run, plans), strict=True):
            rows = zip(plan.sentences.tolist(), *batch, strict=False)
            for sentence, actions, scores, complete, exists in rows:
                found[sentence] = [
                    Hypothesis(
                        self._design.inventory,
                        own[own != NO_STEP].tolist(),
                        float(scores[i]),
                        bool(complete[i]),
                        False,
                        (actions, scores),
                    )
                    for i, own in enumerate(actions[: self._k])
                    if exists[i]
                ]
        return found
