"""Tokens that come with their tags, as `word|POS`, `word|POS|category` or in a longer form."""

import re
from typing import NamedTuple

from xccg.formats.piped import word_and_pos
from xccg.grammar.category import (
    PUNCTUATION,
    Atom,
    Category,
    CategoryError,
    parse_category,
    positions,
)

_ATOMS = PUNCTUATION | {"S", "NP", "N", "PP", "PR", "conj"}


class Given(NamedTuple):
    """The tags that the input gives a word. None is left to the taggers."""

    pos: str | None
    category: Category | None


def split_tagged(token: str) -> tuple[str, Given]:
    """A token's word and tags. Raises `ValueError`, with the cause, if it is malformed."""
    try:
        word, pos, category = _fields(token)
    except CategoryError as error:
        raise ValueError(f"in '{token[:80]}': {error}") from None
    if not word:
        raise ValueError(f"'{token[:80]}' is not word|POS or word|POS|category")
    return word, Given(pos or None, category)


def _fields(text: str) -> tuple[str, str, Category | None]:
    """Words may contain pipes, and so may categories, so the category is known by its looks."""
    parts = text.split("|")
    for at in range(1, len(parts) - 1):
        word, category = "|".join(parts[:at]), "|".join(parts[at + 1 :])
        is_last = at == len(parts) - 2
        if word and (_has_ccg_atoms(category) or (is_last and re.search(r"^$|[/\\\[]", category))):
            given = parse_category(category.replace("[X]", "")) if category else None
            return *word_and_pos(f"{word}|{parts[at]}"), given
    return *word_and_pos(text), None


def _has_ccg_atoms(text: str) -> bool:
    try:
        category = parse_category(text)
    except CategoryError:
        return False
    return all(part.name in _ATOMS for part in positions(category) if isinstance(part, Atom))
