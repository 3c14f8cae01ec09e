"""CCGbank's AUTO format: a header line, then a derivation on one line.

depccg's `ptb` format has the same headers, over trees such as `(ROOT (S[dcl] (NP we) …))`.
"""

import functools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from xccg.errors import InputError, refuse
from xccg.formats.escaping import BRACKETS, field, unescaper
from xccg.formats.textfile import place, read_lines
from xccg.grammar.category import Atom, Category, CategoryError, parse_category
from xccg.grammar.combinators import GLUE
from xccg.grammar.derivation import NO_POS, Derivation, Leaf, Node, Sentence, leaves, postorder

_ESCAPES = str.maketrans({bracket: name for name, bracket in BRACKETS.items()})
unescape = unescaper("-[LR][RC]B-")
_unescape_depccg = unescaper("-[LR][RCA]B-|^-[LR]SB-$")

_HEADER = re.compile(
    r"""ID=(?P<id>\S*?)(?:,?$|,?\s(?!PARSER=)|\s)
    (?:.*(?:log\ probability|Prob)=(?P<score>-inf|-?\d+\.?\d*(?:e[-+]?\d+)?))?""",
    re.VERBOSE,
)
# The extended dialect of EasyCCG and depccg adds a rule to each node, and has a leaf of its own:
# category, word, lemma, POS, entity, chunk, category.
_TOKEN = re.compile(
    r"""\s*(?:
        \(<L\s+(?P<leaf>\S+)\s+(?P<pos>\S+)\s+\S+\s+(?P<word>\S+)\s+\S+?>\s*\)
      | \(<L\s+(?P<leaf2>\S+)\s+(?P<word2>\S+)\s+\S+\s+(?P<pos2>\S+)(?:\s+\S+){2}\s+(?P=leaf2)>\s*\)
      | \(<T\s+(?P<node>\S+)\s+(?:[^\s\d]\S*\s+)?\d+\s+(?P<arity>\d{1,3})>
      | \)
    )""",
    re.VERBOSE | re.ASCII,
)
# Categories have brackets of their own, so only a space ends one. A word may be a bare bracket.
_PTB_TOKEN = re.compile(
    r"""\s*(?:
        \((?P<leaf>\S+)\s+(?P<word>\((?=\))|[^\s(][^\s)]*)\s*\) (?P<pos>)
      | \((?P<node>\S+)\s+ (?P<arity>)
      | \)
    )""",
    re.VERBOSE | re.ASCII,
)
_PTB_START, _PTB_ROOT = "(ROOT ", Atom("ROOT")
CCG_LABEL = re.compile(r"(?:S|NP|N|PP)(?:\[[\w=,]+\]|[/\\])")
"""A slash or a feature tells a category from the label of a Penn-style tree."""
_PTB_TREE = re.compile(rf"\(ROOT(?= ).* \(+{CCG_LABEL.pattern}")
# ud2ccg sometimes runs two categories together, as in `S/NP)(S/NP`, `NPNP` or `NP\.,NP`.
_FUSED = re.compile(r"\)\(|\.,|NPNP")
# The one known slip in CCGbank, in wsj_0595.
_REPAIRS = {r"((S[b]\NP)/NP)/": r"(S[b]\NP)/NP"}
_tag = functools.lru_cache(maxsize=1 << 8)(field)

Markup = tuple[int, str, str]
"""A node's number of children, and the text before and after them, or around a leaf's word."""


@functools.lru_cache(maxsize=1 << 15)
def escape(word: str) -> str:
    """The word with its round and curly brackets spelt as treebanks spell them, as one field."""
    return field(word).translate(_ESCAPES)


def is_fused(category: Category) -> bool:
    """Whether it is one of ud2ccg's run-together categories, which are read as opaque atoms."""
    return bool(_FUSED.search(category.text))


@functools.lru_cache(maxsize=1 << 14)
def read_category(text: str) -> Category:
    """Like `parse_category`, but puts up with the known slips of published treebanks.

    C&C's `S[X]` becomes the bare S that CCGbank writes for it.
    """
    if _FUSED.search(text):
        return Atom(text)
    return parse_category(_REPAIRS.get(text, text).replace("[X]", ""))


def parse_auto(
    line: str, where: str = "derivation", unescape: Callable[[str], str] = unescape
) -> Derivation:
    """Reads one derivation. Head digits are dropped, since few tools write them reliably."""
    line = line.rstrip()
    open_nodes: list[tuple[Category, str, list[Derivation]]] = []
    pattern, at = _TOKEN, 0
    if line.startswith(_PTB_START):
        pattern, at, open_nodes = _PTB_TOKEN, len(_PTB_START), [(_PTB_ROOT, "", [])]

    def fail(cause: str) -> InputError:
        return InputError(where, f"malformed tree: {cause} (column {at + 1})")

    while at < len(line):
        token = pattern.match(line, at)
        if not token or (not open_nodes and not token.lastgroup):
            raise fail(f"expected a node, found {line[at:].lstrip()[:30]!r}")
        try:
            if token["node"]:
                open_nodes.append((read_category(token["node"]), token["arity"], []))
                at = token.end()
                continue
            if token.lastgroup:
                names = ("leaf", "word", "pos") if token["leaf"] else ("leaf2", "word2", "pos2")
                text, word, pos = token.group(*names)
                done: Derivation = Leaf(read_category(text), unescape(word), pos or NO_POS)
            else:
                category, arity, children = open_nodes.pop()
                count, is_root = len(children), category is _PTB_ROOT
                if arity and (count != int(arity) or count not in (1, 2)):
                    raise fail(f"{category} declares {int(arity)} children and has {count}")
                if count not in ((1,) if is_root else (1, 2)):
                    raise fail(f"{category} has {count} children")
                done = children[0] if is_root else Node(category, tuple(children))
        except CategoryError as error:
            raise fail(str(error)) from None
        at = token.end()
        if not open_nodes:
            if at < len(line):
                raise fail("text follows the tree")
            return done
        open_nodes[-1][2].append(done)
    raise fail("the line ends inside the tree")


def is_auto(line: str) -> bool:
    """Whether a file that starts with this line is in this format."""
    return line.startswith(("ID=", "(<")) or bool(_PTB_TREE.match(line))


def read_auto(
    path: str | Path, on_error: Callable[[InputError], None] | None = None
) -> Iterator[Sentence]:
    """Reads a file of derivations in CCGbank's AUTO format.

    Args:
        path: The file, which may be compressed.
        on_error: A function to call with the error of each malformed tree, which is then skipped.

    Yields:
        Each derivation with its id. A tree without a header takes its number as its id.

    Raises:
        XccgError: The file cannot be read, or a tree is malformed and there is no `on_error`.

    Examples:
        >>> sentence, *others = read_auto("data/sample/dev.auto")
        >>> len(others)
        29
    """
    report = on_error or refuse
    header, header_place, count = None, "", 0
    for number, line in read_lines(path):
        line = line.strip()
        if not line or line.startswith("#"):
            continue
        if next_header := _HEADER.match(line):
            if header:
                report(InputError(header_place, "malformed tree: a header has no tree after it"))
            header, header_place = next_header, place(path, number)
            continue
        if " " not in line:  # As where a web page has made every space a no-break one.
            line = line.replace("\xa0", " ")
        count += 1
        score = float(header["score"]) if header and header["score"] else None
        is_depccg = score is not None or line.startswith(_PTB_START)
        restore = _unescape_depccg if is_depccg else unescape
        try:
            derivation = parse_auto(line, place(path, number), restore)
        except InputError as error:
            report(error)
        else:
            yield Sentence(header["id"] if header else str(count), derivation, score)
        header = None
    if header:
        report(InputError(header_place, "malformed tree: a header has no tree after it"))


def markup(category: Category, head: int, arity: int) -> Markup:
    if arity:
        return arity, f"(<T {category} {head} {arity}> ", ")"
    return arity, f"(<L {category} ", f" {category}>)"


def format_postorder(nodes: Iterable[Markup], words: Iterable[str], tags: Iterable[str]) -> str:
    """Writes nodes that come children first, as a parser's actions do. Fragments are glued."""
    pieces: list[str] = []
    firsts: list[int] = []  # For each subtree on the stack, its first piece.
    queue = zip(map(escape, words), map(_tag, tags), strict=True)
    for arity, opening, closing in nodes:
        if not arity:
            word, tag = next(queue)
            firsts.append(len(pieces))
            pieces.append(f"{opening}{tag} {tag} {word}{closing}")
            continue
        if arity == 2:
            firsts.pop()
        pieces[firsts[-1]] = opening + pieces[firsts[-1]]
        pieces.append(closing)
    _, opening, closing = markup(GLUE, 0, 2)
    for end in [*firsts, len(pieces)][2:]:
        pieces[end - 1] += f" {closing}"
    return opening * (len(firsts) - 1) + " ".join(pieces)


def format_derivation(derivation: Derivation) -> str:
    nodes = (
        markup(n.category, *((n.head, len(n.children)) if isinstance(n, Node) else (0, 0)))
        for n in postorder(derivation)
    )
    tokens = leaves(derivation)
    return format_postorder(nodes, (t.word for t in tokens), (t.pos for t in tokens))


def format_header(name: str, score: float | None) -> str:
    """A parse's header is depccg's."""
    if score is None:
        return f"ID={name} PARSER=GOLD NUMPARSE=1\n"
    return f"ID={name}, log probability={score:.6f}\n"


def format_auto(sentence: Sentence) -> str:
    """Writes a derivation in CCGbank's AUTO format.

    Args:
        sentence: The derivation with its id.

    Returns:
        A header line and a line with the derivation, each with its newline.

    Examples:
        >>> print(format_auto(sentence))
        ID=dev.1 PARSER=GOLD NUMPARSE=1
        (<T S[dcl] 0 2> (<T S[dcl] 1 2> (<T NP 1 2> (<L NP[nb]/N DT DT The NP[nb]/N>) ...
    """
    return f"{format_header(sentence.id, sentence.score)}{format_derivation(sentence.derivation)}\n"


def unparsed_auto(name: str, *_: object) -> str:
    """depccg's stand-in, which has no room for the reason."""
    return format_auto(Sentence(name, Leaf(Atom("NP"), "FAILED", NO_POS), -math.inf))


def is_failure(sentence: Sentence) -> bool:
    """Whether it is what depccg or EasyCCG prints in place of a parse."""
    root = sentence.derivation
    is_stand_in = isinstance(root, Leaf) and root.word in ("FAILED", "fail")
    return is_stand_in and root.category.text == "NP" and sentence.score in (None, -math.inf)
