"""An n-best list under whole decoding: the forest's distinct parses, and then the chart's."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from xccg.ccg.config import Decoding
from xccg.ccg.constraints import Constraints
from xccg.ccg.dependencies import comparer
from xccg.ccg.design import Design, Hypothesis
from xccg.ccg.repair import alternatives
from xccg.grammar.coindexation import Conventions
from xccg.grammar.steps import Step
from xccg.tagger.tagging import Ranking


def distinct(
    found: Iterable[Hypothesis], words: Sequence[str], conventions: Conventions
) -> Iterator[Hypothesis]:
    """Those that differ from each earlier one in their categories or their dependencies."""
    # Dependencies take long to extract, and are needed only to tell like supertags apart.
    firsts: dict[tuple[str, ...], list[Step]] = {}
    earlier: dict[tuple[str, ...], tuple[Callable[..., frozenset], set[frozenset]]] = {}
    seen = set[tuple]()
    for each in found:
        if (actions := (each.inventory, *each.actions)) in seen:
            continue
        seen.add(actions)
        steps = each.inventory.steps(each.actions)
        key = tuple([step.category.text for step in steps if not step.arity])
        if (first := firsts.setdefault(key, steps)) is not steps:
            if key not in earlier:
                compare = comparer(words, each.inventory.supertags_of(each.actions), conventions)
                earlier[key] = compare, {compare(first)}
            compare, alike = earlier[key]
            if (own := compare(steps)) in alike:
                continue
            alike.add(own)
        yield each


def full_list(
    design: Design,
    words: Sequence[str],
    ranking: Ranking,
    found: Sequence[Hypothesis],
    constraints: Constraints,
    decoding: Decoding,
) -> list[Hypothesis]:
    """As many distinct parses as `decoding` asks for, if the supertags allow so many.

    Args:
        design: The model's grammar.
        words: The sentence.
        ranking: The supertags of its words.
        found: What the `Decoder` gave, which is not empty. The first stays first.
        constraints: The categories and spans that each parse must have.
        decoding: The settings of the search.
    """
    first, rest = found[0], found[1:]
    # The default parse stays first, even if the forest holds one that the search should have found.
    listed = [first, *(each._replace(score=min(each.score, first.score)) for each in rest)]
    # The chart cannot score a parse as the network does, so its costs count on from the last score.
    more = alternatives(design, ranking, first, constraints, decoding) if first.complete else ()
    following = (each._replace(score=listed[-1].score + each.score) for each in more)
    candidates = distinct(itertools.chain(listed, following), words, design.conventions)
    chosen = list(itertools.islice(candidates, decoding.nbest))
    return sorted(chosen, key=lambda each: -each.score)
