r"""depccg's `ptb` format: CCG categories in Penn brackets, as `(ROOT (S[dcl]\NP sleep))`."""

import re
from collections.abc import Callable

from xccg.errors import InputError
from xccg.grammar.category import Category, CategoryError
from xccg.grammar.derivation import NO_POS, Derivation, Leaf, Node

START = "(ROOT "
CCG_LABEL = re.compile(r"(?:S|NP|N|PP)(?:\[[\w=,]+\]|[/\\])")
_CCG_NODE = re.compile(rf" \(+{CCG_LABEL.pattern}")
# Categories have brackets of their own, so only a space ends one. A word may be a bare bracket.
_TOKEN = re.compile(
    r"\s*(?:\((?P<label>\S+)\s+(?:(?P<word>\((?=\))|[^\s(][^\s)]*)\s*\))?|\))", re.ASCII
)


def is_ccg_brackets(line: str) -> bool:
    """Whether it is such a tree, and not a Penn-style one: a label has a slash or a feature."""
    return line.startswith(START) and bool(_CCG_NODE.search(line))


def parse_ccg_brackets(
    line: str, where: str, read_category: Callable[[str], Category], unescape: Callable[[str], str]
) -> Derivation:
    """Reads a line that begins with `START`. The format has no POS tags."""
    open_nodes: list[tuple[Category | None, list[Derivation]]] = [(None, [])]
    at = len(START)

    def fail(cause: str) -> InputError:
        return InputError(where, f"malformed tree: {cause} (column {at + 1})")

    while token := _TOKEN.match(line, at):
        try:
            category = read_category(token["label"]) if token["label"] else None
        except CategoryError as error:
            raise fail(str(error)) from None
        if category and token["word"]:
            open_nodes[-1][1].append(Leaf(category, unescape(token["word"]), NO_POS))
        elif category:
            open_nodes.append((category, []))
        else:
            parent, children = open_nodes.pop()
            if len(children) not in ((1, 2) if parent else (1,)):
                raise fail(f"{parent or 'ROOT'} has {len(children)} children")
            if not parent:
                if line[token.end() :].strip():
                    raise fail("text follows the tree")
                return children[0]
            open_nodes[-1][1].append(Node(parent, tuple(children)))
        at = token.end()
    rest = line[at:].strip()
    raise fail(f"expected a node, found {rest[:30]!r}" if rest else "the line ends inside the tree")
