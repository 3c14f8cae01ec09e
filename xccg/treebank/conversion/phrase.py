"""The working copy of a Penn tree, which the passes of the conversion edit in place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto

from xccg.errors import XccgError
from xccg.grammar.tree import NULL, Tree, bare_label, fold_tree

VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "TO", "BES", "HVS"})
FINITE_VERBS = frozenset({"VBD", "VBP", "VBZ", "MD"})
NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS", "NML", "NX"})
NAMES = frozenset({"NNP", "NNPS"})
UNITS = frozenset({"%", "percent", "$"})
"""The words whose amounts the original Penn Treebank brackets, as in *a (5 %) rise*."""
SUPERLATIVES = frozenset({"least", "most", "best", "worst"})
CLAUSES = frozenset({"S", "SINV", "SQ", "SBARQ"})
WH_PHRASES = frozenset({"WHNP", "WHPP", "WHADVP", "WHADJP"})
ADVERBIAL_TAGS = frozenset({"ADV", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "VOC"})


class Tag(StrEnum):
    """What the passes find out about a phrase, in lower case to keep clear of Penn's tags."""

    ASIDE = auto()
    """A parenthetical or an extraposed modifier: an adjunct, whatever its label."""
    CLEFT = auto()
    """The clause after the focus in *it was Kim who left*."""
    COMPLEMENT = auto()
    COMPOUND = auto()
    """A word that only modifies a later word of its compound, whatever its part of speech."""
    ECHO = auto()
    """A complement with the category that its head modifies, as *10* has in *5 to 10*."""
    APPOSITIVE = auto()
    """A noun phrase that joins the one before it by `NP NP => NP`."""
    EXPLETIVE = auto()
    FILLER = auto()
    """A topicalised or right-node-raised phrase, which fills a gap in its sisters."""
    HEADLESS = auto()
    """A conjunct that shares a later noun, as *old* does in *old and very new dogs*."""
    HYPOTHETICAL = auto()
    """The clause that *if* opens in *as if*."""
    PASSIVE = auto()
    PERFECT = auto()
    SUBJUNCTIVE = auto()
    COORDINATION = auto()
    """A phrase whose children are conjuncts and what separates them."""


class ConversionError(XccgError):
    """The error for a Penn-style tree that cannot be converted.

    Its message names only the kind of fault, so that you can count the trees of each kind.

    Examples:
        >>> try:
        ...     convert_tree(Tree("S", (Tree("-NONE-", word="*"),)))
        ... except ConversionError as error:
        ...     print(error)
        the tree has no words
    """


@dataclass(eq=False, slots=True)
class Phrase:
    """A phrase, a word, or a gap: a phrase that has a `binder` and no children."""

    label: str
    children: list[Phrase] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    word: str | None = None
    index: str | None = None
    mark: str | None = None
    """The category of a punctuation mark."""
    binder: Phrase | None = None
    """For a gap, the phrase in which it is filled."""
    filler: Phrase | None = None
    """For a gap, the phrase whose category it has, unless that is a wh-phrase."""
    holds_gap: bool = False
    passes_gap: bool = False
    """Whether the gap that it holds is still open in its parent."""
    head: Phrase | None = None

    @property
    def text(self) -> str:
        """The word in lower case with a straight apostrophe, or nothing for a phrase."""
        return self.word.lower().replace("\u2019", "'") if self.word else ""

    @property
    def is_adverbial(self) -> bool:
        return Tag.ASIDE in self.tags or not self.tags.isdisjoint(ADVERBIAL_TAGS)

    @property
    def content(self) -> list[Phrase]:
        """The children other than punctuation."""
        return [child for child in self.children if not child.mark]

    def child(self, *labels: str) -> Phrase | None:
        return next((child for child in self.children if child.label in labels), None)

    def tagged(self, tag: str) -> Phrase | None:
        return next((child for child in self.children if tag in child.tags), None)

    def group(self, start: int, end: int, label: str, *tags: str) -> Phrase:
        """Puts a span of the children under a new phrase."""
        phrase = Phrase(label, self.children[start:end], set(tags))
        self.children[start:end] = [phrase]
        return phrase


Reshape = Callable[[Phrase], Phrase]
"""Finishes a phrase that rebracketing has just made, and returns it."""


def from_tree(tree: Tree) -> Phrase:
    def visit(node: Tree, children: list[Phrase]) -> Phrase:
        label = bare_label(node.label)
        if node.word is not None:
            return Phrase(label, word=node.word)
        parts = re.findall(r"-([^-=]+)", node.label[len(label) :])
        index = next((part for part in parts if part.isdigit()), None)
        tags = {part for part in parts if part.isupper()}
        return Phrase(label, children, tags, index=index)

    return fold_tree(tree, visit)


def descendants(phrase: Phrase) -> Iterator[Phrase]:
    """The phrase and everything in it, parents first and from left to right."""
    pending = [phrase]
    while pending:
        yield (phrase := pending.pop())
        pending += reversed(phrase.children)


def words(phrase: Phrase) -> list[Phrase]:
    return [node for node in descendants(phrase) if node.word and node.label != NULL]


def parents_in(root: Phrase) -> dict[Phrase, Phrase]:
    return {child: phrase for phrase in descendants(root) for child in phrase.children}


def ancestors(phrase: Phrase, parents: dict[Phrase, Phrase]) -> list[Phrase]:
    """From the parent up to the root."""
    found = []
    while phrase in parents:
        found.append(phrase := parents[phrase])
    return found
