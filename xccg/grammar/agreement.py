"""Choosing among each sentence's parses, so that a phrase which two share is parsed alike."""

import functools
import math
from collections import Counter
from collections.abc import Sequence

from xccg.grammar.category import featureless
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, leaves

DISAGREEMENT = 4.0
"""What each difference from another sentence's parse costs, in the units of a parse's score."""
NOT_A_CLAUSE = 20.0
"""What it costs a parse to be other than a sentence."""


def _choices(derivation: Derivation) -> set[tuple[tuple[str, ...], object]]:
    """Each word with its category, and each pair of words that a dependency joins."""
    own = leaves(derivation)
    words, links = [leaf.word.lower() for leaf in own], extract(derivation, CONVENTIONS["ccgbank"])
    return {
        *(((word,), featureless(leaf.category)) for word, leaf in zip(words, own, strict=True)),
        *(((words[link.predicate], words[link.argument]), None) for link in links),
    }


def _score(parse: Sentence) -> float:
    return (parse.score or 0) - NOT_A_CLAUSE * (not parse.derivation.category.text.startswith("S["))


def _same_tags(derivations: list[Derivation]) -> list[Derivation]:
    """Gives a word that has one category in several places its commonest tag there."""
    tags: dict[object, Counter[str]] = {}
    for derivation in derivations:
        for leaf in leaves(derivation):
            tags.setdefault((leaf.word.lower(), leaf.category), Counter())[leaf.pos] += 1

    def retag(_: int, leaf: Leaf) -> Derivation:
        [(tag, _)] = tags[leaf.word.lower(), leaf.category].most_common(1)
        return Leaf(leaf.category, leaf.word, tag)

    return [fold(d, retag, lambda n, parts: Node(n.category, tuple(parts))) for d in derivations]


def align(lists: Sequence[Sequence[Sentence]]) -> list[Derivation]:
    """One derivation from each n-best list: those that score best, less their disagreements.

    Each parse of the last sentence is tried, with the parse of each other that suits it best.
    """
    words = [{leaf.word.lower() for leaf in leaves(parses[0].derivation)} for parses in lists]
    ranked = [sorted(parses, key=_score, reverse=True) for parses in lists]
    choices = functools.cache(lambda i, rank: _choices(ranked[i][rank].derivation))

    def partner(i: int, last: int) -> tuple[float, int]:
        """The cost and the rank of sentence i's best parse, beside this parse of the last one."""
        shared, best = words[i] & words[-1], (math.inf, 0)
        for rank, parse in enumerate(ranked[i]):
            if (loss := _score(ranked[i][0]) - _score(parse)) < best[0]:
                differences = choices(i, rank) ^ choices(-1, last)
                count = sum(shared.issuperset(about) for about, _ in differences)
                best = min(best, (loss + DISAGREEMENT * count, rank))
        return best

    least, ranks = math.inf, []
    for last, parse in enumerate(ranked[-1]):
        if (loss := _score(ranked[-1][0]) - _score(parse)) < least:
            partners = [partner(i, last) for i in range(len(lists) - 1)]
            if (total := loss + sum(cost for cost, _ in partners)) < least:
                least, ranks = total, [*(rank for _, rank in partners), last]
    return _same_tags([own[rank].derivation for own, rank in zip(ranked, ranks, strict=True)])
