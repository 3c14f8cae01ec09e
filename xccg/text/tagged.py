"""Tokens that come with their tags, as `word|POS`, `word|POS|category` or in a longer form."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xccg.formats.piped import words_and_tags
from xccg.grammar.category import PUNCTUATION, Category, CategoryError, atoms, parse_category

_ATOMS = PUNCTUATION | {"S", "NP", "N", "PP", "PR", "conj"}


class Given(NamedTuple):
    """The tags that the input gives a word. None is left to the taggers."""

    pos: str | None
    category: Category | None


def split_tagged(tokens: Sequence[str]) -> tuple[list[str], list[Given]]:
    """A sentence's words and tags. Raises `ValueError`, with the cause, at a malformed token."""
    fields, categories = zip(*map(_cut_category, tokens), strict=True)
    words, tags = zip(*words_and_tags(fields), strict=True)
    if "" in words:
        raise ValueError(f"'{tokens[words.index('')][:80]}' is not word|POS or word|POS|category")
    given = [Given(pos or None, category) for pos, category in zip(tags, categories, strict=True)]
    return list(words), given


def _cut_category(token: str) -> tuple[str, Category | None]:
    """Words may contain pipes, and so may categories, so the category is known by its looks."""
    parts = token.split("|")
    for at in range(1, len(parts) - 1):
        word, category = "|".join(parts[:at]), "|".join(parts[at + 1 :])
        is_last = at == len(parts) - 2
        if word and (_has_ccg_atoms(category) or (is_last and re.search(r"^$|[/\\\[]", category))):
            try:
                given = parse_category(category.replace("[X]", "")) if category else None
            except CategoryError as error:
                raise ValueError(f"in '{token[:80]}': {error}") from None
            return f"{word}|{parts[at]}", given
    return token, None


def _has_ccg_atoms(text: str) -> bool:
    try:
        return all(atom.name in _ATOMS for atom in atoms(parse_category(text)))
    except CategoryError:
        return False
