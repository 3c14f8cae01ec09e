"""Sentences to parse, from raw, tokenised or tagged text."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xccg.errors import InputError
from xccg.formats.textfile import place
from xccg.grammar.category import (
    PUNCTUATION,
    Atom,
    Category,
    CategoryError,
    parse_category,
    positions,
)
from xccg.text.forms import unescape_brackets
from xccg.text.sentences import sentences
from xccg.text.tokens import Token, scan

MODES = ("text", "lines", "tokens", "tagged")
_ATOMS = PUNCTUATION | {"S", "NP", "N", "PP", "conj"}
_FIELD = re.compile(r"[^\s\ufeff]+")


class InputSentence(NamedTuple):
    id: str
    """The number of its line, or in running text its own number. Both count from 1."""
    tokens: tuple[Token, ...]


def read_sentences(
    lines: Iterable[tuple[int, str]], mode: str, source: str
) -> Iterator[InputSentence]:
    """Yields the sentences of numbered lines, such as those of `read_lines`, as they arrive.

    Offsets count characters from the start of the input, and a line ending counts as one.
    `source` names the input in messages.
    """
    if mode not in MODES:
        raise InputError(mode, f"is not an input mode; choose from {', '.join(MODES)}")
    if mode == "text":
        yield from _running_text(lines)
        return
    for number, line, offset in _located(lines):
        if mode == "lines":
            tokens = next(sentences(scan(line, offset), split=False), [])
        else:
            tokens = [
                Token(field[0], offset + field.start(), offset + field.end())
                for field in _FIELD.finditer(line)
            ]
            if mode == "tagged":
                tokens = [_tagged(token, place(source, number)) for token in tokens]
            tokens = [token._replace(word=unescape_brackets(token.word)) for token in tokens]
        if tokens:
            yield InputSentence(str(number), tuple(tokens))


def _located(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, int]]:
    offset = 0
    for number, line in lines:
        yield number, line, offset
        offset += len(line) + 1


def _running_text(lines: Iterable[tuple[int, str]]) -> Iterator[InputSentence]:
    numbers = itertools.count(1)
    scanned = (list(scan(line, offset)) for _, line, offset in _located(lines))
    for _, paragraph in itertools.groupby(scanned, key=bool):
        for tokens in sentences(itertools.chain.from_iterable(paragraph)):
            yield InputSentence(str(next(numbers)), tuple(tokens))


def _tagged(token: Token, where: str) -> Token:
    try:
        word, pos, category = _fields(token.word)
    except CategoryError as error:
        raise InputError(where, f"in '{token.word[:80]}': {error}") from None
    if not word:
        raise InputError(where, f"'{token.word[:80]}' is not word|POS or word|POS|category")
    return Token(word, token.start, token.start + len(word), pos or None, category)


def _fields(text: str) -> tuple[str, str, Category | None]:
    """Words may contain pipes, and so may categories, so the category is known by its looks."""
    parts = text.split("|")
    for at in range(1, len(parts) - 1):
        word, category = "|".join(parts[:at]), "|".join(parts[at + 1 :])
        is_last = at == len(parts) - 2
        if word and (_has_ccg_atoms(category) or (is_last and re.search(r"^$|[/\\\[]", category))):
            return word, parts[at], parse_category(category) if category else None
    return "|".join(parts[:-1]), parts[-1], None


def _has_ccg_atoms(text: str) -> bool:
    try:
        category = parse_category(text)
    except CategoryError:
        return False
    return all(part.name in _ATOMS for part in positions(category) if isinstance(part, Atom))
