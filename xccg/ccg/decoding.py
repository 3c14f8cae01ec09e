"""From tagged words to parses: the beam over batches of sentences, and then the chart search."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import PyTree

from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints, allowed, read_roots, span_arrays
from xccg.ccg.design import Design, Hypothesis, Tagged
from xccg.ccg.repair import repair
from xccg.cpu.decoder import words_of
from xccg.cpu.engine import Engine, beam_loops
from xccg.grammar.category import Category
from xccg.search.lattice import NO_STEP
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.batched import Parses, decode
from xccg.shift_reduce.whole import Search, Spans
from xccg.tagger.tagging import Ranking
from xccg.text.spans import Span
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
from xccg.training.sharding import local_scale, shard_locally

_SEARCH_WORDS = 4096
"""The padded words in a batch, times the beam."""
_SHARE = 16_384
"""Likewise for what a thread takes of the scalar loops' work."""
_RIVALS = 8
"""The entries from which confidences come."""
_SPARES = 0.5
"""The forest gives so many more entries for each that is wanted, since some turn out alike."""
_MOST_PATHS = 256
"""The most that it gives, since in JAX its work grows with the square. The chart adds the rest."""
_FREE = Constraints()


class Decoder:
    """Searches tagged sentences with one parser's weights.

    Args:
        design: The model, less its weights.
        params: The weights of its parser network.
        engine: `jax` keeps the CPU loops from running.
    """

    def __init__(self, design: Design, params: PyTree, engine: Engine = "auto") -> None:
        self._design, self._params = design, params
        self.loops = beam_loops(engine, design.parser.network, params, design.grammar)

    def __call__(
        self, tagged: Tagged, decoding: Decoding, constraints: Mapping[int, Constraints] = {}
    ) -> list[list[Hypothesis]]:
        """Each sentence's best parses, or `NoParse` where its `constraints` are not met.

        Under whole decoding, `nbest.full_list` makes an n-best list of them.
        """
        design, lengths, starts = self._design, tagged.lengths, np.cumsum([0, *tagged.lengths])
        roots = read_roots(decoding.root, design.inventory)
        # Whole decoding seeks a span over all the words anyway, and forcing it only misleads.
        spans = {
            i: [span for span in own.spans if not decoding.whole or span != (0, lengths[i], None)]
            for i, own in constraints.items()
        }
        found = self.beam(tagged, decoding, np.flatnonzero(lengths).tolist(), spans)
        # Where the spans leave the beam nothing, its parse without them still guides the chart.
        guides = self.beam(tagged, decoding, [i for i, own in found.items() if not own])
        for i, own in found.items():
            asked = constraints.get(i, _FREE)
            is_foreign = any(c and design.inventory.shift(c) is None for c in asked.categories)
            if is_foreign or not own or (decoding.whole and not own[0].complete):
                ranking = tagged.supertags.of_words(starts[i], starts[i + 1])
                guide = next(iter(own or guides[i]), None)
                found[i] = self._repair(ranking, guide, asked, roots, [] if is_foreign else own)
        return [found.get(i, []) for i in range(len(lengths))]

    def _repair(
        self,
        ranking: Ranking,
        guide: Hypothesis | None,
        asked: Constraints,
        roots: Sequence[Category],
        fallback: list[Hypothesis],
    ) -> list[Hypothesis]:
        """The chart search's parse. Failing that, one with another root, or else the beam's own."""
        if repaired := repair(self._design, ranking, guide, asked, roots):
            return repaired
        if fallback and not asked.spans:
            return fallback
        if roots and (repaired := repair(self._design, ranking, guide, asked, [])):
            return [repaired[0]._replace(complete=False)]
        return repaired

    def beam(
        self,
        tagged: Tagged,
        decoding: Decoding,
        among: list[int],
        spans: Mapping[int, Sequence[Span]] = {},
    ) -> dict[int, list[Hypothesis]]:
        """The beam's lists for the sentences numbered `among`, which keep to any `spans`."""
        if not among:
            return {}
        design, lengths, width, k = self._design, tagged.lengths, decoding.beam, decoding.nbest
        tokens, inventory = tagged.tokens(decoding.beta, decoding.candidates), design.inventory
        roots = read_roots(decoding.root, inventory)
        search = Search(width, decoding.whole, allowed(inventory, roots) if roots else None)
        k = min(k + int(_SPARES * k), _MOST_PATHS) if decoding.whole else k
        entries, scored = max(k, _RIVALS), k > 1

        def spans_of(plan: Plan) -> Spans | None:
            own = [spans.get(sentence, ()) for sentence in plan.sentences.tolist()]
            if not any(own):
                return None
            padded = 4 ** max(1, (max(map(len, own)).bit_length() + 1) // 2)
            return span_arrays(inventory, own + [()] * (plan.rows - len(own)), padded)

        if loops := self.loops:
            words, share = words_of(tokens.values), _SHARE // max(width, entries, 8)
            plans = plan_batches(coarse_widths(lengths), share, among)
        else:
            plans = plan_search(lengths, among, max(width, k))

        def run(plan: Plan) -> Parses:
            if loops:
                where = tokens.starts[plan.sentences], lengths[plan.sentences]
                return loops(words, *where, spans_of(plan), search, entries, scored)
            batch, wanted = shard_locally((tokens.pad(plan), spans_of(plan)))
            if tagged.table is not None:
                batch = batch._replace(states=shard_locally(rows_of(tagged.table, batch.states)))
            return decode(design.parser, self._params, batch, wanted, search, entries, scored)

        found = {}
        for plan, batch in zip(plans, run_batches(run, plans), strict=True):
            rows = zip(plan.sentences.tolist(), *batch, strict=False)
            for sentence, actions, estimates, scores, complete in rows:
                # The default parse stays first, even if the forest holds one that scores higher.
                order = [0, *(1 + np.argsort(-scores[1:k], kind="stable"))] if scored else [0]
                found[sentence] = [
                    Hypothesis(
                        inventory,
                        actions[i][actions[i] != NO_STEP].tolist(),
                        float(scores[i]),
                        bool(complete[i]),
                        rivals=(actions[:_RIVALS], estimates[:_RIVALS]),
                    )
                    for i in order
                    if scores[i] > IMPOSSIBLE / 2
                ]
        return found


def search(
    design: Design, params: PyTree, tagged: Tagged, decoding: Decoding
) -> list[list[Hypothesis]]:
    """Each sentence's n-best list, for a caller that uses these weights of the parser only once."""
    return Decoder(design, params)(tagged, decoding)


def plan_search(lengths: Lengths, among: Iterable[int], beam: int) -> list[Plan]:
    if are_few(lengths, local_scale()):
        return plan_alone(coarse_widths(lengths), among)
    # Neighbours of one length finish together, and the search then skips its remaining steps.
    order, batch_words = sorted(among, key=lengths.__getitem__), _SEARCH_WORDS // max(beam, 4)
    return plan_batches(coarse_widths(lengths), batch_words, order, scale=local_scale())
