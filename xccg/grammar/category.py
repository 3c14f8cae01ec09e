"""CCG categories as immutable values."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

PUNCTUATION = frozenset({",", ".", ":", ";", "LRB", "RRB", "LQU", "RQU"})
VERB_FEATURES = frozenset({"dcl", "b", "ng", "pss", "pt"})
MAX_DEPTH = 64


@dataclass(frozen=True, eq=False, repr=False)
class Category:
    r"""A CCG category, such as `NP` or `(S[dcl]\NP)/NP`. It prints as it does in AUTO files.

    Two categories are equal if they print the same. To compare one with a string, use its `text`.
    Each category is an instance of the subclass `Atom`, `Functor` or `Conjunct`.

    Attributes:
        text: The category as it prints.
        size: The number of its *positions*, which are the category itself and all the categories
            inside it. Positions are numbered in preorder, with a result before its argument.
        depth: How deeply its slashes nest. An atom has depth 0.

    Examples:
        >>> verb.category.text == r"S[dcl]\NP"
        True
    """

    text: str = field(init=False)
    size: int = field(init=False)
    depth: int = field(init=False)

    def _finish(self, text: str, size: int, depth: int) -> None:
        object.__setattr__(self, "depth", depth)
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "size", size)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Category) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    @property
    def atom_count(self) -> int:
        return (self.size + 1) // 2


@dataclass(frozen=True, eq=False, repr=False)
class Atom(Category):
    """A category without a slash, such as `NP` or `S[dcl]`."""

    name: str
    feature: str | None = None

    def __post_init__(self) -> None:
        self._finish(f"{self.name}[{self.feature}]" if self.feature else self.name, 1, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Functor(Category):
    r"""`result/argument`, `result\argument`, or the undirected `result|argument`."""

    result: Category
    slash: str
    argument: Category

    def __post_init__(self) -> None:
        result, argument = (
            f"({c})" if c.size > 1 else c.text for c in (self.result, self.argument)
        )
        size = 1 + self.result.size + self.argument.size
        depth = 1 + max(self.result.depth, self.argument.depth)
        self._finish(result + self.slash + argument, size, depth)


@dataclass(frozen=True, eq=False, repr=False)
class Conjunct(Category):
    """CCGbank's `X[conj]`: a conjunct that awaits its left partner. It has the positions of X."""

    category: Category

    def __post_init__(self) -> None:
        self._finish(f"{self.category}[conj]", self.category.size, self.category.depth)


class CategoryError(ValueError):
    """Text that is not a category."""


# Japanese categories have several named features, as in `NP[case=ga,mod=nm]`.
_TOKEN = re.compile(
    r"(?P<name>[^\s()\[\]/\\|]+)(?:\[(?P<feature>\w+|\w+=\w+(?:,\w+=\w+)*)\])?|.", re.DOTALL
)


@functools.lru_cache(maxsize=1 << 14)
def parse_category(text: str) -> Category:
    r"""Reads a category such as `(S[dcl]\NP)/NP`. Slashes associate to the left."""
    body = text.removesuffix("[conj]")
    tokens = list(_TOKEN.finditer(body))[::-1]

    def fail(cause: str) -> CategoryError:
        return CategoryError(f"malformed category '{text[:80]}': {cause}")

    def operand(depth: int) -> Category:
        if not tokens:
            raise fail("it ends too soon")
        if depth > MAX_DEPTH:
            raise fail(f"it nests more than {MAX_DEPTH} deep")
        token = tokens.pop()
        if token["name"]:
            return Atom(token["name"], token["feature"])
        if token[0] != "(":
            raise fail(f"unexpected '{token[0]}'")
        inner = expression(depth + 1)
        if not tokens or tokens.pop()[0] != ")":
            raise fail("a bracket is not closed")
        return inner

    def expression(depth: int) -> Category:
        category = operand(depth)
        while tokens and tokens[-1][0] in ("/", "\\", "|"):
            category = Functor(category, tokens.pop()[0], operand(depth))
            if category.depth > MAX_DEPTH:
                raise fail(f"it nests more than {MAX_DEPTH} deep")
        return category

    category = expression(0)
    if tokens:
        raise fail(f"unexpected '{tokens[-1][0]}'")
    return category if body == text else Conjunct(category)


def unmarked(category: Category) -> Category:
    """The category without a `[conj]` mark."""
    return category.category if isinstance(category, Conjunct) else category


def positions(category: Category) -> Iterator[Category]:
    """Every subcategory, in the order of its position."""
    category = unmarked(category)
    yield category
    if isinstance(category, Functor):
        yield from positions(category.result)
        yield from positions(category.argument)


def atoms(category: Category) -> Iterator[Atom]:
    """From left to right."""
    return (part for part in positions(category) if isinstance(part, Atom))


def spine(category: Category) -> list[Functor]:
    """The functors along the chain of results, outermost first. The i-th is at position i."""
    functors = []
    category = unmarked(category)
    while isinstance(category, Functor):
        functors.append(category)
        category = category.result
    return functors


def argument_positions(category: Category) -> list[int]:
    """The position of each argument on the spine, by slot: the innermost (slot 1) comes first."""
    return [i + 1 + functor.result.size for i, functor in enumerate(spine(category))][::-1]


def map_atoms(category: Category, change: Callable[[Atom], Atom]) -> Category:
    match category:
        case Functor(result, slash, argument):
            return Functor(map_atoms(result, change), slash, map_atoms(argument, change))
        case Conjunct(inner):
            return Conjunct(map_atoms(inner, change))
    assert isinstance(category, Atom)
    return change(category)


@functools.lru_cache(maxsize=1 << 14)
def featureless(category: Category) -> Category:
    return map_atoms(category, lambda atom: Atom(atom.name))


def is_punctuation(category: Category) -> bool:
    return category.text in PUNCTUATION


def is_modifier(category: Category) -> bool:
    r"""Whether it has the shape `X/X` or `X\X`."""
    return isinstance(category, Functor) and category.result == category.argument


def target(category: Category) -> Atom:
    """The atom at the end of the spine: what the category yields once it has every argument."""
    return next(atoms(category))


@functools.lru_cache(maxsize=1 << 14)
def passes_head(category: Category) -> bool:
    r"""Whether its argument heads its result, as with adjuncts and determiners.

    Verbs such as *said*, `S[dcl]\S[dcl]`, and *help*, `(S[b]\NP)/(S[b]\NP)`, have only the shape
    of a modifier.
    """
    if not is_modifier(category):
        return featureless(category).text == "NP/N"
    clause = featureless(spine(category)[0].argument).text in ("S", r"S\NP")
    return not (clause and target(category).feature in VERB_FEATURES)


def is_cluster(category: Category) -> bool:
    r"""Whether it has the shape `T\((T/A)/B…)`, which composing raised arguments gives."""
    if not isinstance(category, Functor) or category.slash != "\\":
        return False
    forward = itertools.takewhile(lambda functor: functor.slash == "/", spine(category.argument))
    return any(functor.result == category.result for functor in forward)


def is_raised(category: Category) -> bool:
    r"""Whether it has the shape `T/(T\A)` or `T\(T/A)`."""
    return (
        isinstance(category, Functor)
        and isinstance(category.argument, Functor)
        and category.argument.result == category.result
    )


def matches(category: Category, pattern: Category) -> bool:
    r"""An atom without a feature stands for one with any, so `S\NP` matches `S[dcl]\NP`."""
    if featureless(category) != featureless(pattern) or isinstance(
        category, Conjunct
    ) != isinstance(pattern, Conjunct):
        return False
    pairs = zip(positions(category), positions(pattern), strict=True)
    return all(
        getattr(p, "feature", None) in (None, "X", getattr(c, "feature", None)) for c, p in pairs
    )
