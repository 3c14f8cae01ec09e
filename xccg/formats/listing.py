"""What the dependency formats, PARG and C&C's, say about a sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from xccg.grammar.category import Category
from xccg.grammar.coindexation import Dependency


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
