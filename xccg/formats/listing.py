"""What the dependency formats, PARG and C&C's, say about a sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xccg.errors import InputError
from xccg.formats.auto import read_category, unescape
from xccg.grammar.category import Category, CategoryError, spine
from xccg.grammar.coindexation import Dependency
from xccg.grammar.combinators import CONJ

_MARKUP = re.compile(r"\{[A-Z_]\*?\}|<\d>")


class Listing(NamedTuple):
    """A sentence's dependencies, without a derivation."""

    id: str | None
    place: str
    dependencies: list[Dependency]
    words: dict[int, str]
    """The words that the file mentions, by position."""
    length: int | None = None
    categories: Sequence[Category] = ()
    """Every word's category, or none at all."""
    unfiltered: bool = False
    """Whether it is a parser's output, with rule ids, to which C&C's filter applies."""


def listed_category(text: str, where: str) -> Category:
    """Without the head variables and slot numbers that C&C marks up."""
    try:
        return read_category(_MARKUP.sub("", text))
    except CategoryError as error:
        raise InputError(where, str(error)) from None


def add_dependency(
    listing: Listing, dependency: Dependency, predicate: str, argument: str, where: str
) -> None:
    """Adds it with its two words, unless it contradicts its category or the rest of the listing."""
    i, category, slot, j, rule = dependency
    # C&C links a coordinator to each conjunct, whatever the coordinator's own category.
    slots = 1 if category == CONJ else len(spine(category))
    if not 1 <= slot <= slots:
        raise InputError(where, f"{category} has no slot {slot}: it takes {slots} argument(s)")
    for index, word in ((i, unescape(predicate)), (j, unescape(argument))):
        if listing.length is not None and index >= listing.length:
            raise InputError(
                where,
                f"a dependency names word {index + 1}, but the sentence has only {listing.length}",
            )
        if (known := listing.words.setdefault(index, word)) != word:
            cause = f"word {index + 1} is {word[:40]!r} here, but {known[:40]!r} on another line"
            raise InputError(where, cause)
    # After a change of type, a word may bear the new category.
    if listing.categories and not rule and category not in (CONJ, listing.categories[i]):
        cause = f"word {i + 1} is {category} here, but {listing.categories[i]} on the <c> line"
        raise InputError(where, cause)
    listing.dependencies.append(dependency)
