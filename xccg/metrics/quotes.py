"""Quotation marks that only one of two analyses has. CCGbank has none, and a parser keeps them."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from xccg.formats.listing import Listing
from xccg.grammar.category import is_punctuation
from xccg.metrics.dependency_scores import Analysis

_QUOTE = re.compile("[`'\"‘’‚“”„«»‹›]{1,2}")


class Unshared(NamedTuple):
    """The positions of the quotation marks that each side alone has."""

    gold: frozenset[int] = frozenset()
    predicted: frozenset[int] = frozenset()


def _quotes(listing: Listing) -> set[int]:
    """Not a possessive apostrophe, if the categories tell."""
    found = {i for i, word in listing.words.items() if _QUOTE.fullmatch(word)}
    return {i for i in found if not listing.categories or is_punctuation(listing.categories[i])}


def unshared_quotes(gold: Listing, predicted: Listing, plain: Callable[[str], str]) -> Unshared:
    """`plain` spells equal words alike. A side that omits some words is taken to have no quotes."""
    ours, theirs = _quotes(gold), _quotes(predicted)
    i = j = 0
    if (len(gold.words), len(predicted.words)) == (gold.length, predicted.length):
        while i in gold.words and j in predicted.words:
            same = plain(gold.words[i]) == plain(predicted.words[j])
            if same or (i in ours) == (j in theirs):
                if same:
                    ours.discard(i)
                    theirs.discard(j)
                i, j = i + 1, j + 1
            else:
                i, j = i + (i in ours), j + (j in theirs)
    return Unshared(frozenset(ours), frozenset(theirs))


def _moved(index: int, gone: Collection[int]) -> int:
    return index - sum(other < index for other in gone)


def words_without(listing: Listing, gone: Collection[int]) -> Listing:
    words = {_moved(i, gone): word for i, word in listing.words.items() if i not in gone}
    return listing._replace(words=words, length=listing.length and listing.length - len(gone))


def analysis_without(analysis: Analysis, gone: Collection[int]) -> Analysis:
    if not gone:
        return analysis
    dependencies = [
        d._replace(predicate=_moved(d.predicate, gone), argument=_moved(d.argument, gone))
        for d in analysis.dependencies
        if d.predicate not in gone and d.argument not in gone
    ]
    words = [word for i, word in enumerate(analysis.words) if i not in gone]
    categories = [category for i, category in enumerate(analysis.categories) if i not in gone]
    return Analysis(words, categories, dependencies, analysis.complete)
