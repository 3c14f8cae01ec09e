"""C&C's dependency format: a line for each dependency, the tagged words, then a blank line.

Its gold files have neither rule ids nor tagged words, and keep their categories in a second file.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.auto import unescape
from xccg.formats.escaping import token_field
from xccg.formats.listing import Listing, add_dependency, listed_category
from xccg.formats.piped import words_and_tags
from xccg.formats.textfile import is_comment, place, read_lines
from xccg.grammar.category import Category
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Sentence, leaves

_DEPENDENCY = re.compile(
    r"""(?P<predicate>\S+)_(?P<i>[1-9]\d{0,5})\s+(?P<category>\S+)\s+(?P<slot>\d{1,3})
    \s+(?P<argument>\S+)_(?P<j>[1-9]\d{0,5})(?:\s+(?P<rule>\d{1,3})(?:\s+\S+)?)?""",
    re.VERBOSE | re.ASCII,
)
# Nothing escapes a pipe, and both a word and an undirected category may hold one.
_TAGGED = re.compile(r"(?P<fields>.+?\|[^|]*)\|(?P<category>[^|]+|(?:\(|S\b|NP\b).+)")
_FIELD = re.compile(r"\S+", re.ASCII)
_TAGS = "<c>"


def is_deps(line: str) -> bool:
    """Whether a file that starts with this line is in this format."""
    return line.startswith(_TAGS) or bool(_DEPENDENCY.match(line))


def _body(path: str | Path) -> Iterator[tuple[str, str]]:
    """Each line with its place, less the opening comments and the blank line that ends them."""
    in_header = True
    for number, line in read_lines(path):
        line = line.strip(" \t")
        if in_header and is_comment(line) and not _TAGGED.fullmatch(_FIELD.findall(line)[0]):
            continue
        if line or not in_header or number == 1:
            yield place(path, number), line
        in_header = False


def _tagged(text: str, where: str) -> tuple[list[str], list[Category]]:
    """The words of a line, and their categories unless the parser failed and printed none."""
    items = _FIELD.findall(text)
    if all(item.count("|") == 1 for item in items):
        return [unescape(item.split("|")[0]) for item in items], []
    fields, categories = [], []
    for item in items:
        if not (token := _TAGGED.fullmatch(item)):
            raise InputError(where, f"expected word|POS|category, found {item[:40]!r}")
        fields.append(token["fields"])
        categories.append(listed_category(token["category"], where))
    return [unescape(word) for word, _ in words_and_tags(fields)], categories


def _listing(start: str, lines: list[tuple[str, str]]) -> Listing:
    listing, dependencies = Listing(None, start, [], {}), []
    for where, line in lines:
        if found := _DEPENDENCY.fullmatch(line):
            dependencies.append((where, found))
        elif line.startswith(_TAGS):
            words, categories = _tagged(line.removeprefix(_TAGS), where)
            if listing.length is not None:
                raise InputError(where, f"a second {_TAGS} line; a blank line ends each sentence")
            listing = listing._replace(length=len(words), categories=categories)
            listing.words.update(enumerate(words))
        else:
            raise InputError(where, f"expected word_i category slot word_j, found {line[:60]!r}")
    for where, found in dependencies:
        i, j = int(found["i"]) - 1, int(found["j"]) - 1
        category, rule = listed_category(found["category"], where), int(found["rule"] or 0)
        dependency = Dependency(i, category, int(found["slot"]), j, rule)
        add_dependency(listing, dependency, found["predicate"], found["argument"], where)
        listing = listing._replace(unfiltered=found["rule"] is not None)
    return listing


def read_deps(path: str | Path) -> Iterator[Listing]:
    """Reads a parser's output or a gold file. A blank line alone gives an empty listing."""
    lines: list[tuple[str, str]] = []
    for where, line in _body(path):
        if line:
            lines.append((where, line))
        else:
            yield _listing(lines[0][0] if lines else where, lines)
            lines = []
    if lines:
        yield _listing(lines[0][0], lines)


def read_supertags(path: str | Path) -> Iterator[Listing]:
    """Reads the companion of a gold file: `word|POS|category` tokens, a sentence to a line."""
    for where, line in _body(path):
        if line:
            words, categories = _tagged(line, where)
            yield Listing(None, where, [], dict(enumerate(words)), len(words), categories)


def format_tagged(sentence: Sentence) -> str:
    tokens = leaves(sentence.derivation)
    return (
        " ".join(f"{token_field(t.word)}|{token_field(t.pos)}|{t.category}" for t in tokens) + "\n"
    )


def format_deps(sentence: Sentence, conventions: Conventions) -> str:
    """The scored dependencies, with plain categories. Words count from 1."""
    tokens = leaves(sentence.derivation)
    names = [f"{token_field(leaf.word)}_{i}" for i, leaf in enumerate(tokens, 1)]
    lines = [
        f"{names[d.predicate]} {d.category} {d.slot} {names[d.argument]} {d.rule}"
        for d in extract(sentence.derivation, conventions)
    ]
    return "\n".join([*lines, f"{_TAGS} {format_tagged(sentence)}", ""])
