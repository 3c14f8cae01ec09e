"""Bracketed trees as in the Penn Treebank, on one line each or over several."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from xccg.errors import InputError, refuse
from xccg.formats.auto import escape, is_auto, unescape
from xccg.formats.textfile import place, read_lines
from xccg.grammar.tree import ROOT, Tree, fold_tree

PENN_FILES = "*.[mM][rR][gG]*"
"""A pattern for the names of such files, which may be in capitals or compressed."""
# Any space may indent, but a word may hold a thin or non-breaking space, as some in CRAFT do.
_TOKEN = re.compile(r"[()]|(?<=\()[^\s()]+|[^\s()]+(?:[^\S\x00-\x7f]+[^\s()]+)*")
_ROOT_LABELS = (["("], [ROOT], ["ROOT"])
_NO_PARSE = re.compile(r"\((?:TOP|ROOT|S1)?(?:\(\))?\)")
_NOT_SYNTAX = ("ID", "METADATA")
"""CorpusSearch's treebanks put these beside a sentence, under its outer bracket."""
_OUTER_SPACE = re.compile(r"^\s|\s$")


def is_penn(line: str) -> bool:
    """Whether a file that starts with this line is in this format."""
    return line.startswith(("(", "*x*")) and not is_auto(line)


def _chunks(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """The tokens of each tree, with its first line.

    A root bracket in the margin always starts a tree, and what trails a tree stays with it, so
    that a missing or surplus bracket spoils only one.
    """
    chunk: list[str] = []
    start = depth = 0
    for number, line in lines:
        if depth <= 0 and line.startswith(("*x*", "#")):  # The LDC's banner, or a comment.
            continue
        tokens = _TOKEN.findall(line)
        for i, token in enumerate(tokens):
            if token == "(" and chunk:
                is_root = i == 0 and line[0] == "(" and tokens[1:2] in _ROOT_LABELS
                if depth <= 0 or (is_root and chunk != ["("]):
                    yield start, chunk
                    chunk, depth = [], 0
            if not chunk:
                start = number
            chunk.append(token)
            depth += (token == "(") - (token == ")")
    if chunk:
        yield start, chunk


def _build(tokens: list[str], where: str) -> Tree:
    def fail(cause: str) -> InputError:
        return InputError(where, f"malformed tree: {cause}")

    if _NO_PARSE.fullmatch("".join(tokens)):
        return Tree(ROOT)
    open_nodes: list[tuple[list[str], list[Tree]]] = []
    for i, token in enumerate(tokens):
        if token == "(":
            open_nodes.append(([], []))
        elif not open_nodes:
            raise fail(f"expected '(', found {token[:30]!r}")
        elif token != ")":
            names, children = open_nodes[-1]
            if children or len(names) == 2:
                raise fail(f"the word {token[:30]!r} has no tag")
            names.append(token)
        else:
            names, children = open_nodes.pop()
            if len(names) == 2 and children:
                raise fail(f"the word {names[1][:30]!r} has no tag")
            if open_nodes and not (children or len(names) == 2):
                raise fail("a bracket is empty")
            if open_nodes and not names:
                raise fail("a phrase has no label")
            word = unescape(names[1]) if len(names) == 2 else None
            tree = Tree(names[0] if names else ROOT, tuple(children), word)
            if tree.label in _NOT_SYNTAX and len(open_nodes) == 1 and tokens[1:2] in _ROOT_LABELS:
                continue
            if open_nodes:
                open_nodes[-1][1].append(tree)
            elif i + 1 < len(tokens):
                raise fail(f"{tokens[i + 1][:30]!r} follows the tree")
            else:
                return tree
    raise fail("a bracket is not closed")


def parse_penn(text: str, where: str = "tree") -> Tree:
    """Reads one tree. An outer bracket without a label is given the label `TOP`."""
    return _build(_TOKEN.findall(text), where)


def read_penn(
    path: str | Path, on_error: Callable[[InputError], None] | None = None
) -> Iterator[Tree]:
    """Reads a file of trees, with real brackets in place of `-LRB-` and the like in words.

    A parser's `(())`, for a sentence without a parse, is a root without children.
    A malformed tree raises `InputError`, or is skipped and handed to `on_error` if that is given.
    """
    for number, tokens in _chunks(read_lines(path)):
        try:
            tree = _build(tokens, place(path, number))
        except InputError as error:
            (on_error or refuse)(error)
        else:
            yield tree


@functools.lru_cache(maxsize=1 << 10)
def _opening(label: str) -> str:
    return f" ({escape(label)}"


@functools.lru_cache(maxsize=1 << 14)
def _leaf(tag: str, word: str | None) -> str:
    body = "" if word is None else _OUTER_SPACE.sub("_", escape(word))
    space = " " * body.endswith("\\")  # Or NLTK would take the bracket for an escaped one.
    return f"{_opening(tag)} {body}{space})"


def format_penn(tree: Tree) -> str:
    """The tree on one line. Brackets in a token are escaped, and spaces become underscores."""
    parts: list[str] = []
    pending: list[Tree | None] = [tree]
    while pending:
        if (node := pending.pop()) is None:
            parts.append(")")
        elif node.children:
            parts.append(_opening(node.label))
            pending += None, *node.children[::-1]
        else:
            parts.append(_leaf(node.label, node.word))
    return "".join(parts)[1:]


def indent_penn(tree: Tree) -> str:
    """The tree for people to read. A phrase that has only words in it stays on one line."""

    def visit(node: Tree, children: list[list[str]]) -> list[str]:
        if not any(child.children for child in node.children):
            return [format_penn(node)]
        *lines, last = (f"  {line}" for child in children for line in child)
        return [f"({escape(node.label)}", *lines, f"{last})"]

    return "\n".join(fold_tree(tree, visit))
