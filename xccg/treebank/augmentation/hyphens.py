"""Hyphenated words as one token, as CCGbank and most tokenisers have them."""

from collections.abc import Iterator, Sequence

from xccg.grammar.category import (
    Category,
    Conjunct,
    featureless,
    is_modifier,
    is_punctuation,
    target,
)
from xccg.grammar.derivation import Derivation, Leaf, Node, fold, leaves
from xccg.treebank.augmentation.building import NP, N, Path, substituted

Span = tuple[int, int]


def _is_link(leaf: Leaf) -> bool:
    # A dash has the tag of a colon, and a minus sign that of a symbol.
    return leaf.word == "/" or (leaf.word in ("-", "‐", "‑") and leaf.pos == "HYPH")


def _runs(words: Sequence[Leaf]) -> Iterator[Span]:
    """Each longest stretch of words that alternate with hyphens or slashes."""

    def is_part(index: int) -> bool:
        return index < len(words) and any(c.isalnum() for c in words[index].word)

    def continues(index: int) -> bool:
        if not (is_part(index + 2) and _is_link(words[index + 1])):
            return False
        # In *pre- and post-natal* the first hyphen hangs, but not in *black-and-white*.
        hangs = words[index + 2].word in ("and", "or", "to") and words[index + 1].word != "/"
        return not hangs or (is_part(index + 4) and _is_link(words[index + 3]))

    start = 0
    while start < len(words):
        last = start
        while is_part(last) and continues(last):
            last += 2
        if last > start:
            yield start, last + 1
        start = last + 1


def _tag(category: Category, parts: Sequence[Leaf]) -> str:
    tags = [part.pos for part in parts[::2]]
    shape, feature = featureless(category).text, target(category).feature
    nouns = [tag for tag in tags if tag.startswith("NN")]
    if len(set(tags)) == 1 and tags[0] != "AFX" and (shape != "N/N" or tags[0] != "NN"):
        return tags[0]
    if tags[-1] in ("NNP", "NNPS") or tags == ["NNP", "CD"]:
        return nouns[-1]
    if shape in ("N", "NP"):
        return nouns[-1] if nouns else "NN"
    if shape == "N/N" and tags[0] == "NN" and tags[-1] == "CD":
        return "NN"
    if feature in ("dcl", "b", "ng", "pss", "pt"):
        return next((tag for tag in reversed(tags) if tag.startswith("VB")), "VB")
    return "RB" if target(category).name == "S" and is_modifier(category) else "JJ"


def _pieces(derivation: Derivation, span: Span) -> list[tuple[Derivation, Path]]:
    """The largest constituents inside a span, from the left, with the path to each."""
    widths: dict[int, int] = {}

    def measure(node: Node, children: list[int]) -> int:
        return widths.setdefault(id(node), sum(children))

    fold(derivation, lambda *_: 1, measure)
    found = []
    pending: list[tuple[Derivation, int, Path]] = [(derivation, 0, [])]
    while pending:
        node, start, path = pending.pop()
        end = start + widths.get(id(node), 1)
        if span[0] <= start and end <= span[1]:
            found.append((node, path))
        elif isinstance(node, Node) and start < span[1] and span[0] < end:
            for side, child in reversed(list(enumerate(node.children))):
                end -= widths.get(id(child), 1)
                pending.append((child, end, [*path, (node, side)]))
    return found


def _word(piece: Derivation, parts: Sequence[Leaf]) -> Derivation:
    """One word in the place of a constituent, under the unary rules that a word would need."""
    above: Path = []
    while isinstance(piece, Node) and len(piece.children) == 1:
        above.append((piece, 0))
        piece = piece.children[0]
    category = piece.category
    # A word that modifies has the modifier's category, unless it is a verb.
    for depth, (node, _) in enumerate(above):
        if is_modifier(node.category) and target(category).feature not in ("ng", "pss"):
            category, above = node.category, above[:depth]
            break
    if category == NP and any(part.pos not in ("PRP", "DT", "HYPH", "SYM", "CC") for part in parts):
        category, above = N, [*above, (Node(NP, (piece,)), 0)]
    word = "".join(part.word for part in parts)
    return substituted(above, Leaf(category, word, _tag(category, parts)))


def _is_spare(piece: Derivation, path: Path) -> bool:
    """Whether it is a mark or a modifier whose sister can stand for their parent."""
    parent, side = path[-1]
    plain = is_punctuation(piece.category) or is_modifier(piece.category)
    return plain and parent.children[1 - side].category == parent.category


def _join(derivation: Derivation, span: Span, parts: Sequence[Leaf]) -> Derivation | None:
    start, end = span
    while len(pieces := _pieces(derivation, (start, end))) > 1:
        spare = [(piece, path) for piece, path in pieces if _is_spare(piece, path)]
        if not spare:
            return None
        # Marks go first, so that a word is left to take the whole.
        piece, path = min(spare, key=lambda found: not is_punctuation(found[0].category))
        parent, side = path[-1]
        derivation = substituted(path[:-1], parent.children[1 - side])
        end -= len(leaves(piece))
    piece, path = pieces[0]
    if isinstance(piece.category, Conjunct) or is_punctuation(piece.category):
        return None
    return substituted(path, _word(piece, parts))


def join_hyphens(derivation: Derivation) -> Derivation:
    """Joins tokens such as *well - known* and *and / or* into single words, where a category fits.

    Args:
        derivation: A derivation in which hyphens and slashes are separate tokens.

    Returns:
        The derivation with the joined words. It is the same object if nothing was joined.

    Examples:
        >>> [[parse]] = parser.parse("A well - known poet left .", mode="tokens")
        >>> show(join_hyphens(parse.derivation))
        A well-known poet left .
    """
    words = leaves(derivation)
    # From the right, so that the positions of the words still to join stay as they are.
    for start, end in reversed(list(_runs(words))):
        derivation = _join(derivation, (start, end), words[start:end]) or derivation
    return derivation
