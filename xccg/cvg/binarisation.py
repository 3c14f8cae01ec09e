"""Treebank trees as derivations of the base grammar, after Klein and Manning 2003.

Phrases are binarised outwards from the head, and labels are split by their context.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from xccg.grammar.tree import NULL, ROOT, Tree, bare_label, fold_tree

TAG, PHRASE, PARTIAL = range(3)
"""The kinds of label. A partial phrase is a node that binarisation adds."""

_VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD"})
_FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})
_NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS", "NML", "NX", "POS"})
_LEXICAL_SPLITS = {
    word: name
    for name, words in {
        "be": "be am is are was were been being 'm 're 's",
        "have": "have has had having 've 'd",
        "but": "but",
        "&": "&",
        "%": "%",
    }.items()
    for word in words.split()
}
_FIRST, _LAST = 1, -1
_CLAUSE = [{"VP"}, {"S", "SQ", "SINV", "SBAR", "SBARQ"}]
# For each phrase, the end from which its head is sought, and the labels sought, best first.
_HEADS: dict[str, tuple[int, list]] = {
    "ADJP": (_FIRST, [{"JJ", "JJR", "JJS", "VBN", "VBG", "ADJP"}]),
    "ADVP": (_FIRST, [{"ADVP"}, {"RB", "RBR", "RBS"}]),
    "NML": (_LAST, [_NOUNS]),
    "NP": (_LAST, [_NOUNS]),
    "QP": (_LAST, [{"CD"}]),
    "PP": (_FIRST, [{"IN", "TO"}, {"PP"}]),
    "S": (_FIRST, _CLAUSE),
    "SBAR": (_FIRST, _CLAUSE),
    "SBARQ": (_FIRST, _CLAUSE),
    "SINV": (_FIRST, [_VERBS, *_CLAUSE]),
    "SQ": (_FIRST, [_VERBS, *_CLAUSE]),
    "VP": (_FIRST, [_VERBS | {"TO"}, {"VP"}]),
}


@dataclass(frozen=True)
class Annotation:
    """How much context the grammar's symbols carry."""

    parent: bool = True
    """Whether each label is split by its parent's."""
    siblings: int = 1
    """The number of earlier children that the symbol of a partial phrase remembers."""
    splits: bool = True
    """Whether to split labels as Klein and Manning do. This assumes the Penn Treebank's labels."""


class Label(NamedTuple):
    kind: int
    name: str


class Symbol(NamedTuple):
    """A state of the grammar. In sorted order, tags come first and the root last."""

    height: int
    """One more than its child's for the parent of a unary rule, so that no such rules cycle."""
    label: Label
    context: str


START = Symbol(1_000_000, Label(PHRASE, ROOT), "")
NO_CHILD = -1


class Node(NamedTuple):
    """A step of a derivation. `left` and `right` index earlier steps."""

    symbol: Symbol
    left: int
    right: int
    start: int
    end: int


@dataclass(slots=True)
class _Constituent:
    name: str
    children: list[_Constituent]
    word: str | None = None
    temporal: bool = False
    parent: _Constituent | None = None
    has_verb: bool = False
    verb_form: str = ""
    node: int = NO_CHILD


def _constituents(tree: Tree) -> list[_Constituent]:
    """Children before parents, without null elements, function tags or rules like NP -> NP."""
    found: list[_Constituent] = []

    def visit(node: Tree, below: list[_Constituent | None]) -> _Constituent | None:
        children = [child for child in below if child]
        name = bare_label(node.label)
        if node.label == NULL or (node.word is None and not children):
            return None
        if len(children) == 1 and children[0].children and children[0].name == name:
            return children[0]
        found.append(_Constituent(name, children, node.word, "-TMP" in node.label))
        for child in children:
            child.parent = found[-1]
        return found[-1]

    is_rooted = tree.label in (ROOT, "ROOT") and tree.word is None
    fold_tree(Tree(ROOT, tree.children if is_rooted else (tree,)), visit)
    return found


def _head(phrase: _Constituent) -> int:
    end, preferences = _HEADS.get(phrase.name, (_FIRST, []))
    names = [child.name for child in phrase.children]
    for wanted in preferences:
        for i in range(len(names))[::end]:
            if names[i] in wanted:
                return i
    return names.index(phrase.name) if phrase.name in names else range(len(names))[::end][0]


def _tag_splits(tag: _Constituent) -> list[str]:
    assert tag.word is not None and tag.parent is not None
    if tag.name in _VERBS or tag.name in ("CC", "NN"):
        return [_LEXICAL_SPLITS.get(tag.word.lower(), "")]
    if tag.name == "IN" and tag.parent.parent:
        modified = tag.parent.parent.name
        return [modified if modified in ("NP", "VP", "S") else ""]
    if tag.name in ("DT", "RB") and len(tag.parent.children) == 1:
        return ["alone"]
    return []


def _phrase_splits(phrase: _Constituent) -> list[str]:
    splits = {phrase.verb_form: True, "verb": phrase.has_verb and not phrase.verb_form}
    if phrase.name == "NP":
        splits["possessive"] = phrase.children[-1].name == "POS"
        splits["base"] = not any(child.children for child in phrase.children)
        splits["temporal"] = phrase.temporal
    return [name for name, holds in splits.items() if holds]


def binarise(tree: Tree, annotation: Annotation) -> list[Node]:
    """The tree's derivation, with children before parents. It is empty if there are no words."""
    nodes: list[Node] = []
    words = 0

    def join(symbol: Symbol, left: int, right: int = NO_CHILD) -> int:
        last = left if right == NO_CHILD else right
        nodes.append(Node(symbol, left, right, nodes[left].start, nodes[last].end))
        return len(nodes) - 1

    for item in _constituents(tree):
        above = [item.parent.name] if annotation.parent and item.parent else []
        if not item.children:
            item.has_verb = item.name in _VERBS
            context = " ".join(above + (_tag_splits(item) if annotation.splits else [])).strip()
            symbol = Symbol(0, Label(TAG, item.name), context)
            nodes.append(Node(symbol, NO_CHILD, NO_CHILD, words, words + 1))
            item.node, words = len(nodes) - 1, words + 1
            continue
        children, head = item.children, _head(item)
        item.has_verb = any(child.has_verb for child in children)
        if item.name == "VP":
            verb = children[head]
            own = verb.name if verb.name in _VERBS or verb.name == "TO" else ""
            item.verb_form = verb.verb_form or ("finite" if own in _FINITE else own)
        splits = _phrase_splits(item) if annotation.splits else []
        context = " ".join(above + splits)

        # The head takes its right sisters, then its left ones; generation runs the other way.
        order = [*range(head + 1, len(children)), *range(head - 1, -1, -1)]
        top = children[head].node
        for step, i in enumerate(order, 1):
            outer = order[step : step + annotation.siblings]
            history = "".join(f" {'<' if j < head else '>'}{children[j].name}" for j in outer)
            if step == len(order) and item.parent:
                symbol = Symbol(0, Label(PHRASE, item.name), context)
            else:
                symbol = Symbol(0, Label(PARTIAL, item.name), " ".join(splits) + history)
            sister = children[i].node
            top = join(symbol, sister, top) if i < head else join(symbol, top, sister)
        if not item.parent:
            top = join(START, top)
        elif not order:
            top = join(Symbol(nodes[top].symbol.height + 1, Label(PHRASE, item.name), context), top)
        item.node = top
    return nodes
