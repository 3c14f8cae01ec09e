"""CCGbank's PARG format: a block of dependencies for each sentence, argument first, from 0."""

import re
from collections.abc import Iterator
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.auto import escape, unescape
from xccg.formats.listing import Listing, add_dependency, listed_category
from xccg.formats.textfile import is_comment, place, read_lines
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Sentence, leaves

_OPEN = re.compile(r'<s(?:\s+id="(?P<id>.*)")?\s*>\s*(?P<last>\d{1,6})?')
_CLOSE = (r"<\s>", "</s>")
_DEPENDENCY = re.compile(
    r"""(?P<j>\d{1,6})\s+(?P<i>\d{1,6})\s+(?P<category>\S+)\s+(?P<slot>\d{1,3})
    \s+(?P<argument>\S+)\s+(?P<predicate>\S+)(?:\s+<\w+>)*""",
    re.VERBOSE | re.ASCII,
)


def is_parg(line: str) -> bool:
    """Whether a file that starts with this line is in this format."""
    return bool(_OPEN.fullmatch(line))


def _add(listing: Listing, line: str, where: str, check: bool) -> None:
    if not (found := _DEPENDENCY.fullmatch(line)):
        raise InputError(where, f"expected a dependency or {_CLOSE[0]}, found {line[:60]!r}")
    category = listed_category(found["category"], where)
    dependency = Dependency(int(found["i"]), category, int(found["slot"]), int(found["j"]))
    if check:
        add_dependency(listing, dependency, found["predicate"], found["argument"], where)
    else:
        listing.dependencies.append(dependency)
        listing.words[dependency.predicate] = unescape(found["predicate"])
        listing.words[dependency.argument] = unescape(found["argument"])


def read_parg(path: str | Path, check: bool = False) -> Iterator[Listing]:
    """Reads each block, except the empty ones without an id, which stand for no derivation.

    `check` refuses a block that contradicts itself. A treebank's reader has the trees to check
    against instead, and may skip a sentence.
    """
    listing = None
    for number, line in read_lines(path):
        line, where = line.strip(" \t"), place(path, number)
        if not line or is_comment(line):
            continue
        if listing is None:
            if not (header := _OPEN.fullmatch(line)):
                raise InputError(where, f'expected <s id="...">, found {line[:60]!r}')
            # A 0 may mean one word, or a sentence that has no derivation.
            last = int(header["last"] or 0)
            listing = Listing(header["id"], where, [], {}, last + 1 if last else None)
        elif line in _CLOSE:
            if listing.id is not None or listing.length or listing.dependencies:
                yield listing
            listing = None
        else:
            _add(listing, line, where, check)
    if listing is not None:
        raise InputError(listing.place, f"the block has no closing {_CLOSE[0]}")


def _block(name: str, last: int, lines: list[str]) -> str:
    return "\n".join([f'<s id="{name}"> {last}', *lines, _CLOSE[0], ""])


def format_parg(sentence: Sentence, conventions: Conventions) -> str:
    """The lines are sorted as text, as CCGbank's are."""
    words = [escape(leaf.word) for leaf in leaves(sentence.derivation)]
    lines = (
        f"{j}\t{i}\t{category}\t{slot}\t{words[j]}\t{words[i]}"
        for i, category, slot, j, _ in extract(sentence.derivation, conventions)
    )
    return _block(sentence.id, len(words) - 1, sorted(lines))


def unparsed_parg(name: str, *_: object) -> str:
    return _block(name, 0, [])
