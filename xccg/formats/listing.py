"""What the dependency formats, PARG and C&C's, say about a sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xccg.errors import InputError
from xccg.formats.auto import read_category
from xccg.grammar.category import Category, CategoryError
from xccg.grammar.coindexation import Dependency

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
